"""Rules that real runtimes use but the unit does not implement.

Like `requant.rescale`, each gives the int32 value before the zero point, and a positive shift
goes left.
"""

import sys
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from requant import schemes
from requant.arguments import INT32_MAX, INT32_MIN, SHIFT_MAX, SHIFT_MIN, by_sign, integer
from requant.elementwise import (
    IN_INT32,
    on_floats,
    on_integers,
    real,
    require_int32,
    require_within,
    round_away,
    several_on_floats,
)
from requant.engine.operand import Operand
from requant.multiplier import quantize_multiplier

__all__ = ["float64", "multiplier16", "quantize_multiplier_single", "single_lanes"]


def single_lanes(acc: ArrayLike, multiplier: ArrayLike, shift: ArrayLike) -> Any:
    """Single rounding in 32-bit lanes: ruy's NEON kernels and TFLite's single-rounding NEON helper.

    It equals `single` while acc * 2^(shift + 1) fits int32, and wraps beyond that.

    >>> single_lanes(1, 1 << 30, 29), single_lanes(1, 1 << 30, 30)
    (268435456, -536870912)
    """
    return on_integers(
        schemes.single_lanes,
        np.int32,
        acc=integer("acc", acc),
        multiplier=by_sign(integer("multiplier", multiplier)),
        shift=_shift(shift, SHIFT_MAX),
    )


def float64(acc: ArrayLike, scale: ArrayLike) -> Any:
    """acc * scale in float64, ties away from zero: LiteRT's reference fully connected kernel.

    `acc` may have 48 bits. A result outside int32 is undefined upstream, and is refused.

    >>> float64(-2, 0.25), float64(1, 0.25)
    (-1, 0)
    """

    def formula(acc: Any, scale: Any) -> Any:
        scaled = round_away(acc * scale.astype(np.float64))
        require_within("acc * scale", scaled, INT32_MIN, INT32_MAX, IN_INT32)
        return scaled

    return on_floats(formula, np.int32, acc=_acc48(acc), scale=real("scale", scale))


def multiplier16(acc: ArrayLike, multiplier: ArrayLike, shift: ArrayLike) -> Any:
    """TFLite's rule for int16x8 layers with a 64-bit bias: the multiplier keeps 15 bits.

    `acc` may have 48 bits, the multiplier is not negative, and the shift is -31..14. There is one
    rounding, ties up. A result outside int32 is refused.

    >>> multiplier16(1 << 40, (1 << 30) + 1000, -15)
    16777216
    """
    operands = {
        "acc": _acc48(acc),
        "multiplier": integer("multiplier", multiplier, 0),
        "shift": _shift(shift, 14),
    }
    require_int32("the scaled acc", schemes.multiplier16, **operands)
    return on_integers(schemes.multiplier16, np.int32, **operands)


def quantize_multiplier_single(scale: ArrayLike) -> tuple[Any, Any]:
    """`quantize_multiplier` in TFLite's single-rounding build, which stops at (2^31 - 1, 30)."""

    def formula(scale: Any) -> tuple[Any, Any]:
        require_within("scale", scale, -sys.float_info.max, sys.float_info.max, "finite")
        multiplier, shift = quantize_multiplier(scale)
        return np.where(shift > SHIFT_MAX, INT32_MAX, multiplier), np.minimum(shift, SHIFT_MAX)

    return several_on_floats(formula, 2, np.int32, scale=real("scale", scale))


def _acc48(acc: ArrayLike) -> Operand:
    return integer("acc", acc, -(1 << 47), (1 << 47) - 1)


def _shift(shift: ArrayLike, most: int) -> Operand:
    return by_sign(integer("shift", shift, SHIFT_MIN, most, " (positive means left)"))
