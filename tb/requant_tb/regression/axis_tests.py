"""cocotb tests of the AXI top: channels, framing, registers and reset."""

import itertools

import numpy as np
from cocotb.triggers import ClockCycles

from requant import DTYPES, ROUNDINGS
from requant.arguments import INT32_MAX, INT32_MIN
from requant_tb import registers as reg
from requant_tb.batch import Batch
from requant_tb.regression.axis_bench import PERIOD, Top
from requant_tb.regression.harness import now, test

SETTINGS = (reg.ROUNDING, reg.DTYPE, reg.ZERO_POINT, reg.CLAMP, reg.CHANNEL_COUNT)


async def saturated(top: Top) -> bool:
    """Read the sticky flag, and clear it."""
    status = await top.read(reg.STATUS.address)
    assert status in (0, reg.SATURATED.mask), f"STATUS is {status} with no packet in the unit"
    assert await top.write(reg.STATUS.address, reg.SATURATED.mask)
    return bool(status)


@test(Top)
async def layers(top: Top) -> None:
    """One layer after another, with channel counts on each side of the lane count."""
    lanes = top.lanes
    counts = {1, 2, 3, lanes - 1, lanes, lanes + 1, 2 * lanes, 2 * lanes + 1, 13, 16}
    traffic = itertools.cycle([(0.0, 0.0), (0.3, 0.3), (0.0, 0.7), (0.6, 0.0)])
    for channels in top.rng.permutation(sorted(counts - {0})).tolist():
        elements = top.scaled(250) * lanes + channels
        layer = await top.new_layer(channels, elements)
        # Each packet starts at channel 0, wherever the one before it ended.
        short = top.rng.integers(1, min(3 * lanes + 1, len(layer)), 4).tolist()
        packets = [*(layer[:length] for length in short), layer[:elements], layer[:1]]
        idle, stall = next(traffic)
        await top.stream(packets, top.traffic(idle=idle, stall=stall))
        assert await saturated(top) == Batch.join(packets).saturated().any()


@test(Top)
async def deepest(top: Top) -> None:
    """Every word of the channel tables."""
    await top.stream([await top.new_layer(top.depth, 7 * top.depth)])


@test(Top)
async def throughput(top: Top) -> None:
    """One beat a clock, also between packets."""
    layer = await top.new_layer(5, 4 * top.lanes)
    beats = [1, 1, 2, 1, 4, 3, 1, 1] * 3
    frames = await top.stream([layer[: count * top.lanes] for count in beats])
    steps = (frames[-1].sim_time_end - frames[0].sim_time_start) // PERIOD + 1
    assert steps == sum(beats), f"{sum(beats)} beats took {steps} clocks"


@test(Top)
async def sparse_keep(top: Top) -> None:
    """A lane with any tkeep bit low gives 0, and still uses up its channel."""
    layer = await top.new_layer(7, 60 * top.lanes)
    keep = top.rng.random((len(layer), 4)) < 0.85
    await top.stream([layer, layer], top.traffic(idle=0.2, stall=0.3), [keep, keep[::-1]])


@test(Top)
async def saturation_flag(top: Top) -> None:
    """It is set by the narrowing or the multiply in any kept lane, and never by the clamp."""
    quiet = Batch.of([100] * top.lanes, 1 << 30, 0, clamp=(-3, 3))
    await top.configure(quiet, 1)
    for lane in range(top.lanes):
        loud = quiet.replace(acc=np.where(np.arange(top.lanes) == lane, -1000, 100))
        keep = np.repeat(loud.acc[:, None] > 0, 4, axis=1)
        await top.stream([loud, quiet], keeps=[keep, np.ones_like(keep)])
        assert not await saturated(top), "set by the clamp, or by a lane that is not kept"
        await top.stream([loud, quiet], top.traffic(stall=0.5))
        assert await top.write(reg.STATUS.address, ~reg.SATURATED.mask)
        assert await saturated(top), f"lane {lane} saturated, and the flag did not stay set"
    only_multiply = Batch.of([INT32_MIN], INT32_MIN, -31)
    await top.configure(only_multiply, 1)
    await top.stream([only_multiply])
    assert await saturated(top), "not set by the multiply"


