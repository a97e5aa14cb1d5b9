"""What every cocotb test has: a seed, a scoreboard, and an outcome saved for the report."""

import importlib
import time
import traceback
import zlib
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable
from typing import Any, TypeVar

import cocotb
import numpy as np
from cocotb.simtime import get_sim_time

from requant_tb.batch import Batch
from requant_tb.coverage import arithmetic
from requant_tb.design import space_of
from requant_tb.drivers import Observed, Traffic
from requant_tb.regression import plan
from requant_tb.scoreboard import Failure
from requant_tb.waves.align import Scene

T = TypeVar("T")
PERIOD = 10  # ns
TESTS: dict[str, dict[str, Any]] = defaultdict(dict)  # by module, then by name


class Bench:
    def __init__(self, dut: Any, task: plan.Task, test: str) -> None:
        self.dut, self.task, self.space = dut, task, space_of(task.job.config)
        # A test's stimulus depends on its name, and not on which tests ran before it.
        self.rng = np.random.default_rng(
            [task.seed, zlib.crc32(f"{task.job.name}.{test}".encode())]
        )
        self.outcome = plan.Outcome(test)

    async def start(self) -> None:
        """Whatever comes before the test's own first step."""

    def scaled(self, count: int) -> int:
        return max(round(count * self.task.size), 1)

    def some(self, items: Iterable[T]) -> list[T]:
        """A sweep in random order. Below a size of 0.1 it is cut short."""
        listed = list(items)
        order = self.rng.permutation(len(listed))[: self.scaled(10 * len(listed))]
        return [listed[place] for place in order]

    def traffic(self, **chosen: Any) -> Traffic:
        return Traffic(seed=int(self.rng.integers(1 << 31)), **chosen)

    def check(
        self, batch: Batch, observed: Observed, traffic: Traffic, scene: Callable[[Failure], Scene]
    ) -> None:
        if failure := self.outcome.scoreboard.check(batch, observed, traffic):
            self.outcome.scene = scene(failure)
            raise AssertionError(failure.summary)
        if self.task.cover:
            self.outcome.hits += arithmetic.sample(batch[: len(observed.out)])

    def last_cycles(self) -> Scene | None:
        """Where to look when a plain assertion fails."""
        return None


def now() -> int:
    return round(get_sim_time("ns"))


B = TypeVar("B", bound=Bench)


def test(kind: type[B]) -> Callable[[Callable[[B], Awaitable[None]]], Any]:
    """Make a cocotb test of a function that takes a bench of this kind."""

    def decorate(body: Callable[[B], Awaitable[None]]) -> Any:
        async def run(dut: Any) -> None:
            bench = kind(dut, plan.handed_over(), body.__name__)
            outcome, start = bench.outcome, time.perf_counter()
            try:
                await bench.start()
                await body(bench)
                outcome.scoreboard.assert_passed()
            except BaseException as error:  # cocotb also cancels a test when its monitor fails
                outcome.error = outcome.error or _describe(error, body)
                outcome.scene = outcome.scene or bench.last_cycles()
                raise
            finally:
                outcome.seconds = time.perf_counter() - start
                plan.save(outcome, bench.task.folder / f"{body.__name__}.outcome")

        run.__name__ = run.__qualname__ = body.__name__
        run.__module__, run.__doc__ = body.__module__, body.__doc__
        TESTS[body.__module__][body.__name__] = cocotb.test(run)
        return body

    return decorate


def tests_of(job: plan.Job) -> dict[str, Any]:
    """The job's cocotb tests by name, in the order in which they run."""
    found: dict[str, Any] = {}
    for module in job.modules:
        found |= TESTS[importlib.import_module(module).__name__]
    return found


def _describe(error: BaseException, body: Callable[..., Any]) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    place = next((frame for frame in frames if frame.name == body.__name__), frames[-1])
    return str(error) or f"{type(error).__name__} in line {place.lineno}: {place.line}"
