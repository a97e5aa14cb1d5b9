"""Find the function that a pipeline applies to a beat, and when its output is sure to hold it.

Control logic is whatever does not depend on the operands. It runs here on random handshakes, while
the rest runs on symbols, with one beat x always at the inputs. Each step shows rules of the form
"if these control signals are so, and these registers hold those functions of x, then this register
will hold that function of x". Every rule is true of the gates, whatever the run.

A flag for each register and function then follows the rules. The flags need no data, so a model
checker can show at any depth that the output is flagged whenever the beat is due. A rule that the
run missed leaves a flag low, which can fail the proof but never pass it.
"""

import functools
import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from requant_tb.formal.aig import FALSE, TRUE, Aig, Logic, Patterns, Register, Word, closure
from requant_tb.formal.outcome import Deadline, GaveUp

LONGEST_RESET = 64  # clocks

# Clocks, and the chances of valid and of ready: full speed, then filling and draining.
_PHASES = ((128, 1.0, 1.0), (48, 1.0, 0.0), (96, 0.5, 0.5), (96, 0.9, 0.3), (64, 0.3, 0.9))


class Known(NamedTuple):
    value: int  # a function of x
    when: int  # control signals and flags


class Traced(NamedTuple):
    functions: list[Word]  # the output is one of these
    when: int
    doubts: list[int]  # each is true for the x at which an X reaches a register or the output


class _Symbols(Logic[Known | None]):
    false = Known(FALSE, TRUE)

    def __init__(self, aig: Aig) -> None:
        self.aig = aig
        self.both = functools.cache(self.both)  # type: ignore[method-assign]

    def leaf(self, literal: int) -> Known | None:
        return Known(literal, TRUE) if literal in self.aig.undefined else None

    def invert(self, a: Known | None) -> Known | None:
        return a and Known(a.value ^ 1, a.when)

    def both(self, a: Known | None, b: Known | None) -> Known | None:
        if zeros := [each.when for each in (a, b) if each and each.value == FALSE]:
            return Known(FALSE, self.aig.some(zeros))
        return a and b and Known(*map(self.aig.both, a, b))

    def multiply(
        self, a: Sequence[Known | None], b: Sequence[Known | None]
    ) -> Sequence[Known | None]:
        if not all([*a, *b]):
            return [None] * len(a)
        values, conditions = zip(*filter(None, [*a, *b]), strict=True)
        when = self.aig.every(conditions)
        return [Known(bit, when) for bit in self.aig.multiply(values[: len(a)], values[len(a) :])]


def _data(aig: Aig, sources: Sequence[int], out: Word, handshake: Word) -> set[int]:
    """The nodes that carry the sources to the output, and have no say in the handshake."""
    readers = defaultdict(list)
    for node in set(aig.cone(out, clocks=True)).difference(aig.cone(handshake, clocks=True)):
        for operand in (
            aig.registers[node][:1] if node in aig.registers else aig.operands[node >> 1]
        ):
            readers[operand & ~1].append(node)
    # A delayed constant is data too, so that the model checker need not know what it starts as.
    return closure([*sources, *(x for x in readers[FALSE] if x in aig.registers)], readers)


def trace(
    aig: Aig,
    inputs: Mapping[int, int],  # each operand bit, and when it carries x
    out: Word,
    handshake: tuple[int, int],  # the design's ready and valid
    free: tuple[int, int],  # the inputs behind the source's valid and the sink's ready
    deadline: Deadline,
) -> Traced:
    data = _data(aig, [*inputs], out, handshake)
    registers = sorted(data & aig.registers.keys())
    roots = [*out, *(aig.registers[each].next for each in registers)]
    read = {each & ~1 for node in data for each in aig.operands[node >> 1]}
    controls = sorted((read | {each & ~1 for each in roots}) - data - aig.undefined - {FALSE})
    simulate = aig.simulator(_Symbols(aig), roots, [*inputs, *controls, *registers])
    beat = [Known(*each) for each in inputs.items()]
    undefined = dict.fromkeys(aig.undefined.intersection(aig.cone(roots, controls)), FALSE)

    flags: dict[tuple[int, int], int] = {}  # by register and function
    rules: dict[int, set[int]] = defaultdict(set)  # by flag
    functions: dict[Word, set[int]] = defaultdict(set)
    doubts: set[int] = set()

    @functools.cache
    def flagged(register: int, value: int, when: int) -> Known:
        if (register, value) not in flags:
            flags[register, value] = aig.new()
        rules[flags[register, value]].add(when)
        return Known(value, flags[register, value])

    @functools.cache
    def step(
        levels: Word, is_offered: int, state: tuple[Known | None, ...]
    ) -> tuple[Known | None, ...]:
        deadline.left()
        signals = (Known(level, x ^ level ^ 1) for x, level in zip(controls, levels, strict=True))
        found = simulate([*beat, *signals, *state])
        if undefined:  # an X is another value on each clock, so it must not matter even once
            values = [each.value if each else FALSE for each in found]
            plain = aig.replace(values, undefined)
            doubts.update([*map(aig.differ, values, plain)][0 if is_offered else len(out) :])
            found = [each and Known(bit, each.when) for each, bit in zip(found, plain, strict=True)]
        if is_offered and all(result := found[: len(out)]):
            word, conditions = zip(*filter(None, result), strict=True)
            functions[word].add(aig.every(conditions))
        return tuple(
            each and flagged(register, *each)
            for register, each in zip(registers, found[len(out) :], strict=True)
        )

    state: tuple[Known | None, ...] = (None,) * len(registers)
    for *levels, is_offered in _run(aig, [*controls, handshake[1]], free):
        state = step(tuple(levels), is_offered, state)
    if not functions:
        raise GaveUp("a result depends on earlier beats, or on a register that is never set")
    for flag, conditions in rules.items():
        aig.registers[flag] = Register(aig.some(sorted(conditions)), initial=FALSE)
    when = aig.some(each for conditions in functions.values() for each in sorted(conditions))
    return Traced([*functions], when, sorted(doubts - {FALSE}))


def _run(aig: Aig, signals: Sequence[int], free: Sequence[int]) -> Iterator[list[int]]:
    """The control signals on each clock of one random run."""
    registers = [each for each in aig.cone(signals, clocks=True) if each in aig.registers]
    roots = [*(aig.registers[each].next for each in registers), *signals]
    simulate, rng = aig.simulator(Patterns(), roots, [*free, *registers]), random.Random(0)
    state = [int(aig.registers[each].initial == TRUE) for each in registers]
    for clocks, *chances in _PHASES:
        for _ in range(clocks):
            given = [int(rng.random() < chance) for chance in chances]
            bits = [each & 1 for each in simulate(given + state)]
            state = bits[: len(registers)]
            yield bits[len(registers) :]
