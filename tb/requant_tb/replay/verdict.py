"""A whole network's replay: pair each layer with its rule, compare, and add up."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from tqdm import tqdm

from requant_tb.errors import RequantError
from requant_tb.replay import runtimes
from requant_tb.replay.compare import Checked, Rtl
from requant_tb.replay.demands import Demands, changes
from requant_tb.replay.job import NEAREST, Job, derive
from requant_tb.replay.layer import IN_FLOAT, OTHER_OPERATOR, Layer, Recording, Skipped, Unchecked


@dataclass
class Replay:
    network: Path
    runtime: str
    version: str
    stimulus: str
    notes: list[str]
    layers: list[Checked]
    skipped: list[Skipped]
    design: str = ""  # the name of the RTL

    @classmethod
    def plan(cls, network: Path, runtime: str, recording: Recording) -> "Replay":
        """Nothing is compared yet. A network with nothing to compare is an error."""
        layers, skipped = [], list(recording.skipped)
        for layer in recording.layers:
            try:
                layers.append(_prepare(layer, runtime, recording.version))
            except Unchecked as reason:
                skipped.append(Skipped(layer.operator, str(reason)))
        if not layers:
            raise RequantError(f"{network} has nothing to check: {_why_nothing(skipped)}")
        version, stimulus, notes, *_ = recording
        return cls(network, runtime, version, stimulus, notes, layers, skipped)

    def compare(self, design: str, rtl: Rtl) -> None:
        self.design = design
        with tqdm(total=self.total("cases"), unit=" outputs", unit_scale=True, delay=0.5) as bar:
            for checked in self.layers:
                for block in (block for job in checked.jobs for block in job.blocks()):
                    checked.add(block, rtl)
                    bar.update(block.acc.size)

    def total(self, count: str) -> int:
        return sum(getattr(each, count) for each in self.layers)

    def summed(self, counter: str) -> Counter[str]:
        return sum((getattr(each, counter) for each in self.layers), Counter())

    @property
    def verdict(self) -> str:
        return "FAIL" if self.total("mismatches") else "PASS"

    @cached_property
    def demands(self) -> Demands:
        return Demands.together(each.demands for each in self.layers)

    @cached_property
    def untested(self) -> list[str]:
        return runtimes.untested(self.runtime, self.version)

    @property
    def model_only(self) -> list[Checked]:
        return [each for each in self.layers if not each.rtl_cases]

    @property
    def nearest_differs(self) -> int:
        """On how many of those layers' outputs the unit's nearest rule is not the runtime."""
        return sum(each.changes[NEAREST] for each in self.model_only)

    def as_json(self) -> dict[str, Any]:
        counts = ("cases", "mismatches", "rtl_cases", "model_mismatches", "rtl_mismatches")
        return {
            **{count: self.total(count) for count in counts},
            "model_only_cases": sum(each.cases for each in self.model_only),
            "nearest_rule_differs": self.nearest_differs,
            "network": str(self.network),
            "runtime": self.runtime,
            "version": self.version,
            "input": self.stimulus,
            "design": self.design,
            "notes": self.notes,
            "untested": self.untested,
            "demands": self.demands.as_json(),
            "layers": [
                {
                    **each.layer.operator._asdict(),
                    "types": each.layer.types,
                    "rule": each.rule,
                    **{count: getattr(each, count) for count in counts},
                    "demands": each.demands.as_json(),
                    "would_change": dict(each.changes),
                }
                for each in self.layers
            ],
            "not_checked": [
                {**each.operator._asdict(), "reason": each.reason} for each in self.skipped
            ],
        }


def _prepare(layer: Layer, runtime: str, version: str) -> Checked:
    if not (row := runtimes.row_for(runtime, version, layer)):
        raise Unchecked(f"{runtime} has no known rule for {layer.kind} layers of {layer.types}")
    try:
        jobs = derive(layer, row)
        for ends in map(Job.extremes, jobs):  # whatever the model would refuse, it refuses now
            ends.model()
            changes(ends)
    except ValueError as error:
        raise Unchecked(f"outside what the model defines: {error}") from None
    return Checked(layer, jobs, Demands.of(layer, jobs))


def _why_nothing(skipped: list[Skipped]) -> str:
    reasons = {each.reason: each.operator.type for each in skipped if each.reason != OTHER_OPERATOR}
    if set(reasons) == {IN_FLOAT}:
        return "its layers compute in float. Quantize weights and activations to integers first"
    listed = "; ".join(f"{operator} ({reason})" for reason, operator in reasons.items())
    return listed or "it has no quantized convolution, depthwise or fully connected layer"
