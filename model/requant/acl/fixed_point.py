"""The integer output stage, in its vector form and in the scalar form for leftover elements."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from requant import instructions
from requant.arguments import INT32_MIN, by_sign, extent, integer
from requant.elementwise import on_integers, require_int32
from requant.engine.operand import Operand
from requant.instructions import clamp, sqrdmulh
from requant.primitives import maximum, minimum, wrap
from requant.schemes import NARROWINGS


def rounding_divide_by_pow2(x: ArrayLike, exponent: ArrayLike) -> Any:
    """x / 2^exponent, ties away from zero: the vector form, meant for exponents 0..31.

    Others do what the instructions do. Only the low byte of -exponent counts, and a negative
    exponent is a wrapping left shift.
    """
    return _divide(x, _vector_shift("exponent", exponent))


def rounding_divide_by_pow2_scalar(x: ArrayLike, exponent: ArrayLike) -> Any:
    """The scalar form, which gives the same answers but is defined only for exponents 0..30."""
    return _divide(x, _scalar_shift("exponent", exponent))


def finalize_quantization(
    acc: ArrayLike,
    multiplier: ArrayLike,
    shift: ArrayLike,
    offset: ArrayLike,
    min_u8: ArrayLike = 0,
    max_u8: ArrayLike = 255,
) -> Any:
    """SQRDMULH, `rounding_divide_by_pow2`, add the offset, saturate to uint8: the vector form.

    `min_u8` and `max_u8` are the bounded ReLU; if they cross, `max_u8` wins. The offset add wraps.
    A negative shift is not TFLite's left shift: it comes after the multiply, and wraps.

    >>> finalize_quantization(2**31 - 1, 2**31 - 1, 0, 2)
    0
    """
    scaling = _scaling(acc, multiplier, _vector_shift("shift", shift), offset)
    return on_integers(_vector, np.uint8, **scaling, **_relu(min_u8, max_u8))


def finalize_quantization_scalar(
    acc: ArrayLike,
    multiplier: ArrayLike,
    shift: ArrayLike,
    offset: ArrayLike,
    min_u8: ArrayLike = 0,
    max_u8: ArrayLike = 255,
) -> Any:
    """The scalar form. The shift is 0..30 and the offset add may not overflow.

    If the bounds cross, `min_u8` wins, unlike in the vector form.
    """
    scaling = _scaling(acc, multiplier, _scalar_shift("shift", shift), offset)
    require_int32("the scaled acc + offset", _scaled, **scaling)
    return on_integers(_scalar, np.uint8, **scaling, **_relu(min_u8, max_u8))


def _scaled(acc: int, multiplier: int, shift: int, offset: int) -> int:
    return instructions.rounding_divide_by_pow2(sqrdmulh(acc, multiplier), shift) + offset


def _vector(acc: int, multiplier: int, shift: int, offset: int, low: int, high: int) -> int:
    return clamp(NARROWINGS["uint8"](wrap(_scaled(acc, multiplier, shift, offset))), low, high)


def _scalar(acc: int, multiplier: int, shift: int, offset: int, low: int, high: int) -> int:
    return maximum(minimum(wrap(_scaled(acc, multiplier, shift, offset)), high), low)


def _divide(x: ArrayLike, exponent: Operand) -> Any:
    divide = instructions.rounding_divide_by_pow2
    return on_integers(divide, np.int32, x=integer("x", x), exponent=exponent)


def _vector_shift(name: str, shift: ArrayLike) -> Operand:
    operand = integer(name, shift, INT32_MIN + 1)  # upstream negates it in C
    low, high = extent(operand)
    return Operand(operand.value, 0, 31) if low >= 0 and high <= 31 else operand


def _scalar_shift(name: str, shift: ArrayLike) -> Operand:
    return integer(name, shift, 0, 30, " (positive means right)")


def _scaling(acc: Any, multiplier: Any, shift: Operand, offset: Any) -> dict[str, Operand]:
    return {
        "acc": integer("acc", acc),
        "multiplier": by_sign(integer("multiplier", multiplier)),
        "shift": shift,
        "offset": integer("offset", offset),
    }


def _relu(low: Any, high: Any) -> dict[str, Operand]:
    return {"min_u8": integer("min_u8", low, 0, 255), "max_u8": integer("max_u8", high, 0, 255)}
