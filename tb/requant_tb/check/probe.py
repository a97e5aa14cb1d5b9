"""Short simulations that find what the ports do not tell. None of them counts toward a verdict.

Latency and held operands are found by comparing the design with itself, so that they come out
right whatever its arithmetic.
"""

import itertools
from dataclasses import replace

import numpy as np

from requant.arguments import limits
from requant_tb import shifts, stimulus
from requant_tb.batch import OPERANDS, Batch
from requant_tb.check.target import Target
from requant_tb.check.wiring import Wiring
from requant_tb.drivers import Fault, bulk
from requant_tb.errors import RequantError
from requant_tb.stimulus.draw import between

LONGEST = 250  # latency
CASES = 2048
BOUNDS = ["min", "max", "relu"]  # they move together, since they must not cross


class Silent(RequantError):
    """The design shows no sign of life."""


def measure(wiring: Wiring) -> Target:
    settings, wiring = wiring.settings, replace(wiring, latency=0, zero_extended=False)
    if wiring.timing == "fixed latency":
        latency = _latency(Target(wiring)) if settings.latency is None else settings.latency
        wiring = replace(wiring, latency=latency)
    elif settings.latency:
        raise RequantError(
            f"--latency is for a clocked design with no valid; this is {wiring.timing}"
        )
    target = Target(wiring)
    with bulk.simulator(target.design) as simulator:
        sample = stimulus.constructed(target.design.space, CASES)
        out, _, fault = replace(target.usage, held=OPERANDS).play(simulator, sample)
        if fault is Fault.HANG and not len(out):
            raise _silent(wiring, "gives no result")
        found = _held(target, simulator) if settings.held is None else {}
    held = {role for role in found if found[role]}.union(settings.held or ())
    # A design that means to hold an operand also holds all that it uses later.
    tail = set(itertools.takewhile(found.get, reversed(found)))
    forgotten = [role for role in found if found[role] and role not in tail]
    if found.get("max") and found.get("min") is False:
        forgotten.append("max")
    if held & set(BOUNDS):  # a ReLU's flag is worked out from the low bound and the zero point
        held |= {*BOUNDS, *["zero_point"] * ("relu" in wiring.pins)}
    bits = wiring.type_bits
    if wiring.bits("out") > bits and settings.dtype != "uint8" and not wiring.pins["out"].signed:
        wiring = replace(
            wiring,
            zero_extended=out.min(initial=0) >= 0 and int(out.max(initial=0)).bit_length() == bits,
        )
    return Target(wiring, tuple(role for role in wiring.pins if role in held), tuple(forgotten))


def _silent(wiring: Wiring, symptom: str) -> Silent:
    guess = ", ".join(f"{role}={pin.name}" for role, pin in wiring.pins.items())
    return Silent(
        f"{wiring.settings.top} never answers: it {symptom}.\n"
        f"Check the tied pins, --reset-active, and the roles (--port ROLE=NAME or none): {guess}"
    )


def _latency(target: Target) -> int:
    """How long the output takes to settle after a step in the accumulator. Latency is 0 so far."""
    design, steps, clocks = target.design, 48, LONGEST + 6
    rng = np.random.default_rng(0)
    before = Batch.join(
        [stimulus.typical(design.space, steps), stimulus.constructed(design.space, steps)]
    )
    other = between(rng, len(before), *design.space.acc) >> between(rng, len(before), 0, 31)
    after = before.replace(acc=other.clip(*design.space.acc))
    pairs = Batch(
        np.stack([before.columns, after.columns], axis=2).reshape(len(before.columns), -1)
    )
    settling = []
    with bulk.simulator(design) as simulator:
        for step in range(len(before)):
            pair = pairs[np.repeat([2 * step, 2 * step + 1], clocks * design.lanes)]
            out = simulator.play(pair, target.usage.traffic()).out.reshape(2, clocks, -1)
            if (out[0, -1] != out[1, -1]).any():
                moving = np.flatnonzero((out[1] != out[1, -1]).any(axis=1))
                settling.append(int(moving.max(initial=-1)) + 1)
    if not settling:
        raise _silent(target.wiring, f"keeps its output for {LONGEST} clocks when acc changes")
    if max(settling) > LONGEST:
        raise RequantError(
            f"the output of {design.name} does not settle within {LONGEST} clocks. Give --latency"
        )
    return max(settling)


def _held(target: Target, simulator: bulk.Simulator) -> dict[str, bool]:
    """For each role that can vary, in the order of use: does a change disturb beats in flight?

    A disturbance that is rare, or that needs a stall, is left for the verdict to find as a fault.
    """

    space, (low, high) = target.design.space, limits(target.wiring.settings.dtype)
    # While one bound moves, the other is as wide open as it can be.
    low_open, high_open = {"min": max(low, space.min[0])}, {"max": min(high, space.max[1])}
    opened = {"min": high_open, "relu": high_open, "max": low_open}

    def disturbed(role: str) -> float:
        moving = BOUNDS if role in BOUNDS else [role]
        usage = replace(target.usage, held=tuple(r for r in OPERANDS[1:] if r not in moving))
        count = min(CASES * target.design.lanes, bulk.CAPACITY // 2)
        batch = usage.constructed(target.design, count, np.random.default_rng(0))
        batch = batch.replace(**opened.get(role, {}))
        alone = simulator.play(batch, usage.traffic()._replace(hold=1)).out
        streamed = simulator.play(batch, usage.traffic()).out
        return float(np.mean(alone != streamed)) if len(alone) == len(streamed) == count else 1

    if disturbed("acc"):
        return {}  # the pipeline itself is at fault
    varies = {role: len(set(getattr(space, role))) > 1 for role in OPERANDS[1:]}
    varies["relu"] = space.zero_point[1] > low
    return {r: disturbed(r) > 0.005 for r in varies if varies[r] and r in target.wiring.pins}


def resembles(target: Target, built: Target | None = None, batch: Batch | None = None) -> bool:
    """It gives about the right results on typical data, so it is wired as it is meant to be.

    `built` may differ from `target` in its shift style, and saves a build.
    """
    built = built or target
    batch = stimulus.typical(target.design.space, CASES) if batch is None else batch
    at_port = shifts.from_model(batch.shift, target.wiring.shift_style)
    sent = batch.replace(shift=shifts.to_model(at_port, built.wiring.shift_style))
    with bulk.simulator(built.design) as simulator:
        observed = built.usage.play(simulator, sent, rough=True)
    if observed.fault or len(observed.out) != len(batch) or not len(batch):
        return False
    return bool(np.mean(abs(observed.out.astype(np.int64) - batch.expected()) <= 2) > 0.9)
