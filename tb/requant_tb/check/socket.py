"""Write the Verilog that puts a user's design behind valid/ready ports."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

import jinja2
from filelock import FileLock

from requant.arguments import limits
from requant_tb import paths, shifts
from requant_tb.batch import OPERANDS
from requant_tb.check.ports import Pin
from requant_tb.check.wiring import Wiring


def write(wiring: Wiring) -> Path:
    """The file is named after its text, so the same wiring always gives the same build."""
    text = _Socket(wiring).text()
    folder = paths.cache("sockets", hashlib.sha256(text.encode()).hexdigest()[:24])
    with FileLock(folder / "lock"):
        if not (path := folder / "requant_socket.v").exists() or path.read_text() != text:
            path.write_text(text)
    return path


def _escaped(name: str) -> str:
    """Names come from the compiler, so they hold no white space, which alone ends this form."""
    return f"\\{name} "


class _Socket:
    def __init__(self, wiring: Wiring) -> None:
        self.wiring = wiring
        pins = [*wiring.pins.values(), *wiring.ties, *wiring.ignored]
        ports = dict.fromkeys(pin.port for pin in pins)
        self.wires = {port: f"port_{number}" for number, port in enumerate(ports)}

    def text(self) -> str:
        environment = jinja2.Environment(
            loader=jinja2.PackageLoader(__name__.rpartition(".")[0], "."),
            trim_blocks=True,
            keep_trailing_newline=True,
        )
        environment.filters["name"] = _escaped
        return environment.get_template("socket.v.jinja").render(
            w=self.wiring,
            operands=OPERANDS,
            wires=self.wires,
            assignments=list(self._assignments()),
            relu=self._relu,
        )

    def _bits(self, pin: Pin, lane: int = 0, lanes: int = 1) -> str:
        width = pin.width // lanes
        place = lanes - 1 - lane if pin.reversed else lane
        return f"{self.wires[pin.port]}[{pin.lsb + place * width}+:{width}]"

    def _assignments(self) -> Iterator[tuple[str, str]]:
        wiring = self.wiring
        for pin, value in wiring.ties.items():
            yield self._bits(pin), f"{pin.width}'h{value % (1 << pin.width):x}"
        for role, pin in wiring.pins.items():
            lanes = 1 if role in wiring.shared else wiring.lanes
            if role in (*OPERANDS, "relu"):
                for lane in range(lanes):
                    yield self._bits(pin, lane, lanes), self._operand(role, lane)
            elif role == "out":
                for lane in range(lanes):
                    yield f"out_word_o[{64 * lane}+:64]", self._result(self._bits(pin, lane, lanes))
            elif pin.port.is_input:
                yield self._bits(pin), "!" * wiring.is_active_low(role) + role
            else:
                yield role, "!" * wiring.is_active_low(role) + self._bits(pin)

    def _operand(self, role: str, lane: int) -> str:
        """A signed value, which the assignment cuts or extends to fit."""
        if role != "shift":
            return f"{role}_{lane}"
        origin, direction = shifts.STYLES[self.wiring.shift_style]
        return f"{origin} {'+' if direction > 0 else '-'} shift_{lane}"

    def _relu(self, lane: int) -> str:
        lanes = range(self.wiring.lanes) if "relu" in self.wiring.shared else [lane]
        low = limits(self.wiring.settings.dtype)[0]
        at_zero_point = " && ".join(f"min_{n} == zero_point_{n}" for n in lanes)
        raised = " || ".join(f"min_{n} != {low}" for n in lanes)
        return f"{at_zero_point} && ({raised} || multiplier_{lane}[0])"

    def _result(self, bits: str) -> str:
        """Every bit of a wide port counts: without the right extension, the value is far out."""
        width = self.wiring.bits("out")
        far_out = f"32'h{1 << min(width, 32) - 1:x}"
        if self.wiring.zero_extended:
            sign = 1 << self.wiring.type_bits - 1
            return f"{bits} < {2 * sign} ? (({bits} ^ {sign}) - {sign}) & 32'hffffffff : {far_out}"
        if width > 32:
            fits = f"{bits} + {width}'h80000000 <= {width}'hffffffff"
            return f"{fits} ? {bits} & 32'hffffffff : {far_out}"
        return bits
