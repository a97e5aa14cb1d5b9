"""Which column plays which role."""

import difflib
import re
from collections.abc import Callable, Sequence

from requant import DTYPES, ROUNDINGS
from requant_tb.batch import COLUMNS

ROLES = (*COLUMNS, "relu", "out")
REQUIRED = ("acc", "multiplier", "shift")

_SPELLINGS = {role.replace("_", ""): role for role in ROLES} | {
    "accumulator": "acc",
    "mult": "multiplier",
    "zp": "zero_point",
    "actmin": "min",
    "actmax": "max",
    "output": "out",
}
_RADIX = re.compile(r"[\s_(\[](hex|dec)[)\]]?$")
_BOOKKEEPING = re.compile(
    r"((sim)?time|stamp|date|t|[npum]s|cycle|clk|clock|tick|step|index|idx|i|n|id|no|num|number"
    r"|row|line|case|test|seq|sample|beat|vector|seed|layer|channel|ch|lane|pixel|name|label|tag"
    r"|note|comment|status|pass|ok|match|(expected|golden|ref)(out)?|saturated|unnamed|s|\d)+"
)
NUMBER = re.compile(r"[-+]?(0x|\d*'s?[bodh])?[0-9a-f_]+([.,]0*)?")


def role(name: str) -> str | None:
    """The role that a name stands for, whatever its case, spacing, scope and port suffix."""
    if name.strip().startswith("_"):
        return None
    bare = re.sub(r"^\S*[./](?=\w)|\[\d+:\d+\]", "", _RADIX.sub("", name.strip().lower()))
    bare = re.sub(r"^[io]_|_[io]$", "", bare.strip())
    return _SPELLINGS.get(re.sub(r"[\W_]", "", bare))


def radix(name: str) -> str | None:
    """ "hex" for a name such as `acc (hex)` or `acc_hex`, and likewise "dec"."""
    found = _RADIX.search(name.strip().lower())
    return found[1] if found else None


def assign(names: Sequence[str], sample: Callable[[int], Sequence[str]]) -> dict[str, int]:
    """The position of each role among `names`. `sample` gives some cells of a column.

    A role that is absent takes a default. So a column that might be that role under another name
    raises ValueError: leaving it out would change the verdict. So does one that might be `out`,
    even if there is one: a design's results, pasted beside written vectors, must not go unread.
    """
    found: dict[str, int] = {}
    for place, name in enumerate(names):
        if (known := role(name)) and found.setdefault(known, place) != place:
            raise ValueError(f"columns {found[known] + 1} and {place + 1} are both {known}")
    if missing := [each for each in REQUIRED if each not in found]:
        raise ValueError(f"no column is named {' or '.join(missing)}; found {', '.join(names)}")
    absent = [each for each in ROLES if each not in found]
    for place, name in enumerate(names):
        if place not in found.values() and (maybe := _might_be(name, sample(place), absent)):
            raise ValueError(
                f"column {place + 1} ({name!r}) might be {' or '.join(maybe)}. "
                "Make it the column of that name, or start its name with _ to leave it out"
            )
    return found


def _might_be(name: str, sample: Sequence[str], absent: list[str]) -> list[str]:
    letters = re.sub(r"[\W_]", "", name.lower())
    cells = [cell.strip().lower() for cell in sample if cell.strip()]
    if name.strip().startswith("_") or (len(letters) < 32 and _BOOKKEEPING.fullmatch(letters)):
        return []
    if not letters and _counts(cells):  # an index, or nothing at all
        return []
    named = (("rounding", ROUNDINGS), ("dtype", DTYPES))
    return (
        difflib.get_close_matches(letters, absent, 1, cutoff=0.7)
        or [each for each in absent if each in letters]
        or [each for each, values in named if each in absent and set(cells) & set(values)]
        or [
            each
            for each in ("bias", "zero_point", "min", "max", "out")
            if each in (*absent, "out") and any(map(NUMBER.fullmatch, cells))
        ]
    )


def _counts(cells: list[str]) -> bool:
    return any(cells == [str(n + start) for n in range(len(cells))] for start in (0, 1))
