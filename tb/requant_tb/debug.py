"""From a failure to its report: shrink it, record it, and find the first step that differs."""

import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from requant_tb import casefile, paths, report, scoreboard
from requant_tb.design import Design
from requant_tb.drivers import bulk
from requant_tb.scoreboard import Failure
from requant_tb.shrink import shrink
from requant_tb.waves import files, picture
from requant_tb.waves.align import Scene, Timeline, number, socket_scene


@dataclass(frozen=True)
class Finding:
    """What was learnt about a failure. Its files are in `folder`."""

    failure: Failure | None
    folder: Path
    stage: str  # the first probe that differs, "handshake", or "" if the waves do not tell
    details: str

    @property
    def cases(self) -> Path:
        return self.folder / "cases.csv"

    def text(self, replay: str) -> str:
        """The report, ending with the command that shows the failure again. It is saved too."""
        lines = [self.details, "", f"Replay:   {replay}"]
        if self.failure and self.failure.is_value:
            case = self.failure.batch.case(self.failure.index)
            lines.append(f"Explain:  {report.explain_command(case)}")
        if (self.folder / "failure.vcd").exists():
            lines.append(f"Waves:    requant waves, or see {paths.shown(self.folder)}/failure.png")
        text = "\n".join(lines).lstrip()
        (self.folder / "report.txt").write_text(text + "\n")
        return text


def fresh_folder() -> Path:
    """The folder of the last failure, emptied, so that no file of an older one can mislead."""
    shutil.rmtree(paths.output("failure"))
    return paths.output("failure")


def investigate(design: Design, failure: Failure) -> Finding | None:
    """Shrink and record a failure with the bulk driver. None if it does not happen there."""
    with bulk.simulator(design) as simulator:
        small = shrink(failure, design, simulator.play)
    return record(design, small) if small else None


def record(design: Design, failure: Failure) -> Finding | None:
    """Play a failing run again from power-up, with waves. None if it passes this time."""
    folder = fresh_folder()
    whole = folder / "whole.vcd"
    with bulk.simulator(design, vcd=whole) as simulator:
        observed = simulator.play(failure.batch, failure.traffic)
    finding = None
    if recorded := scoreboard.compare(failure.batch, observed, failure.traffic):
        finding = examine(design, recorded, whole, socket_scene(design, recorded), folder)
    whole.unlink()
    return finding


def examine(
    design: Design, failure: Failure | None, vcd: Path, scene: Scene, folder: Path
) -> Finding:
    """Read the probes from a recording of the failure, and write the files for viewers."""
    if failure and not failure.is_value and design.probes:
        # With a broken handshake the stages cannot be lined up, so only the ends are compared.
        design = replace(design, probes=(), ports=("acc_i",))
    timeline = Timeline(vcd, scene, design)
    stage, details = "", ""
    if failure and failure.is_value:
        stage, details = _values(design, failure, timeline)
    elif failure:
        stage = "handshake"
        details = f"Shortest failing run: {failure.summary}\n\nFirst difference: handshake."
    if failure:
        casefile.write(folder / "cases.csv", failure.batch)
    files.write(timeline, folder)
    title = f"{design.name}: first difference at {stage}" if stage else design.name
    picture.draw(timeline, title, folder / "failure.png")
    return Finding(failure, folder, stage, details)


def _values(design: Design, failure: Failure, timeline: Timeline) -> tuple[str, str]:
    case = failure.batch.case(failure.index)
    model = case.trace()._asdict()
    out = int(failure.observed.out[failure.index])
    seen: dict[str, object] = {"out": out}
    stage, agreed, where = "", "", ""
    for probe, got, wanted in timeline.probed:
        value = number(got, probe.width, probe.width > 8 or case.dtype != "uint8")
        if probe.step in model:
            whole = number(wanted, probe.width, model[probe.step] < 0) == model[probe.step]
            seen[probe.step] = value if whole else f"{value} (low {probe.width} bits)"
        if got != wanted and not stage:
            stage = probe.step
            where = _between(agreed, stage) if stage in model else f"the lane was given {value}"
        agreed = probe.step
    if not stage:
        stage = "out"
        where = f"the design gives {out}, the model {model['out']}"
        where += "; every probe in the lane is right, so look outside it" * bool(design.probes)
    alone = len(failure.batch) == design.lanes
    heading = (
        "Simplest failing case" if alone else f"Failing case (number {failure.index} of its run)"
    )
    heading += f", in lane {timeline.scene.lane}" * (design.lanes > 1)
    marked = stage if design.probes else None  # with no probes, any step may be at fault
    parts = f"{heading}:\n{report.operands(case)}", report.steps(case, seen, marked)
    return stage, "\n\n".join([*parts, f"First difference: {stage}: {where}."])


def _between(agreed: str, differing: str) -> str:
    """A small lane merges steps, so a probe can have several behind it."""
    steps = list(report.MEANINGS)
    suspects = steps[steps.index(agreed) + 1 if agreed in steps else 0 : steps.index(differing) + 1]
    *others, last = (f"the {report.MEANINGS[step]}" for step in suspects)
    return f"the fault is in {', '.join(others)}{' or ' * bool(others)}{last}"
