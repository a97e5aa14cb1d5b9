"""The rounding schemes and the datapath around them, as sequences of instructions.

A scheme scales x by m * 2^(shift - 31) and adds the zero point z. It returns each step's value.
"""

from collections.abc import Callable
from typing import NamedTuple

from requant.instructions import (
    add,
    clamp,
    differs,
    exact,
    rounding_divide_by_pow2,
    saturate,
    shift_ties_even,
    shift_ties_up,
    sqdmulh,
    sqrdmulh,
    sqxtn,
    sqxtun,
    srshl,
    sshl,
)
from requant.primitives import fl, maximum, minimum

# shifted, product, high, scaled, offset: see `Steps`
Scheme = Callable[[int, int, int, int], tuple[int, int, int, int, int]]


def double(x: int, m: int, shift: int, z: int) -> tuple[int, int, int, int, int]:
    """Round twice: ties up in the multiply, then ties away from zero in the shift."""
    shifted = sshl(x, maximum(shift, 0))
    high = sqrdmulh(shifted, m)
    scaled = rounding_divide_by_pow2(high, maximum(-shift, 0))
    return shifted, shifted * m, high, scaled, add(scaled, z)


def double_up(x: int, m: int, shift: int, z: int) -> tuple[int, int, int, int, int]:
    """Round twice, ties up both times."""
    shifted = sshl(x, maximum(shift, 0))
    high = sqrdmulh(shifted, m)
    scaled = srshl(high, minimum(shift, 0))
    return shifted, shifted * m, high, scaled, add(scaled, z)


def single(x: int, m: int, shift: int, z: int) -> tuple[int, int, int, int, int]:
    """Round the whole product once, ties up. Nothing wraps."""
    product = x * m
    scaled = shift_ties_up(product, 31 - shift)
    return x, product, product, scaled, scaled + z


def float32(x: int, m: int, shift: int, z: int) -> tuple[int, int, int, int, int]:
    """SCVTF, FMUL, FCVTNS: round x, m, their product and the result, all ties to even.

    The power of two is exact in float32 at every shift, so it can wait until the last step.
    """
    shifted = fl(x)
    product = shifted * fl(m)
    high = fl(product)
    scaled = shift_ties_even(high, 31 - shift)
    return shifted, product, high, scaled, scaled + z


# The order is that of the unit's rounding codes.
SCHEMES: dict[str, Scheme] = {each.__name__: each for each in (double, double_up, single, float32)}
WRAPPING = (double, double_up)  # these work in 32-bit lanes

NARROWINGS: dict[str, Callable[[int], int]] = {
    "int8": lambda x: sqxtn(sqxtn(saturate(x)), 16),
    "uint8": lambda x: sqxtun(sqxtn(saturate(x)), 16),
    "int16": lambda x: sqxtn(saturate(x)),
}


def requantize(
    scheme: Scheme, dtype: str, acc: int, bias: int, m: int, shift: int, z: int, low: int, high: int
) -> int:
    """The whole datapath."""
    return clamp(NARROWINGS[dtype](scheme(add(acc, bias), m, shift, z)[-1]), low, high)


def rescale(scheme: Scheme, acc: int, m: int, shift: int) -> int:
    return saturate(scheme(acc, m, shift, 0)[-1])


class Steps(NamedTuple):
    """Each step of the datapath, then what happened on the way (0 or 1)."""

    biased: int  # acc + bias, wrapped
    shifted: int  # the multiplicand: after any left shift, or rounded to float32
    product: int  # not doubled
    high: int  # after the multiply's own rounding; `single` has none
    scaled: int  # after the rounding shift
    offset: int  # plus the zero point
    narrowed: int  # saturated to the result type
    out: int  # clamped to the activation bounds
    bias_wrapped: int
    shift_wrapped: int
    multiply_saturated: int
    offset_wrapped: int
    narrow_saturated: int
    clamped: int
    saturated: int  # NEON's QC: the multiply or the narrowing, never the clamp


STEPS, EVENTS = Steps._fields[:8], Steps._fields[8:]


def steps(
    scheme: Scheme, dtype: str, acc: int, bias: int, m: int, shift: int, z: int, low: int, high: int
) -> Steps:
    """`requantize` with its intermediate values."""
    biased = add(acc, bias)
    *_, scaled, offset = values = scheme(biased, m, shift, z)
    narrowed = NARROWINGS[dtype](offset)
    out = requantize(scheme, dtype, acc, bias, m, shift, z, low, high)
    shift_wrapped = multiply_saturated = 0
    if scheme in WRAPPING:
        shifted = values[0]
        shift_wrapped = differs(shifted, biased << maximum(shift, 0))
        multiply_saturated = differs(sqrdmulh(shifted, m), sqrdmulh(shifted, m, sat=exact))
    narrow_saturated = differs(narrowed, offset)
    return Steps(
        biased,
        *values,
        narrowed,
        out,
        bias_wrapped=differs(biased, acc + bias),
        shift_wrapped=shift_wrapped,
        multiply_saturated=multiply_saturated,
        offset_wrapped=differs(offset, scaled + z),
        narrow_saturated=narrow_saturated,
        clamped=differs(out, narrowed),
        saturated=multiply_saturated | narrow_saturated,
    )


def single_lanes(x: int, m: int, shift: int) -> int:
    """`single` as NEON kernels do it in 32-bit lanes: SSHL, SQDMULH, SRSHL. The SSHL can wrap."""
    return srshl(sqdmulh(sshl(x, maximum(shift + 1, 0)), m), minimum(shift, -1))


def multiplier16(x: int, m: int, shift: int) -> int:
    """TFLite's rule for 48-bit accumulators: m >= 0 is first rounded to 15 bits. shift <= 14."""
    return shift_ties_up(x * minimum(shift_ties_up(m, 16), 32767), 15 - shift)
