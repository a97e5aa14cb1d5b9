"""Watch every bus of the top in every test: the handshake rules, and each register answer."""

from collections import deque
from typing import Any

from cocotb.triggers import RisingEdge

from requant_tb import registers as reg
from requant_tb.drivers import Fault
from requant_tb.regression import plan, protocol
from requant_tb.regression.harness import PERIOD, now
from requant_tb.regression.predictor import TAKEN, Predictor

OKAY, SLVERR = 0, 2
WRITE_CLOCKS = 3  # from a write's handshake until it has had all its effects
# The channels that the unit drives, and their payload.
OUTPUTS = {
    "m_axis_t": ("data", "keep", "last"),
    "s_axil_b": ("resp",),
    "s_axil_r": ("data", "resp"),
}


class Monitor:
    """`moved[channel]` lists the clocks of its transfers since the last reset."""

    def __init__(self, dut: Any, task: plan.Task, outcome: plan.Outcome) -> None:
        self.dut, self.job, self.outcome = dut, task.job, outcome
        self._pins = {
            name: [getattr(dut, name + end) for end in ("ready", "valid", *OUTPUTS.get(name, ()))]
            for name in protocol.CHANNELS
        }
        driven = [pins[1:] if name in OUTPUTS else pins[:1] for name, pins in self._pins.items()]
        self._four_state = [pin for pins in driven for pin in pins if task.simulator != "verilator"]
        self._reset()

    def _reset(self) -> None:
        self.registers = Predictor(self.job)
        self.moved: dict[str, list[int]] = {name: [] for name in protocol.CHANNELS}
        self._settled = dict(self.registers.words)  # without the writes that are not yet answered
        self._waiting: dict[str, list[str]] = {}
        self._open = False
        self._addresses: deque[int] = deque()
        self._words: deque[tuple[int, int]] = deque()
        self._answers: dict[str, deque[Any]] = {"s_axil_b": deque(), "s_axil_r": deque()}

    @property
    def busy(self) -> bool:
        return self._open or len(self.moved["s_axis_t"]) > len(self.moved["m_axis_t"])

    async def run(self) -> None:
        edge = RisingEdge(self.dut.aclk)
        while True:
            await edge
            for pin in self._four_state:
                if not pin.value.is_resolvable:
                    self._broken(f"handshake: {Fault.UNKNOWN.value}: {pin._name}")
            if not self.dut.aresetn.value:
                for name in self._waiting:
                    self._hit(name, "reset while waiting")
                self._reset()
            elif moving := [name for name in protocol.CHANNELS if self._moves(name)]:
                self._follow(moving)

    def _moves(self, name: str) -> bool:
        ready, valid, *payload = self._pins[name]
        before = self._waiting.pop(name, None)
        if not valid.value:
            if before:
                self._broken(f"handshake: {Fault.WITHDRAWN.value}, on {name}valid")
            return False
        moves = bool(ready.value)
        values = [str(pin.value) for pin in payload] if before or not moves else []
        if before and values != before:
            self._broken(f"handshake: {Fault.CHANGED.value}, on {name}valid")
        if not moves:
            self._waiting[name] = values
        self._hit(name, "moves" if moves else "waits")
        return moves

    def _follow(self, moving: list[str]) -> None:
        """A read sees the unit as it was before this clock edge, and a write as it is after."""
        dut, was_busy, clock = self.dut, self.busy, now() // PERIOD
        for name in moving:
            self.moved[name].append(clock)
            if name in self._answers:
                self._check_answer(name)
        if "s_axil_ar" in moving:
            self._read(int(dut.s_axil_araddr.value), was_busy)
        if "s_axis_t" in moving:
            if not was_busy:
                self._check_settings()
            self._open = not dut.s_axis_tlast.value
            if not was_busy and (self._answers["s_axil_b"] or "s_axil_b" in moving):
                self.outcome.hits[protocol.RACES, self.job.name, protocol.BEFORE] += 1
        if "s_axil_aw" in moving:
            self._addresses.append(int(dut.s_axil_awaddr.value))
        if "s_axil_w" in moving:
            self._words.append((int(dut.s_axil_wdata.value), int(dut.s_axil_wstrb.value)))
        if self._addresses and self._words:
            self._write(self._addresses.popleft(), *self._words.popleft())
            if moment := 2 * was_busy + self.busy:
                when = (protocol.FIRST, protocol.LAST, protocol.INSIDE)[moment - 1]
                self.outcome.hits[protocol.RACES, self.job.name, when] += 1

    def _check_settings(self) -> None:
        """A lane must never get a bound outside the type, even where no result would show it."""
        words, mask = self.registers.words, (1 << self.job.config.width) - 1
        clamp = words[reg.CLAMP.address]
        wanted = {"min": reg.MIN.read(clamp), "max": reg.MAX.read(clamp)}
        for name, value in (wanted | {"zero_point": words[reg.ZERO_POINT.address]}).items():
            wire = getattr(self.dut, name, None)  # a netlist may not have it
            if wire is not None and (given := int(wire.value)) != value & mask:
                self._broken(f"the lanes were given {name} {given:#x}, not {value & mask:#x}")

    def _write(self, address: int, word: int, strobe: int) -> None:
        name, verdict = self.registers.write(address, word, strobe, self.busy)
        self.outcome.hits[protocol.WRITES, name, verdict] += 1
        what = f"the write of {word:#x} to {address:#x} ({name}: {verdict})"
        self._answers["s_axil_b"].append((what, {(OKAY if verdict == TAKEN else SLVERR,)}))

    def _read(self, address: int, busy: bool) -> None:
        allowed = {(0, SLVERR)}
        if address == reg.STATUS.address:
            allowed = {(reg.BUSY.place(busy) | reg.SATURATED.place(bit), OKAY) for bit in (0, 1)}
        elif address in self._settled:
            allowed = {(words[address], OKAY) for words in (self._settled, self.registers.words)}
        self._answers["s_axil_r"].append((f"the read of {address:#x}", allowed))

    def _check_answer(self, name: str) -> None:
        if not self._answers[name]:
            self._broken(f"handshake: {Fault.EXTRA.value}, on {name}valid")
        what, allowed = self._answers[name].popleft()
        if (got := tuple(int(pin.value) for pin in self._pins[name][2:])) not in allowed:
            wanted = " or ".join(_shown(name, each) for each in sorted(allowed))
            self._broken(f"{what} gave {_shown(name, got)}, not {wanted}")
        if not self._answers["s_axil_b"]:
            self._settled = dict(self.registers.words)

    def _hit(self, name: str, move: str) -> None:
        self.outcome.hits[protocol.BUSES, f"{name}valid {move}", self.job.name] += 1

    def _broken(self, rule: str) -> None:
        self.outcome.error = rule
        raise AssertionError(rule)


def _shown(name: str, values: tuple[int, ...]) -> str:
    pairs = zip(OUTPUTS[name], values, strict=True)
    return ", ".join(f"{name[-1]}{pin} {value:#x}" for pin, value in pairs)
