"""The solvers. z3 builds every formula and decides those on integers; Bitwuzla decides the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import bitwuzla
import z3

from requant_tb.formal.aig import Aig, Logic, Word
from requant_tb.formal.outcome import Deadline


@dataclass(frozen=True)
class Model:
    values: dict[str, int]  # signed, by variable


class _Bits(Logic[Any]):
    false = z3.BitVecVal(0, 1)

    def leaf(self, literal: int) -> Any:
        return z3.BitVec(f"free{literal}", 1)

    def invert(self, a: Any) -> Any:
        return z3.BitVecRef(z3.Z3_mk_bvnot(a.ctx_ref(), a.ast))  # ~a, three times as fast

    def both(self, a: Any, b: Any) -> Any:
        return z3.BitVecRef(z3.Z3_mk_bvand(a.ctx_ref(), a.ast, b.ast))

    def multiply(self, a: Sequence[Any], b: Sequence[Any]) -> Sequence[Any]:
        return _split(join(a) * join(b))


def _split(value: Any) -> list[Any]:
    return [z3.Extract(n, n, value) for n in range(value.size())]


def join(bits: Sequence[Any]) -> Any:
    return z3.Concat(*bits[::-1]) if len(bits) > 1 else bits[0]


def formula(aig: Aig, word: Sequence[int], meanings: Mapping[Word, Any]) -> Any:
    """A word of the graph as a bit-vector, given one for each word of leaves."""
    given = {
        literal: bit
        for leaves, value in meanings.items()
        for literal, bit in zip(leaves, _split(value), strict=True)
    }
    return join(aig.evaluate(_Bits(), word, given))


def solve(facts: Sequence[Any], deadline: Deadline) -> Model | None:
    """Values that make all the facts true, or None if it is proved that none do."""
    text = z3.Solver()
    text.add(*facts)
    options = bitwuzla.Options()
    options.set(bitwuzla.Option.PRODUCE_MODELS, True)
    options.set(bitwuzla.Option.TIME_LIMIT_PER, int(1000 * deadline.left()) + 1)
    parser = bitwuzla.Parser(bitwuzla.TermManager(), options)
    parser.parse(text.to_smt2().replace("(check-sat)", ""), True, False)
    solver = parser.bitwuzla()
    result = solver.check_sat()
    if result == bitwuzla.Result.UNSAT:
        return None
    if result != bitwuzla.Result.SAT:
        raise deadline.missed()
    digits = {each.symbol(): solver.get_value(each).value(2) for each in parser.get_declared_funs()}
    return Model({name: int(x, 2) - (int(x[0]) << len(x)) for name, x in digits.items()})


def theorem(claim: Any, given: Sequence[Any], deadline: Deadline) -> bool:
    """Whether a claim about integers follows from what is given."""
    solver = z3.Solver()
    solver.set(timeout=int(1000 * deadline.left()) + 1)
    result = solver.check(*given, z3.Not(claim))
    if result == z3.unknown:
        raise deadline.missed()
    return bool(result == z3.unsat)
