"""Compare what a design gave with the golden model, whichever driver ran it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from requant_tb import report
from requant_tb.batch import Batch
from requant_tb.drivers import Fault, Observed, Traffic


@dataclass(frozen=True)
class Failure:
    """A run that went wrong, first at result number `index`."""

    summary: str
    batch: Batch
    observed: Observed
    traffic: Traffic
    index: int
    mismatches: int

    @property
    def is_value(self) -> bool:
        """A result is wrong, but the stream itself kept its rules."""
        return self.observed.fault is None and len(self.observed.out) == len(self.batch)

    def __str__(self) -> str:
        if not self.is_value:
            return self.summary
        case, out = self.batch.case(self.index), int(self.observed.out[self.index])
        return f"{self.summary}\n\n{report.operands(case)}\n\n{report.steps(case, {'out': out})}"


def wrong(batch: Batch, observed: Observed) -> NDArray[np.bool_]:
    """For each result that came, whether its value or its saturation flag is wrong."""
    count = min(len(batch), len(observed.out))
    mask: NDArray[np.bool_] = observed.out[:count] != batch[:count].expected()
    if observed.saturated is not None:
        mask |= observed.saturated[:count] != batch[:count].saturated()
    return mask


def compare(batch: Batch, observed: Observed, traffic: Traffic = Traffic()) -> Failure | None:
    """None if every result came once, in order and right, and no rule of the stream was broken."""
    mask = wrong(batch, observed)
    count, surplus = int(np.count_nonzero(mask)), len(observed.out) - len(batch)
    if traffic.abandon:
        surplus = max(surplus, 0)
    if not (count or surplus or observed.fault):
        return None
    index = int(mask.argmax()) if count else len(mask)
    if observed.fault not in (None, Fault.HANG):
        summary = f"handshake: {observed.fault.value}, after {len(mask)} results"
        count += 1
    elif surplus < 0:
        summary = f"missing results: {len(mask)} of {len(batch)} came, and then no more (a hang, or"
        summary += f" a lost beat); result {index} is the first that is wrong or absent"
        count -= surplus
    elif surplus > 0 or observed.fault:
        summary = f"extra results: {len(observed.out)} came for {len(batch)} inputs"
        count += max(surplus, 1)
    elif _shuffled(observed.out[mask], batch[mask].expected()):
        summary = f"reordered results: the values are right, but {count} are in the wrong place"
    else:
        summary = f"wrong results: {count:,} of {len(batch):,}, the first at position {index}"
    return Failure(summary, batch, observed, traffic, index, count)


def _shuffled(got: NDArray[Any], expected: NDArray[Any]) -> bool:
    return not np.array_equal(got, expected) and np.array_equal(np.sort(got), np.sort(expected))


@dataclass
class Scoreboard:
    """Counts over many batches, and keeps the first failure."""

    cases: int = 0
    mismatches: int = 0
    failure: Failure | None = None

    def check(
        self, batch: Batch, results: Observed | ArrayLike, traffic: Traffic = Traffic()
    ) -> Failure | None:
        """Score the results of one batch, given in order as signed or unsigned numbers."""
        observed = results if isinstance(results, Observed) else Observed(np.ravel(results))
        failure = compare(batch, observed, traffic)
        cases = len(observed.out) if traffic.abandon else len(batch)
        self.merge(Scoreboard(cases, failure.mismatches if failure else 0, failure))
        return failure

    def merge(self, later: "Scoreboard") -> None:
        self.cases += later.cases
        self.mismatches += later.mismatches
        self.failure = self.failure or later.failure

    def assert_passed(self) -> None:
        """Raise AssertionError with the first failure. Zero cases is never a pass."""
        if self.failure:
            raise AssertionError(str(self.failure))
        if not self.cases:
            raise AssertionError("no cases were checked")
