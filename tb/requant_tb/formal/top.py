"""Proofs about the AXI top: its pipeline up to the FIFO, and hdl/requant_axi_rules.v."""

import functools
from collections.abc import Sequence
from pathlib import Path

from requant_tb import design, unit
from requant_tb.batch import COLUMNS
from requant_tb.formal import smt
from requant_tb.formal.aig import FALSE, Aig, extend
from requant_tb.formal.netlist import HDL, Forced, Netlist
from requant_tb.formal.outcome import Deadline
from requant_tb.formal.reach import CLAUSES, TRACE, reachable
from requant_tb.formal.stream import Lane, Stream, reset
from requant_tb.usage import Usage

LANES, CHANNELS = 2, 3
SETTINGS = ("zero_point", "min", "max", "rounding", "dtype")
RULES = {
    "axi": {
        "after_reset_o": "a valid is high after reset",
        "unstable_o": "a valid or a payload can change while it is stalled",
        "unasked_o": "a response can come with no request",
        "unanswered_o": "a request can go unanswered",
    },
    "queue": {
        "queue_o": "the FIFO can lose, repeat, reorder or change a beat",
        "uneven_o": "the tkeep bits of one result can differ",
        "blocked_o": "an empty unit can go on refusing beats",
    },
    "operands": {
        "unsettled_o": "a setting can change inside a packet",
        "bad_settings_o": "a lane can get settings outside its contract",
        "bad_shift_o": "a lane can get a shift outside its contract",
    },
}


def lane_port(index: int, name: str) -> str:
    return f"u_design.{unit.lane_path(index)}.{name}"


def read(harness: str, config: unit.Config, rtl: Path | None, lanes: int, channels: int) -> Netlist:
    sources = [*sorted(HDL.glob("requant_*.v")), HDL / "top_socket.v", *design.unit_sources(rtl)]
    latency = unit.STAGES_BEFORE_LANE + config.latency
    defines = {**config.parameters, "LANES": lanes, "CHANNELS": channels, "LATENCY": latency}
    return Netlist(harness, sources, [f"-D{name}={value}" for name, value in defines.items()])


@functools.lru_cache(2)
def _shipped(harness: str, config: unit.Config) -> Netlist:
    return read(harness, config, None, LANES, CHANNELS)


def pipeline(config: unit.Config, deadline: Deadline, fault: Forced) -> Stream:
    """Whatever the tables and the settings hold when a beat reaches a lane counts as its own."""

    def forcing(aig: Aig, lanes: Sequence[Lane]) -> Forced:
        widths = dict(bias=32, multiplier=32, shift=6, rounding=2, dtype=2)
        # Any pattern of refusals. It is inverted because the tracer's run keeps other inputs low.
        forced = {"u_design.s_axis_tready": {0: aig.invert(aig.new())}}
        for index, lane in enumerate(lanes):
            for name in COLUMNS[1:]:
                column = lanes[0][name] if name in SETTINGS else lane[name]
                bits = column[: widths.get(name, config.width)]
                for _ in range(unit.STAGES_BEFORE_LANE):
                    bits = tuple(map(aig.register, bits))
                forced[lane_port(index, f"{name}_i")] = dict(enumerate(bits))
        return {**forced, **fault}

    usage = Usage(stalls=False, shared=SETTINGS)
    return Stream(Aig(), _shipped("requant_socket", config), LANES, usage, deadline, forcing)


def broken_pipeline(top: Stream, lane: Netlist, deadline: Deadline) -> str | None:
    """The top must give what a lane alone gives, or 0 where it is not kept, with the framing."""
    aig, first = top.aig, top.lanes[0]
    alone = Stream(aig, lane, 1, Usage(), deadline)
    wanted: list[int] = []
    for columns in top.lanes:
        (result,) = alone.results({**columns, **{name: first[name] for name in SETTINGS}})
        kept, last = aig.every(columns["shift"][28:]), first["shift"][27]  # see top_socket.v
        wanted += [aig.both(kept, bit) for bit in result[:32]]
        wanted += extend([last, kept], 32, signed=False)
    differences = (aig.some(map(aig.differ, function, wanted)) for function in top.functions)
    if smt.solve([smt.formula(aig, [aig.some([*differences, *top.doubts])], {}) == 1], deadline):
        return "a result or its framing differs from that of a lane alone"
    return top.broken_rule(deadline, but="lost_o")  # ready is free here; the queue's proof has it


class Bus:
    """The top among legal masters. Its lanes' results are free, which covers the real ones."""

    def __init__(self, netlist: Netlist, config: unit.Config, lanes: int, fault: Forced) -> None:
        self.aig = aig = Aig()
        self.forced = {
            lane_port(index, name): dict(enumerate(aig.word(bits)))
            for index in range(lanes)
            for name, bits in (("out_o", config.width), ("saturated_o", 1))
        }
        self.power_up: dict[tuple[str, int], int] = {}
        forced = {**self.forced, **fault}
        self.ports = netlist.build(aig, {"rst_i": (reset(aig, 1),)}, forced, self.power_up)
        self.inputs = {name: word for name, word in self.ports.items() if name.endswith("_i")}

    def can(self, signal: int, deadline: Deadline, engine: str = CLAUSES) -> bool:
        return reachable(self.aig, self.aig.both(signal, *self.ports["legal_o"]), deadline, engine)

    def broken_rule(self, group: str, deadline: Deadline) -> str | None:
        paths = set(self.aig.cone(self.ports["pins_o"]))
        if group == "axi" and not all(map(paths.isdisjoint, self.inputs.values())):
            return "an input reaches an output with no register"
        rules = RULES[group].items()
        return next((text for name, text in rules if self.can(self.ports[name][0], deadline)), None)

    def covered(self, group: str, deadline: Deadline) -> bool:
        return self.can(self.ports[f"cover_{group}_o"][0], deadline, TRACE)


@functools.lru_cache(2)
def bus(config: unit.Config, stuck: str | None) -> Bus:
    """`stuck` names a net whose lowest bit is to be 0."""
    fault = {stuck: {0: FALSE}} if stuck else {}
    return Bus(_shipped("requant_axi_rules", config), config, LANES, fault)
