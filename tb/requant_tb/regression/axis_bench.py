"""The AXI top on cocotbext-axi's bus drivers, with a monitor of the handshake rules."""

import itertools
import logging
from collections.abc import Iterator, Sequence
from typing import Any

import cocotb
import numpy as np
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge, SimTimeoutError, with_timeout
from cocotbext import axi
from numpy.typing import NDArray

from requant_tb import registers, stimulus, unit
from requant_tb.batch import Batch
from requant_tb.drivers import Fault, Observed, Traffic
from requant_tb.drivers.stream import whole_beats
from requant_tb.regression import plan
from requant_tb.regression.harness import Bench, now
from requant_tb.scoreboard import Failure
from requant_tb.waves.align import Scene

PERIOD = 10  # ns
# The channels that the unit drives: the prefix of their valid and ready, and their payload.
OUTPUTS = {
    "m_axis_t": ("data", "keep", "last"),
    "s_axil_b": ("resp",),
    "s_axil_r": ("data", "resp"),
}
READIES = ("s_axis_tready", "s_axil_awready", "s_axil_wready", "s_axil_arready")


class Top(Bench):
    def __init__(self, dut: Any, task: plan.Task, test: str) -> None:
        super().__init__(dut, task, test)
        self.lanes, self.depth, self.config = task.job.lanes, task.job.channels, task.job.config
        logging.getLogger(f"cocotb.{unit.TOP}").setLevel(logging.ERROR)  # or every frame is logged
        clocking = dut.aclk, dut.aresetn, False
        self.source = axi.AxiStreamSource(axi.AxiStreamBus.from_prefix(dut, "s_axis"), *clocking)
        self.sink = axi.AxiStreamSink(axi.AxiStreamBus.from_prefix(dut, "m_axis"), *clocking)
        self.bus = axi.AxiLiteMaster(axi.AxiLiteBus.from_prefix(dut, "s_axil"), *clocking)

    async def start(self) -> None:
        self.dut.aresetn.value = 0
        Clock(self.dut.aclk, PERIOD, "ns", impl="gpi").start(start_high=False)
        await self.reset()
        cocotb.start_soon(self._monitor())

    async def reset(self) -> None:
        self.dut.aresetn.value = 0
        await RisingEdge(self.dut.aclk)
        self.dut.aresetn.value = 1
        self.source.clear()
        self.sink.clear()
        await RisingEdge(self.dut.aclk)

    async def write(self, address: int, word: int) -> bool:
        """Whether the unit accepted the write."""
        data = (word & registers.WORD).to_bytes(4, "little")
        return self.okay((await self.within(self.bus.write(address, data))).resp)

    async def read(self, address: int) -> int | None:
        """The word, or None if the unit refused."""
        answer = await self.within(self.bus.read(address, 4))
        word = int.from_bytes(answer.data, "little")
        assert self.okay(answer.resp) or word == 0, f"a refused read gave {word:#x}, not 0"
        return word if self.okay(answer.resp) else None

    @staticmethod
    def okay(response: int) -> bool:
        assert response in (axi.AxiResp.OKAY, axi.AxiResp.SLVERR), f"response {response}"
        return bool(response == axi.AxiResp.OKAY)

    async def within(self, waited: Any, clocks: int = 0) -> Any:
        try:
            return await with_timeout(waited, (self.depth + 500 + clocks) * PERIOD, "ns")
        except SimTimeoutError:
            raise AssertionError("a hang: the register bus did not answer") from None

    async def configure(self, layer: Batch, channels: int) -> None:
        pixel, first = layer[:channels], layer.case(0)
        writes = registers.writes(
            bias=pixel.bias,
            multiplier=pixel.multiplier,
            shift=pixel.shift,
            zero_point=first.zero_point,
            clamp=(first.min, first.max),
            rounding=first.rounding,
            dtype=first.dtype,
        )
        pending = [self.bus.init_write(at, word.to_bytes(4, "little")) for at, word in writes]
        await self.within(pending[-1].wait(), 100 * len(writes))
        for (address, word), done in zip(writes, pending, strict=True):
            assert self.okay(done.data.resp), f"the legal write of {word:#x} to {address:#x} failed"

    async def new_layer(self, channels: int, elements: int) -> Batch:
        """Configure a constructed layer, and return at least so many of its cases."""
        layer = stimulus.layer(self.space, -(-elements // channels) + 1, channels, self.rng)
        await self.configure(layer, channels)
        return layer

    def pauses(self, chance: float) -> Iterator[bool]:
        return itertools.cycle((self.rng.random(997) < chance).tolist())

    def send(self, packet: Batch, keep: NDArray[Any] | None = None) -> None:
        """`keep` has four bits for each element."""
        tkeep = None if keep is None else keep.astype(int).ravel().tolist()
        self.source.send_nowait(axi.AxiStreamFrame(packet.acc.astype("<i4").tobytes(), tkeep))

    async def stream(
        self, packets: Sequence[Batch], traffic: Traffic = Traffic(), keeps: Any = None
    ) -> list[Any]:
        """Send packets with no gap, check everything that comes out, and return the frames."""
        for side, chance in ((self.source, traffic.idle), (self.sink, traffic.stall)):
            side.set_pause_generator(self.pauses(chance) if chance else None)
            side.pause = False
        keeps = keeps or [np.ones((len(packet), 4), bool) for packet in packets]
        since = now()
        for packet, keep in zip(packets, keeps, strict=True):
            self.send(packet, keep)
        return await self.receive(packets, since, traffic, keeps)

    async def receive(
        self, packets: Sequence[Batch], since: int, traffic: Traffic = Traffic(), keeps: Any = None
    ) -> list[Any]:
        beats = [whole_beats(packet, self.lanes) for packet in packets]
        keeps = keeps or [np.ones((len(packet), 4), bool) for packet in packets]
        kept = np.concatenate(
            [
                np.pad(keep.all(1), (0, len(b) - len(keep)))
                for keep, b in zip(keeps, beats, strict=True)
            ]
        )
        sent = Batch.join(beats)
        frames, fault = await self._frames(len(packets), len(sent) // self.lanes)
        size = self.config.width // 8
        kind = "u1" if size == 1 and sent.case(0).dtype == "uint8" else f"<i{size}"
        data = np.frombuffer(b"".join(bytes(frame.tdata) for frame in frames), kind)
        marks = np.array([bit for frame in frames for bit in frame.tkeep], bool).reshape(-1, size)

        def scene(failure: Failure) -> Scene:
            places = np.flatnonzero(kept)
            beat, lane = divmod(int(places[min(failure.index, len(places) - 1)]), self.lanes)
            return self._scene(sent[lane :: self.lanes], beat, lane, since)

        self.check(sent[kept], Observed(data[marks.all(1)], fault=fault), traffic, scene)
        lengths = [len(frame.tdata) // size for frame in frames]
        assert lengths == [len(each) for each in beats], "tlast is on the wrong beat"
        assert (marks == kept[:, None]).all(), "tkeep marks the wrong lanes"
        assert not data[~kept].any(), "a lane that is not kept must be 0"
        return frames

    async def _frames(self, count: int, beats: int) -> tuple[list[Any], Fault | None]:
        frames, patience = [], (self.depth + 500 + 40 * beats) * PERIOD
        try:
            for _ in range(count):
                frames.append(await with_timeout(self.sink.recv(compact=False), patience, "ns"))
        except SimTimeoutError:
            return frames, Fault.HANG
        self.sink.clear_pause_generator()
        self.sink.pause = False
        await ClockCycles(self.dut.aclk, self.config.top_latency + 4)
        return frames, None if self.sink.empty() and self.sink.idle() else Fault.EXTRA

    async def _monitor(self) -> None:
        """No output is ever unknown, and none changes while it waits to be taken."""
        dut, edge = self.dut, RisingEdge(self.dut.aclk)
        channels = {
            name: [getattr(dut, name + end) for end in ("ready", "valid", *payload)]
            for name, payload in OUTPUTS.items()
        }
        watched = [getattr(dut, name) for name in READIES]
        watched += [signal for signals in channels.values() for signal in signals[1:]]
        four_state = self.task.simulator != "verilator"
        waiting: dict[str, list[str]] = {}
        while True:
            await edge
            if four_state and not all(signal.value.is_resolvable for signal in watched):
                self._broken(Fault.UNKNOWN.value)
            running = dut.aresetn.value == 1
            for name, (ready, *driven) in channels.items():
                before, stalled = waiting.pop(name, None), driven[0].value == 1 and ready.value == 0
                if running and (before or stalled):
                    values = [str(signal.value) for signal in driven]
                    if before and values != before:
                        fault = Fault.CHANGED if values[0] == "1" else Fault.WITHDRAWN
                        self._broken(f"{fault.value}, on {name}valid")
                    if stalled:
                        waiting[name] = values

    def _broken(self, rule: str) -> None:
        self.outcome.error = f"handshake: {rule}"
        raise AssertionError(self.outcome.error)

    def _scene(self, cases: Batch, beat: int, lane: int, since: int) -> Scene:
        scope = f"{unit.TOP}.{unit.lane_path(lane)}"
        ends = ("valid", "ready", "last")
        outside = tuple(f"{unit.TOP}.{side}_axis_t{end}" for side in "sm" for end in ends)
        return Scene(scope, scope, cases, beat, lane, since, not len(cases), outside)

    def last_cycles(self) -> Scene:
        return self._scene(Batch.of_cases([]), 0, 0, max(now() - 200 * PERIOD, 0))
