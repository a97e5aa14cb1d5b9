"""One case as text: its operands, and each step of the model."""

import shlex
from collections.abc import Mapping, Sequence

from tabulate import tabulate

from requant.arguments import limits
from requant.schemes import EVENTS, STEPS
from requant_tb.batch import Case

MEANINGS = {
    "biased": "bias add",
    "shifted": "left shift",
    "product": "multiply",
    "high": "rounding of the multiply",
    "scaled": "rounding shift",
    "offset": "zero-point add",
    "narrowed": "narrowing saturation",
    "out": "activation clamp",
    "saturated": "saturation flag",
}


def operands(case: Case, rounding: bool = True) -> str:
    return (
        f"acc {case.acc}, bias {case.bias}, multiplier {case.multiplier}, shift {case.shift}, "
        f"zero point {case.zero_point}, clamp {case.min}..{case.max}, {case.dtype}"
        f"{f', {case.rounding}' * rounding}\nbefore any rounding: {_unrounded(case)}"
    )


def _unrounded(case: Case) -> str:
    """The real value, with every digit that could tell a tie from its neighbour."""
    places = 31 - case.shift
    product = case.trace().biased * case.multiplier
    whole, fraction = divmod(abs(product), 1 << places)
    digits = f"{fraction * 5**places:0{places}}".rstrip("0")
    shown = digits if len(digits) <= 20 else f"{digits[:20]}..."
    return f"{'-' * (product < 0)}{whole}{'.' * bool(digits)}{shown}"


def steps(case: Case, design: Mapping[str, object], differing: str | None = None) -> str:
    """The model's steps, beside the design's value wherever it has one."""
    model = case.trace()._asdict()
    rows = [
        (
            step,
            model[step],
            design.get(step, ""),
            meaning + "   <-- first difference" * (step == differing),
        )
        for step, meaning in MEANINGS.items()
        if step in STEPS or step in design
    ]
    return tabulate(
        rows,
        ("step", "model", "design", ""),
        colalign=("left", "right", "right"),
        disable_numparse=True,
    )


def side_by_side(cases: Sequence[Case]) -> str:
    """Every step of one case under several roundings, then what saturated or wrapped."""
    traces, names = [case.trace()._asdict() for case in cases], [case.rounding for case in cases]
    rows: list[list[object]] = [
        [step, *(t[step] for t in traces), MEANINGS[step]] for step in STEPS
    ]
    rows += [
        [event, *("yes" if trace[event] else "no" for trace in traces), MEANINGS.get(event, "")]
        for event in EVENTS
        if any(trace[event] for trace in traces)
    ]
    alignment = ("left", *["right"] * len(names))
    return tabulate(rows, ("step", *names, ""), colalign=alignment, disable_numparse=True)


def explain_command(case: Case) -> str:
    """The `requant explain` command for a case, without the options that are at their default."""
    words = ["requant", "explain", f"--acc={case.acc}", f"--multiplier={case.multiplier}"]
    words += [f"--shift={case.shift}"]
    low, high = limits(case.dtype)
    for name, default in dict(bias=0, zero_point=0, min=low, max=high, dtype="int8").items():
        if getattr(case, name) != default:
            words.append(f"--{name.replace('_', '-')}={getattr(case, name)}")
    return shlex.join(words)
