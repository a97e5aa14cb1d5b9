"""The proofs of our own unit. Each also shows that it is not empty, and that it can fail."""

import functools
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import z3

from requant.engine.term import variable
from requant.primitives import fl
from requant_tb import design, unit
from requant_tb.formal import smt, top
from requant_tb.formal.aig import FALSE, TRUE, Aig, constant
from requant_tb.formal.netlist import Forced, Netlist
from requant_tb.formal.outcome import Deadline, GaveUp
from requant_tb.formal.stream import Forcing, Lane, Stream, socket
from requant_tb.formal.symbolic import bitvectors, resize
from requant_tb.formal.whole import arithmetic, covered
from requant_tb.usage import Usage

ASSUMPTIONS = (
    "There is one clock. Registers start with any value, then reset is high for one clock, with "
    "every valid input low. A later reset is the same case.",
    "A source keeps valid high and its payload steady until the beat is accepted.",
    "A lane's operands are legal: a rounding, type and shift that are built, and a zero point and "
    "min <= max inside the type. For lanes inside the top this is proved.",
    f"The top is proved with LANES={top.LANES} and CHANNELS={top.CHANNELS}, in each configuration.",
    "In the top, a beat's bias, multiplier, shift and settings are whatever its lane is given. "
    "That these are the values last written for its channel is left to simulation.",
    "Yosys reads the Verilog as a simulator does. X and undriven wires may take any value.",
    "Yosys, ABC, Bitwuzla, z3, the model's range analysis and requant_tb.formal are trusted.",
)
_UNLUCKY = 0x1BAD_CAFE


class Proof(NamedTuple):
    name: str
    claim: str
    cover: str
    fault: str
    broken: Callable[[bool, Deadline], str | None]  # why the claim is false, with the fault or not
    covered: Callable[[Deadline], bool]


def run(name: str, seconds: float) -> dict[str, Any]:
    """One row of results.json. Its three parts each have `seconds`."""
    proof, start = proofs()[name], time.monotonic()
    verdict, met, caught = "gave up", False, False
    try:
        reason = proof.broken(False, Deadline(seconds))
        verdict = "refuted" if reason else "proved"
        if not reason:
            met = proof.covered(Deadline(seconds))
            caught = proof.broken(True, Deadline(seconds)) is not None
    except GaveUp as error:
        reason = str(error)
    row = dict(name=name, claim=proof.claim, verdict=verdict, reason=reason or "")
    return row | {
        "seconds": round(time.monotonic() - start, 1),
        "cover": proof.cover,
        "covered": met,
        "fault": proof.fault,
        "fault_caught": caught,
        "passed": verdict == "proved" and met and caught,
    }


def proofs() -> dict[str, Proof]:
    """The slowest come first, and neighbours share their netlists."""
    every = [each for config in reversed(unit.CONFIGS.values()) for each in _proofs_of(config)]
    claim = "the bit-vector fl() equals IEEE 754's conversion to float32, up to 2^62"
    every.append(Proof("model.fl", claim, "a value that rounds", "ties go away", _fl, _fl_rounds))
    return {proof.name: proof for proof in every}


def _proofs_of(config: unit.Config) -> Iterator[Proof]:
    for rounding in reversed(config.roundings):
        yield Proof(
            f"lane.{config.name}.{rounding}",
            "the result and the saturation flag equal the model's, for every legal input",
            "in each type, a legal case on which the gates give what Python ints give",
            f"acc {_UNLUCKY:#x} loses its lowest set bit; separately, a product bit is stuck at 0",
            functools.partial(_arithmetic, config, rounding),
            functools.partial(_arithmetic_covered, config, rounding),
        )
    yield Proof(
        f"lane.{config.name}.stream",
        "no beat is lost, repeated, reordered, mixed with another or changed while stalled",
        "a result is delivered after a stall",
        "the lane ignores out_ready_i",
        lambda fault, limit: _lane(config, _deaf if fault else None).broken_rule(limit),
        lambda deadline: _lane(config, None).covered(deadline),
    )
    yield Proof(
        f"top.{config.name}.pipeline",
        "each beat reaches the FIFO with its lanes' own results, its tkeep and its tlast",
        "a beat reaches the FIFO",
        "a result bit of the second lane is stuck at 0",
        functools.partial(_pipeline, config),
        lambda deadline: top.pipeline(config, deadline, {}).covered(deadline),
    )
    for name, (claim, cover, fault, net) in _BUS_PROOFS.items():
        yield Proof(
            f"top.{config.name}.{name}",
            claim,
            cover,
            fault,
            functools.partial(_bus, config, name, net),
            functools.partial(_bus_covered, config, name),
        )


