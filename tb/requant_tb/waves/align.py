"""Line the model's values up, cycle by cycle, with the signals that should hold them."""

import itertools
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from requant_tb.batch import COLUMNS, Batch
from requant_tb.design import Design
from requant_tb.drivers import Fault
from requant_tb.scoreboard import Failure
from requant_tb.unit import Probe
from requant_tb.waves.recording import Recording

HANDSHAKE = ("rst_i", "in_valid_i", "in_ready_o", "out_valid_o", "out_ready_i")


@dataclass(frozen=True)
class Scene:
    """Where in a wave file to look for a failure."""

    stream: str  # the scope with a clock and the HANDSHAKE signals
    design: str  # the scope with the probes and ports
    cases: Batch  # what one lane was given, in order
    index: int  # the first of them to fail
    lane: int = 0
    since: int = 0  # the time before which beats belong to other batches
    at_end: bool = False  # the run stopped on a broken rule, so that is the place to look
    outside: tuple[str, ...] = ()  # more signals to show


def socket_scene(
    design: Design, failure: Failure, bench: str = "requant_bench", since: int = 0
) -> Scene:
    beat, lane = divmod(failure.index, design.lanes)
    at_end = failure.observed.fault not in (None, Fault.HANG) and failure.index == len(
        failure.observed.out
    )
    socket, cases = f"{bench}.u_socket", failure.batch[lane :: design.lanes]
    return Scene(socket, f"{socket}.u_design", cases, beat, lane, since, at_end)


class Row(NamedTuple):
    name: str  # in the wave file; the model's signals are in the scope `model`
    width: int
    values: list[Any]
    signed: bool = True
    wrong: frozenset[int] = frozenset()  # the cycles in which it differs from the model


class Timeline:
    """The rows worth showing, the failing cycle, and each probe's value for the failing case."""

    def __init__(self, path: Path, scene: Scene, design: Design) -> None:
        self.scene, self.recording = scene, Recording(path, f"{scene.stream}.clk_i", scene.since)
        self.rows = [self._row(name) for name in scene.outside]
        self.rows += [self._row(f"{scene.stream}.{name}") for name in HANDSHAKE]
        _, offered, ready, valid, taken = ([v == 1 for v in row.values] for row in self.rows[-5:])
        self.rows += [self._row(f"{scene.design}.{name}") for name in design.ports]
        cycles = range(self.recording.cycles)
        self._advances = [cycle for cycle in cycles if ready[cycle]]
        accepted = [cycle for cycle in cycles if offered[cycle] and ready[cycle]]
        delivered = [cycle for cycle in cycles if valid[cycle] and taken[cycle]]
        self._beats = dict(zip(accepted, range(len(scene.cases)), strict=False))

        self.entered = accepted[min(scene.index, len(accepted) - 1)] if accepted else 0
        if scene.at_end:
            self.cursor = cycles[-1]
        elif scene.index < len(delivered):
            self.cursor = delivered[scene.index]
        else:  # it never came
            self.cursor = max([self.entered, *delivered[-1:]])

        self.model = scene.cases.trace()._asdict() | dict(
            zip(COLUMNS, scene.cases.columns, strict=True)
        )
        self.probed: list[tuple[Probe, Any, int]] = []  # with the design's bits and the model's
        self._unsigned = (
            scene.index < len(scene.cases) and scene.cases.case(scene.index).dtype == "uint8"
        )
        for probe in design.probes:
            if f"{scene.design}.{probe.signal}" in self.recording.variables:  # a netlist has few
                self._add_probe(probe)
        if not design.probes:
            self._add_result(design.out_bits, valid, taken)

    def _row(self, name: str) -> Row:
        return Row(name, self.recording.width(name), self.recording.values(name))

    def _add_probe(self, probe: Probe) -> None:
        # All stages move together, so the advances since a beat went in say where it is.
        holds = {}
        for count, cycle in enumerate(self._advances):
            if (beat := self._beats.get(cycle)) is None:
                continue
            moves = [cycle - 1, *self._advances[count : count + probe.advances + 1]]
            if (
                len(moves) > probe.advances
                and self.scene.cases.case(beat).rounding in probe.roundings
            ):
                holds[moves[probe.advances] + 1] = beat
        row = self._row(f"{self.scene.design}.{probe.signal}")
        self._add_pair(row, probe.step, holds, probe.lowest_bit)
        for cycle, beat in holds.items():
            if beat == self.scene.index and cycle < self.recording.cycles:
                self.probed.append((probe, row.values[cycle], self.rows[-1].values[cycle]))

    def _add_result(self, bits: int, valid: list[bool], taken: list[bool]) -> None:
        name, lowest = f"{self.scene.stream}.out_word_o", 64 * self.scene.lane
        if name not in self.recording.variables:  # a lane of the top has no socket
            name, lowest = f"{self.scene.stream}.out_o", 0
        results = [
            word >> lowest & (1 << bits) - 1 if isinstance(word, int) else "x"
            for word in self.recording.values(name)
        ]
        due = itertools.accumulate(map(min, valid, taken), initial=0)
        holds = {
            c: beat
            for c, (v, beat) in enumerate(zip(valid, due, strict=False))
            if v and beat < len(self.scene.cases)
        }
        self._add_pair(Row("design.out", bits, results), "out", holds, 0)

    def _add_pair(self, row: Row, step: str, holds: dict[int, int], lowest_bit: int) -> None:
        """The design's row, then the model's, which keeps its last value between beats."""
        expected: list[Any] = []
        for cycle in range(self.recording.cycles):
            value = expected[-1] if expected else "x"
            if cycle in holds:
                value = int(self.model[step][holds[cycle]]) >> lowest_bit & (1 << row.width) - 1
            expected.append(value)
        wrong = frozenset(c for c in holds if c < len(expected) and row.values[c] != expected[c])
        in_type = step in ("zero_point", "min", "max", "offset", "narrowed", "out")
        signed = row.width > 2 and not (in_type and self._unsigned and row.width <= 8)
        self.rows += (
            row._replace(signed=signed, wrong=wrong),
            Row(f"model.{step}", row.width, expected, signed),
        )


def number(value: Any, width: int, signed: bool) -> Any:
    """Bits as the number that they stand for."""
    negative = signed and width > 1 and isinstance(value, int) and value >> (width - 1)
    return value - (1 << width) if negative else value
