"""A long run as seeded shards, on local cores or a Dask cluster.

A shard's cases, traffic and power-up state depend only on the seed and its number, and results
merge in order. So the verdict does not depend on who ran what.
"""

import contextlib
import tempfile
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from numpy.random import Generator
from tqdm import tqdm

from requant_tb import paths, workers
from requant_tb.batch import Batch
from requant_tb.design import Design
from requant_tb.diagnosis import Diagnosis
from requant_tb.drivers import Traffic, bulk
from requant_tb.scoreboard import Scoreboard
from requant_tb.usage import Usage

SHARD = 1 << 21
BATCH = 1 << 17
ROUGH = 1 << 10  # cases before each batch that meet idles and back-pressure

_starting = threading.Lock()  # a file cannot be run while another thread's child has it open


@dataclass
class Tally:
    """What some batches showed."""

    scoreboard: Scoreboard = field(default_factory=Scoreboard)
    diagnosis: Diagnosis | None = None
    plusargs: tuple[str, ...] = ()  # of the simulator that gave the first failure

    def play(self, simulator: bulk.Simulator, batch: Batch, traffic: Traffic) -> None:
        observed = simulator.play(batch, traffic)
        if not self.scoreboard.failure:
            self.plusargs = simulator.design.plusargs
        failure = self.scoreboard.check(batch, observed, traffic)
        if self.diagnosis and (not failure or failure.is_value):
            came = batch[: len(observed.out)]
            self.diagnosis.add(came, observed.out, None if failure else observed.out)

    def merge(self, later: "Tally") -> None:
        if not self.scoreboard.failure:
            self.plusargs = later.plusargs
        self.scoreboard.merge(later.scoreboard)
        if self.diagnosis and later.diagnosis:
            self.diagnosis.merge(later.diagnosis)


def powered_up(design: Design, rng: Generator) -> Design:
    """The design, with random bits in every register that it does not initialise."""
    seed = rng.integers(1, 1 << 31)
    return replace(design, plusargs=("+verilator+rand+reset+2", f"+verilator+seed+{seed}"))


def run(
    design: Design,
    count: int,
    seed: int = 0,
    usage: Usage = Usage(),  # noqa: B008 (it is frozen)
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    diagnosis: Diagnosis | None = None,
    size: int = SHARD,
) -> Tally:
    """Check `count` constructed cases, or stop at the first batch that fails.

    `jobs` processes share the work, one for each core by default. `diagnosis` is only forked.
    `size` is that of a shard, and so helps to decide the cases.
    """
    program = bulk.compile_design(design).read_bytes()
    shard = _Shard(design, usage, program, count, size, seed, diagnosis)
    numbers = range(-(-count // size))
    jobs = min(jobs or workers.cores(), len(numbers))
    tally = Tally(diagnosis=diagnosis and diagnosis.fork())
    with (
        workers.cluster(scheduler) if scheduler else workers.local(jobs) as each,
        tqdm(
            total=count, unit=" cases", unit_scale=True, delay=3, mininterval=1, leave=False
        ) as bar,
    ):
        for result in each(shard, numbers):
            tally.merge(result)
            bar.update(result.scoreboard.cases)
            if tally.scoreboard.failure:
                break
    return tally


@dataclass(frozen=True)
class _Shard:
    """It carries the compiled simulator, since a worker may share no disk with the client."""

    design: Design
    usage: Usage
    program: bytes = field(repr=False)
    count: int  # of the whole run
    size: int
    seed: int
    diagnosis: Diagnosis | None

    def __call__(self, number: int) -> Tally:
        """The pulsed clock is quicker, but has no high phase, so a failure gets the real one."""
        tally = self._run(number, ["+pulsed"])
        return self._run(number, []) if tally.scoreboard.failure else tally

    def _run(self, number: int, plusargs: list[str]) -> Tally:
        rng = np.random.default_rng([self.seed, number])
        tally = Tally(diagnosis=self.diagnosis and self.diagnosis.fork())
        count = min(self.size, self.count - number * self.size)
        with self._started(powered_up(self.design, rng), plusargs) as simulator:
            for batch, traffic in self._batches(count, rng):
                tally.play(simulator, batch, traffic)
                if tally.scoreboard.failure or workers.abandoned():
                    break
        return tally

    def _batches(self, count: int, rng: Generator) -> Iterator[tuple[Batch, Traffic]]:
        calm = self.usage.traffic()
        group = self.design.lanes * max(calm.hold, 1)
        cut = -(-ROUGH // group) * group
        for start in range(0, count, BATCH):
            batch = self.usage.constructed(self.design, min(BATCH, count - start), rng)
            patterns = self.usage.rough_traffic(int(rng.integers(1 << 31)))
            if len(batch) > cut:
                yield batch[cut:], calm
            yield batch[:cut], patterns[rng.integers(len(patterns))]

    @contextlib.contextmanager
    def _started(self, design: Design, plusargs: list[str]) -> Iterator[bulk.Simulator]:
        with contextlib.ExitStack() as stack:
            program = Path(
                stack.enter_context(tempfile.TemporaryDirectory(dir=paths.cache("work")))
            )
            program /= "simulator"
            with _starting:
                program.write_bytes(self.program)
                program.chmod(0o700)
                simulator = stack.enter_context(bulk.simulator(design, None, plusargs, program))
            yield simulator
