"""Three ways, layer by layer: the runtime, the golden model and simulated RTL."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from requant_tb import scoreboard
from requant_tb.batch import Batch
from requant_tb.drivers import Observed
from requant_tb.replay import demands
from requant_tb.replay.demands import Demands
from requant_tb.replay.job import Job
from requant_tb.replay.layer import Layer
from requant_tb.scoreboard import Failure

# Sends a job through RTL and returns the cases as they were sent, or None if it lacks the rule.
Rtl = Callable[[Job], tuple[Batch, Observed] | None]


class Difference(NamedTuple):
    """One output on which the three do not agree."""

    job: Job
    position: int  # in the job
    channel: int
    model: int
    rtl: int | None  # None where it did not go through RTL, or no result came


@dataclass
class Checked:
    """One layer's comparison. Every count is of outputs."""

    layer: Layer
    jobs: list[Job]
    demands: Demands
    mismatches: int = 0  # where the model, the RTL or both differ from the runtime
    model_mismatches: int = 0
    rtl_mismatches: int = 0
    rtl_cases: int = 0
    changes: Counter[str] = field(default_factory=Counter)
    events: Counter[str] = field(default_factory=Counter)
    first: Difference | None = None
    failure: Failure | None = None  # the first time that the RTL disagreed with the model

    @property
    def cases(self) -> int:
        return self.layer.out.size

    @property
    def rule(self) -> str:
        main, *rest = self.jobs
        return main.rule + "".join(f", last {len(job.bias)} {job.rule}" for job in rest)

    def add(self, block: Job, rtl: Rtl) -> None:
        model = block.model()
        wrong = (model != block.observed).ravel()
        self.model_mismatches += int(np.count_nonzero(wrong))
        out: Any = ()
        if played := rtl(block):
            wrong |= self._score(block, *played)
            out = played[1].out
        self.mismatches += int(np.count_nonzero(wrong))
        if wrong.any() and not self.first:
            at = int(wrong.argmax())
            seen = int(out[at]) if at < len(out) else None
            self.first = Difference(block, *divmod(at, len(block.bias)), int(model.flat[at]), seen)
        self.changes.update(demands.changes(block))
        self.events.update(demands.events(block))

    def _score(self, block: Job, batch: Batch, observed: Observed) -> NDArray[np.bool_]:
        """Which of the RTL's results are wrong or missing."""
        count = min(len(observed.out), len(batch))
        wrong = np.ones(len(batch), bool)
        wrong[:count] = observed.out[:count] != block.observed.ravel()[:count]
        if observed.saturated is not None:
            wrong[:count] |= observed.saturated[:count] != batch[:count].saturated()
        if observed.fault or len(observed.out) > len(batch):
            wrong[-1] = True  # a broken handshake counts, even if every value came
        if wrong.any() and not self.failure and (failure := scoreboard.compare(batch, observed)):
            # Under a rule that the unit lacks, the scoreboard can judge the handshake but no value.
            self.failure = failure if block.in_unit or not failure.is_value else None
        self.rtl_cases += len(batch)
        self.rtl_mismatches += int(np.count_nonzero(wrong))
        return wrong
