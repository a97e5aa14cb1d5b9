"""Cut a proof at the product, because no solver can compare two multipliers gate by gate.

The design and the model then both go on from one free variable. For that to be sound:

1. each `*` must get the slices of the model's operands that it seemed to (`differ` is never true);
2. the products of the slices must add up to the whole (z3, on integers);
3. each wire that is replaced must be a bit of that sum (Bitwuzla, on the design's adders);
4. what is still assumed of the variable must be true of any product (z3, on integers).
"""

import itertools
import random
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import z3

from requant.engine.term import Term, bounds, width
from requant_tb.formal import smt, taps
from requant_tb.formal.aig import FALSE, Aig, Patterns, Product, Word, extend, transpose
from requant_tb.formal.outcome import Deadline, GaveUp
from requant_tb.formal.symbolic import bitvectors, resize
from requant_tb.formal.taps import Slice, Tap

PRODUCT = "product"
_PATTERNS = 1024


class Cut(NamedTuple):
    word: Word  # the design's output, from the bits of the variable
    meanings: dict[Word, Any]  # of the new leaves
    product: Any
    facts: list[Any]  # true of any product
    exact: list[Any]  # put the multipliers back
    differ: Any


class _Partial(NamedTuple):
    """The product of two slices."""

    term: Any
    leaves: Word
    variable: Any
    weight: int


def cut(
    aig: Aig,
    word: Word,
    product: Term,
    found: Mapping[Product, tuple[Tap, Tap]],
    meanings: Mapping[Word, Any],
    deadline: Deadline,
) -> Cut | None:
    rows, columns = (taps.partition([pair[n] for pair in found.values()]) for n in (0, 1))
    if not (found and rows and columns):
        return None
    ranges = [*map(bounds, product.args)]
    _prove_on_integers(rows, columns, product, deadline)

    partials = {}
    for row, column in itertools.product(rows, columns):
        term = row.of(product.args[0]) * column.of(product.args[1])
        name = PRODUCT if term is product else f"partial{row.low}x{column.low}"
        leaves, weight = aig.word(width(term)), row.low + column.low
        partials[row, column] = _Partial(term, leaves, z3.BitVec(name, len(leaves)), weight)
    outputs: dict[int, int] = {}
    differences = []
    for multiplier, (a, b) in found.items():
        partial, bits = partials[a.part, b.part], aig.products[multiplier]
        moved = (FALSE,) * (a.left + b.left) + _value(partial)
        outputs.update(zip(bits, extend(moved, len(bits)), strict=True))
        for tap, operand in zip((a, b), product.args, strict=True):
            wanted = resize(bitvectors([tap.part.of(operand)])[0], len(tap.word)) << tap.left
            differences.append(smt.formula(aig, tap.word, meanings) != wanted)
    word = aig.replace(word, outputs)

    whole = z3.BitVec(PRODUCT, width(product))
    new = {each.leaves: each.variable for each in partials.values()}
    left, right = bitvectors(product.args)
    facts = [_facts(left, right, whole, ranges)]
    if len(partials) > 1:
        total = sum(
            resize(smt.formula(aig, _value(each), new), whole.size()) << each.weight
            for each in partials.values()
        )
        leaves = aig.word(whole.size())
        wires = _bits_of_sum(aig, word, [*partials.values()], total, deadline)
        word = aig.replace(word, {wire & ~1: leaves[n] ^ wire & 1 for wire, n in wires.items()})
        if set(aig.cone(word)).isdisjoint(itertools.chain(*new)):
            new, partials = {}, {}
        else:
            facts.append(whole == total)
        new[leaves] = whole
    exact = [each.variable == bitvectors([each.term])[0] for each in partials.values()]
    return Cut(
        word, new, whole, facts, exact or [whole == bitvectors([product])[0]], z3.Or(differences)
    )


def _value(partial: _Partial) -> Word:
    """A design may drop a sign that is always 0."""
    return partial.leaves if bounds(partial.term)[0] < 0 else (*partial.leaves[:-1], FALSE)


