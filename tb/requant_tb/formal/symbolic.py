"""The golden model on bit-vectors: its recorded graph, translated one step at a time.

Each value is signed, and just as wide as its range needs.
"""

import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import z3

from requant.engine.term import Term, ordered, variable, width
from requant.primitives import maximum, minimum

_OPERATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "<<": operator.lshift,
    ">>": operator.rshift,  # z3's copies the sign, and its `<` is signed
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "min": lambda a, b: z3.If(a < b, a, b),
    "max": lambda a, b: z3.If(a < b, b, a),
}


def integer_fl(x: int) -> int:
    """The primitive `fl` without a float or a branch. `requant formal` proves it equal to IEEE."""
    lost = maximum((x ^ (x >> 63)) >> 24, 0)  # never negative, but its range must say so
    for distance in (1, 2, 4, 8, 16, 32):
        lost |= lost >> distance
    odd = minimum(x & (lost + 1), lost & 1)
    return (x + (lost >> 1) + odd) & (lost ^ -1)


def resize(value: Any, bits: int) -> Any:
    extra = bits - value.size()
    return z3.SignExt(extra, value) if extra >= 0 else z3.Extract(bits - 1, 0, value)


def bitvectors(results: Sequence[Term | int], given: Mapping[int, Any] | None = None) -> list[Any]:
    """Inputs become variables of the same name. `given` replaces terms, which it names by `id`."""
    values = dict(given or {})

    def value(x: Term | int) -> Any:
        return values[id(x)] if isinstance(x, Term) else z3.BitVecVal(x, width(x))

    for term in ordered(results):
        if id(term) in values:
            continue
        if term.op == "input":
            exact = z3.BitVec(term.args[0], width(term))
        elif term.op == "wrap":
            exact = resize(value(term.args[0]), term.args[1])
        elif term.op == "fl":
            x = variable("x", term.args[0].low, term.args[0].high)
            (exact,) = bitvectors([integer_fl(x)], {id(x): value(term.args[0])})
        else:
            bits = max(map(width, (term, *term.args)))
            exact = _OPERATIONS[term.op](*(resize(value(each), bits) for each in term.args))
        values[id(term)] = resize(exact, width(term))
    return [*map(value, results)]
