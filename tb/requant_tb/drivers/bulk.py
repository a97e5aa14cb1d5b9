"""The bulk driver: whole batches go through a Verilated design, with no Python per clock."""

import contextlib
import os
import select
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from requant_tb import build
from requant_tb.batch import COLUMNS, Batch
from requant_tb.design import BENCH, HDL, Design
from requant_tb.drivers.stream import Observed, Traffic, decode, whole_beats
from requant_tb.errors import RequantError

CAPACITY = 1 << 18  # cases in one run of the player; a larger batch takes several
PATIENCE = 20, 0.002  # seconds for a run, and for each case, before a clock edge counts as endless


def compile_design(design: Design, trace: bool = False) -> Path:
    """The simulator's executable. An unchanged design is not compiled again."""
    flags = [f"-GLANES={design.lanes}", "-O3", *design.flags]
    # An X is as random as the power-up state, on which a design's assertions could fire.
    flags += ["--x-assign", "unique", "--no-assert"]
    flags += ["--trace", "--trace-max-width", "65536"] if trace else []
    speed = [f"{part}={'-O0' if trace else '-O2'}" for part in ("OPT_FAST", "OPT_GLOBAL")]
    sources = [*BENCH, *design.sources]
    return build.verilate("requant_bench", sources, flags, HDL / "bulk_main.cpp", speed)


class Simulator:
    """A running design. It has a process of its own, so it can crash or print without harm."""

    def __init__(self, design: Design, command: Sequence[str], stack: contextlib.ExitStack) -> None:
        self.design = design
        # A little more than a power of two, so that the columns do not fight over cache lines.
        stride = CAPACITY + 80 + 2 * design.lanes
        shared = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        memory = np.asarray(np.memmap(shared, np.int32, "w+", shape=(len(COLUMNS) + 2, stride)))
        self._columns, self._results = memory[:-2], memory[-2:].reshape(-1, 2)
        self._log = stack.enter_context(tempfile.TemporaryFile(buffering=0))  # noqa: SIM115
        self._reply, theirs = os.pipe()
        stack.callback(os.close, self._reply)
        descriptors = shared.fileno(), theirs
        self._process = subprocess.Popen(
            [command[0], *map(str, (stride, *descriptors)), *command[1:]],
            stdin=subprocess.PIPE,
            stdout=self._log,
            stderr=self._log,
            pass_fds=descriptors,
            start_new_session=True,  # Ctrl-C is for Python to handle
        )
        os.close(theirs)

    def play(self, batch: Batch, traffic: Traffic = Traffic()) -> Observed:
        """Reset the design and send it the batch."""
        group = self.design.lanes * max(traffic.hold, 1)
        size = max(CAPACITY // group * group, self.design.lanes)
        parts = []
        for start in range(0, max(len(batch), 1), size):
            parts.append(self._run(batch[start : start + size], traffic))
            if parts[-1].fault:
                break
        if len(parts) == 1:
            return parts[0]
        outs, flags, faults = zip(*parts, strict=True)
        saturated = np.concatenate(flags) if self.design.has_flag else None
        return Observed(np.concatenate(outs), saturated, faults[-1])

    def _run(self, batch: Batch, traffic: Traffic) -> Observed:
        lanes = self.design.lanes
        padded = whole_beats(batch, lanes)
        self._columns[:, : len(padded)] = padded.columns
        assert self._process.stdin
        with contextlib.suppress(BrokenPipeError):  # then there is no reply either
            os.write(self._process.stdin.fileno(), traffic.settings(len(padded) // lanes))
        if not select.select([self._reply], [], [], PATIENCE[0] + PATIENCE[1] * len(batch))[0]:
            raise RequantError(f"{self.design.name} is stuck in one clock edge: an endless loop?")
        if not (status := os.read(self._reply, 8)):
            self._process.wait()
            self._log.seek(max(self._log.seek(0, os.SEEK_END) - 2000, 0))
            last = self._log.read().decode(errors="replace").splitlines()[-6:]
            raise RequantError("\n".join([f"{self.design.name} stopped the simulation:", *last]))
        self._log.seek(0)  # a design may print on every clock, and only the last lines matter
        self._log.truncate()
        beats, code = np.frombuffer(status, np.uint32).tolist()
        return decode(self.design, batch, self._results[: beats * lanes], code)


@contextlib.contextmanager
def simulator(
    design: Design,
    vcd: Path | None = None,
    plusargs: Sequence[str] = (),
    program: Path | None = None,
) -> Iterator[Simulator]:
    """Start the design, compiling it unless `program` is given. `vcd` is complete on leaving."""
    program = program or compile_design(design, trace=vcd is not None)
    with contextlib.ExitStack() as stack:
        running = Simulator(design, [str(program), str(vcd), *design.plusargs, *plusargs], stack)
        with running._process:
            try:
                yield running
            except BaseException:
                running._process.kill()
                raise
