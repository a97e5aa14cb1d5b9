"""The RTL side of a replay: our own lane, or a user's design."""

from contextlib import ExitStack
from dataclasses import replace

from requant_tb import debug, scoreboard, unit
from requant_tb.batch import Batch
from requant_tb.check import Settings, connect
from requant_tb.design import Design, lane
from requant_tb.drivers import Observed, bulk
from requant_tb.replay.job import Job
from requant_tb.replay.verdict import Replay
from requant_tb.usage import Usage


class Hardware:
    """A design for each result type in the network. With no `settings`, it is our lane."""

    def __init__(self, replay: Replay, settings: Settings | None = None) -> None:
        self.replay, self.is_ours = replay, settings is None
        self.designs: dict[str, tuple[Design, Usage]] = {}
        self.guesses: list[str] = []  # which port has which role
        for dtype in sorted({each.layer.out.dtype.name for each in replay.layers}):
            if settings:
                target = connect(replace(settings, dtype=dtype))
                self.designs[dtype] = target.design, target.usage
                self.guesses.append(target.text())
            else:
                self.designs[dtype] = lane(unit.CONFIGS["full"]), Usage()

    def compare(self) -> None:
        with ExitStack() as stack:
            running = {
                dtype: stack.enter_context(bulk.simulator(design))
                for dtype, (design, _) in self.designs.items()
            }

            def play(job: Job) -> tuple[Batch, Observed] | None:
                if self.is_ours and not job.in_unit:
                    return None
                design, usage = self.designs[dtype := job.observed.dtype.name]
                batch = _bias_folded(job.batch(), design)
                return batch, usage.play(running[dtype], batch)

            self.replay.compare(next(iter(running.values())).design.name, play)

    def waves(self, command: str) -> str:
        """Shrink and record the first run in which the RTL was not the model. Empty if none."""
        failure = next((each.failure for each in self.replay.layers if each.failure), None)
        if not failure:
            return ""
        debug.fresh_folder()
        case = failure.batch.case(0)
        design, usage = self.designs[case.dtype]
        design = replace(design, space=replace(design.space, roundings=(case.rounding,)))
        batch, traffic = usage.one_by_one(design, failure.batch)
        with bulk.simulator(design) as simulator:
            again = scoreboard.compare(batch, simulator.play(batch, traffic), traffic)
        finding = again and (debug.investigate(design, again) or debug.record(design, again))
        parts = [failure.summary] * (not failure.is_value)
        if not design.space.contains(failure.batch).all():
            parts.append(f"This layer has operands beyond the ports or ranges of {design.name}.")
        return "\n\n".join([*parts, finding.text(command)] if finding else parts)


def _bias_folded(batch: Batch, design: Design) -> Batch:
    """A design with no bias port expects the bias in its accumulator."""
    low, high = design.space.bias
    return batch.replace(acc=batch.acc + batch.bias - low, bias=low) if low == high else batch
