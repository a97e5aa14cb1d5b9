"""From a real scale to (multiplier, shift). Upstream's error statuses are ValueErrors here.

The scale is first rounded to float32, so TFLite can derive another multiplier from the same number.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from requant.arguments import refuse
from requant.elementwise import f32, real
from requant.multiplier import split

EPSILON = np.float32(0.00001)


def calculate_quantized_multiplier_less_than_one(scale: ArrayLike) -> tuple[Any, Any]:
    """Release 19.08. A positive shift goes **right**. Within 0.00001 of 0 gives (0, 0).

    Within 0.00001 of 1 gives (1, 0), which scales by 2^-31 and not by 1. Upstream has since
    removed that case.
    """
    value = _float32(scale)
    near_zero, near_one = np.abs(value) < EPSILON, np.abs(1 - value) < EPSILON
    refuse("scale", value, (value < -EPSILON) | ((value > 1) & ~near_one), "in 0..1")
    multiplier, shift = split(np.where(near_zero | near_one, np.float64(0), value))
    return _like(scale, multiplier + near_one, -shift)


def calculate_quantized_multiplier_greater_than_one(scale: ArrayLike) -> tuple[Any, Any]:
    """Release 19.08. A positive shift goes **left**."""
    value = _float32(scale)
    refuse("scale", value, value < 1, "at least 1")
    return _like(scale, *split(value.astype(np.float64)))


def calculate_quantized_multiplier(scale: ArrayLike) -> tuple[Any, Any]:
    """November 2023; release 19.08 has no such function. A positive shift goes **right**.

    Tiny scales are not flushed to zero, so the shift can pass 31. A scale from -0.00001 up to 0
    gives a negative multiplier.
    """
    value = _float32(scale)
    refuse("scale", value, value < -EPSILON, "at least 0")
    multiplier, shift = split(value.astype(np.float64))
    return _like(scale, multiplier, -shift)


def _float32(scale: ArrayLike) -> NDArray[np.float32]:
    given = real("scale", scale)
    with np.errstate(over="ignore"):
        value: NDArray[np.float32] = f32(given)
    refuse("scale", given, ~np.isfinite(value), "finite in float32")
    return value


def _like(scale: ArrayLike, multiplier: Any, shift: Any) -> tuple[Any, Any]:
    if type(scale) in (int, float):
        return int(multiplier), int(shift)
    return multiplier[()], shift[()]
