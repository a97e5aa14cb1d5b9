"""A user's design, ready to be simulated."""

from dataclasses import dataclass
from functools import cached_property

from tabulate import tabulate

from requant_tb.check import ranges, socket
from requant_tb.check.settings import IDENTIFIER
from requant_tb.check.wiring import Wiring
from requant_tb.design import Design
from requant_tb.usage import Usage

RESET_CLOCKS = 16
FLUSH_CLOCKS = 256  # with no reset port, idle clocks have to empty the pipeline

SHIFT_MEANINGS = {
    "left": "positive is left",
    "right": "positive is right",
    "total": "the total right shift, with the 31",
}


@dataclass(frozen=True)
class Target:
    wiring: Wiring
    held: tuple[str, ...] = ()  # roles
    forgotten: tuple[str, ...] = ()  # found to be held, though a later operand is carried along

    @cached_property
    def design(self) -> Design:
        wiring, settings = self.wiring, self.wiring.settings
        shown = [pin.port for role, pin in wiring.pins.items() if role != "clock"]
        names = dict.fromkeys(port.name for port in shown if not port.unpacked)
        return Design(
            name=settings.top,
            sources=(socket.write(wiring), *settings.sources()),
            space=ranges.space(wiring, everything=settings.strict),
            out_bits=min(wiring.bits("out"), 32),
            flags=settings.flags(),
            lanes=wiring.lanes,
            ports=tuple(name for name in names if IDENTIFIER.fullmatch(name) and name[0] != "_"),
        )

    @cached_property
    def usage(self) -> Usage:
        wiring, pins = self.wiring, self.wiring.pins
        flushed = "reset" not in pins and "out_valid" in pins and "clock" in pins
        return Usage(
            stalls="out_ready" in pins or wiring.freezes,
            held=_operands(self.held),
            shared=_operands(wiring.shared),
            reset_clocks=FLUSH_CLOCKS if flushed or "start" in pins else RESET_CLOCKS,
            lazy="out_ready" in pins and "in_ready" in pins,
            setup=wiring.settings.setup,
        )

    def timing(self) -> str:
        wiring = self.wiring
        text = wiring.timing + f" of {wiring.latency}" * (wiring.timing == "fixed latency")
        return text + f", {wiring.lanes} lanes" * (wiring.lanes > 1)

    def rows(self) -> list[tuple[str, str, int, str]]:
        """(role, port, bits, note) for every pin."""
        wiring = self.wiring
        rows = [(role, pin.name, pin.width, self._note(role)) for role, pin in wiring.pins.items()]
        rows += [
            ("", pin.name, pin.width, f"tied to {value}") for pin, value in wiring.ties.items()
        ]
        return rows + [("", pin.name, pin.width, "not checked") for pin in wiring.ignored]

    def text(self) -> str:
        table = tabulate(self.rows(), ("role", "port", "bits", ""), disable_numparse=[0, 1, 3])
        return f"{self.wiring.settings.top}: {self.timing()}\n\n{table}"

    def _note(self, role: str) -> str:
        wiring, notes = self.wiring, []
        if role == "shift":
            notes.append(SHIFT_MEANINGS[wiring.shift_style])
        elif role == "enable":
            notes.append("stops the pipeline" if wiring.freezes else "always on")
        elif role == "out" and wiring.zero_extended:
            notes.append("zero-extended")
        if role == "reset" or (
            wiring.pins[role].width == 1 and role != "relu" and wiring.is_active_low(role)
        ):
            notes.append(f"active {'low' if wiring.is_active_low(role) else 'high'}")
        notes += ["one for all lanes"] * (role in wiring.shared)
        notes += ["held until the design drains"] * (role in self.held)
        return "; ".join(notes)


def _operands(roles: tuple[str, ...]) -> tuple[str, ...]:
    return tuple("min" if role == "relu" else role for role in roles)
