"""Run the library on one group of recorded cases, and count where it answers otherwise."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Columns = dict[str, NDArray[Any]]


class Group(NamedTuple):
    """`model` takes the `inputs` columns in order, and gives one array for each of `outputs`.

    An `ok` column is 0 where upstream returned an error. The library must refuse just those cases.
    """

    columns: Columns
    inputs: Sequence[str]
    outputs: Sequence[str]
    model: Callable[..., Any]
    name: str = ""


def compare(group: Group) -> tuple[int, int, str]:
    """The number of cases, the number that differ, and a description of the first of those."""
    count = _count(group)
    results = [name for name in group.outputs if name != "ok"]
    got = {name: np.zeros(count, np.int64) for name in results}
    got["ok"] = np.ones(count, np.int64)

    def run(cases: slice) -> None:
        answers = group.model(*(group.columns[name][cases] for name in group.inputs))
        for name, answer in zip(results, answers if results[1:] else [answers], strict=True):
            kind = group.columns[name].dtype
            if kind != answer.dtype and "f" in (kind.kind, answer.dtype.kind):
                raise TypeError(f"{group.name}{name} holds {kind}; it must hold {answer.dtype}")
            got[name][cases] = _bits(answer)

    # One refused case stops a whole call, so halve the range until each such case stands alone.
    refusals, pending = {}, [slice(0, count)]
    while pending:
        try:
            run(cases := pending.pop())
        except ValueError as error:
            if (middle := (cases.start + cases.stop) // 2) > cases.start:
                pending += slice(cases.start, middle), slice(middle, cases.stop)
            else:
                got["ok"][middle], refusals[middle] = 0, str(error).replace("[0]", "")

    expected = {"ok": np.ones(count, np.uint8)} | group.columns
    wrong = np.flatnonzero(np.any([got[name] != _bits(expected[name]) for name in got], axis=0))
    if not wrong.size:
        return count, 0, ""
    index = wrong[0]
    operands = ", ".join(f"{name}={group.columns[name][index]!s}" for name in group.inputs)
    recorded = ", ".join(f"{name}={_show(expected[name], index)}" for name in group.outputs)
    answer = ", ".join(f"{name}={_show(expected[name], index, got[name])}" for name in results)
    answer = f"refuses it: {refusals[index]}" if index in refusals else f"gives {answer}"
    example = f"{group.name}case {index} ({operands}): recorded {recorded}; the library {answer}"
    return count, wrong.size, example


def _count(group: Group) -> int:
    """The number of cases. An array that went unread could hide a mismatch, so none may."""
    wanted, found = [*group.inputs, *group.outputs], group.columns
    if sorted(wanted) != sorted(found):
        raise ValueError(f"{group.name}has {', '.join(found)}; it must have {', '.join(wanted)}")
    (count, *more), *others = (each.shape or (0,) for each in found.values())
    if more or set(others) != {(count,)}:
        raise ValueError(f"{group.name}must have one-dimensional arrays of equal length")
    if not count:
        raise ValueError(f"{group.name}has no cases")
    for name, column in found.items():
        if column.dtype.kind not in "biuf":
            raise ValueError(f"{group.name}{name} holds {column.dtype}; it must hold numbers")
    return int(count)


def _bits(values: NDArray[Any]) -> NDArray[Any]:
    """Floats are compared by bit pattern, since NaN and negative zero are answers too."""
    return values.view(f"u{values.itemsize}") if values.dtype.kind == "f" else values


def _show(recorded: NDArray[Any], index: int, bits: NDArray[Any] | None = None) -> str:
    value = int((_bits(recorded) if bits is None else bits)[index])
    return f"{value:#x}" if recorded.dtype.kind == "f" else str(value)
