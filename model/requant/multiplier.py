"""From a real scale to an integer multiplier and a shift."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from requant import arguments


def split(scale: Any) -> tuple[Any, Any]:
    """(m, e) with scale close to m * 2^(e - 31) and 2^30 <= |m|, ties away. Zero gives (0, 0).

    A Python float gives ints, and a float64 array gives int32.
    """
    maths: Any = math if type(scale) is float else np
    fraction, exponent = maths.frexp(scale)
    rounded = maths.trunc(fraction * 2.0**31 + maths.copysign(0.5, fraction))  # exact in float64
    carried = rounded == 2**31
    multiplier = rounded - carried * 2**30
    return multiplier if maths is math else multiplier.astype(np.int32), exponent + carried


def quantize_multiplier(scale: ArrayLike) -> tuple[Any, Any]:
    """(multiplier, shift) for a real scale, as TFLite's QuantizeMultiplier derives them.

    A positive shift goes left. A scale below 2^-32 gives (0, 0), and the shift has no upper limit.
    A Python number gives Python ints; anything else gives int32.

    >>> quantize_multiplier(0.25)
    (1073741824, -1)
    """
    multiplier, shift = split(arguments.real("scale", scale))
    kept = shift >= -31
    return multiplier * kept, shift * kept
