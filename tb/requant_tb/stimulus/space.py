"""The set of cases that a design must get right."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from requant import DTYPES, ROUNDINGS
from requant.arguments import INT32_MAX, INT32_MIN, SHIFT_MAX, SHIFT_MIN
from requant_tb.batch import OPERANDS, TYPE_LIMITS, Batch

Range = tuple[int, int]  # both ends included
INT32: Range = (INT32_MIN, INT32_MAX)


@dataclass(frozen=True)
class Space:
    """A range for each operand. The default is the whole contract for `double` and int8.

    The zero point and the bounds also stay inside the result type, so `min=(-128, -128)` and
    `max=(127, 127)` describe an int8 design with no clamp.
    """

    roundings: tuple[str, ...] = ("double",)
    dtypes: tuple[str, ...] = ("int8",)
    acc: Range = INT32
    bias: Range = INT32
    multiplier: Range = INT32
    shift: Range = (SHIFT_MIN, SHIFT_MAX)
    zero_point: Range = INT32
    min: Range = INT32
    max: Range = INT32
    relu: bool = False  # the low bound is only ever the type's own, or the zero point
    dead_channels: bool = False  # also multiplier 0 at the shift nearest 0, whatever the range
    overflow: bool = True  # the bias add, the left shift and the zero-point add may leave int32

    @property
    def dead_shift(self) -> int:
        return min(max(0, self.shift[0]), self.shift[1])

    def contains(self, batch: Batch) -> NDArray[np.bool_]:
        """Which cases belong to the space. The batch may hold any int32 values."""
        low, high = TYPE_LIMITS[:, batch.dtype]
        inside = np.isin(batch.rounding, [ROUNDINGS.index(name) for name in self.roundings])
        inside &= np.isin(batch.dtype, [DTYPES.index(name) for name in self.dtypes])
        inside &= (low <= batch.min) & (batch.min <= batch.max) & (batch.max <= high)
        inside &= (low <= batch.zero_point) & (batch.zero_point <= high)
        for name in OPERANDS:
            (least, most), values = getattr(self, name), getattr(batch, name)
            fits = (least <= values) & (values <= most)
            if name == "multiplier" and self.dead_channels:
                fits |= (values == 0) & (batch.shift == self.dead_shift)
            inside &= fits
        if self.relu:
            inside &= (batch.min == low) | (batch.min == batch.zero_point)
        if not self.overflow:
            steps = batch[inside].trace("double")
            inside[inside] = (steps.bias_wrapped | steps.shift_wrapped | steps.offset_wrapped) == 0
        return inside


# What a runtime can produce: multipliers as `quantize_multiplier` makes them, and no overflow.
RUNTIME = Space(multiplier=(1 << 30, INT32_MAX), dead_channels=True, overflow=False)
