"""Record a branch-free integer function as a graph, with the range of every value.

The ranges remove steps that cannot act (a left shift by 0, a saturation out of reach), let the
compiler keep to 32-bit lanes, and show that nothing overflows 64 bits.
"""

import operator
from collections.abc import Callable, Iterable
from typing import Any, NoReturn

# All of these rise or fall with each operand, so their extremes lie at corners of the ranges.
_MONOTONIC: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "min": min,
    "max": max,
}
_NEUTRAL = {"+": 0, "-": 0, "*": 1, "<<": 0, ">>": 0, "&": -1, "|": 0, "^": 0}
_COMMUTATIVE = {"+", "*", "&", "|", "^", "min", "max"}


def _forward(op: str) -> Callable[["Term", Any], Any]:
    return lambda self, other: apply(op, self, other)


def _reflected(op: str) -> Callable[["Term", Any], Any]:
    return lambda self, other: apply(op, other, self)


class Term:
    """A value in low..high: an input (`op` is "input", `args` its name), or `op` of `args`."""

    __slots__ = ("args", "high", "known", "low", "op")

    def __init__(self, op: str, args: tuple[Any, ...], low: int, high: int) -> None:
        self.op, self.args, self.low, self.high = op, args, low, high
        self.known: dict[tuple[Any, ...], Term] = {}  # so that a repeated step is one node

    __add__, __radd__ = _forward("+"), _reflected("+")
    __sub__, __rsub__ = _forward("-"), _reflected("-")
    __mul__, __rmul__ = _forward("*"), _reflected("*")
    __lshift__, __rlshift__ = _forward("<<"), _reflected("<<")
    __rshift__, __rrshift__ = _forward(">>"), _reflected(">>")
    __and__, __rand__ = _forward("&"), _reflected("&")
    __or__, __ror__ = _forward("|"), _reflected("|")
    __xor__, __rxor__ = _forward("^"), _reflected("^")

    def __neg__(self) -> Any:
        return apply("-", 0, self)

    def __bool__(self, *_: object) -> NoReturn:
        raise TypeError("a model function may not branch on an operand: use minimum and maximum")

    # Python's own `==` would quietly say False, and the function would take the wrong branch.
    __eq__ = __ne__ = __bool__
    __hash__ = object.__hash__


def variable(name: str, low: int, high: int) -> Any:
    """An input. One with a single possible value is just that int."""
    return low if low == high else Term("input", (name,), low, high)


def bounds(x: Term | int) -> tuple[int, int]:
    return (x.low, x.high) if isinstance(x, Term) else (x, x)


def width(x: Term | int) -> int:
    """The fewest bits that hold x as a signed number."""
    return max((~end if end < 0 else end).bit_length() for end in bounds(x)) + 1


def apply(op: str, *args: Any) -> Any:
    """The simplest term, or int, that equals `op` of `args`."""
    if op in _COMMUTATIVE and not isinstance(args[0], Term):
        args = args[::-1]
    if (simpler := _simplify(op, *args)) is not None:
        return simpler
    low, high = _range(op, *args)
    if low == high:
        return low
    term = Term(op, args, low, high)
    if width(term) > 64:
        raise OverflowError(f"an intermediate ({op}) spans {low}..{high}, which exceeds 64 bits")
    key = (op, *((id(arg),) if isinstance(arg, Term) else arg for arg in args))
    return next(arg for arg in args if isinstance(arg, Term)).known.setdefault(key, term)


def _simplify(op: str, a: Any, b: Any = None) -> Any:
    if op == "fl":
        return a if width(a) <= 25 else None
    if op == "wrap":
        return a if width(a) <= b else None
    if isinstance(b, int) and b == _NEUTRAL.get(op):
        return a
    if op == "-" and a is b:
        return 0
    if op == "-" and bounds(a) == (0, 0) and b.op == "-" and bounds(b.args[0]) == (0, 0):
        return b.args[1]
    if op in ("min", "max"):
        for small, large in ((a, b), (b, a)):
            if bounds(small)[1] <= bounds(large)[0]:
                return small if op == "min" else large
        if isinstance(b, int):
            return _tighten(op, a, b)
    return None


def _tighten(op: str, a: Term, limit: int) -> Any:
    """A chain of constant limits, as in narrowing twice, needs only the tightest on each side."""
    if a.op not in ("min", "max") or not isinstance(a.args[1], int):
        return None
    inner, earlier = a.args
    if a.op == op:
        return apply(op, inner, limit)
    return apply("min", apply("max", inner, limit), earlier) if op == "max" else None


def _range(op: str, a: Any, b: Any = None) -> tuple[int, int]:
    if op in ("<<", ">>") and not 0 <= bounds(b)[0] <= bounds(b)[1] <= 63:
        raise OverflowError(f"a shift count spans {bounds(b)}, which is outside 0..63")
    if op in _MONOTONIC:
        corners = [_MONOTONIC[op](x, y) for x in bounds(a) for y in bounds(b)]
        return min(corners), max(corners)
    if op == "fl":  # rounding moves a value by less than its 24th bit
        limit = 1 << (width(a) - 1)
        low, high = a.low - (abs(a.low) >> 23), a.high + (abs(a.high) >> 23)
        return max(low, -limit), min(high, limit)
    if op == "&" and (masks := [high for low, high in map(bounds, (a, b)) if low >= 0]):
        return 0, min(masks)
    half = 1 << ((b if op == "wrap" else max(width(a), width(b))) - 1)
    unsigned = op != "wrap" and bounds(a)[0] >= 0 and bounds(b)[0] >= 0
    return (0 if unsigned else -half), half - 1


def ordered(results: Iterable[Term | int]) -> list[Term]:
    """Every term that the results need, each after its own operands."""
    found: dict[int, Term] = {}

    def visit(term: object) -> None:
        if isinstance(term, Term) and id(term) not in found:
            for arg in term.args:
                visit(arg)
            found[id(term)] = term

    for result in results:
        visit(result)
    return list(found.values())
