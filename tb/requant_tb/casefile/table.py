"""What the CSV and npz readers have in common."""

from collections.abc import Callable
from typing import Any, NamedTuple

from numpy.typing import NDArray

from requant import DTYPES, ROUNDINGS

MAX_CASES = 10_000_000
MAX_BYTES = 1 << 30
TOO_LARGE = f"is past the limit of {MAX_CASES:,} cases or {MAX_BYTES >> 30} GiB; split it"
NAMED = {"rounding": ROUNDINGS, "dtype": DTYPES}  # these columns hold names, stored as positions


class Table(NamedTuple):
    columns: dict[str, NDArray[Any]]  # by role, as the file has them
    ignored: list[str]
    locate: Callable[[int, str | None], str]  # a case's place in the file, or that of one cell


def code(role: str, cell: str) -> int:
    """The position of a rounding or a type."""
    name = cell.strip().lower()
    if name not in NAMED[role]:
        raise ValueError(f"is not one of {', '.join(NAMED[role])}")
    return NAMED[role].index(name)
