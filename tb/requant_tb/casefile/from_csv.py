"""The columns of a text log."""

import io
import re
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from requant import DTYPES
from requant.arguments import INT32_MAX, INT32_MIN, limits
from requant_tb import shifts
from requant_tb.casefile import names, numbers, text
from requant_tb.casefile.numbers import Format
from requant_tb.casefile.table import MAX_CASES, NAMED, TOO_LARGE, Table, code

TYPED = ("zero_point", "min", "max", "out")  # as wide as the result
# Whole columns of the two usual spellings skip the cell-by-cell parser.
_PLAIN = re.compile(r"(?: *-?(?:0|[1-9][0-9]{0,9}) *\n)*+")
_WORDS = re.compile(r"(?:0x[0-9a-fA-F]{1,8}\n)*+")


class BadCell(ValueError):
    """Its arguments are the cell and what is wrong with it."""


def read(file: io.BufferedReader, dtype: str, shift_style: str, radix: str | None) -> Table:
    source = text.lines(file)
    head, separator = text.header(source)
    places: dict[str, int] = {}
    parts: dict[str, list[NDArray[np.int32]]] = {}
    line_numbers, count = [], 0

    def where(line: int, role: str | None) -> str:
        return f"line {line}" + (f", column {places[role] + 1} ({role})" if role in places else "")

    for lines, cells in text.chunks(source, head, separator):
        places = places or names.assign(head, cells.__getitem__)
        line_numbers.append(np.array(lines, np.int32))
        if (count := count + len(lines)) > MAX_CASES:
            raise ValueError(TOO_LARGE)
        dtypes = np.full(len(lines), DTYPES.index(dtype))
        for role in sorted(places, key=lambda role: role != "dtype"):  # hex depends on the type
            column, said = cells[places[role]], names.radix(head[places[role]]) or radix
            form = Format(INT32_MIN, INT32_MAX, said, commas_group=separator == ",")
            try:
                values = _column(role, column, dtypes, shift_style, form)
            except BadCell as error:
                cell, problem = error.args
                place = where(lines[column.index(cell)], role)
                raise ValueError(f"{place}: {cell.strip()[:40]!r} {problem}") from None
            parts.setdefault(role, []).append(values)
            dtypes = values if role == "dtype" else dtypes
    if not count:
        raise ValueError("has a header but no cases (a line that starts with # is a comment)")
    line_of = np.concatenate(line_numbers)
    return Table(
        {role: np.concatenate(parts.pop(role)) for role in places},
        [name for place, name in enumerate(head) if name and place not in places.values()],
        lambda index, role: where(line_of[index], role),
    )


def _column(
    role: str, cells: Sequence[str], dtypes: NDArray[Any], shift_style: str, form: Format
) -> NDArray[np.int32]:
    if role in NAMED:
        return _each(cells, partial(code, role))
    if role == "relu":
        return _each(cells, _flag)
    if role == "shift":
        low, high = shifts.port_range(shift_style)
        return _integers(
            cells, form._replace(low=low, high=high, sign_matters=shift_style == "left")
        )
    if role not in TYPED:
        return _integers(cells, form._replace(sign_matters=role != "multiplier"))
    values = np.empty(len(cells), np.int32)
    for kind in np.unique(dtypes):
        rows = np.flatnonzero(dtypes == kind)
        some = cells if len(rows) == len(cells) else [cells[row] for row in rows.tolist()]
        low, high = limits(DTYPES[kind])
        values[rows] = _integers(some, form._replace(low=low, high=high))
    return values


def _flag(cell: str) -> int:
    return _int32({"true": "1", "false": "0"}.get(cell.strip().lower(), cell), Format(0, 1))


def _integers(cells: Sequence[str], form: Format) -> NDArray[np.int32]:
    joined = "\n".join(cells) + "\n"
    if form.radix != "hex" and _PLAIN.fullmatch(joined) and joined.count("\n") == len(cells):
        values = np.fromstring(joined, np.int64, sep="\n")
        if values.min() >= INT32_MIN and values.max() <= INT32_MAX:
            return values.astype(np.int32)
    if form.high == INT32_MAX and _WORDS.fullmatch(joined) and joined.count("\n") == len(cells):
        return np.array([int(cell, 16) for cell in cells], np.uint32).view(np.int32)
    return _each(cells, partial(_int32, form=form))


@lru_cache(maxsize=1 << 12)
def _int32(cell: str, form: Format) -> int:
    value = numbers.parse(cell, form)
    if not INT32_MIN <= value <= INT32_MAX:
        hint = "; if it is negative, print it as signed" if value >> 32 == 0 else ""
        raise ValueError(f"is outside {form.low}..{form.high}{hint}")
    return value


def _each(cells: Sequence[str], convert: Callable[[str], int]) -> NDArray[np.int32]:
    values = dict.fromkeys(cells, 0)
    for cell in values:
        try:
            values[cell] = convert(cell)
        except ValueError as error:
            raise BadCell(cell, error) from None
    return np.fromiter(map(values.__getitem__, cells), np.int32, len(cells))
