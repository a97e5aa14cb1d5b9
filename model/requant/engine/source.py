"""Turn a recorded graph into straight-line Python, in one of three dialects."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np

from requant.engine.term import Term, bounds, ordered, width
from requant.primitives import fl

# (a term, the names of its operands) -> an expression
Dialect = Callable[..., str]


def for_ints(term: Term, a: str, b: str = "") -> str:
    match term.op:
        case "min" | "max":
            return f"{a} if {a} {'<' if term.op == 'min' else '>'} {b} else {b}"
        case "wrap":
            half = -term.low
            return f"{a} if {-half} <= {a} < {half} else ({a} + {half}) % {2 * half} - {half}"
        case "fl":
            return f"fl({a})"
    return f"{a} {term.op} {b}"


def for_numpy(term: Term, a: str, b: str = "") -> str:
    """Every array is int64."""
    match term.op:
        case "min" | "max":
            return f"{term.op}imum({a}, {b})"
        case "wrap":
            return f"{a}.astype(int{b}).astype(int64)"
        case "fl":
            return f"{a}.astype(float32).astype(int64)"
    return f"{a} {term.op} {b}"


def for_numba(term: Term, a: str, b: str = "") -> str:
    """numba's operators widen to 64 bits, but its ufuncs do not: 32-bit lanes are twice as fast."""
    match term.op:
        case "wrap":
            return f"int32(np.int{b}({a}))"
        case "fl":
            return f"{lane(term)}(np.float32({a}))"
    far = term.op in ("<<", ">>") and bounds(term.args[1])[1] > 31
    common = "int64" if far else lane(term, *term.args)
    return f"{lane(term)}(np.{_UFUNCS[term.op]}({common}({a}), {common}({b})))"


_UFUNCS = {
    "+": "add", "-": "subtract", "*": "multiply", "<<": "left_shift", ">>": "right_shift",
    "&": "bitwise_and", "|": "bitwise_or", "^": "bitwise_xor", "min": "minimum", "max": "maximum",
}  # fmt: skip


def lane(*values: Term | int) -> str:
    return "int32" if max(map(width, values)) <= 32 else "int64"


def statements(
    results: Sequence[Term | int], dialect: Callable[[Term], Dialect]
) -> tuple[list[str], list[str]]:
    """The assignments that compute `results`, and the name of each result."""
    names: dict[int, str] = {}

    def name(value: Term | int) -> str:
        return names[id(value)] if isinstance(value, Term) else str(value)

    lines: list[str] = []
    for term in ordered(results):
        names[id(term)] = term.args[0] if term.op == "input" else f"t{len(lines)}"
        if term.op != "input":
            lines.append(f"{name(term)} = {dialect(term)(term, *map(name, term.args))}")
    return lines, [name(result) for result in results]


def interpreted(
    results: Sequence[Term | int], inputs: Sequence[str], arrays: Collection[str]
) -> Callable[..., tuple[Any, ...]]:
    """A function of `inputs`. Steps that depend on `arrays` use numpy; the others stay on ints."""
    vectors = set()
    for term in ordered(results):
        is_input = term.op == "input"
        if term.args[0] in arrays if is_input else any(id(arg) in vectors for arg in term.args):
            vectors.add(id(term))
    scope: dict[str, Any] = {"fl": fl} | {name: getattr(np, name) for name in _NUMPY_NAMES}

    def with_array_constants(term: Term, *names: str) -> str:
        """numpy would convert a literal on every call, which on small arrays is half the work."""
        operands = list(names)
        for place, arg in enumerate(term.args):
            if isinstance(arg, int) and term.op != "wrap":
                operands[place] = f"k{len(scope)}"
                scope[operands[place]] = np.array(arg, np.int64)
        return for_numpy(term, *operands)

    lines, names = statements(
        results, lambda term: with_array_constants if id(term) in vectors else for_ints
    )
    # Without this an int32 shift count would make numpy compute in 32 bits.
    widen = [f"{name} = {name}.astype(int64)" for name in arrays]
    body = "\n    ".join([*widen, *lines, f"return ({', '.join(names)},)"])
    exec(f"def run({', '.join(inputs)}):\n    {body}", scope)
    run: Callable[..., tuple[Any, ...]] = scope["run"]
    return run


_NUMPY_NAMES = ("minimum", "maximum", "int8", "int16", "int32", "int64", "float32")
