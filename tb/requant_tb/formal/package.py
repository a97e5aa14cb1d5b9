"""The golden model as a SystemVerilog package, from the same graph that the proofs use."""

import textwrap
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from typing import Any

from requant import DTYPES, ROUNDINGS, schemes
from requant.arguments import INT32_MAX, INT32_MIN, SHIFT_MAX, SHIFT_MIN, limits
from requant.engine.source import statements
from requant.engine.term import Term, variable
from requant_tb.formal.symbolic import integer_fl

_HEADER = f"""\
// The golden model of requant {version("requant")}. `requant package` wrote this; do not edit it.
//
// requantize_<rounding>_<type> gives the result, and saturates_<rounding>_<type> the saturation
// flag. The shift is {SHIFT_MIN}..{SHIFT_MAX}, and positive means left.
// The zero point and the bounds must fit the type, with low <= high. Anything else is a $fatal.
package requant_pkg;
"""


def text() -> str:
    x = variable("x", -(1 << 62), 1 << 62)
    parts = [_function("longint", "fl", "longint", [x], integer_fl(x), [])]
    for rounding in ROUNDINGS:
        for dtype in DTYPES:
            parts += _functions(rounding, dtype)
    return _HEADER + "\n".join(parts) + "endpackage\n"


def _functions(rounding: str, dtype: str) -> Iterator[str]:
    wide = [variable(name, INT32_MIN, INT32_MAX) for name in ("acc", "bias", "multiplier")]
    narrow = [variable("shift", SHIFT_MIN, SHIFT_MAX)]
    narrow += [variable(name, *limits(dtype)) for name in ("zero_point", "low", "high")]
    steps = schemes.steps(schemes.SCHEMES[rounding], dtype, *wide, *narrow)
    # The graph is simplified for these ranges, so outside them it would quietly be wrong.
    checks = [f"{x.args[0]} < {x.low} || {x.args[0]} > {x.high}" for x in narrow] + ["low > high"]
    for kind, name, result in (
        ("int", "requantize", steps.out),
        ("bit", "saturates", steps.saturated),
    ):
        yield _function(kind, f"{name}_{rounding}_{dtype}", "int", wide + narrow, result, checks)


def _function(
    kind: str, name: str, takes: str, inputs: Sequence[Term], result: Any, checks: Sequence[str]
) -> str:
    lines, (value,) = statements([result], lambda term: _expression)
    arguments = ", ".join(f"{takes} {each.args[0]}" for each in inputs)
    body = textwrap.wrap(f"longint {', '.join(line.split()[0] for line in lines)};", 92)
    body += [f'if ({check}) $fatal(1, "%m: {check}");' for check in checks]
    body += [*(f"{line};" for line in lines), f"return {kind}'({value});"]
    indented = "".join(f"    {line}\n" for line in body)
    return f"  function automatic {kind} {name}(\n      {arguments});\n{indented}  endfunction\n"


def _expression(term: Term, *names: str) -> str:
    """Every operand is a signed 64-bit value."""
    a, b = (*map(_operand, term.args, names), "")[:2]
    match term.op:
        case "min" | "max":
            return f"{a} {'<' if term.op == 'min' else '>'} {b} ? {a} : {b}"
        case "wrap":
            return f"{a} <<< {64 - term.args[1]} >>> {64 - term.args[1]}"
        case "fl":
            return f"fl({a})"
    return f"{a} {'>>>' if term.op == '>>' else term.op} {b}"


def _operand(value: Term | int, name: str) -> str:
    if not isinstance(value, Term):
        return f"64'sd{value}" if value >= 0 else f"(-64'sd{-value})"
    return f"longint'({name})" if value.op == "input" else name
