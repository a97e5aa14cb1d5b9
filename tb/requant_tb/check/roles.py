"""Give each pin a role or a constant. Where the names leave a doubt, stop and ask."""

import re
import shlex
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from requant_tb.check import names
from requant_tb.check.ports import Pin
from requant_tb.check.settings import Settings
from requant_tb.errors import RequantError

# A role is of no use without these.
_NEEDS = {
    "start": ("done", "clock"),
    "done": ("start",),
    "out_valid": ("in_valid",),
    "out_ready": ("out_valid",),
}


class Roles(NamedTuple):
    pins: dict[str, Pin]
    ties: dict[Pin, int]
    ignored: list[Pin]  # outputs


def assign(pins: Sequence[Pin], settings: Settings) -> Roles:
    free = list(pins)
    for role in settings.ports:
        if role not in names.ROLES:
            raise RequantError(f"--port {role}: choose a role from {', '.join(names.ROLES)}")
    named = {role: name for role, name in settings.ports.items() if name != "none"}
    roles = {role: _take(free, pins, name) for role, name in named.items()}
    ties = {_take(free, pins, name): value for name, value in settings.ties.items()}
    _check(roles, ties)

    questions, disputed = [], []
    guesses = {pin: names.role(pin) for pin in free}
    for role in names.ROLES:
        fitting = [pin for pin in free if guesses[pin] == role and role not in settings.ports]
        if len(fitting) == 1:
            roles[role] = fitting[0]
        elif fitting:
            disputed += [role, *fitting]
            options = " or ".join(option("port", role, pin.name) for pin in fitting)
            questions.append(f"Which port is {role}? Add {options}")
    _pair_handshakes(roles, free, named)

    free = [pin for pin in free if pin not in roles.values()]
    needed = {"acc": "", "out": ""}
    needed |= {other: role for role in roles for other in _NEEDS.get(role, ())}
    if "in_ready" in roles and "start" not in roles:
        needed["out_valid"] = "in_ready"
    for role, partner in needed.items():
        if role not in roles and role not in disputed:
            instead = f", or --port {partner}=none to do without its partner" * bool(partner)
            questions.append(f"No port looks like {role}. Add --port {role}=NAME{instead}")
    has_no_valid = "in_valid" in roles and "out_valid" not in (*roles, *disputed, *settings.ports)
    for pin in free:
        # Left open, a valid with an odd name would go unchecked.
        if has_no_valid and names.is_unknown_flag(pin):
            questions.append(
                f"Does {pin.name} mark a result? Add {option('port', 'out_valid', pin.name)}, "
                "or --port out_valid=none"
            )
        if pin.port.is_input and pin not in disputed:
            questions.append(
                f"What drives the input {pin.name} ({pin.width} bit{'s' * (pin.width > 1)})? "
                f"Add {option('tie', pin.name, 'VALUE')} or {option('port', 'ROLE', pin.name)}"
            )
    if questions:
        raise RequantError(_unsure(settings.top, roles, questions))
    ordered = {role: roles[role] for role in names.ROLES if role in roles}
    return Roles(ordered, ties, free)


def option(name: str, key: str, value: object) -> str:
    return f"--{name} {shlex.quote(f'{key}={value}')}"


def _pair_handshakes(roles: dict[str, Pin], free: Sequence[Pin], named: Collection[str]) -> None:
    """`start` and `valid_out` are start and done; `valid` and `done` are a pair of valids."""

    def move(old: str, new: str) -> None:
        if old in roles and old not in named and new not in roles:
            roles[new] = roles.pop(old)

    def drop(*others: str) -> None:
        for role in set(others) - set(named):
            roles.pop(role, None)

    if "in_valid" in roles and "start" not in named and "done" not in named:
        drop("start")
    elif "done" in named:
        move("in_valid", "start")
        move("enable", "start")
    if "start" in roles:
        move("out_valid", "done")
        drop("in_valid", "out_valid", "out_ready")
        busy = [
            p for p in free if not p.port.is_input and p.width == 1 and names.has(p.name, "busy")
        ]
        if len(busy) == 1 and "done" in roles:
            roles.setdefault("in_ready", busy[0])
    else:
        move("done", "out_valid")
        drop("done")
        if "out_valid" in roles or "clock" not in roles:
            move("enable", "in_valid")
    if "min" in roles:
        drop("relu")
    for pair in (
        ("start", "in_valid"),
        ("start", "out_valid"),
        ("start", "out_ready"),
        ("min", "relu"),
    ):
        if set(pair) <= set(roles):
            raise RequantError(f"a design cannot have both {' and '.join(pair)}; --tie one off")


def _take(free: list[Pin], pins: Sequence[Pin], name: str) -> Pin:
    """Remove a pin, or a slice of one, from `free`."""
    for pin in free:
        if pin.name == name:
            free.remove(pin)
            return pin
    sliced = re.fullmatch(r"(.+)\[(\d{1,9})(?::(\d{1,9}))?\]", name)
    whole = next((pin for pin in pins if pin.name == (sliced[1] if sliced else name)), None)
    if not whole:
        raise RequantError(f"there is no port {name}. The ports are {_listed(pins)}")
    if sliced:
        part = whole.slice(name, int(sliced[2]), int(sliced[3] or sliced[2]))
        for pin in free:
            if pin.port == part.port and 0 <= part.lsb - pin.lsb <= pin.width - part.width:
                assert pin.first is not None and part.first is not None
                rests = (
                    (pin.first + pin.width - 1, part.first + part.width),
                    (part.first - 1, pin.first),
                )
                free.remove(pin)
                free += [pin.slice(f"{whole.name}[{a}:{b}]", a, b) for a, b in rests if a >= b]
                return part
    raise RequantError(f"{name} is given more than one role or value")


def _check(roles: dict[str, Pin], ties: dict[Pin, int]) -> None:
    for role, pin in roles.items():
        given = option("port", role, pin.name)
        if pin.port.is_input != (role in names.INPUTS):
            raise RequantError(f"{given}: that is an {'input' if pin.port.is_input else 'output'}")
        if pin.width > 1 and role in (*names.CONTROLS, *names.OUTPUTS[:-1]):
            raise RequantError(f"{given}: that has {pin.width} bits, and {role} has one")
    for pin, value in ties.items():
        given = option("tie", pin.name, value)
        if not pin.port.is_input:
            raise RequantError(f"{given}: that is an output")
        if not -(1 << pin.width - 1) <= value < 1 << pin.width:
            raise RequantError(f"{given}: that does not fit {pin.width} bits")


def _listed(pins: Iterable[Pin]) -> str:
    return ", ".join(pin.name for pin in pins) or "none"


def _unsure(top: str, roles: dict[str, Pin], questions: list[str]) -> str:
    known = ", ".join(f"{role}={pin.name}" for role, pin in roles.items()) or "nothing"
    lines = [f"the ports of {top} need your help.", *(f"  {each}" for each in questions[:20])]
    return "\n".join([*lines, f"Guessed so far: {known}", f"Roles: {' '.join(names.ROLES)}"])
