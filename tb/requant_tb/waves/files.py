"""The wave file, and a layout for each viewer with the cursor on the failing cycle."""

import math
from pathlib import Path
from typing import Any

from vcd import VCDWriter
from vcd.gtkw import GTKWColor, GTKWSave

from requant_tb.waves.align import Row, Timeline

BEFORE, AFTER = 100, 12  # cycles around the cursor


def write(timeline: Timeline, folder: Path) -> None:
    recording = timeline.recording
    first = max(timeline.cursor - BEFORE, 0)
    cycles = range(first, min(timeline.cursor + AFTER, recording.cycles))
    _vcd(timeline, cycles, folder / "failure.vcd")
    cursor = recording.edges[timeline.cursor] + recording.period // 2
    start = recording.edges[max(min(timeline.entered, timeline.cursor - 8) - 2, first)]
    rows = [Row(f"{timeline.scene.stream}.clk_i", 1, []), *timeline.rows]
    _gtkwave(rows, start, cursor, folder / "failure.gtkw")
    _surfer(rows, cursor, folder / "failure.sucl")


def _vcd(timeline: Timeline, cycles: range, path: Path) -> None:
    """Every signal of the simulation, and the rows that the timeline adds."""
    recording = timeline.recording
    start = recording.edges[cycles[0]]
    with path.open("w") as file, VCDWriter(file, "1 ns", init_timestamp=start) as writer:

        def register(name: str, width: int) -> Any:
            scope, _, leaf = name.rpartition(".")
            return writer.register_var(scope, f"{leaf} {_bits(width)}".rstrip(), "wire", width)

        copied = [
            (register(name, variable.bitwidth), variable.signal)
            for name, variable in recording.variables.items()
            if variable.is_bit_vector and "." in name and not name.startswith("$")
        ]
        added = [
            (register(row.name, row.width), row.values)
            for row in timeline.rows
            if row.name not in recording.variables
        ]
        for cycle in cycles:
            edge = recording.edges[cycle]
            for target, values in added:
                writer.change(target, edge, values[cycle])
            for time in (edge, edge + recording.period // 2):
                for target, signal in copied:
                    value = signal.value_at(time)
                    writer.change(target, time, "x" if value is None else value)
        writer.flush(recording.edges[cycles[-1] + 1])


def _bits(width: int) -> str:
    return f"[{width - 1}:0]" if width > 1 else ""


def _gtkwave(rows: list[Row], start: int, cursor: int, path: Path) -> None:
    with path.open("w") as file:
        layout = GTKWSave(file)
        layout.dumpfile(str(path.with_suffix(".vcd")))
        layout.size(1500, 900)
        layout.timestart(start)
        layout.zoom_markers(-math.log2((cursor - start + 40) / 5), marker=cursor)
        for row in rows:
            in_model = row.name.startswith("model.")
            layout.trace(
                row.name + _bits(row.width),
                alias=row.name.replace(".", "_") if in_model else None,
                color=GTKWColor["red" if row.wrong else "yellow" if in_model else "normal"],
                datafmt="bin" if row.width == 1 else "signed" if row.signed else "dec",
            )


def _surfer(rows: list[Row], cursor: int, path: Path) -> None:
    commands = []
    for place, row in enumerate(rows):
        commands.append(f"variable_add {row.name}")
        if row.width > 1:
            # Surfer numbers its rows in hexadecimal, with the digits a to p.
            label = "".join(chr(ord("a") + int(digit, 16)) for digit in f"{place:x}")
            form = "Signed" if row.signed else "Unsigned"
            commands += [f"item_focus {label}", f"item_set_format {form}"]
    commands += ["item_unfocus", "zoom_fit", f"cursor_set {cursor}"]
    path.write_text("\n".join(commands) + "\n")
