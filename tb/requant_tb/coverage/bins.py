"""Bins, and the figure that comes of them."""

import itertools
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from requant_tb import page

Bin = tuple[str, str, int | str]  # a group, which is one heat map, then its row and column
Hits = Counter[Bin]


def cross(group: str, rows: Iterable[str], columns: Iterable[int | str]) -> list[Bin]:
    return list(itertools.product([group], rows, columns))


@dataclass(frozen=True)
class Coverage:
    """Every bin weighs the same: the figure is no average over groups."""

    bins: list[Bin]
    hits: Hits

    @property
    def holes(self) -> list[Bin]:
        return [each for each in self.bins if not self.hits[each]]

    def __str__(self) -> str:
        return share(len(self.bins) - len(self.holes), len(self.bins), "bins")

    def heat_maps(self) -> list[page.HeatMap]:
        maps = []
        for group in dict.fromkeys(each[0] for each in self.bins):
            counts = {each[1:]: self.hits[each] for each in self.bins if each[0] == group}
            rows = list(dict.fromkeys(row for row, _ in counts))
            columns = list(dict.fromkeys(column for _, column in counts))
            grid = [[counts.get((row, column)) for column in columns] for row in rows]
            maps.append(page.HeatMap(group, rows, columns, grid))
        return maps


def share(part: int, whole: int, what: str) -> str:
    """Rounded down, so that 100% means all."""
    return f"{1000 * part // max(whole, 1) / 10:g}% ({part:,} of {whole:,} {what})"
