"""Keep the rules that have fitted every case so far."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from requant_tb.batch import Batch
from requant_tb.diagnosis.rule import BLOCK, RULES, Rule, results

FIRST = 128  # most rules fall to a few cases, so those go first


@dataclass
class Diagnosis:
    """Feed it batch after batch. It keeps no cases, pickles, and merges in any order.

    A slip that survives `patience` matching cases is almost always out of reach, like an ignored
    clamp on a design that has none. From then on slips are only tried once something mismatches,
    so that a long clean run does not pay for them. None is ever named unless it saw every case.
    """

    rounding: str = "double"  # the one that is wanted
    patience: float = 1 << 17
    rules: list[Rule] = field(default_factory=RULES.copy, repr=False)
    cases: int = 0
    mismatches: int = 0
    unseen: int = 0  # cases that the slips were not tried on

    def add(
        self, batch: Batch, observed: NDArray[Any], expected: NDArray[Any] | None = None
    ) -> None:
        """`expected` holds the results of the wanted rounding, if the caller has them already."""
        if np.shape(observed) != (len(batch),):
            raise ValueError(f"there are {len(batch)} cases, but {np.size(observed)} results")
        if expected is None:
            expected = batch.expected(self.rounding)
        wrong = observed != expected
        mismatches = int(np.count_nonzero(wrong))
        wanted = Rule(self.rounding)
        trying = [rule for rule in self.rules if rule != wanted]
        if self.patience <= 0 and wanted in self.rules and not mismatches:
            trying = [rule for rule in trying if rule.slip is None]
            self.unseen += len(batch)
        fitting = trying
        if trying:
            # Mismatches tell the most. After them, cases from all over the batch.
            spread = np.arange(0, len(batch), len(batch) // FIRST + 1)
            parts: list[Any] = [np.concatenate([np.flatnonzero(wrong)[:FIRST], spread])]
            for part in parts + [slice(at, at + BLOCK) for at in range(0, len(batch), BLOCK)]:
                if fitting:
                    tried = results(fitting, batch[part])
                    fitting = [rule for rule, out in tried if (out == observed[part]).all()]
        failed = set(trying).difference(fitting) | ({wanted} if mismatches else set())
        self.rules = [rule for rule in self.rules if rule not in failed]
        self.cases += len(batch)
        self.mismatches += mismatches
        self.patience -= len(batch)

    def fork(self) -> "Diagnosis":
        """An empty one for a shard, which does not try again what this one has ruled out."""
        return replace(self, rules=self.rules.copy(), cases=0, mismatches=0, unseen=0)

    def merge(self, other: "Diagnosis") -> None:
        """Take in the cases that `other` has seen."""
        if other.rounding != self.rounding:
            raise ValueError(f"cannot merge diagnoses for {self.rounding} and {other.rounding}")
        theirs = set(other.rules)
        self.rules = [rule for rule in self.rules if rule in theirs]
        self.cases += other.cases
        self.mismatches += other.mismatches
        self.unseen += other.unseen
        self.patience = min(self.patience, other.patience)

    @property
    def consistent_with(self) -> list[str]:
        """Which of the four roundings fit every case. None does if there were no cases."""
        return [rule.rounding for rule in self.rules if rule.slip is None and self.cases]
