"""From settings to a target, with a second look when the design is nothing like a requantizer.

If another reading of its ports fits, the run stops and shows the option for that reading. It does
not adopt it: a shift that goes the other way may be a convention, or may be the bug.
"""

import contextlib
from collections.abc import Iterator
from dataclasses import replace

from requant_tb import shifts, stimulus
from requant_tb.batch import OPERANDS
from requant_tb.check import names, ports, probe, ranges
from requant_tb.check.roles import option
from requant_tb.check.settings import Settings
from requant_tb.check.target import SHIFT_MEANINGS, Target
from requant_tb.check.wiring import Wiring, wire
from requant_tb.errors import RequantError


def connect(settings: Settings) -> Target:
    target = _read(settings)
    if target.forgotten:
        listed = " and ".join(target.wiring.pins[role].name for role in target.forgotten)
        raise RequantError(
            f"{settings.top} does not carry {listed} along with the data, though it does carry an "
            "operand that it uses later. Is a pipeline register missing?\n"
            "Add --hold none to see it fail or, if they change only when it is empty, "
            f"--hold {','.join(target.held)}"
        )
    return target


def _read(settings: Settings) -> Target:
    pins = ports.read(settings)
    try:
        target = probe.measure(wiring := wire(pins, settings))
    except probe.Silent as silence:
        target = _with_other_reset(wiring, silence)
    if probe.resembles(target):
        return _with_left_shifts(target)
    if restyled := _with_other_shift(target):
        return restyled
    for other, meaning, options in _other_readings(target.wiring):
        if _fits(pins, other):
            raise _question(target, meaning, options)
    return target


def _question(target: Target, meaning: str, options: str) -> RequantError:
    return RequantError(
        f"{target.design.name} works only if {meaning}. If that is meant, add {options}\n\n"
        f"The guess that does not fit was {target.text()}"
    )


def _fits(pins: list[ports.Pin], settings: Settings) -> bool:
    with contextlib.suppress(RequantError):
        return probe.resembles(probe.measure(wire(pins, settings)))
    return False


def _with_other_reset(wiring: Wiring, silence: probe.Silent) -> Target:
    if "reset" not in wiring.pins or wiring.settings.reset_active:
        raise silence
    name, level = wiring.pins["reset"].name, "high" if wiring.is_active_low("reset") else "low"
    try:
        target = probe.measure(
            replace(wiring, settings=replace(wiring.settings, reset_active=level))
        )
    except probe.Silent:
        raise silence from None
    if names.is_reset(name):  # then its name says otherwise
        raise RequantError(
            f"{target.design.name} answers only if {name} is active {level}. "
            f"If that is meant, add --reset-active {level}"
        )
    return target


def _with_other_shift(target: Target) -> Target | None:
    wiring = target.wiring
    if wiring.settings.shift_style or not (pin := wiring.pins.get("shift")):
        return None
    for style in shifts.STYLES:
        other = replace(wiring, settings=replace(wiring.settings, shift_style=style))
        try:
            fits = probe.resembles(Target(_unchecked(other), target.held), built=target)
        except RequantError:  # a declared range makes no sense in that style
            continue
        if fits and style == "left" and not names.shift_style(pin.name):
            return probe.measure(other)  # the usual convention, with `signed` left off
        if fits:
            meaning = f"{pin.name} is read as: {SHIFT_MEANINGS[style]}"
            raise _question(target, meaning, f"--shift-style {style}")
    return None


def _unchecked(wiring: Wiring) -> Wiring:
    """With as much of the shift's range declared as its port can carry, so that it can be tried."""
    reach = {"shift": ranges.reach(wiring, "shift")} | dict(wiring.settings.ranges)
    return replace(wiring, settings=replace(wiring.settings, ranges=reach))


def _with_left_shifts(target: Target) -> Target:
    """A right shift that is declared unsigned may still be signed inside. Then both ways count."""
    wiring, settings = target.wiring, target.wiring.settings
    pin = wiring.pins.get("shift")
    if not pin or pin.signed or wiring.shift_style != "right" or wiring.bits("shift") < 6:
        return target
    if "shift" in settings.ranges:
        return target
    left = stimulus.typical(replace(target.design.space, shift=(1, 1)), probe.CASES)
    if not probe.resembles(target, batch=left):
        return target
    if not (settings.shift_style or names.shift_style(pin.name)):
        meaning = f"{pin.name} is read as: signed, and {SHIFT_MEANINGS['right']}"
        raise _question(target, meaning, "--shift-style right")
    pins = wiring.pins | {"shift": pin._replace(signed=True)}
    return replace(target, wiring=replace(wiring, pins=pins))


def _other_readings(wiring: Wiring) -> Iterator[tuple[Settings, str, str]]:
    """(settings, what they mean, the options that give them)."""
    settings, pins = wiring.settings, wiring.pins

    def moved(meaning: str, **moves: str) -> Iterator[tuple[Settings, str, str]]:
        """Each keyword is a role, to be given to the pin that was guessed to have another."""
        if all(old in pins and old not in settings.ports for old in moves.values()):
            given = {new: pins[old].name for new, old in moves.items()}
            if not pins.keys() & given:
                options = " ".join(option("port", *each) for each in given.items())
                other = replace(settings, ports={**settings.ports, **given})
                yield other, meaning.format(*given.values()), options

    yield from moved("{} marks a beat, and does not stop the pipeline", in_valid="enable")
    if "out_valid" in pins and not names.has(pins["out_valid"].name, "valid|vld"):
        yield from moved("{} starts one case at a time", start="in_valid", done="out_valid")
    if "zero_point" in pins and wiring.bits("zero_point") > 16:
        yield from moved("{} is added before the multiply", bias="zero_point")
    for pin in wiring.ignored:
        if pin.width == 1 and names.has(pin.name, "busy") and wiring.timing == "valid only":
            other = replace(settings, ports={**settings.ports, "in_ready": pin.name})
            yield other, f"beats wait for {pin.name}", option("port", "in_ready", pin.name)
    if "clock" in pins and "start" not in pins and not settings.setup:
        yield replace(settings, setup=4), "its parameters are set some clocks ahead", "--setup 4"
    doubtful = [role for role in pins if role in OPERANDS[1:] and wiring.could_be_either(role)]
    if doubtful and settings.shared is None:
        for flipped in dict.fromkeys([tuple(doubtful), *((role,) for role in doubtful)]):
            shared = tuple(role for role in pins if (role in wiring.shared) != (role in flipped))
            listed = ",".join(shared) or "none"
            yield (
                replace(settings, shared=shared),
                f"its lanes share: {listed}",
                f"--shared {listed}",
            )
