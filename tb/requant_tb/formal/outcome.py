"""What a proof can end in."""

import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from requant_tb.batch import Batch

Verdict = Literal["proved", "refuted", "gave up"]


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    reason: str = ""
    counterexample: Batch | None = None  # one beat, with a case for each lane


class GaveUp(Exception):
    """Neither a proof nor a counterexample. The message says why."""


class Deadline:
    """One time limit for all the solver calls of a proof."""

    def __init__(self, seconds: float) -> None:
        self.seconds, self._end = seconds, time.monotonic() + seconds

    def left(self) -> float:
        if (left := self._end - time.monotonic()) <= 0:
            raise self.missed()
        return left

    def run(self, command: list[str], folder: Path) -> subprocess.CompletedProcess[str]:
        try:
            return subprocess.run(
                command, cwd=folder, capture_output=True, errors="replace", timeout=self.left()
            )
        except subprocess.TimeoutExpired:
            raise self.missed() from None

    def missed(self) -> GaveUp:
        return GaveUp(f"the solver found no answer in {self.seconds:g} s")
