"""Verilator's line, branch and toggle counts, merged over every build and instance of a module."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

KINDS = ("line", "branch", "toggle")


class Point(NamedTuple):
    kind: str
    file: str
    line: int
    column: int
    name: str  # a toggle is like `sum_q[3]:0->1`; anything else is the text of its line

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.name}"


class Waiver(NamedTuple):
    file: str
    pattern: str
    reason: str

    def covers(self, point: Point) -> bool:
        whole = rf"({self.pattern})(:\d->\d)?"
        return point.file == self.file and re.fullmatch(whole, point.name) is not None


def waivers() -> list[Waiver]:
    text = Path(__file__).with_name("waivers.toml").read_text()
    return [Waiver(**entry) for entry in tomllib.loads(text)["waiver"]]


def read(files: Iterable[Path], sources: Sequence[Path]) -> Counter[Point]:
    """The points of these sources in some `coverage.dat` files, those with a count of 0 too."""
    lines = {source.name: source.read_text().splitlines() for source in sources}
    counts: Counter[Point] = Counter()
    for file in files:
        for keys, count in re.findall(r"^C '\x01(.*)' (\d+)$", file.read_text(), re.MULTILINE):
            fields = dict(pair.split("\x02") for pair in keys.split("\x01"))
            kind = fields["page"].partition("/")[0].removeprefix("v_")
            source, line, name = Path(fields["f"]).name, int(fields["l"]), fields["o"]
            if source in lines:
                name = re.sub(r"\[\d+\](?=\[)", "", name)  # a memory's words count as instances
                if kind != "toggle":
                    name = f"{name} in {lines[source][line - 1].strip()}"
                counts[Point(kind, source, line, int(fields["n"]), name)] += int(count)
    return counts
