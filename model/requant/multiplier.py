"""From a real scale to an integer multiplier and a shift."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from requant import arguments


def split(scale: NDArray[np.float64]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """(m, e) with scale close to m * 2^(e - 31) and 2^30 <= |m|, ties away. Zero gives (0, 0)."""
    fraction, exponent = np.frexp(scale)
    rounded = np.trunc(fraction * 2.0**31 + np.copysign(0.5, fraction))  # exact in float64
    carried = rounded == 2.0**31
    return np.where(carried, 2.0**30, rounded).astype(np.int32), exponent + carried


def quantize_multiplier(scale: ArrayLike) -> tuple[Any, Any]:
    """(multiplier, shift) for a real scale, as TFLite's QuantizeMultiplier derives them.

    A positive shift goes left. A scale below 2^-32 gives (0, 0), and the shift has no upper limit.
    A Python number gives Python ints; anything else gives int32.

    >>> quantize_multiplier(0.25)
    (1073741824, -1)
    """
    multiplier, shift = split(arguments.finite("scale", scale))
    kept = shift >= -31
    if type(scale) in (int, float):
        return int(multiplier * kept), int(shift * kept)
    return multiplier * kept, shift * kept
