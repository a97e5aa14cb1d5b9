"""The columns of a vector file: the arrays of an npz, or the columns of the one CSV file."""

import io
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from requant.arguments import INT32_MAX, INT32_MIN
from requant_tb.casefile import text
from requant_tb.casefile.from_npz import arrays
from requant_tb.conformance.compare import Columns

KNOWN_COLUMN = "acc_with_bias"  # marks the header; whatever stands above it is a title


def read(path: Path) -> Columns:
    with path.open("rb") as file:
        if path.suffix == ".csv":
            return _csv(file)
        if not file.peek(2).startswith(b"PK"):
            raise ValueError("is not an npz file")
        return {
            name: array.astype(array.dtype.newbyteorder("="), copy=False)
            for name, array in arrays(file).items()
        }


def _csv(file: io.BufferedReader) -> Columns:
    rows = _rows(text.lines(file))
    _, head = next(rows)
    columns: dict[str, list[float]] = {name: [] for name in head}
    if len(columns) != len(head):
        raise ValueError("names a column twice")
    for number, cells in rows:
        if len(cells) != len(head):
            raise ValueError(f"line {number} has {len(cells)} cells; the header has {len(head)}")
        for name, cell in zip(head, cells, strict=True):
            try:
                columns[name].append(_scale(cell) if name.endswith("scale") else _int32(cell))
            except (ValueError, OverflowError):
                wanted = "a float, such as 0x1.8p-4" if name.endswith("scale") else "an int32"
                raise ValueError(
                    f"line {number}: {name} is {cell[:40]!r}; it must be {wanted}"
                ) from None
    return {name: np.array(values) for name, values in columns.items()}


def _rows(lines: text.Lines) -> Iterator[tuple[int, list[str]]]:
    """The header, then each row that is not empty."""
    separator = ""
    for number, line in lines:
        if not separator and KNOWN_COLUMN in line.lower():
            separator = max(",;\t|", key=line.count)
        if separator and (filled := line.lower().replace('"', "").rstrip(f"{separator} \n")):
            yield number, [cell.strip() for cell in filled.split(separator)]
    if not separator:
        raise ValueError(f"has no header line that names {KNOWN_COLUMN}")


def _scale(cell: str) -> float:
    return float.fromhex(cell) if "x" in cell else float(cell)


def _int32(cell: str) -> int:
    if not (value := float(cell)).is_integer() or not INT32_MIN <= value <= INT32_MAX:
        raise ValueError
    return int(value)