def _facts(a: Any, b: Any, product: Any, ranges: Sequence[tuple[int, int]]) -> Any:
    """What is left of `product == a * b` after the cut. It reads as integers or as bit-vectors."""
    corners = {(x, y): x * y for x, y in itertools.product(*ranges)}
    near = [{low, min(low + 1, high), max(high - 1, low), high} for low, high in ranges]
    top = max(corners.values())
    below_top = max((x * y for x, y in itertools.product(*near) if x * y < top), default=top)
    tops = (z3.And(a == x, b == y) for (x, y), value in corners.items() if value == top)
    at_top = z3.Or(False, *tops)  # SMT-LIB has no `or` of one term
    return z3.And(
        product >= min(corners.values()),
        z3.If(at_top, product == top, product <= (below_top if top else 0)),
        (product == 0) == z3.Or(a == 0, b == 0),
        z3.Implies(product != 0, (product < 0) == z3.Xor(a < 0, b < 0)),
    )


def _prove_on_integers(
    rows: Sequence[Slice], columns: Sequence[Slice], product: Term, deadline: Deadline
) -> None:
    a, b = z3.Ints("a b")
    ranges = [*map(bounds, product.args)]
    inside = [z3.And(low <= x, x <= high) for x, (low, high) in zip((a, b), ranges, strict=True)]
    digits = [
        [_digit(x, part) * 2**part.low for part in parts] for x, parts in ((a, rows), (b, columns))
    ]
    partials = sum(x * y for x, y in itertools.product(*digits))
    claims = (
        z3.And(sum(digits[0]) == a, sum(digits[1]) == b),
        z3.simplify(sum(digits[0]) * sum(digits[1]) - partials, som=True) == 0,
        _facts(a, b, a * b, ranges),
    )
    if not all(smt.theorem(claim, inside, deadline) for claim in claims):
        raise GaveUp("the proof could not be cut at the product")


def _digit(x: Any, part: Slice) -> Any:
    """`part.of` on an integer of z3's, whose `/` rounds down."""
    return x / 2**part.low if part.high is None else x / 2**part.low % 2 ** (part.high - part.low)


def _bits_of_sum(
    aig: Aig, word: Word, partials: Sequence[_Partial], total: Any, deadline: Deadline
) -> dict[int, int]:
    """The literals behind `word` that are proved to be a bit of `total`, and which bit."""
    rng, sums = random.Random(0), [0] * _PATTERNS
    patterns: dict[int, int] = {}
    for each in partials:
        bits = len(each.leaves)
        values = [_with_a_run(rng, bits) - (1 << bits - 1) for _ in sums]
        values = values if _value(each) == each.leaves else [x % (1 << bits - 1) for x in values]
        patterns.update(zip(each.leaves, transpose(values, bits), strict=True))
        sums = [so_far + (x << each.weight) for so_far, x in zip(sums, values, strict=True)]
    positions = {bit: n for n, bit in enumerate(transpose(sums, total.size()))}

    adders = set(patterns)  # the logic that depends on partial products alone
    for node in aig.cone(word):
        if (operands := aig.operands[node >> 1]) and all(x & ~1 in adders for x in operands):
            adders.add(node)
    literals = [node + inverted for node in sorted(adders) for inverted in (0, 1)]
    seen = (each % (1 << _PATTERNS) for each in aig.evaluate(Patterns(), literals, patterns))
    wires = {x: positions[bit] for x, bit in zip(literals, seen, strict=True) if bit in positions}

    meanings = {each.leaves: each.variable for each in partials}
    while wires:
        wanted = smt.join([z3.Extract(n, n, total) for n in wires.values()])
        wrong = z3.BitVec("wrong", len(wires))
        miter = wrong == smt.formula(aig, [*wires], meanings) ^ wanted
        if not (model := smt.solve([miter, wrong != 0], deadline)):
            break
        wires = {
            x: n for k, (x, n) in enumerate(wires.items()) if not model.values["wrong"] >> k & 1
        }
    return wires


def _with_a_run(rng: random.Random, bits: int) -> int:
    """Long runs of equal bits make the long carries that tell a sum from its neighbours."""
    run = (1 << rng.randrange(bits + 2)) - 1 << rng.randrange(bits)
    value = rng.getrandbits(bits)
    return (value | run if rng.getrandbits(1) else value & ~run) % (1 << bits)
