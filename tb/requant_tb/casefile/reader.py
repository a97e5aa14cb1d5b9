"""Turn the columns of a file into checked cases."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from requant import DTYPES
from requant_tb import shifts
from requant_tb.batch import COLUMNS, TYPE_LIMITS, Batch
from requant_tb.casefile import from_csv, from_npz
from requant_tb.casefile.table import MAX_BYTES, TOO_LARGE, Table, code
from requant_tb.errors import RequantError


class Log(NamedTuple):
    batch: Batch
    out: NDArray[np.int32] | None  # it need not fit the type: a faulty design's may not
    given: list[str]  # the roles that the file has
    ignored: list[str]  # its other columns
    locate: Callable[[int], str]  # "line 7" for a case of the batch


def read(
    path: str | Path, *, rounding: str = "double", dtype: str = "int8"
) -> tuple[Batch, NDArray[np.int32] | None]:
    """The cases of a CSV or npz file, and its `out` column if it has one."""
    return load(path, rounding=rounding, dtype=dtype)[:2]


def load(
    path: str | Path,
    *,
    rounding: str = "double",
    dtype: str = "int8",
    shift_style: str = "left",
    radix: str | None = None,
) -> Log:
    """`read` and more. `rounding` and `dtype` serve where the file has no such column."""
    defaults = {"rounding": code("rounding", rounding), "dtype": code("dtype", dtype)}
    try:
        with Path(path).open("rb") as file:
            if Path(path).stat().st_size > MAX_BYTES:
                raise ValueError(TOO_LARGE)
            is_zip = file.peek(4)[:4] in (b"PK\3\4", b"PK\5\6")
            table = (
                from_npz.read(file) if is_zip else from_csv.read(file, dtype, shift_style, radix)
            )
        batch = _cases(table, defaults, shift_style)
    except OSError as error:
        raise RequantError(f"{path}: {error.strerror or error}") from None
    except ValueError as error:
        raise RequantError(f"{path}: {error}") from None
    locate, given = table.locate, list(table.columns)
    return Log(batch, table.columns.get("out"), given, table.ignored, lambda at: locate(at, None))


def _cases(table: Table, defaults: dict[str, int], shift_style: str) -> Batch:
    given: dict[str, Any] = defaults | table.columns
    low, high = TYPE_LIMITS[:, given["dtype"]]
    given = {"bias": 0, "zero_point": 0, "min": low, "max": high, "relu": 0} | given
    batch = Batch(np.array(np.broadcast_arrays(*(given[name] for name in COLUMNS)), np.int32))

    def within(role: str, least: Any, most: Any, why: str) -> None:
        values, least, most, _ = np.broadcast_arrays(given[role], least, most, batch.acc)
        if (bad := (values < least) | (values > most)).any():
            at = int(bad.argmax())
            raise ValueError(
                f"{table.locate(at, role)}: {values[at]} is outside {least[at]}..{most[at]}, "
                + why.format(dtype=DTYPES[batch.dtype[at]])
            )

    within("shift", *shifts.port_range(shift_style), f"the range of shift style {shift_style}")
    within("relu", 0, 1, "the range of a flag")
    for role in ("zero_point", "min", "max"):
        within(role, low, high, "the range of dtype {dtype}")
    batch.shift[:] = shifts.to_model(batch.shift, shift_style)
    np.maximum(batch.min, batch.zero_point, out=batch.min, where=given["relu"] == 1)
    within("max", batch.min, high, "so it is below the low bound")
    return batch
