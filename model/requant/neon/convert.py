"""float32 to int32. All three saturate without setting QC, and turn NaN into 0."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from requant.arguments import integer
from requant.elementwise import f32, on_integers, real
from requant.instructions import clamp, saturate, shift_ties_even, shift_ties_up

__all__ = ["fcvtas", "fcvtns", "fcvtzs"]

Shift = Callable[[int, int], int]


def fcvtns(a: ArrayLike, *, qc: bool = False) -> Any:
    """FCVTNS (`vcvtnq_s32_f32`): to nearest, ties to even."""
    return _run(shift_ties_even, a, qc)


def fcvtas(a: ArrayLike, *, qc: bool = False) -> Any:
    """FCVTAS (`vcvtaq_s32_f32`): to nearest, ties away from zero."""
    return _run(shift_ties_up, a, qc)


def fcvtzs(a: ArrayLike, *, qc: bool = False) -> Any:
    """FCVTZS (`vcvtq_s32_f32`): toward zero."""
    return _run(_shift_down, a, qc)


def _shift_down(x: int, n: int) -> int:
    return x >> n


def _convert(shift_right: Shift, pattern: int) -> int:
    """The manual's FPToFixed on a float's bit pattern. `shift_right` rounds the magnitude."""
    sign, unsigned = pattern >> 31, pattern & 0x7FFFFFFF
    significand = (unsigned & 0x7FFFFF) | 0x800000  # a subnormal gives 0 with or without this bit
    point = 150 - (unsigned >> 23)  # how many of its bits are fraction
    # One extra place each way, because a rounding shift needs a count of at least 1.
    magnitude = shift_right(significand << clamp(1 - point, 1, 9), clamp(point + 1, 1, 27))
    is_number = (unsigned - 0x7F800001) >> 31
    return saturate((magnitude ^ sign) - sign) & is_number


def _run(shift_right: Shift, a: ArrayLike, qc: bool) -> Any:
    value = real("a", a)
    with np.errstate(over="ignore", invalid="ignore"):
        pattern = f32(value).view(np.int32)
    operand = integer("a", int(pattern) if type(value) is float else pattern)
    result = on_integers(_convert, np.int32, shift_right, a=operand)
    if not qc:
        return result
    return result, 0 if type(result) is int else np.zeros_like(result, np.uint8)[()]
