"""How a design is connected: its roles, lanes, polarities and timing."""

from dataclasses import dataclass

import numpy as np

from requant_tb.batch import OPERANDS
from requant_tb.check import names, roles
from requant_tb.check.ports import Pin
from requant_tb.check.settings import Settings
from requant_tb.errors import RequantError

MOST_LANES = 256


@dataclass(frozen=True)
class Wiring:
    settings: Settings
    pins: dict[str, Pin]  # by role
    ties: dict[Pin, int]
    ignored: list[Pin]
    lanes: int
    shared: tuple[str, ...]  # roles whose pin has one value for all lanes
    latency: int = 0  # of a design with no valid or done
    zero_extended: bool = False  # a signed result lies in the low bits of a wider port

    @property
    def timing(self) -> str:
        if "start" in self.pins:
            return "start/done"
        if "out_valid" in self.pins:
            return "valid/ready" if self.pins.keys() & {"in_ready", "out_ready"} else "valid only"
        return "fixed latency" if "clock" in self.pins else "combinational"

    @property
    def freezes(self) -> bool:
        """`enable` stops the whole pipeline, and is the only back-pressure that there is."""
        return "enable" in self.pins and not self.pins.keys() & {"out_ready", "start"}

    @property
    def type_bits(self) -> int:
        return 8 * np.dtype(self.settings.dtype).itemsize

    @property
    def shift_style(self) -> str:
        tied = (pin for pin in self.ties if names.role(pin) == "shift")
        pin = self.pins.get("shift") or next(tied, None)
        if style := self.settings.shift_style or (pin and names.shift_style(pin.name)):
            return style
        return "right" if pin and not pin.signed else "left"

    def bits(self, role: str) -> int:
        """For one lane."""
        return self.pins[role].width // (1 if role in self.shared else self.lanes)

    def is_active_low(self, role: str) -> bool:
        if role == "reset" and self.settings.reset_active:
            return self.settings.reset_active == "low"
        return role != "clock" and names.is_active_low(self.pins[role].name)

    def could_be_either(self, role: str) -> bool:
        """A 32-bit zero point on four lanes is one integer, or four bytes."""
        return self.lanes > 1 and len(_sharing(role, self.pins[role], self.lanes)) == 2


def wire(pins: list[Pin], settings: Settings) -> Wiring:
    found = roles.assign(pins, settings)
    bits = 8 * np.dtype(settings.dtype).itemsize
    lanes = _lanes(found.pins["acc"], found.pins["out"], bits, settings)
    shared: list[str] = []
    for role in (*OPERANDS[1:], "relu"):
        if not (pin := found.pins.get(role)) or lanes == 1:
            continue
        choices = _sharing(role, pin, lanes)
        if settings.shared is not None and (role in settings.shared or len(choices) == 2):
            is_shared = role in settings.shared
        elif len(choices) == 2:
            is_shared = pin.signed  # a second look asks about it if this is wrong
        elif choices:
            is_shared = choices[0]
        else:
            raise RequantError(
                f"{pin.name} has {pin.width} bits, which is neither one {role} nor {lanes} of them."
                " Give --lanes or --shared"
            )
        shared += [role] * is_shared
    return Wiring(settings, *found, lanes, tuple(shared))


def _sharing(role: str, pin: Pin, lanes: int) -> list[bool]:
    """Whether the pin may be shared by the lanes, or not, or either."""
    if pin.elements:
        return {1: [True], lanes: [False]}.get(pin.elements, [])
    if role == "relu":
        return {1: [True], lanes: [False]}.get(pin.width, [])
    least = 4 if role == "shift" else 8
    choices = [True] * (pin.width <= 32 or pin.width == 64)
    if pin.width % lanes == 0 and pin.width // lanes >= least:
        # Neither 32 bits cut into narrow multipliers, nor one operand of 64 bits.
        if role in ("multiplier", "bias") and pin.width <= 32:
            return choices
        return [False] if pin.width > 32 else [*choices, False]
    return choices


def _lanes(acc: Pin, out: Pin, bits: int, settings: Settings) -> int:
    lanes = settings.lanes or acc.elements or out.elements
    if not lanes:
        fitting = [
            n
            for n in range(1, MOST_LANES + 1)
            if acc.width % n == out.width % n == 0 and 16 < acc.width // n <= 64
            if out.width // n >= bits
        ]
        tight = [n for n in fitting if out.width == n * bits]
        usual = [n for n in fitting if acc.width == n * 32]
        lanes = next(iter(tight or usual or fitting), 1)
    if acc.width % lanes or out.width % lanes or acc.width // lanes > 64 or lanes > MOST_LANES:
        raise RequantError(
            f"{acc.name} ({acc.width} bits) and {out.name} ({out.width} bits) do not split into "
            f"{lanes} lanes. Give --lanes (at most {MOST_LANES}), "
            "or a slice: --port 'acc=NAME[31:0]'"
        )
    if out.width // lanes < bits:
        raise RequantError(
            f"{out.name} has {out.width // lanes} bits for each result, "
            f"but --dtype {settings.dtype} needs {bits}"
        )
    return lanes
