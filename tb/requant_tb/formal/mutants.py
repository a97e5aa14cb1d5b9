"""Decide whether a changed copy of the RTL behaves as the original does, on legal inputs."""

import functools
from pathlib import Path

from requant_tb import design, unit
from requant_tb.formal import top as axi
from requant_tb.formal.aig import Aig
from requant_tb.formal.netlist import Netlist
from requant_tb.formal.outcome import Deadline, GaveUp, Outcome
from requant_tb.formal.reach import reachable
from requant_tb.formal.stream import RULES, Stream, reset, socket
from requant_tb.formal.whole import arithmetic, refuted
from requant_tb.usage import Usage

_SAME = Outcome("proved", "the logic is the same")
_EQUIVALENT = Outcome("proved", "no legal input tells it from the original")


def judge(
    rtl: Path,
    config: unit.Config,
    top: bool = False,
    lanes: int = axi.LANES,
    channels: int = axi.CHANNELS,
    seconds: float = 120,
) -> Outcome:
    """A proof means the same handshakes on every clock, and the same payloads while valid."""
    deadline = Deadline(seconds)
    try:
        outcome = _lane(rtl, config, deadline)
        if top and outcome.verdict == "proved":
            return _top(rtl, config, lanes, channels, deadline)
    except GaveUp as reason:
        return Outcome("gave up", str(reason))
    return outcome


@functools.cache
def _original_lane(config: unit.Config) -> Netlist:
    return socket(design.lane(config))


@functools.cache
def _original_top(config: unit.Config, lanes: int, channels: int) -> Netlist:
    return axi.read("requant_axi_rules", config, None, lanes, channels)


def _lane(rtl: Path, config: unit.Config, deadline: Deadline) -> Outcome:
    lane = design.lane(config, rtl)
    old, new, aig = _original_lane(config), socket(lane), Aig()
    if new.logic == old.logic:
        return _SAME
    original, mutant = (Stream(aig, each, 1, Usage(), deadline) for each in (old, new))
    if case := arithmetic(mutant, lane, deadline, original):
        return refuted(case, lane)

    rst = reset(aig, 1)
    inputs = {"rst_i": (rst,), "in_valid_i": aig.word(1), "out_ready_i": aig.word(1)}
    a, b = (each.build(aig, inputs) for each in (old, new))
    differ = aig.some(aig.differ(*a[name], *b[name]) for name in ("in_ready_o", "out_valid_o"))
    if reachable(aig, aig.both(differ, rst ^ 1), deadline):
        return Outcome("refuted", "in_ready_o or out_valid_o can differ from the original's")
    if mutant.broken_rule(deadline):
        raise GaveUp(RULES["untraced_o"])  # the other rules follow from the original's handshake
    return _EQUIVALENT


def _top(rtl: Path, config: unit.Config, lanes: int, channels: int, deadline: Deadline) -> Outcome:
    old = _original_top(config, lanes, channels)
    new = axi.read("requant_axi_rules", config, rtl, lanes, channels)
    if new.logic == old.logic:
        return _SAME
    build = f"with LANES={lanes} and CHANNELS={channels}"

    bus = axi.Bus(new, config, lanes, {})
    ports = old.build(bus.aig, bus.inputs, bus.forced, bus.power_up)
    differ = {x: bus.aig.some(map(bus.aig.differ, bus.ports[x], ports[x])) for x in ports}
    if bus.can(differ["seen_o"], deadline):
        return Outcome("refuted", f"an output can differ from the original's, {build}")
    if bus.can(differ["operands_o"], deadline):  # the copies share their lanes' free results
        raise GaveUp(f"a lane can get other operands than in the original, {build}")
    if rule := bus.broken_rule("queue", deadline):  # so the same beats also leave the FIFO
        raise GaveUp(f"{rule}, {build}")
    return Outcome("proved", f"{_EQUIVALENT.reason}, {build}")