@test(Top)
async def illegal_settings(top: Top) -> None:
    """A bad address or value gets an error response and changes nothing."""
    config = top.config
    layer = await top.new_layer(3, 30 * top.lanes)
    info = np.iinfo(layer.case(0).dtype)
    low, high = int(info.min), int(info.max)
    before = [await top.read(register.address) for register in SETTINGS]

    far = [INT32_MIN, INT32_MAX, 1 << 16]
    bounds = [(5, 4), (high, low)] + [(low - 1, high), (low, high + 1)] * (info.bits == 8)
    refused = {
        reg.BUILD.address: [0],
        reg.ROUNDING.address: [*range(len(config.roundings), len(ROUNDINGS) + 1), *far],
        reg.DTYPE.address: [*range(len(config.dtypes), len(DTYPES) + 2), *far],
        reg.ZERO_POINT.address: [low - 1, high + 1, *far],
        reg.CLAMP.address: [reg.MIN.place(a) | reg.MAX.place(b) for a, b in bounds],
        reg.CHANNEL_COUNT.address: [0, top.depth + 1, -1, *far],
        reg.SHIFT.at(0): [-32, config.shifts[-1] + 1, 32, 64, -64, *far],
    }
    unmapped = [0x1C, 0x20, 0x1FFC, 0x8000, 0xA000, 0xFFFC]
    unmapped += [t.at(top.depth) for t in (reg.BIAS, reg.MULTIPLIER, reg.SHIFT) if top.depth < 2048]
    for address, words in (refused | {address: [0] for address in unmapped}).items():
        for word in words:
            assert not await top.write(address, word), f"{word:#x} was accepted at {address:#x}"
    for address in (*unmapped, reg.BIAS.at(0), reg.MULTIPLIER.at(0), reg.SHIFT.at(0)):
        assert await top.read(address) is None, f"a read of {address:#x} was accepted"
    part = await top.within(top.bus.write(reg.BIAS.at(0), b"\x01\x02\x03"))
    assert not top.okay(part.resp), "a write of three bytes was accepted"

    assert [await top.read(register.address) for register in SETTINGS] == before
    await top.stream([layer])


@test(Top)
async def write_during_packet(top: Top) -> None:
    """It is refused from the first beat in to the last beat out, and the packet is unharmed."""
    layer = await top.new_layer(3, 40 * top.lanes)
    await saturated(top)
    for beats, paused in ((40, top.source), (1, top.sink), (40, top.sink)):
        packet, since = layer[: beats * top.lanes], now()
        top.send(packet)
        await ClockCycles(top.dut.aclk, 3)
        paused.pause = True
        await ClockCycles(top.dut.aclk, 2 * top.config.top_latency)
        assert reg.BUSY.read(await top.read(reg.STATUS.address) or 0)
        for register in (*SETTINGS, reg.BIAS, reg.MULTIPLIER, reg.SHIFT):
            legal = int(register is reg.CHANNEL_COUNT)
            assert not await top.write(register.address, legal), f"{register.name} was accepted"
        assert await top.write(reg.STATUS.address, 0)
        paused.pause = False
        await top.receive([packet], since)


@test(Top)
async def reset(top: Top) -> None:
    """A reset in mid-packet drops it, and restores every register and table."""
    layer = await top.new_layer(5, 100 * top.lanes)
    top.sink.set_pause_generator(top.pauses(0.5))
    top.send(layer)
    await ClockCycles(top.dut.aclk, 2 * top.config.top_latency + 1)
    await top.reset()
    for register in reg.REGISTERS:
        if "R" in register.access and register.reset is not None:
            assert await top.read(register.address) == register.reset, register.name
    assert await top.write(reg.CHANNEL_COUNT.address, 5)
    await top.stream([Batch.of(layer.acc, 0, 0)])
    await top.stream([await top.new_layer(3, 10 * top.lanes)])
