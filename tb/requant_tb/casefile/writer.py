"""Write cases with the model's results, in the format that a file's suffix names."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from requant_tb import shifts
from requant_tb.batch import COLUMNS, Batch
from requant_tb.casefile.table import NAMED
from requant_tb.errors import RequantError

Columns = dict[str, NDArray[Any]]
Create = Callable[[Path], BinaryIO]


def write(path: str | Path, batch: Batch, *, shift_style: str = "left") -> list[Path]:
    """Write .csv or .npz. Returns the files made: all of them whole, or none."""
    path = Path(path)
    if path.suffix.lower() not in WRITERS:
        raise RequantError(f"{path}: the name must end in one of {', '.join(WRITERS)}")
    if not len(batch):
        raise RequantError(f"{path}: there are no cases to write")
    columns: Columns = dict(zip(COLUMNS, batch.columns, strict=True))
    columns |= {"shift": shifts.from_model(batch.shift, shift_style), "out": batch.expected()}
    made = []
    with ExitStack() as stack:

        def create(target: Path) -> BinaryIO:
            made.append(target)
            return stack.enter_context(_whole(target))

        WRITERS[path.suffix.lower()](create, path, columns)
    return made


@contextmanager
def _whole(path: Path) -> Iterator[BinaryIO]:
    """A file that takes its name only once it is complete."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with draft.open("wb") as file:
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _csv(create: Create, path: Path, columns: Columns) -> None:
    file = create(path)
    file.write(f"{','.join(columns)}\n".encode())
    named = {role: np.array(names, object)[columns[role]] for role, names in NAMED.items()}
    line = ",".join(["%s"] * len(columns)) + "\n"
    for start in range(0, len(columns["acc"]), 1 << 14):
        part = (each[start : start + (1 << 14)].tolist() for each in (columns | named).values())
        file.write("".join(line % row for row in zip(*part, strict=True)).encode())


def _npz(create: Create, path: Path, columns: Columns) -> None:
    arrays: dict[str, Any] = dict(columns)
    for role, names in NAMED.items():
        codes = columns[role]
        arrays[role] = np.array(names)[codes[0] if (codes == codes[0]).all() else codes]
    np.savez_compressed(create(path), **arrays)


WRITERS = {".csv": _csv, ".npz": _npz}
