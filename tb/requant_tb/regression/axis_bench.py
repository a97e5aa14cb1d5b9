"""The AXI top on cocotbext-axi's bus drivers."""

import itertools
import logging
from collections.abc import Sequence
from typing import Any

import cocotb
import numpy as np
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge, SimTimeoutError, Timer, with_timeout
from cocotbext import axi
from numpy.typing import NDArray

from requant_tb import registers, stimulus, unit
from requant_tb.batch import Batch
from requant_tb.drivers import Fault, Observed, Traffic
from requant_tb.drivers.stream import whole_beats
from requant_tb.regression import plan, protocol
from requant_tb.regression.harness import PERIOD, Bench, now
from requant_tb.regression.monitor import OUTPUTS, Monitor
from requant_tb.regression.register_bus import RegisterBus
from requant_tb.scoreboard import Failure
from requant_tb.waves.align import Scene


class Top(Bench):
    def __init__(self, dut: Any, task: plan.Task, test: str) -> None:
        super().__init__(dut, task, test)
        self.lanes, self.depth, self.config = task.job.lanes, task.job.channels, task.job.config
        self.patience = self.depth + 200  # clocks
        logging.getLogger(f"cocotb.{unit.TOP}").setLevel(logging.ERROR)  # or every frame is logged
        clocking = dut.aclk, dut.aresetn, False
        self.source = axi.AxiStreamSource(axi.AxiStreamBus.from_prefix(dut, "s_axis"), *clocking)
        self.sink = axi.AxiStreamSink(axi.AxiStreamBus.from_prefix(dut, "m_axis"), *clocking)
        self.bus = RegisterBus(dut, self.patience)
        self.monitor = Monitor(dut, task, self.outcome)

    async def start(self) -> None:
        self.dut.aresetn.value = 0
        Clock(self.dut.aclk, PERIOD, "ns", impl="gpi").start(start_high=False)
        await RisingEdge(self.dut.aclk)
        self.dut.aresetn.value = 1
        self._watching = cocotb.start_soon(self.monitor.run())
        await self.cleared()

    async def clocks(self, count: int) -> None:
        if count > 0:
            await ClockCycles(self.dut.aclk, count)

    async def reset(self) -> None:
        self.dut.aresetn.value = 0
        await self.clocks(1)
        self.dut.aresetn.value = 1
        for driver in (self.source, self.sink, self.bus):
            driver.clear()
        self.pause(0, self.source, self.sink, *self.bus.channels)

    async def cleared(self) -> None:
        """Sit out the clearing of the tables: most of it unwatched, which is far quicker."""
        await self.clocks(8)
        self._watching.cancel()
        await Timer(max(self.depth - 8, 0) * PERIOD + 1, "ns")
        self._watching = cocotb.start_soon(self.monitor.run())
        await self.clocks(1)
        for name in (channel + pin for channel, pins in OUTPUTS.items() for pin in pins):
            assert getattr(self.dut, name).value == 0, f"{name} is not 0 after reset"

    def pause(self, chance: float, *drivers: Any) -> None:
        """From now on, each of these drivers sits out that share of the clocks."""
        for driver in drivers:
            pauses = itertools.cycle((self.rng.random(997) < chance).tolist())
            driver.set_pause_generator(pauses if 0 < chance < 1 else None)
            driver.pause = chance == 1

    @staticmethod
    def settings(layer: Batch, channels: int) -> list[tuple[int, int]]:
        pixel, first = layer[:channels], layer.case(0)
        return registers.writes(
            bias=pixel.bias,
            multiplier=pixel.multiplier,
            shift=pixel.shift,
            zero_point=first.zero_point,
            clamp=(first.min, first.max),
            rounding=first.rounding,
            dtype=first.dtype,
        )

    async def new_layer(self, channels: int, elements: int) -> Batch:
        """Configure a constructed layer, and return at least so many of its cases."""
        layer = stimulus.layer(self.space, -(-elements // channels) + 1, channels, self.rng)
        await self.bus.write(self.settings(layer, channels))
        return layer

    def cases(self, *operands: Any, **others: Any) -> Batch:
        """`Batch.of`, with the rounding that a reset selects."""
        return Batch.of(*operands, **others, rounding=self.config.roundings[0])

    async def plain_layer(self, channels: int) -> None:
        """Configure a layer in which no result of `probe` saturates, so every setting shows."""
        bias = self.rng.permutation(64)[:channels] * 16 - 512
        multiplier = self.rng.integers(1 << 30, 1 << 31, channels)
        await self.bus.write(self.settings(self.cases(0, multiplier, -3, bias=bias), channels))

    def probe(self, beats: int) -> Batch:
        """A packet of small accumulators, under the settings that the unit should have now."""
        return self.monitor.registers.packet(self.rng.integers(-200, 200, beats * self.lanes))

    async def saturated(self) -> bool:
        """Read the sticky flag, and clear it."""
        (status,) = await self.bus.read([registers.STATUS.address])
        await self.bus.write([(registers.STATUS.address, registers.SATURATED.mask)])
        return bool(registers.SATURATED.read(status))

    def send(self, packet: Batch, keep: NDArray[Any] | None = None) -> None:
        """`keep` has four bits for each element."""
        tkeep = None if keep is None else keep.astype(int).ravel().tolist()
        self.source.send_nowait(axi.AxiStreamFrame(packet.acc.astype("<i4").tobytes(), tkeep))

    async def stream(
        self, packets: Sequence[Batch], traffic: Traffic = Traffic(), keeps: Any = None
    ) -> list[Any]:
        """Send packets with no gap, check everything that comes out, and return the frames."""
        self.pause(traffic.idle, self.source)
        self.pause(traffic.stall, self.sink)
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
        if self.task.cover:
            count = self.monitor.registers[registers.CHANNEL_COUNT]
            for packet, keep in zip(packets, keeps, strict=True):
                self.outcome.hits += protocol.packet(self.task.job, packet, keep.all(1), count)
        return frames

    async def _frames(self, count: int, beats: int) -> tuple[list[Any], Fault | None]:
        frames, patience = [], (self.patience + 20 * beats) * PERIOD
        try:
            for _ in range(count):
                frames.append(await with_timeout(self.sink.recv(compact=False), patience, "ns"))
        except SimTimeoutError:
            return frames, Fault.HANG
        self.pause(0, self.source, self.sink)
        await self.clocks(self.config.top_latency + 4)
        return frames, None if self.sink.empty() and self.sink.idle() else Fault.EXTRA

    def _scene(self, cases: Batch, beat: int, lane: int, since: int) -> Scene:
        scope = f"{unit.TOP}.{unit.lane_path(lane)}"
        ends = ("valid", "ready", "last")
        outside = tuple(f"{unit.TOP}.{side}_axis_t{end}" for side in "sm" for end in ends)
        return Scene(scope, scope, cases, beat, lane, since, not len(cases), outside)

    def last_cycles(self) -> Scene:
        return self._scene(Batch.of_cases([]), 0, 0, max(now() - 200 * PERIOD, 0))
