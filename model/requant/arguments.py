"""Check users' arguments, so that nothing wraps or truncates on the way in."""

import functools
import math
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from requant.engine.operand import Operand

INT32_MIN, INT32_MAX = -(1 << 31), (1 << 31) - 1
SHIFT_MIN, SHIFT_MAX = -31, 30
T = TypeVar("T")


@functools.cache
def limits(dtype: Any) -> tuple[int, int]:
    """The smallest and largest value of an integer type."""
    info = np.iinfo(dtype)
    return int(info.min), int(info.max)


def choice(name: str, value: Any, options: dict[str, T]) -> T:
    """`options[value]`."""
    try:
        return options[value]
    except (KeyError, TypeError):
        error = ValueError if isinstance(value, str) else TypeError
        raise error(f"{name} is {value!r}; choose from {', '.join(options)}") from None


def refuse(name: str, values: NDArray[Any], bad: Any, allowed: str) -> None:
    """Raise a ValueError that names the first of `values` where `bad` holds, if there is one."""
    if bad is not False and np.any(bad):
        index = np.unravel_index(np.argmax(bad), np.shape(bad))
        value = np.broadcast_to(values, np.shape(bad))[index]
        place = f"[{', '.join(map(str, index))}]" if index else ""
        raise ValueError(f"{name}{place} is {value}; it must be {allowed}")


def _array(name: str, value: Any, kinds: str, wanted: str) -> NDArray[Any]:
    try:
        array = np.asarray(value)
    except ValueError:
        raise ValueError(f"{name} has rows of different lengths") from None
    if array.dtype.kind in kinds:
        return array
    if not array.size and not isinstance(value, np.ndarray):  # numpy makes [] a float array
        return array.astype(np.int32)
    if array.dtype == object or not isinstance(value, np.ndarray):
        array = np.asarray(value, dtype=object)  # ints beyond 64 bits end up here
    accepted = (int, np.integer, *((float, np.floating) if "f" in kinds else ()))
    for each in array.flat:
        if not isinstance(each, accepted) or isinstance(each, bool):
            raise TypeError(f"{name} must be {wanted}, not {type(each).__name__} ({each})")
    if array.dtype != object:
        raise TypeError(f"{name} must be {wanted}, not {array.dtype}")
    return array


def integer(
    name: str, value: Any, low: int = INT32_MIN, high: int = INT32_MAX, note: str = ""
) -> Operand:
    """An int or an array of any integer type, all within low..high."""
    if type(value) is int and low <= value <= high:
        return Operand(value, low, high)
    array = _array(name, value, "iu", "an integer")
    least, most = (low - 1, high + 1) if array.dtype == object else limits(array.dtype)
    if array.size and ((least < low and array.min() < low) or (most > high and array.max() > high)):
        refuse(name, array, (array < low) | (array > high), f"in {low}..{high}{note}")
    if array.dtype == object:
        array = array.astype(np.int64)
    return Operand(array, max(low, least), min(high, most))


def finite(name: str, value: Any) -> NDArray[np.float64]:
    """Real numbers, none NaN or infinite."""
    try:
        array = _array(name, value, "iuf", "a real number").astype(np.float64)
    except OverflowError:
        raise ValueError(f"{name} is {value}; it must fit float64") from None
    refuse(name, array, ~np.isfinite(array), "finite")
    return array


def real(name: str, value: Any) -> Any:
    """`finite`, except that a Python number gives a Python float."""
    if type(value) is float and math.isfinite(value):
        return value
    array = finite(name, value)
    return float(array) if type(value) is int else array


def extent(operand: Operand) -> tuple[int, int]:
    """Limits of an operand: the true ones if it is small, and the declared ones otherwise."""
    value, low, high = operand
    if type(value) is int:
        return value, value
    if 0 < value.size <= 1 << 16:  # on more, looking would cost more than it saves
        return int(value.min()), int(value.max())
    return low, high


def by_sign(operand: Operand) -> Operand:
    """Narrow the limits to the signs that occur, so that the engine can leave out idle steps."""
    value, low, high = operand
    least, most = extent(operand)
    return Operand(value, max(low, 0) if least >= 0 else low, min(high, 0) if most <= 0 else high)


def common_shape(**operands: Any) -> tuple[int, ...]:
    """The shape that named `Operand`s or arrays broadcast to."""
    shapes = {
        name: np.shape(each.value if isinstance(each, Operand) else each)
        for name, each in operands.items()
    }
    try:
        return np.broadcast_shapes(*shapes.values())
    except ValueError:
        listed = ", ".join(f"{name} {shape}" for name, shape in shapes.items() if shape)
        raise ValueError(f"these shapes do not broadcast: {listed}") from None


def along(axis: Any, shape: tuple[int, ...], name: str, value: Any) -> Any:
    """A parameter shaped to broadcast against `shape`, with one dimension running along `axis`."""
    if not isinstance(axis, int | np.integer) or isinstance(axis, bool):
        raise TypeError(f"axis must be an integer, not {type(axis).__name__} ({axis})")
    if not -len(shape) <= axis < len(shape):
        raise ValueError(f"axis is {axis}, but the data has shape {shape}")
    if type(value) is int or value.ndim != 1:
        return value
    if len(value) not in (1, shape[axis]):
        raise ValueError(
            f"{name} has {len(value)} values, but axis {axis} of shape {shape} has {shape[axis]}"
        )
    return value.reshape(-1, *[1] * (len(shape) - 1 - axis % len(shape)))
