"""Ask ABC whether a signal can ever be high, at any depth."""

import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from requant_tb import paths, tools
from requant_tb.formal.aig import FALSE, TRUE, Aig, Logic, Word
from requant_tb.formal.outcome import Deadline, GaveUp

# This merges equal registers, then tries decision diagrams before PDR. They suit a counter of the
# beats in a pipeline, for which PDR needs a clause for every pattern of valid bits.
DIAGRAMS = "dprove -r -m -j -F 1 -V 400 -B 2000000 -T 100000"
CLAUSES = "dprove -r -m -j -F 4 -C 1000000 -V 0 -T 100000"
TRACE = "bmc3"  # proves nothing, and so suits only a cover


def reachable(aig: Aig, signal: int, deadline: Deadline, engine: str = DIAGRAMS) -> bool:
    """True if some run raises the signal, and False if it is proved that none does."""
    if signal in (FALSE, TRUE):
        return signal == TRUE
    abc = Path(tools.require("yosys")).with_name("yosys-abc")
    command = [str(abc), "-s", "-c", f"read model.aig; {engine}; print_status"]
    with tempfile.TemporaryDirectory(dir=paths.cache("work")) as scratch:
        Path(scratch, "model.aig").write_bytes(_aiger(aig, signal))
        done = deadline.run(command, Path(scratch))
    if not (status := re.search(r"^Status = ([01]) ", done.stdout, re.MULTILINE)):
        raise GaveUp("the model checker ended with no answer")
    return status[1] == "0"


class _Plain(Aig):
    """A graph of gates only."""

    def multiply(self, a: Sequence[int], b: Sequence[int]) -> Word:
        return tuple(Logic.multiply(self, a, b))


def _aiger(aig: Aig, bad: int) -> bytes:
    """The binary AIGER format: inputs, then registers that start at 0, then gates."""
    cone = aig.cone([bad], clocks=True)
    registers = {each: aig.registers[each] for each in cone if each in aig.registers}
    leaves = {*cone, *(each.initial or FALSE for each in registers.values())} - {FALSE, TRUE}
    free = [
        each for each in sorted(leaves) if not aig.operands[each >> 1] and each not in registers
    ]
    unset = [each for each, register in registers.items() if register.initial is None]

    plain = _Plain()
    given = {each: plain.new() for each in [*free, *unset]}
    plain.new()  # ABC needs an input
    inputs, started = len(given) + 1, plain.new()
    stored = plain.word(len(registers))
    for (each, register), state in zip(registers.items(), stored, strict=True):
        first = each if register.initial is None else register.initial
        first = given.get(first, first)
        given[each] = state if first == FALSE else plain.choose(started, state, first)
    roots = aig.evaluate(plain, [*(each.next for each in registers.values()), bad], given)

    first_gate, nodes = inputs + len(stored) + 2, len(plain.operands)
    lines = [f"aig {nodes - 1} {inputs} {len(stored) + 1} 1 {nodes - first_gate}", TRUE, *roots]
    data = bytearray("".join(f"{line}\n" for line in lines), "ascii")
    for node in range(first_gate, nodes):
        low, high = plain.operands[node]
        for delta in (2 * node - high, high - low):
            while delta > 127:
                data.append(delta & 127 | 128)
                delta >>= 7
            data.append(delta)
    return bytes(data)
