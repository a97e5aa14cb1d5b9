"""Arrange operands for the fused loop, without copying anything large."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

SHORTEST_ROW = 256  # shorter rows would spend their time outside the vector loop
TILE = 1024  # a short pattern of parameters repeats up to this length, which fits the L1 cache
COPY = 1 << 19  # the most elements copied at once


class Laid(NamedTuple):
    layout: str  # see `kernel`
    data: Any  # an int, a contiguous vector, or contiguous rows


def in_memory_order(values: list[Any], out: NDArray[Any]) -> tuple[list[Any], NDArray[Any]]:
    """Views with the axes in the order in which `out` lies in memory."""
    if out.flags.c_contiguous:
        return values, out
    order = np.argsort([-abs(stride) for stride in out.strides], kind="stable")
    padded: list[Any] = [x if type(x) is int else x[(None,) * (out.ndim - x.ndim)] for x in values]
    return [x if type(x) is int else x.transpose(order) for x in padded], out.transpose(order)


def tidy(value: Any) -> Any:
    """The operand, copied if the loop could not read it in place."""
    if type(value) is int or _vector(value):
        return value
    return np.array(value, value.dtype.newbyteorder("="), order="C")


def arrange(values: list[Any], out: NDArray[Any]) -> tuple[int, list[Laid]] | None:
    """The width of a row, and each operand. None if that would take a large copy."""
    shape = out.shape
    # Operands that broadcast, such as per-channel parameters, vary along axes first..last only.
    axes = [
        axis
        for each in values
        if type(each) is not int and each.size < out.size
        for axis, length in enumerate(each.shape, len(shape) - each.ndim)
        if length > 1
    ]
    first, last = min(axes, default=0), max(axes, default=-1)
    width = math.prod(shape[last + 1 :])
    by_row = not axes or width >= SHORTEST_ROW or math.prod(shape[first:]) > COPY
    pattern = shape[first : last + 1] + (1,) * (len(shape) - last - 1) if by_row else shape[first:]
    if math.prod(pattern) > COPY or not out.flags.carray:
        return None
    repeats = 1 if by_row else max(TILE // math.prod(pattern), 1)
    width = width if by_row else repeats * math.prod(pattern)
    # A crop leaves gaps between rows, so the loop's rows have to be the array's own.
    cropped = shape[-1] >= SHORTEST_ROW and set(axes) <= {len(shape) - 1}
    if cropped := cropped and any(np.size(x) == out.size and not _vector(x) for x in values):
        width, repeats = shape[-1], 1

    operands = []
    for value in values:
        if type(value) is int or value.size == 1:
            operands.append(Laid("scalar", value if type(value) is int else value.item()))
        elif value.size < out.size:
            data = np.empty((repeats, *[1] * first, *pattern), value.dtype.newbyteorder("="))
            data[...] = value
            operands.append(Laid("row" if by_row else "column", data.reshape(-1)))
        elif laid := _vector(value) or (_rows(value) if cropped else None):
            operands.append(laid)
        else:
            return None
    return width, operands


def _vector(array: NDArray[Any]) -> Laid | None:
    """An array with no gaps, forwards or backwards. Across gaps, a copy beats a vector gather."""
    if not (array.flags.aligned and array.dtype.isnative):
        return None
    if array.flags.c_contiguous:
        return Laid("element", array.reshape(-1))
    mirror = np.flip(array)
    return Laid("reversed", mirror.reshape(-1)) if mirror.flags.c_contiguous else None


def _rows(array: NDArray[Any]) -> Laid | None:
    """An array with gaps only between its rows, all of one size."""
    if not (array.flags.aligned and array.dtype.isnative and array.strides[-1] == array.itemsize):
        return None
    try:
        return Laid("cropped", array.reshape(-1, array.shape[-1], copy=False))
    except ValueError:
        return None
