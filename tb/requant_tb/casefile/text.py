"""Rows of cells from a text log, with the number of the line that each came from."""

import csv
import functools
import io
import itertools
import json
import re
from collections.abc import Iterator, Sequence

from requant_tb.casefile import names
from requant_tb.casefile.table import MAX_BYTES, TOO_LARGE

MAX_LINE = 1 << 16
HEADER_WITHIN = 1000  # lines
CHUNK = 2048
SEPARATORS = ",;\t| "

Lines = Iterator[tuple[int, str]]

_NO_CASE = re.compile(
    r"""[\s,;|"]*$                                  # an empty row
    | \s*"?(//|\#(?![A-Z\#][^\s,;|]*[,;|\t]))       # a comment, but not a cell such as #N/A
    | [\s|:+]*---[-\s|:+]*$ | ```                   # the frame of a table
    | ((-\ )?\S+:\d+:\ (Verilog\ )?)?\$finish       # a simulator's own words
    | -\ (Verilator:|S\ i\ m) | VCD\ info:""",
    re.VERBOSE,
)


def lines(file: io.BufferedReader) -> Lines:
    # Everything that counts is ASCII, so only the width of a character has to be right.
    text = io.TextIOWrapper(file, json.detect_encoding(file.peek(4)[:4]), errors="replace")
    size = 0
    for number, line in enumerate(iter(functools.partial(text.readline, MAX_LINE), ""), 1):
        size += len(line)
        if len(line) == MAX_LINE:
            raise ValueError(f"line {number} is past the limit of {MAX_LINE:,} characters")
        if size > MAX_BYTES:
            raise ValueError(TOO_LARGE)
        yield number, line.lstrip("\ufeff")  # joined files have a mark each


def header(source: Lines) -> tuple[list[str], str]:
    """The names of the columns and their separator. Whatever stands above them is a title."""
    nearest: list[str] = []
    numeric: dict[tuple[str, int], int] = {}  # a line of numbers, by its separator and width
    for number, line in itertools.islice(source, HEADER_WITHIN):
        line = re.sub(r"^\s*(#|//) *(?=[a-zA-Z])", "", line)  # as numpy's savetxt writes it
        for separator in SEPARATORS:
            try:
                (cells,) = _split([(number, line)], separator)
            except ValueError:
                continue
            roles = {names.role(cell) for cell in cells} - {None}
            # Words with spaces between them may well be a sentence about the columns.
            is_prose = separator == " " and (2 * len(roles) <= len(cells) or "," in line)
            if roles.issuperset(names.REQUIRED) and not is_prose:
                if above := numeric.get((separator, len(cells))):  # as after sorting or joining
                    raise ValueError(f"line {above} is a case, but the header is on line {number}")
                return [cell.strip() for cell in cells], separator
            numbers = sum(bool(names.NUMBER.fullmatch(cell.strip().lower())) for cell in cells)
            if numbers >= len(names.REQUIRED) and not _NO_CASE.match(line):
                numeric.setdefault((separator, len(cells)), number)
            if len(roles) > len({names.role(cell) for cell in nearest} - {None}):
                nearest = [cell.strip() for cell in cells]
    found = f"; the nearest has {', '.join(nearest)[:200]}" if nearest else ""
    raise ValueError(f"has no header line that names acc, multiplier and shift{found}")


def chunks(
    source: Lines, head: list[str], separator: str
) -> Iterator[tuple[list[int], list[Sequence[str]]]]:
    """The line numbers and the columns of some rows at a time."""
    wanted = (each for each in source if not _NO_CASE.match(each[1]))
    width = max(place for place, name in enumerate(head) if names.role(name)) + 1
    while chunk := list(itertools.islice(wanted, CHUNK)):
        numbers, rows = [], []
        for (number, _), row in zip(chunk, _split(chunk, separator), strict=True):
            if len(row) != len(head):
                # Without a separator to mark it, a missing cell could be any of them.
                is_short = len(row) < (len(head) if separator == " " else width)
                if is_short or "".join(row[len(head) :]).strip():
                    raise ValueError(
                        f"line {number} has {len(row)} cells, but the header has {len(head)}"
                    )
                row = (row + [""] * len(head))[: len(head)]
            if row[width - 1].strip() != head[width - 1] or list(map(str.strip, row)) != head:
                numbers.append(number)
                rows.append(row)
        if rows:
            yield numbers, list(zip(*rows, strict=True))


def _split(chunk: list[tuple[int, str]], separator: str) -> list[list[str]]:
    texts = [line for _, line in chunk]
    if separator == " ":
        return [line.split() for line in texts]
    reader = csv.reader(texts, delimiter=separator, skipinitialspace=True)
    rows: list[list[str]] = []
    try:
        for row in reader:
            if reader.line_num > len(rows) + 1:  # it would swallow the cases that follow
                raise csv.Error("a quote is not closed")
            rows.append(row)
    except csv.Error as error:
        raise ValueError(f"line {chunk[len(rows)][0]}: {error}") from None
    return rows
