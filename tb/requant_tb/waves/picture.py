"""The cycles around a failure as a picture, for people without a wave viewer."""

import itertools
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from requant_tb.waves.align import Row, Timeline, number

MOST_CYCLES = 28
CYCLE_INCHES, CHARACTERS = 0.62, 9  # that many characters fit one cycle
DESIGN, MODEL, WRONG = "#1f2933", "#1d63b8", "#d92d20"


def draw(timeline: Timeline, title: str, path: Path) -> None:
    last = min(timeline.cursor + 3, timeline.recording.cycles)
    first = max(min(timeline.entered, timeline.cursor - 6) - 1, last - MOST_CYCLES, 0)
    cycles = range(first, last)
    # An operand that reached the design intact needs only one row.
    rows = timeline.rows[:1] + [
        row
        for before, row in itertools.pairwise(timeline.rows)
        if before.wrong or not (row.name.startswith("model.") and before.name.endswith("_i"))
    ]
    figure = Figure((2 + CYCLE_INCHES * len(cycles), 1 + 0.27 * len(rows)), layout="constrained")
    axes = figure.subplots()
    axes.axvspan(timeline.cursor, timeline.cursor + 1, color="#fff3c4")
    for place, row in enumerate(rows):
        _draw_row(axes, row, -place, cycles)
    labels = [
        row.name if row.name.startswith("model.") else row.name.split(".")[-1] for row in rows
    ]
    axes.set_yticks([-place for place in range(len(rows))], labels, size=8, parse_math=False)
    axes.set_xticks(cycles, map(str, cycles), size=8)
    axes.set(xlim=(first, last), ylim=(0.3 - len(rows), 0.7))
    axes.set_xlabel("clock cycle (yellow: the failing one; red: differs from the model)", size=8)
    axes.set_title(title, size=10, loc="left", parse_math=False)
    axes.grid(axis="x", color="#e4e7eb", linewidth=0.5)
    axes.set_axisbelow(True)
    figure.savefig(path, dpi=110)


def _draw_row(axes: Axes, row: Row, y: int, cycles: range) -> None:
    usual = MODEL if row.name.startswith("model.") else DESIGN
    for cycle in row.wrong.intersection(cycles):
        axes.fill_between([cycle, cycle + 1], y - 0.34, y + 0.34, color=WRONG, alpha=0.25, lw=0)
    if row.width == 1:
        levels = [y + {0: -0.3, 1: 0.3}.get(row.values[cycle], 0) for cycle in cycles]
        axes.stairs(levels, [*cycles, cycles.stop], baseline=None, color=usual)
        return
    for value, run in itertools.groupby(cycles, row.values.__getitem__):
        held = list(run)
        start, stop = held[0], held[-1] + 1
        color = WRONG if row.wrong.intersection(held) else usual if value != "x" else "#cbd2d9"
        xs = [start, start + 0.06, stop - 0.06, stop, stop - 0.06, start + 0.06, start]
        axes.plot(xs, [y + 0.34 * side for side in (0, 1, 1, 0, -1, -1, 0)], color=color, lw=0.7)
        text, room = str(number(value, row.width, row.signed)), CHARACTERS * len(held)
        text = text if len(text) <= room else f"…{text[1 - room :]}"
        axes.text(start + 0.1, y, text, size=7, va="center", color=color, family="monospace")
