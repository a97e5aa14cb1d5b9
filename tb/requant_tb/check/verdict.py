"""Run a check from the opening to the proof, and keep what it found."""

from dataclasses import dataclass, field

from requant_tb import shards
from requant_tb.batch import Batch
from requant_tb.check import failure, outside
from requant_tb.check.opening import opening
from requant_tb.check.target import Target
from requant_tb.diagnosis import Finding
from requant_tb.drivers import bulk
from requant_tb.errors import RequantError


@dataclass(frozen=True)
class Effort:
    count: int
    seed: int = 0
    jobs: int | None = None
    scheduler: str | None = None
    prove_seconds: float | None = None  # None for no proof


@dataclass(frozen=True)
class Verdict:
    target: Target
    seed: int
    cases: int
    mismatches: int
    finding: Finding
    explanation: failure.Explanation | None = None
    regions: list[outside.Region] = field(default_factory=list)
    proof: str | None = None  # "proved", "refuted" or "gave up"
    proof_reason: str = ""

    @property
    def status(self) -> int:
        """The exit status."""
        return 1 if self.mismatches else 2 if self.proof not in (None, "proved") else 0


def judge(target: Target, effort: Effort, replay: str) -> Verdict:
    """`replay` is the command that shows a failure again."""
    tally, trigger = opening(target, effort.seed)
    board, evidence = tally.scoreboard, tally.diagnosis
    assert evidence
    if not board.failure and (more := effort.count - board.cases) > 0:
        tally.merge(
            shards.run(
                target.design,
                more,
                effort.seed,
                target.usage,
                jobs=effort.jobs,
                scheduler=effort.scheduler,
                diagnosis=evidence,
            )
        )
    proof, reason = None, ""
    if effort.prove_seconds and not board.failure:
        proof, reason = _prove(target, effort.prove_seconds, tally)
    if not board.cases:
        raise RequantError("no case lies in these ranges")
    return Verdict(
        target,
        effort.seed,
        board.cases,
        board.mismatches,
        failure.diagnose(target, evidence),
        failure.explain(target, tally, trigger, replay) if board.failure else None,
        [] if board.failure else outside.survey(target, effort.seed),
        proof,
        reason,
    )


def _prove(target: Target, seconds: float, tally: shards.Tally) -> tuple[str, str]:
    """A counterexample counts only once simulation has shown it too."""
    from requant_tb import formal

    outcome = formal.prove(target.design, target.usage, seconds=seconds)
    if outcome.verdict != "refuted":
        return outcome.verdict, outcome.reason
    beat: Batch | None = outcome.counterexample
    if beat:
        with bulk.simulator(target.design) as simulator:
            tally.play(simulator, beat, target.usage.traffic())
    if not tally.scoreboard.failure:
        return "gave up", f"{outcome.reason}, but simulation does not show it"
    return outcome.verdict, outcome.reason
