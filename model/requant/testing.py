"""An assertion for other projects' tests."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from requant.arguments import along
from requant.core import ROUNDINGS, requantize

__all__ = ["assert_requantized"]

SHOWN = 5


def assert_requantized(
    actual: ArrayLike,
    acc: ArrayLike,
    multiplier: ArrayLike | None = None,
    shift: ArrayLike | None = None,
    *,
    rounding: str = "double",
    **arguments: Any,
) -> None:
    """Assert that `actual` is what `requantize` gives for the other arguments.

    A failure says how many results differ, shows the first few with their operands, and names any
    rounding that would have matched. Another shape fails, and so does having no results at all.
    """
    __tracebackhide__ = True  # pytest then points at the caller's line
    if "out" in arguments:
        raise TypeError("out is not allowed: it could overwrite the results under test")
    if np.ma.is_masked(actual):
        raise AssertionError("some results are masked, so they cannot be compared")
    arguments = {"acc": acc, "multiplier": multiplier, "shift": shift} | arguments
    got, expected = np.asarray(actual), np.asarray(requantize(**arguments, rounding=rounding))
    if got.shape != expected.shape:
        raise AssertionError(f"the results have shape {got.shape}; expected {expected.shape}")
    if not got.size:
        raise AssertionError("there are no results to compare")
    wrong = np.flatnonzero(got != expected)
    if not wrong.size:
        return

    lines = [f"{wrong.size:,} of {got.size:,} results differ from rounding={rounding!r}"]
    operands = _operands(arguments, got.shape)
    for flat in wrong[:SHOWN]:
        index = tuple(map(int, np.unravel_index(flat, got.shape)))
        values = ", ".join(f"{name}={value[index]}" for name, value in operands.items())
        lines.append(f"  {list(index)} got {got[index]}, expected {expected[index]}: {values}")
    if wrong.size > SHOWN:
        lines.append(f"  and {wrong.size - SHOWN:,} more")
    lines.append(_other_roundings(got, arguments, rounding))
    raise AssertionError("\n".join(lines))


def _operands(arguments: dict[str, Any], shape: tuple[int, ...]) -> dict[str, Any]:
    """Each operand that the caller gave, with one value for each result."""
    given = dict(arguments)
    if (clamp := given.pop("clamp", None)) is not None:
        given["low"], given["high"] = clamp
    given.pop("dtype", None)
    axis = given.pop("axis", None)
    operands = {name: np.asarray(value) for name, value in given.items() if value is not None}
    if axis is not None:
        acc_shape = operands["acc"].shape
        operands = {name: along(axis, acc_shape, name, value) for name, value in operands.items()}
    return {name: np.broadcast_to(value, shape) for name, value in operands.items()}


def _other_roundings(got: Any, arguments: dict[str, Any], tried: str) -> str:
    misses = {
        name: np.count_nonzero(got != requantize(**arguments, rounding=name))
        for name in ROUNDINGS
        if name != tried
    }
    if matching := [repr(name) for name, count in misses.items() if not count]:
        return f"Every result matches rounding={' or '.join(matching)}."
    counts = ", ".join(f"{name} misses {count:,}" for name, count in misses.items())
    return f"No other rounding matches: {counts}."