_BUS_PROOFS = {
    "queue": (
        "the FIFO delivers each beat once, in order and unchanged, and never overflows",
        "a beat is delivered with two more waiting",
        "a bit of the write pointer is stuck at 0",
        "u_design.u_fifo.write_q",
    ),
    "axi": (
        "every channel keeps the AXI handshake rules, and each request gets one response",
        "a stalled write response, a stalled read response and a beat leave together",
        "bvalid is stuck at 0",
        "u_design.s_axil_bvalid",
    ),
    "operands": (
        "whatever is written, lanes get legal operands, and settings hold during a packet",
        "a lane takes a beat with a type and a shift that were written",
        "busy is stuck at 0",
        "u_design.busy",
    ),
}


@functools.lru_cache(1)
def _lane_netlist(config: unit.Config) -> Netlist:
    return socket(design.lane(config))


@functools.lru_cache(4)
def _lane(config: unit.Config, fault: Forcing | None) -> Stream:
    return Stream(Aig(), _lane_netlist(config), 1, Usage(), Deadline(600), fault)


def _deaf(aig: Aig, lanes: Sequence[Lane]) -> Forced:
    return {"u_design.out_ready_i": {0: TRUE}}


def _unlucky(aig: Aig, lanes: Sequence[Lane]) -> Forced:
    acc = lanes[0]["acc"]
    others = aig.some(map(aig.differ, acc, constant(_UNLUCKY, 32)))
    return {"u_design.acc_i": {1: aig.both(acc[1], others)}}


def _stuck_product(aig: Aig, lanes: Sequence[Lane]) -> Forced:
    return {"u_design.product": {40: FALSE}}


def _with(config: unit.Config, rounding: str) -> design.Design:
    lane = design.lane(config)
    return replace(lane, space=replace(lane.space, roundings=(rounding,)))


def _arithmetic_covered(config: unit.Config, rounding: str, deadline: Deadline) -> bool:
    return covered(_lane(config, None), _with(config, rounding), deadline)


def _arithmetic(config: unit.Config, rounding: str, fault: bool, deadline: Deadline) -> str | None:
    found = [
        arithmetic(_lane(config, forcing), _with(config, rounding), deadline)
        for forcing in ((_unlucky, _stuck_product) if fault else (None,))
    ]
    return f"it differs at {found[0]}" if all(found) else None


def _pipeline(config: unit.Config, fault: bool, deadline: Deadline) -> str | None:
    forced = {top.lane_port(1, "out_o"): {0: FALSE}} if fault else {}
    stream = top.pipeline(config, deadline, forced)
    return top.broken_pipeline(stream, _lane_netlist(config), deadline)


def _bus(config: unit.Config, name: str, net: str, fault: bool, deadline: Deadline) -> str | None:
    return top.bus(config, net if fault else None).broken_rule(name, deadline)


def _bus_covered(config: unit.Config, name: str, deadline: Deadline) -> bool:
    return top.bus(config, None).covered(name, deadline)


def _fl(fault: bool, deadline: Deadline) -> str | None:
    mode = z3.RNA() if fault else z3.RNE()
    for limit in (1 << 31) - 1, 1 << 62:  # for the operands, and for their product
        term = variable("x", -limit - limit % 2, limit)
        x, rounded = bitvectors([term, fl(term)])
        ieee = z3.fpToSBV(mode, z3.fpSignedToFP(mode, x, z3.Float32()), z3.BitVecSort(64))
        if model := smt.solve([term.low <= x, x <= limit, resize(rounded, 64) != ieee], deadline):
            return f"it differs at {model.values['x']}"
    return None


def _fl_rounds(deadline: Deadline) -> bool:
    term = variable("x", 0, 1 << 62)
    x, rounded = bitvectors([term, fl(term)])
    return smt.solve([x >= 0, x <= term.high, rounded > x], deadline) is not None
