"""What a verdict covers, what it leaves out, and how the design behaves out there."""

from typing import NamedTuple

import numpy as np

from requant_tb import shifts, stimulus
from requant_tb.batch import OPERANDS, Case
from requant_tb.check import ranges
from requant_tb.check.opening import POWER_UPS
from requant_tb.check.target import Target
from requant_tb.diagnosis import reach
from requant_tb.drivers import bulk
from requant_tb.errors import RequantError
from requant_tb.shrink import cost

CASES = 1 << 15


class Region(NamedTuple):
    """Inputs that the ports can carry, but that no runtime produces."""

    name: str
    cases: int
    differences: int
    example: str


def survey(target: Target, seed: int) -> list[Region]:
    inside, whole = target.design.space, ranges.space(target.wiring, everything=True)
    batch = stimulus.constructed(whole, CASES, seed)
    if not len(batch := batch[~inside.contains(batch)]):
        return []
    try:
        with bulk.simulator(target.design) as simulator:
            out = target.usage.play(simulator, batch).out
    except RequantError:  # its own checks may well stop on such input
        out = np.zeros(0, np.int32)
    if len(out) < len(batch):
        return [Region("any of them", len(batch), len(batch) - len(out), "no result comes")]

    steps, expected = batch.trace("double"), batch.expected()
    kinds = {
        "a negative multiplier": batch.multiplier < 0,
        "a multiplier below 2^30": batch.multiplier < inside.multiplier[0],
        "the bias add overflows": steps.bias_wrapped,
        "the left shift overflows": steps.shift_wrapped,
        "the zero-point add overflows": steps.offset_wrapped,
    }
    kind = np.argmax(np.array(list(kinds.values()), bool), axis=0)  # the first that applies
    regions = []
    for place, name in enumerate(kinds):
        wrong, example = np.flatnonzero((kind == place) & (out != expected)), ""
        if len(wrong):
            at = wrong[cost(batch[wrong]).argmin()]
            example = f"{at_ports(target, batch.case(at))}: {out[at]}, not {expected[at]}"
        regions.append(Region(name, int(np.count_nonzero(kind == place)), len(wrong), example))
    return [region for region in regions if region.cases]


def at_ports(target: Target, case: Case) -> str:
    """A case in the design's own names, with the shift in its own style."""
    wiring = target.wiring
    values = case._asdict() | {"shift": shifts.from_model(case.shift, wiring.shift_style)}
    values["relu"] = int(case.min == case.zero_point)
    return " ".join(
        f"{pin.name}={values[role]}" for role, pin in wiring.pins.items() if role in values
    )


def covered(target: Target) -> list[str]:
    wiring, space, usage = target.wiring, target.design.space, target.usage
    spans = []
    for role in OPERANDS:
        ends = getattr(space, role)
        if role == "shift":
            ends = sorted(shifts.from_model(end, wiring.shift_style) for end in ends)
        if role in wiring.pins:
            if role in OPERANDS[4:]:
                low, high = ranges.reach(wiring, role)
                ends = max(ends[0], low), min(ends[1], high)
            dead = " and 0" * (role == "multiplier" and space.dead_channels)
            spans.append(f"{role} {ends[0]}..{ends[1]}{dead}")
    spans += ["ReLU on and off"] * space.relu
    conditions = ["idles" + " and back-pressure" * usage.stalls] * ("clock" in wiring.pins)
    conditions += ["reset in flight"] * ("reset" in wiring.pins)
    return [*spans, *conditions, f"{POWER_UPS + 1} or more power-up states"]


def not_covered(target: Target) -> list[str]:
    wiring, space = target.wiring, target.design.space
    gaps = reach.not_covered(stimulus.constructed(space, CASES))
    for role in OPERANDS:
        low, high = getattr(space, role)
        if role not in wiring.pins and low == high:
            value = shifts.from_model(low, wiring.shift_style) if role == "shift" else low
            gaps.append(f"{role} other than {value} (no port)")
    gaps += [
        f"{role} outside its declared range"
        for role in wiring.settings.ranges
        if role in wiring.pins
    ]
    gaps += [f"{role} changing while beats are in flight" for role in target.held]
    gaps += [f"{pin.name} other than {value}" for pin, value in wiring.ties.items()]
    gaps += [f"the output {pin.name}" for pin in wiring.ignored]
    if "enable" in wiring.pins and not wiring.freezes:
        gaps.append(f"{wiring.pins['enable'].name} off")
    return gaps + ["inputs that no runtime produces (--strict)"] * (not wiring.settings.strict)
