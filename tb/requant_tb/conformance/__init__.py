"""Check the library against known answers, recorded from real instructions and upstream code."""

from pathlib import Path
from typing import NamedTuple

from requant_tb.conformance import files
from requant_tb.conformance.catalogue import CATALOGUE
from requant_tb.conformance.compare import compare
from requant_tb.errors import RequantError


class Row(NamedTuple):
    """The verdict on one file. With an `error`, it could not be checked."""

    file: str
    upstream: str = ""
    cases: int = 0
    mismatches: int = 0
    first_mismatch: str = ""
    error: str = ""


def check_folder(folder: Path) -> list[Row]:
    paths = sorted(path for path in folder.iterdir() if path.name != ".DS_Store")
    if not paths:
        raise RequantError(f"{folder} is empty, so nothing was checked")
    return [check_file(path) for path in paths]


def check_file(path: Path) -> Row:
    if path.name not in CATALOGUE or not path.is_file():
        return Row(path.name, error="is not a known vector file; docs/conformance.md lists them")
    upstream, groups_of = CATALOGUE[path.name]
    try:
        groups = list(groups_of(files.read(path)))
        if not groups:
            raise ValueError("has no cases")
        cases, mismatches, examples = zip(*map(compare, groups), strict=True)
    except (ValueError, TypeError, ImportError, OSError) as error:
        return Row(path.name, upstream, error=str(error))
    first = next(filter(None, examples), "")
    return Row(path.name, upstream, sum(cases), sum(mismatches), first)
