"""What a page is made of. A plain string is a paragraph."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Mark:
    """A table cell that is good or bad news."""

    good: bool
    text: str = ""  # "pass" or "FAIL" if empty


@dataclass(frozen=True)
class Link:
    """A table cell that leads to a file, by a path relative to the page."""

    path: Path


@dataclass(frozen=True)
class Table:
    """A cell is a `Mark`, a `Link`, a number or text. With `folded`, a click on that opens it."""

    headers: Sequence[str]
    rows: Sequence[Sequence[object]]
    folded: str = ""


@dataclass(frozen=True)
class HeatMap:
    """`counts[row][column]`. None is a cell that cannot occur."""

    title: str
    rows: Sequence[object]
    columns: Sequence[object]
    counts: Any
    zero_is_good: bool = False  # it counts errors; otherwise hits, and 0 is a hole


@dataclass(frozen=True)
class Preformatted:
    text: str


@dataclass(frozen=True)
class Picture:
    png: bytes
    description: str

    @classmethod
    def of(cls, figure: "Figure", description: str) -> "Picture":
        file = io.BytesIO()
        figure.savefig(file, format="png", dpi=130, bbox_inches="tight")
        return cls(file.getvalue(), description)


Block = str | Table | HeatMap | Preformatted | Picture


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


def failure(folder: Path, title: str = "Failure") -> Section:
    """The report, picture and waves that `debug` left in a folder."""
    report, picture = folder / "report.txt", folder / "failure.png"
    blocks: list[Block] = [Preformatted(report.read_text())] if report.exists() else []
    if picture.exists():
        blocks.append(Picture(picture.read_bytes(), "Waves around the failure"))
    files = {
        "failure.vcd": "Waves, with the model's values beside the design's",
        "failure.gtkw": "Layout for GTKWave",
        "failure.sucl": "Layout for Surfer",
        "cases.csv": "The failing cases",
    }
    rows = [(Link(folder / name), use) for name, use in files.items() if (folder / name).exists()]
    return Section(title, [*blocks, Table(("File", "Contents"), rows)])
