"""Everything that can be said about a mismatch."""

import itertools
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from requant_tb import debug, diagnosis, shifts, stimulus
from requant_tb.batch import Case
from requant_tb.check import probe
from requant_tb.check.outside import at_ports
from requant_tb.check.target import Target
from requant_tb.drivers import bulk
from requant_tb.scoreboard import Failure, wrong
from requant_tb.shards import Tally

TYPICAL = 1 << 18
RECORDED = 4096  # beats, of a run that could not be made shorter


@dataclass(frozen=True)
class Explanation:
    report: str
    case: Case | None  # the simplest that fails, if one fails alone
    folder: Path | None  # with the waves
    hints: list[str]


def explain(target: Target, tally: Tally, trigger: str, replay: str) -> Explanation:
    failure = tally.scoreboard.failure
    assert failure
    design = replace(target.design, plusargs=tally.plusargs)
    finding = debug.investigate(design, failure)
    if not finding and len(failure.batch) <= RECORDED * design.lanes:
        finding = debug.record(design, failure)  # shrinking wears off a fault of the power-up
    small = finding.failure if finding and finding.failure else failure
    alone = small.is_value and len(small.batch) == design.lanes
    parts = [failure.summary * (not alone), f"It takes {trigger}." * bool(trigger)]
    case = small.batch.case(small.index) if small.is_value else None
    if case:
        parts.append(f"At the design's ports: {at_ports(target, case)}")
    if finding:
        parts.append(finding.text(replay))
    else:
        debug.fresh_folder()
        parts += [str(failure).partition("\n\n")[2], f"Replay:   {replay}"]
    return Explanation(
        "\n\n".join(filter(None, parts)),
        case if alone else None,
        finding.folder if finding else None,
        _hints(target, failure, alone, trigger),
    )


def diagnose(target: Target, evidence: diagnosis.Diagnosis) -> diagnosis.Finding:
    """The rate on typical data is measured on the design, so there is one even with no rule."""
    finding = diagnosis.conclude(evidence, target.design.space, target.wiring.shift_style)
    if evidence.mismatches:
        data = stimulus.typical(
            target.design.space, TYPICAL // (target.design.lanes if target.usage.shared else 1)
        )
        with bulk.simulator(target.design) as simulator:
            out = target.usage.play(simulator, data).out
        if len(out) == len(data) > 0:
            return replace(
                finding, typical=(int(np.count_nonzero(out != data.expected())), len(out))
            )
    return finding


def _right_shifts(target: Target) -> str | None:
    """Some designs are meant for some shifts only."""
    design = target.design
    batch = stimulus.constructed(design.space, 1 << 15)
    with bulk.simulator(design) as simulator:
        observed = target.usage.play(simulator, batch)
    if len(observed.out) < len(batch):
        return None
    bad = set(batch.shift[wrong(batch, observed)].tolist())
    span = range(design.space.shift[0], design.space.shift[1] + 1)
    runs = [list(run) for is_bad, run in itertools.groupby(span, bad.__contains__) if not is_bad]
    if not bad or len(best := max(runs, key=len, default=[])) < 4:
        return None
    low, high = sorted(shifts.from_model(best[end], target.wiring.shift_style) for end in (0, -1))
    return f"It seems right for some shifts. If it needs no others, add --range shift={low}..{high}"


def _hints(target: Target, failure: Failure, alone: bool, trigger: str) -> list[str]:
    """Ways in which a sound design could have been misread."""
    wiring, hints = target.wiring, []
    places = np.flatnonzero(wrong(failure.batch, failure.observed))
    lanes = np.unique(places % wiring.lanes).tolist()
    if failure.is_value and len(lanes) < min(wiring.lanes, len(places) // 8):
        hints.append(f"Of {wiring.lanes} lanes, only these differ: {', '.join(map(str, lanes))}.")
    elif trigger.startswith("idles") and wiring.freezes:
        name = wiring.pins["enable"].name
        hints.append(f"If {name} is not meant to stop every stage, add --tie {name}=1")
    elif not (alone or trigger) and not target.usage.stalls and "start" not in wiring.pins:
        hints.append("If it is meant to take one case at a time, add --hold all")
    elif alone and len(places) and not failure.batch.multiplier[places].any():
        hints.append(
            "Only a multiplier of 0 fails, which a runtime gives a channel with a tiny scale. "
            f"To leave it out, add --range multiplier={1 << 30}..{(1 << 31) - 1}"
        )
    elif alone and (hint := _right_shifts(target)):
        hints.append(hint)
    elif alone and wiring.settings.dtype == "int8" and not probe.resembles(target):
        if wiring.bits("out") >= 16:
            hints.append("If its results are not int8, add --dtype")
        elif not wiring.pins["out"].signed:
            hints.append("If its results are unsigned, add --dtype uint8")
    return hints
