"""Prove that a function of one beat, as gates, equals the golden model on a whole space."""

from collections.abc import Mapping, Sequence
from typing import Any

import z3

from requant import DTYPES, ROUNDINGS
from requant.arguments import limits
from requant.engine.source import interpreted
from requant.engine.term import Term, width
from requant.primitives import maximum
from requant_tb.batch import OPERANDS, Batch, Case
from requant_tb.design import Design
from requant_tb.formal import product, smt, taps
from requant_tb.formal.aig import TRUE, Aig, Patterns, Word, constant, extend, number, transpose
from requant_tb.formal.outcome import Deadline, GaveUp
from requant_tb.formal.specification import Specification
from requant_tb.formal.symbolic import bitvectors, resize
from requant_tb.stimulus import Space, constructed

_SAMPLES = 256
_SEARCH_SECONDS = 10


class Problem(Specification):
    """A specification, with leaves in a graph for its inputs."""

    def __init__(self, aig: Aig, design: Design, space: Space) -> None:
        super().__init__(space)
        self.aig, self.design = aig, design
        self.samples = constructed(space, _SAMPLES)
        self.columns = {
            "rounding": constant(ROUNDINGS.index(self.rounding), 32),
            "dtype": constant(DTYPES.index(self.dtype), 32),
        }
        self.meanings: dict[Word, Any] = {}
        for name, term in self.inputs.items():
            if isinstance(term, Term):
                leaves = aig.word(width(term))
                (self.meanings[leaves],) = bitvectors([term])
                self.columns[name] = extend(leaves, 32)
            else:
                self.columns[name] = constant(term, 32)

    def counterexample(self, out: Word, deadline: Deadline) -> Case | None:
        """A case for which the 64 bits of `out` are wrong, or None if there can be none."""
        whole = [*self.allowed(), self._wrong(out, self.meanings, {})]
        if not (cut := self._cut(out, deadline)):
            return self._search(out, whole, None, deadline)
        hint = smt.solve([*self.allowed(), cut.differ], deadline)
        if hint and (case := self._search(out, [*whole, cut.differ], hint, deadline)):
            return case
        given = {id(self.steps.product): cut.product}
        rest = [*self.allowed(cut.product), *cut.facts]
        rest += [z3.Not(cut.differ)] if hint else []
        meanings = self.meanings | cut.meanings
        given |= self._unclamped(cut.word, meanings, given, rest, deadline)
        rest.append(self._wrong(cut.word, meanings, given))
        if hint := smt.solve(rest, deadline):
            return self._search(out, [*rest, *cut.exact], hint, deadline)
        return None

    def alike(self, a: Word, b: Word, deadline: Deadline) -> bool:
        """True if two results are quickly proved equal. False says nothing."""
        differ = self.aig.some(map(self.aig.differ, self._scored(a), self._scored(b)))
        if not differ or not (cut := self._cut((differ,), deadline)):
            return not differ
        bit = smt.formula(self.aig, cut.word, self.meanings | cut.meanings)
        ways = [cut.differ], [*cut.facts, bit == 1]
        return not any(smt.solve([*self.allowed(), *way], deadline) for way in ways)

    def possible(self, condition: int, deadline: Deadline) -> bool:
        bit = smt.formula(self.aig, [condition], self.meanings)
        return smt.solve([*self.allowed(), bit == 1], deadline) is not None

    def covered(self, out: Word, deadline: Deadline) -> bool:
        """Whether the assumptions admit a case, and gates and formula both match Python on it."""
        case = self.samples.case(0)
        terms = bitvectors([*self.inputs.values(), self.steps.out])
        pinned = [x == n for x, n in zip(terms, (*case[:-2], case.trace().out), strict=True)]
        right = z3.Not(self._wrong(out, self.meanings, {}))
        return smt.solve([*self.allowed(), *pinned, right], deadline) is not None

    def _wrong(self, out: Word, meanings: Mapping[Word, Any], given: Mapping[int, Any]) -> Any:
        value, saturated = bitvectors([self.steps.out, self.steps.saturated], given)
        got = smt.formula(self.aig, self._scored(out), meanings)
        if self.design.has_flag:
            return got != z3.Concat(resize(saturated, 32), resize(value, 32))
        return got != resize(value, 32)

    def _unclamped(
        self,
        out: Word,
        meanings: Mapping[Word, Any],
        given: Mapping[int, Any],
        facts: Sequence[Any],
        deadline: Deadline,
    ) -> dict[int, Any]:
        """The design's own gates for the value before the clamp, if they equal the model's.

        Proving that first, and then the clamp on top of it, is many times faster than both at once.
        """
        widest = {
            leaf: bit
            for name, limit in zip(("min", "max"), limits(self.dtype), strict=True)
            for leaf, bit in zip(self.columns[name], constant(limit, 32), strict=True)
            if leaf > TRUE
        }
        got = smt.formula(self.aig, self._scored(self.aig.replace(out, widest)), meanings)
        terms = [self.steps.narrowed, self.steps.saturated][: 1 + self.design.has_flag]
        values = [z3.Extract(32 * n + 31, 32 * n, got) for n in range(len(terms))]
        wrong = [x != resize(y, 32) for x, y in zip(values, bitvectors(terms, given), strict=True)]
        if not widest or any(smt.solve([*facts, each], deadline) for each in wrong):
            return {}
        return {id(term): resize(x, width(term)) for term, x in zip(terms, values, strict=True)}

    def _scored(self, out: Word) -> Word:
        """The result as the drivers decode it, then the flag if there is one."""
        bits = self.design.out_bits
        value = extend(out[:bits], 32, signed=bits > 8 or self.dtype != "uint8")
        return value + out[32:] if self.design.has_flag else value

    def _patterns(self, batch: Batch) -> dict[int, int]:
        patterns: dict[int, int] = {}
        for name in OPERANDS:
            if isinstance(self.inputs[name], Term):
                column = transpose(getattr(batch, name).tolist(), 32)
                patterns.update(zip(self.columns[name], column, strict=True))
        return patterns

    def _cut(self, out: Word, deadline: Deadline) -> product.Cut | None:
        term = self.steps.product
        if not isinstance(term, Term) or term.op != "*":
            return None
        patterns = self._patterns(self.samples)
        sizes = [maximum(maximum(x, -x), 0) for x in term.args]  # some designs multiply these
        for made in term, sizes[0] * sizes[1]:
            if not isinstance(made, Term) or made.op != "*":
                break
            operands = interpreted(made.args, OPERANDS, arrays=())
            samples = [*zip(*(operands(*case[:-2]) for case in self.samples), strict=True)]
            found = taps.find(self.aig, out, patterns, samples)
            if cut := product.cut(self.aig, out, made, found, self.meanings, deadline):
                if made is term:
                    return cut
                (a, b), size = bitvectors(term.args), resize(cut.product, width(term))
                return cut._replace(product=z3.If((a < 0) == (b < 0), size, -size))
        return None

    def _search(
        self, out: Word, facts: Sequence[Any], hint: smt.Model | None, deadline: Deadline
    ) -> Case | None:
        """Decide a formula with real multipliers. It is far easier with one operand fixed."""
        if hint and self._is_wrong(out, case := self._case(hint)):
            return case
        (m,), (low, high) = bitvectors([self.inputs["multiplier"]]), self.space.multiplier
        power = 1 << max(high.bit_length() - 1, 0)
        guesses = power, self._case(hint).multiplier if hint else high, high, low
        for guess in dict.fromkeys(x for x in guesses if low <= x <= high and low < high):
            try:
                short = Deadline(min(_SEARCH_SECONDS, deadline.left()))
                if model := smt.solve([*facts, m == guess], short):
                    break
            except GaveUp:
                continue
        else:
            if (model := smt.solve(facts, deadline)) is None:
                return None
        if not self._is_wrong(out, case := self._case(model)):
            raise GaveUp("a result can depend on an X, or on the operands of another lane")
        return case

    def _case(self, model: smt.Model) -> Case:
        values = (model.values.get(name, getattr(self.space, name)[0]) for name in OPERANDS)
        return Case._make([*values, self.rounding, self.dtype])

    def _is_wrong(self, out: Word, case: Case) -> bool:
        """By the gates and the model on Python ints, with no solver to trust."""
        batch, steps = Batch.of_cases([case]), case.trace()
        got = number(self.aig.evaluate(Patterns(), self._scored(out), self._patterns(batch)))
        wanted = steps.out % 2**32 + (steps.saturated << 32) * self.design.has_flag
        return bool(self.space.contains(batch)[0]) and got != wanted
