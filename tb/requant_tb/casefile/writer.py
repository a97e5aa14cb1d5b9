"""Write cases with the model's results, in the format that a file's suffix names."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

from requant_tb import shifts
from requant_tb.batch import COLUMNS, Batch
from requant_tb.casefile.formats import FORMATS, Columns
from requant_tb.errors import RequantError


def write(path: str | Path, batch: Batch, *, shift_style: str = "left") -> list[Path]:
    """Write .csv, .npz, .h (C), or .v (a bench, with its `$readmemh` files beside it).

    Returns the files made. If writing fails, the files that were there stay as they were.
    """
    path = Path(path)
    check_name(path)
    if not len(batch):
        raise RequantError(f"{path}: there are no cases to write")
    columns: Columns = dict(zip(COLUMNS, batch.columns, strict=True))
    columns |= {"shift": shifts.from_model(batch.shift, shift_style), "out": batch.expected()}
    made = []
    with ExitStack() as stack:
        for target, pieces in FORMATS[path.suffix.lower()](path, columns, shift_style):
            file = stack.enter_context(_whole(target))
            file.writelines(pieces)
            file.flush()  # a full disk must show before any file takes its name
            made.append(target)
    return made


def check_name(path: Path) -> None:
    if path.suffix.lower() not in FORMATS:
        raise RequantError(f"{path}: the name must end in one of {', '.join(FORMATS)}")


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
