"""A quick way in for the usual small calls, whose time would otherwise go to argument checks.

It takes only what is plainly valid. Anything else, and every error, is left to `core`.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from requant import schemes
from requant.arguments import INT32_MAX, INT32_MIN, SHIFT_MAX, SHIFT_MIN, limits
from requant.engine.operand import Operand
from requant.engine.run import BLOCK, Plan

WIDE = object()  # in place of a dtype: stop at `rescale`
TYPE_NAMES: dict[Any, str] = {
    key: name for name in schemes.NARROWINGS for key in (name, np.dtype(name), np.dtype(name).type)
}
# (rounding, dtype) as callers write them -> the type's name and limits
_KINDS = {
    (rounding, key): (name, *limits(name))
    for rounding in schemes.SCHEMES
    for key, name in (TYPE_NAMES | {WIDE: "int32"}).items()
}
_NO_ARRAYS = (False,) * 4


def attempt(
    acc: Any,
    bias: Any,
    m: Any,
    shift: Any,
    z: Any,
    clamp: Any,
    rounding: Any,
    dtype: Any,
    axis: Any,
) -> Any:
    """The result, or None."""
    try:
        name, least, most = _KINDS[rounding, dtype]
    except (KeyError, TypeError):
        return None
    low, high = least, most
    if clamp is not None:
        if type(clamp) is not tuple or len(clamp) != 2:
            return None
        low, high = clamp
        if not (type(low) is type(high) is int and least <= low <= high <= most):
            return None
    if not (type(z) is int and least <= z <= most):
        return None

    if type(acc) is type(bias) is type(m) is type(shift) is int:
        if (
            axis is None
            and INT32_MIN <= acc <= INT32_MAX
            and INT32_MIN <= bias <= INT32_MAX
            and INT32_MIN <= m <= INT32_MAX
            and SHIFT_MIN <= shift <= SHIFT_MAX
        ):
            run = _code(rounding, name, _NO_ARRAYS, bias != 0, m < 0, shift > 0, clamp is not None)
            return run(acc, bias, m, shift, z, low, high)[0]
        return None

    if type(acc) is not np.ndarray or not acc.ndim or not 0 < acc.size <= BLOCK:
        return None
    if axis is not None and (type(axis) is not int or not -acc.ndim <= axis < acc.ndim):
        return None
    axis = -1 if axis is None else axis
    channels, behind = (acc.shape[axis],), ~axis % acc.ndim
    if acc.dtype != np.int32 and not _extent(acc, acc.shape):
        return None
    biases, ms, shifts = _extent(bias, channels), _extent(m, channels), _extent(shift, channels)
    if not (biases and ms and shifts and SHIFT_MIN <= shifts[0] <= shifts[1] <= SHIFT_MAX):
        return None
    arrays = True, type(bias) is not int, type(m) is not int, type(shift) is not int
    if behind:
        index = (..., *[None] * behind)
        bias, m, shift = (x if type(x) is int else x[index] for x in (bias, m, shift))
    run = _code(
        rounding, name, arrays, biases != (0, 0), ms[0] < 0, shifts[1] > 0, clamp is not None
    )
    return run(acc, bias, m, shift, z, low, high)[0].astype(name)


def _extent(value: Any, shape: tuple[int, ...]) -> tuple[int, int] | None:
    """The least and greatest of an int, or of an integer array of that shape, if they fit int32."""
    if type(value) is int:
        least = most = value
    elif type(value) is np.ndarray and value.shape == shape and value.dtype.kind in "iu":
        least, most = value.item(value.argmin()), value.item(value.argmax())  # quicker than min()
    else:
        return None
    return (least, most) if INT32_MIN <= least <= most <= INT32_MAX else None


@functools.cache
def _code(
    rounding: str,
    name: str,
    arrays: tuple[bool, ...],
    bias: bool,
    negative: bool,
    left: bool,
    clamp: bool,
) -> Callable[..., Any]:
    """The datapath as straight-line Python, without the steps that these operands leave idle."""
    least, most = limits(name)
    ranges = [
        (INT32_MIN, INT32_MAX),
        (INT32_MIN * bias, INT32_MAX * bias),
        (INT32_MIN * negative, INT32_MAX),
        (SHIFT_MIN, SHIFT_MAX * left),
        (least, most),
        (least, most if clamp else least),
        (least if clamp else most, most),
    ]
    operands = [Operand(i < 4 and arrays[i], *ends) for i, ends in enumerate(ranges)]
    return Plan(_datapath, (schemes.SCHEMES[rounding], name, *operands)).run


def _datapath(scheme: schemes.Scheme, name: str, acc: int, bias: int, *others: int) -> int:
    if name == "int32":
        return schemes.rescale(scheme, acc, *others[:2])
    return schemes.requantize(scheme, name, acc, bias, *others)
