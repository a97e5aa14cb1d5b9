"""Prove, at any depth, that a design turns each beat into one result of that beat alone."""

import functools
from collections.abc import Callable, Mapping, Sequence

from requant_tb.batch import COLUMNS
from requant_tb.design import Design
from requant_tb.formal import tracing
from requant_tb.formal.aig import FALSE, TRUE, Aig, Register, Word, constant
from requant_tb.formal.netlist import HDL, Forced, Netlist
from requant_tb.formal.outcome import Deadline
from requant_tb.formal.reach import TRACE, reachable
from requant_tb.usage import Usage

RULES = {
    "extra_o": "a result can come that no beat asked for",
    "withdrawn_o": "valid can fall before the result is taken",
    "lost_o": "a beat can be lost, or wait for more than 63 clocks",
    "untraced_o": "a result may depend on another beat, or on a register that is never set",
}

Lane = Mapping[str, Word]  # the 32 bits of each column
Forcing = Callable[[Aig, Sequence[Lane]], Forced]


def socket(design: Design, seconds: float = 600) -> Netlist:
    return Netlist("requant_socket", design.sources, design.flags, seconds)


@functools.cache
def _rules() -> Netlist:
    sources = [HDL / "requant_stream_rules.v", HDL / "requant_order.v"]
    return Netlist("requant_stream_rules", sources)


def reset(aig: Aig, clocks: int) -> int:
    """High for the first clocks. A long reset may end at any time from a shorter one's end."""
    high = FALSE
    if clocks > tracing.LONGEST_RESET:
        high, clocks = aig.new(), tracing.LONGEST_RESET - 1
        aig.registers[high] = Register(aig.both(high, aig.new()), TRUE)
    return functools.reduce(lambda earlier, _: aig.register(earlier, TRUE), range(clocks), high)


class Stream:
    """A socket between a source and a sink that do whatever the rules allow."""

    def __init__(
        self,
        aig: Aig,
        netlist: Netlist,
        lanes: int,
        usage: Usage,
        deadline: Deadline,
        forcing: Forcing | None = None,
    ) -> None:
        self.aig, self.usage = aig, usage
        self.lanes = [{name: aig.word(32) for name in COLUMNS} for _ in range(lanes)]
        columns = {bit: name for lane in self.lanes for name in lane for bit in lane[name]}

        offer, take = aig.new(), aig.new()
        rst, waiting, traced = reset(aig, usage.reset_clocks), aig.new(), aig.new()
        valid = aig.both(aig.either(offer, waiting), rst ^ 1)
        # As in simulation, ready is high after the first clock of a reset: that flushes a design.
        ready = aig.either(take, aig.both(rst, reset(aig, 1) ^ 1)) if usage.stalls else TRUE
        wires: dict[str, Word] = {"rst_i": (rst,), "in_valid_i": (valid,), "out_ready_i": (ready,)}
        forced = forcing(aig, self.lanes) if forcing else {}
        ports = netlist.build(aig, wires | {"in_word_i": (*columns,)}, forced)
        accepts, offers = (aig.both(ports[x][0], rst ^ 1) for x in ("in_ready_o", "out_valid_o"))
        aig.registers[waiting] = Register(aig.both(valid, accepts ^ 1), FALSE)

        wires |= {"in_ready_i": (accepts,), "out_valid_i": (offers,)}
        wires |= {"lazy_i": (int(usage.lazy and usage.stalls),), "traced_i": (traced,)}
        rules = _rules().build(aig, wires | {"setup_i": constant(usage.setup, 8)})
        carries = {
            bit: rules["settings_o" if name in usage.held else "beat_o"][0]
            for bit, name in columns.items()
        }
        self.functions, when, self.doubts = tracing.trace(
            aig, carries, ports["out_word_o"], (accepts, offers), (offer, take), deadline
        )
        signals = aig.replace([word[0] for word in rules.values()], {traced: when})
        self._signals = dict(zip(rules, signals, strict=True))

    def broken_rule(self, deadline: Deadline, but: str = "") -> str | None:
        for name, text in RULES.items():
            if name != but and reachable(self.aig, self._signals[name], deadline):
                return text
        return None

    def covered(self, deadline: Deadline) -> bool:
        return reachable(self.aig, self._signals["cover_o"], deadline, TRACE)

    def bind(self, word: Sequence[int], place: int, columns: Lane) -> Word:
        """The same function with other operands in one lane, and in all where they are shared."""
        given = {
            old: new
            for name, bits in columns.items()
            for lane in self.lanes
            if lane is self.lanes[place] or name in (*self.usage.shared, "rounding", "dtype")
            for old, new in zip(lane[name], bits, strict=True)
        }
        return self.aig.replace(word, given)

    def results(self, columns: Lane) -> list[Word]:
        """The different functions that the lanes apply to these operands."""
        words = (
            self.bind(function[64 * place : 64 * place + 64], place, columns)
            for function in self.functions
            for place in range(len(self.lanes))
        )
        return [*dict.fromkeys(words)]

    def undefined(self, columns: Lane) -> int:
        """True for the operands that let an X into a register or a result, in any lane."""
        places = {bit: n for n, lane in enumerate(self.lanes) for x in lane.values() for bit in x}
        return self.aig.some(
            self.bind([doubt], max(places.get(x, 0) for x in self.aig.cone([doubt])), columns)[0]
            for doubt in self.doubts
        )
