"""The float32 functions, whose answers depend on the architecture and on the compiler.

| `arch`            | `vmlaq_f32` becomes                                                     |
| "aarch64_unfused" | FMUL then FADD: GCC 12, or Clang 14 with contraction off                |
| "aarch64_fused"   | FMLA, which rounds once: Clang 14 by default                            |
| "armv7"           | VMLA.F32: unfused, with subnormals flushed to zero and one NaN for all  |
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from requant.arguments import choice, integer
from requant.elementwise import f32, on_floats, real

DEFAULT_NAN, QUIET = 0x7FC00000, 0x00400000


class UniformQuantizationInfo(NamedTuple):
    """real = scale * (q - offset). Unpack it into a call: `vquantize(x, *info, arch=...)`."""

    scale: ArrayLike
    offset: ArrayLike = 0


def vquantize(x: ArrayLike, scale: ArrayLike, offset: ArrayLike, *, arch: str) -> Any:
    """x * (1 / scale) + offset as uint8. AArch64 rounds ties to even, and Armv7 truncates.

    The offset goes in before the rounding, so an odd offset flips ties. NaN gives 0.

    >>> [vquantize(-0.85, 0.1, 10, arch=arch) for arch in ("aarch64_unfused", "aarch64_fused")]
    [2, 1]
    """
    multiply_add = choice("arch", arch, _MULTIPLY_ADD)

    def formula(x: Any, scale: Any, offset: Any) -> Any:
        value = _saturate(multiply_add(f32(x), 1 / f32(scale), f32(offset)))
        return value if arch == "armv7" else np.rint(value)

    x, scale = real("x", x), real("scale", scale)
    return on_floats(formula, np.uint8, x=x, scale=scale, offset=integer("offset", offset))


def vdequantize(
    q: ArrayLike, scale: ArrayLike, offset: ArrayLike | None = None, *, arch: str
) -> Any:
    """(q - offset) * scale as float32, for uint8 codes. The subtraction wraps in 32 bits.

    Without an offset this is the symmetric overload, for int8 codes. `arch` may be just "aarch64".
    """
    armv7 = choice("arch", arch, {name: name == "armv7" for name in ("aarch64", *_MULTIPLY_ADD)})

    def formula(q: Any, scale: Any, offset: Any) -> Any:
        scale = _flush(f32(scale)) if armv7 else f32(scale)
        centred = np.subtract(q, offset.astype(np.int32), dtype=np.int32, casting="unsafe")
        multiply = partial(np.multiply, centred, scale, dtype=np.float32)
        if np.isfinite(scale).all():
            return multiply
        # Which NaN comes out differs between processors, so build Arm's from its bits.
        nan = np.where(np.isnan(scale) & (not armv7), scale.view(np.int32) | QUIET, DEFAULT_NAN)
        return np.where(np.isnan(value := multiply()), nan.view(np.float32), value)

    if offset is None:
        codes, offset = integer("q", q, -128, 127, " without an offset"), 0
    else:
        codes = integer("q", q, 0, 255, " with an offset")
    scale = real("scale", scale)
    return on_floats(formula, np.float32, q=codes, scale=scale, offset=integer("offset", offset))


def vmlaq_qasymm8(vd: ArrayLike, vs: ArrayLike, vo: ArrayLike, *, arch: str) -> Any:
    """vd * vs + vo as uint8, for uint8 `vd`. It truncates on both architectures. NaN gives 0."""
    multiply_add = choice("arch", arch, _MULTIPLY_ADD)

    def formula(vd: Any, vs: Any, vo: Any) -> Any:
        return _saturate(multiply_add(f32(vd), f32(vs), f32(vo)))

    codes = integer("vd", vd, 0, 255)
    return on_floats(formula, np.uint8, vd=codes, vs=real("vs", vs), vo=real("vo", vo))


def _saturate(x: Any) -> Any:
    """What the conversion to int32 and both narrowings come to, before the fraction goes."""
    return np.fmax(np.clip(x, 0, 255), 0)


def _flush(x: Any) -> Any:
    tiny = np.abs(x) < np.finfo(np.float32).tiny
    return f32(x * ~tiny) if tiny.any() else x


def _unfused(a: Any, b: Any, c: Any) -> Any:
    return a * b + c


def _flushed(a: Any, b: Any, c: Any) -> Any:
    """A subnormal product or addend is too small to move an integer result, flushed or not."""
    return _flush(a) * _flush(b) + c


def _fused(a: Any, b: Any, c: Any) -> Any:
    """a * b + c rounded once, wherever that decides which integer it becomes.

    The product is exact in float64, but the sum is not, and rounding it again to float32 can be one
    place out. That matters only beside a whole or half number; there the sum is rounded to odd,
    which makes the second rounding safe.
    """
    product, addend = a.astype(np.float64) * b.astype(np.float64), c.astype(np.float64)
    result = np.asarray(product + addend, np.float32, order="C")
    twice = result + result
    if (close := np.flatnonzero(np.rint(twice) == twice)).size:
        p, c = (np.broadcast_to(each, result.shape).flat[close] for each in (product, addend))
        total = p + c
        error = (p - (total - (total - p))) + (c - (total - p))  # Knuth's two-sum
        move = (np.abs(error) > 0) & (total.view(np.int64) & 1 == 0)
        result.flat[close] = np.where(move, np.nextafter(total, error * np.inf), total)
    return result


_MULTIPLY_ADD = {"aarch64_unfused": _unfused, "aarch64_fused": _fused, "armv7": _flushed}
