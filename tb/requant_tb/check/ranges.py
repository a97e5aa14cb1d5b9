"""The cases that a design is asked to get right, from its ports and the declared ranges."""

from dataclasses import replace

from requant.arguments import limits
from requant_tb import shifts
from requant_tb.batch import OPERANDS
from requant_tb.check import names
from requant_tb.check.wiring import Wiring
from requant_tb.errors import RequantError
from requant_tb.stimulus import RUNTIME, Space
from requant_tb.stimulus.space import INT32, Range
from requant_tb.vectors import narrowed


def declared(wiring: Wiring) -> dict[str, Range]:
    """What the user gave, in the design's own terms. Tying `bias` to 5 declares its range too."""
    tied = {names.role(pin): value for pin, value in wiring.ties.items()}
    found = {r: (tied[r], tied[r]) for r in OPERANDS if r in tied and r not in wiring.pins}
    return found | dict(wiring.settings.ranges)


def space(wiring: Wiring, everything: bool) -> Space:
    """What a runtime can produce or, with `everything`, all that the ports can carry."""
    settings, given = wiring.settings, declared(wiring)
    start = Space() if everything else RUNTIME
    start = replace(start, roundings=(settings.rounding,), dtypes=(settings.dtype,))
    low, high = limits(settings.dtype)
    absent = {"bias": 0, "zero_point": 0, "max": high} | (
        {} if "relu" in wiring.pins else {"min": low}
    )
    ranges, problems = {}, []
    for role in OPERANDS:
        if role not in wiring.pins:
            if role in absent:
                ranges[role] = (absent[role],) * 2
            problems.append(_missing(role, given.get(role), optional=role in (*absent, "min")))
            continue
        ends = reach(wiring, role)
        if role in given:
            problems.append(_beyond(wiring, role, given[role]))
        elif _is_narrow(wiring, role, ends):
            problems.append(
                f"{wiring.pins[role].name} has {wiring.bits(role)} bits, too few for the {role} of "
                f"real networks. If that is meant, declare it: --range {role}={ends[0]}..{ends[1]}"
            )
        elif role != "multiplier" or everything:
            ranges[role] = ends
    if any(problems):
        raise RequantError("\n".join(filter(None, problems)))
    start = replace(start, relu="relu" in wiring.pins)
    return narrowed(start, ranges | given, wiring.shift_style)


def reach(wiring: Wiring, role: str) -> Range:
    """The legal values that fit the port. `signed` is assumed: Verilog often omits it."""
    bits, signed = wiring.bits(role), True
    legal = limits(wiring.settings.dtype) if role in ("zero_point", "min", "max") else INT32
    if role == "shift":
        legal = shifts.port_range(wiring.shift_style)
        signed = wiring.pins[role].signed or wiring.shift_style == "left"
    elif role == "multiplier":
        signed = bits > 31 or (bits < 31 and wiring.pins[role].signed)
    elif legal[0] == 0:
        signed = False
    low = -(1 << bits - 1) * signed
    return max(low, legal[0]), min(low + (1 << bits) - 1, legal[1])


def _is_narrow(wiring: Wiring, role: str, ends: Range) -> bool:
    if role == "shift":
        return not ends[0] <= shifts.from_model(-31, wiring.shift_style) <= ends[1]
    return wiring.bits(role) < (31 if role in OPERANDS[:3] else wiring.type_bits)


def _beyond(wiring: Wiring, role: str, given: Range) -> str | None:
    bits, (low, high) = wiring.bits(role), given
    least, most = shifts.port_range(wiring.shift_style)
    if role == "shift" and not least <= low <= high <= most:
        return (
            f"--range shift={low}..{high} must rise, within {least}..{most} "
            f"for --shift-style {wiring.shift_style}"
        )
    if low < -(1 << bits - 1) or high >= 1 << bits - (low < 0):
        name = wiring.pins[role].name
        return f"--range {role}={low}..{high} does not fit the {bits} bits of {name}"
    return None


def _missing(role: str, given: Range | None, optional: bool) -> str | None:
    if given[0] == given[1] if given else optional:
        return None
    return (
        f"no port has the role {role}. Add --port {role}=NAME or, if its value is built in, "
        f"--range {role}=VALUE..VALUE"
    )
