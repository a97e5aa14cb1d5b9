"""cocotb tests of the top's streams: channels, framing, timing and the saturation flag."""

import itertools

import numpy as np

from requant.arguments import INT32_MIN
from requant_tb import registers as reg
from requant_tb import stimulus, unit
from requant_tb.batch import Batch
from requant_tb.regression.axis_bench import Top
from requant_tb.regression.harness import now, test
from requant_tb.regression.monitor import WRITE_CLOCKS


@test(Top)
async def throughput(top: Top) -> None:
    """One beat a clock at the stated latency, also between packets and during refused writes."""
    await top.plain_layer(5)
    beats = [1, 1, 2, 1, 4, 3, 1, 1] * 2
    await top.stream([top.probe(count) for count in beats])
    packet, since = top.probe(20), now()
    top.send(packet)
    await top.bus.write([(reg.BIAS.at(0), 0)] * 2)
    await top.receive([packet], since)
    entered, left = (np.array(top.monitor.moved[side]) for side in ("s_axis_t", "m_axis_t"))
    for run in np.split(entered, [sum(beats)]):
        assert np.ptp(run) == len(run) - 1, f"{len(run)} beats took {np.ptp(run) + 1} clocks"
    assert set(left - entered) == {top.config.top_latency}, f"latency {(left - entered).max()}"


@test(Top)
async def sparse_keep(top: Top) -> None:
    """A lane with any tkeep bit low gives 0, and still uses up its channel."""
    layer = await top.new_layer(7, 30 * top.lanes)
    keep = top.rng.random((len(layer), 4)) < 0.85
    await top.stream([layer, layer], top.traffic(idle=0.2, stall=0.3), [keep, keep[::-1]])


@test(Top)
async def long_stall(top: Top) -> None:
    """Valid does not wait for ready, and a stall of any length loses nothing."""
    await top.plain_layer(3)
    for beats in top.some((1, 2, 3, 3 * top.config.top_latency)):
        packet, since = top.probe(beats), now()
        top.pause(1, top.sink)
        top.send(packet)
        await top.clocks(beats + top.config.top_latency + 4)
        assert top.dut.m_axis_tvalid.value, "valid waits for ready"
        await top.bus.read([reg.STATUS.address])
        top.pause(0.5, top.sink)
        await top.receive([packet], since)


@test(Top)
async def layers(top: Top) -> None:
    """One layer after another, with channel counts on each side of the lane count."""
    lanes = top.lanes
    counts = {1, 2, 3, lanes - 1, lanes, lanes + 1, 2 * lanes, 2 * lanes + 1, 13, 16}
    traffic = itertools.cycle([(0.3, 0.3), (0.0, 0.0), (0.0, 0.7), (0.6, 0.0)])
    for channels in top.some(sorted(counts - {0})):
        elements = top.scaled(200) * lanes + channels
        layer = await top.new_layer(channels, max(elements, 3 * lanes))
        # Each packet starts at channel 0, wherever the one before it ended.
        short = top.rng.integers(1, 3 * lanes + 1, 4).tolist()
        packets = [*(layer[:length] for length in short), layer[:elements], layer[:1]]
        idle, stall = next(traffic)
        await top.stream(packets, top.traffic(idle=idle, stall=stall))
        assert await top.saturated() == Batch.join(packets).saturated().any()


@test(Top)
async def saturation_flag(top: Top) -> None:
    """It is set by the narrowing or the multiply in any kept lane, and never by the clamp."""
    quiet = top.cases([100] * top.lanes, 1 << 30, 0, clamp=(-3, 3))
    await top.bus.write(top.settings(quiet, 1))
    for lane in top.some(range(top.lanes)):
        loud = quiet.replace(acc=np.where(np.arange(top.lanes) == lane, -1000, 100))
        keep = np.repeat(loud.acc[:, None] > 0, 4, axis=1)
        await top.stream([loud, quiet], keeps=[keep, np.ones_like(keep)])
        assert not await top.saturated(), "set by the clamp, or by a lane that is not kept"
        await top.stream([quiet, loud[: lane + 1]], top.traffic(stall=0.5))
        await top.bus.write([(reg.STATUS.address, ~reg.SATURATED.mask), (reg.BUILD.address, -1)])
        assert await top.saturated(), f"lane {lane} saturated, and the flag did not stay set"
        assert not await top.saturated(), "the flag cannot be cleared"
    only_multiply = top.cases([INT32_MIN], INT32_MIN, -31)
    await top.bus.write(top.settings(only_multiply, 1))
    await top.stream([only_multiply])
    assert await top.saturated() == only_multiply.saturated().any(), "the multiply's flag is wrong"


@test(Top)
async def saturation_race(top: Top) -> None:
    """A clear removes the saturations that came before it, and none that comes with or after."""
    loud, moved = top.cases([1000], 1 << 30, 0), top.monitor.moved
    await top.bus.write(top.settings(loud, 1))
    for delay in top.some(range(top.config.top_latency - 8, top.config.top_latency)):
        since = now()
        top.send(loud)
        await top.clocks(delay)
        await top.bus.write([(reg.STATUS.address, reg.SATURATED.mask)])
        await top.receive([loud], since)
        left_lane = moved["m_axis_t"][-1] - unit.STAGES_AFTER_LANE
        later = left_lane - (moved["s_axil_aw"][-1] + WRITE_CLOCKS - 1)
        assert await top.saturated() == (later >= 0), f"a saturation {later} clocks after a clear"


@test(Top)
async def deepest(top: Top) -> None:
    """Every word of the channel tables; below full size, their ends and a sample."""
    layer = stimulus.layer(top.space, top.scaled(5) + 1, top.depth, top.rng)
    chosen = {0, top.depth - 1, *top.rng.permutation(top.depth)[: top.scaled(top.depth)].tolist()}
    await top.bus.write(
        (address, word)
        for address, word in top.settings(layer, top.depth)
        if address < reg.BIAS.address or address % reg.BIAS.address // 4 in chosen
    )
    await top.stream([top.monitor.registers.packet(layer.acc)])
