"""From a real scale to (multiplier, shift). Upstream's error statuses are ValueErrors here.

The scale is first rounded to float32, so TFLite can derive another multiplier from the same number.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from requant.elementwise import FLOAT32_MAX, f32, real, require_within, several_on_floats
from requant.multiplier import split

EPSILON = float(np.float32(0.00001))


def calculate_quantized_multiplier_less_than_one(scale: ArrayLike) -> tuple[Any, Any]:
    """Release 19.08. A positive shift goes **right**. Within 0.00001 of 0 gives (0, 0).

    Within 0.00001 of 1 gives (1, 0), which scales by 2^-31 and not by 1. Upstream has since
    removed that case.
    """
    return _run(_less_than_one, scale, -EPSILON, 1 + EPSILON, "in 0..1")


def calculate_quantized_multiplier_greater_than_one(scale: ArrayLike) -> tuple[Any, Any]:
    """Release 19.08. A positive shift goes **left**."""
    return _run(split, scale, 1, FLOAT32_MAX, "at least 1 and finite in float32")


def calculate_quantized_multiplier(scale: ArrayLike) -> tuple[Any, Any]:
    """November 2023; release 19.08 has no such function. A positive shift goes **right**.

    Tiny scales are not flushed to zero, so the shift can pass 31. A scale from -0.00001 up to 0
    gives a negative multiplier.
    """
    return _run(_right, scale, -EPSILON, FLOAT32_MAX, "at least 0 and finite in float32")


def _right(scale: Any) -> tuple[Any, Any]:
    multiplier, shift = split(scale)
    return multiplier, -shift


def _less_than_one(scale: Any) -> tuple[Any, Any]:
    near_one = 1 - scale < EPSILON  # anything further above 1 has been refused
    special = near_one | (np.abs(scale) < EPSILON)
    if not special.any():
        return _right(scale)
    multiplier, shift = _right(scale * ~special)
    return multiplier + near_one, shift


def _run(
    derive: Callable[[Any], Any], scale: ArrayLike, low: float, high: float, allowed: str
) -> tuple[Any, Any]:
    def formula(scale: Any) -> Any:
        require_within("scale", scale := f32(scale), low, high, allowed)
        return derive(scale)  # 24 bits fit the multiplier, so nothing rounds

    return several_on_floats(formula, 2, np.int32, scale=real("scale", scale))
