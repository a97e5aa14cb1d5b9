"""The formats that cases are written in. Each gives the names and contents of its files."""

import io
import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from numpy.typing import NDArray

from requant import DTYPES
from requant_tb import shifts
from requant_tb.casefile.table import NAMED

Columns = dict[str, NDArray[Any]]
Files = Iterator[tuple[Path, Iterable[bytes]]]

ROWS = 1 << 14  # formatted at a time


def _csv(path: Path, columns: Columns, shift_style: str) -> Files:
    named = {role: np.array(names, object)[columns[role]] for role, names in NAMED.items()}
    rows = _rows(",".join(["%s"] * len(columns)), *(columns | named).values())
    yield path, itertools.chain([f"{','.join(columns)}\n".encode()], rows)


def _npz(path: Path, columns: Columns, shift_style: str) -> Files:
    arrays: dict[str, Any] = dict(columns)
    for role, names in NAMED.items():
        codes = columns[role]
        arrays[role] = np.array(names)[codes[0] if (codes == codes[0]).all() else codes]
    np.savez(data := io.BytesIO(), **arrays)
    yield path, [data.getvalue()]


def _c_header(path: Path, columns: Columns, shift_style: str) -> Files:
    text = _render("header.h.jinja", path, columns, shift_style)
    before, after = text.split(b"\n...\n")
    rows = _rows(f"    {{{', '.join(['%d'] * len(columns))}}},", *columns.values())
    yield path, itertools.chain([before + b"\n"], rows, [after])


def _verilog(path: Path, columns: Columns, shift_style: str) -> Files:
    width = 16 if (columns["dtype"] == DTYPES.index("int16")).any() else 8
    fixed = {"acc": 32, "bias": 32, "multiplier": 32, "shift": 8, "rounding": 2, "dtype": 2}
    bits = {role: fixed.get(role, width) for role in columns}
    checksum = 0
    for role, values in columns.items():
        words = values.astype(np.int64) & ((1 << bits[role]) - 1)
        checksum += int((words * np.arange(1, len(words) + 1)).sum())  # wraps, as the bench's does
        digits = -(-bits[role] // 4)
        yield path.with_name(f"{_name(path)}_{role}.hex"), _rows(f"%0{digits}x", words)
    facts = {"bits": bits, "width": width, "checksum": checksum % 2**64}
    yield path, [_render("bench.v.jinja", path, columns, shift_style, **facts)]


FORMATS: dict[str, Callable[[Path, Columns, str], Files]] = {
    ".csv": _csv,
    ".npz": _npz,
    ".v": _verilog,
    ".h": _c_header,
}


def _rows(line: str, *columns: NDArray[Any]) -> Iterator[bytes]:
    line += "\n"
    for start in range(0, len(columns[0]), ROWS):
        part = (each[start : start + ROWS].tolist() for each in columns)
        yield "".join(line % row for row in zip(*part, strict=True)).encode()


def _name(path: Path) -> str:
    """The file's name, made safe for C and Verilog source."""
    return re.sub(r"[^a-z0-9]", "_", path.stem.lower())


def _render(template: str, path: Path, columns: Columns, shift_style: str, **facts: Any) -> bytes:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__.rpartition(".")[0]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    facts |= {"name": _name(path), "cases": len(columns["acc"]), "roles": list(columns)}
    facts |= {"named": NAMED, "shift_style": shift_style, "shift": shifts.STYLES[shift_style]}
    return templates.get_template(template).render(facts).encode()
