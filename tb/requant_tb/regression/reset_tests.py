"""cocotb tests of the top's reset, which lasts one clock."""

import itertools

from requant_tb import registers as reg
from requant_tb.regression.axis_bench import Top
from requant_tb.regression.harness import PERIOD, now, test
from requant_tb.regression.register_tests import READABLE, changes


@test(Top)
async def reset(top: Top) -> None:
    """With every bus stalled in mid-transfer, it drops them all and restores each register."""
    await top.plain_layer(5)
    await top.bus.write(changes(top))
    top.pause(1, top.sink, top.bus.b, top.bus.r)
    top.send(top.probe(3 * top.config.top_latency).replace(acc=1 << 20))
    for _ in range(2):
        top.bus.post_write(reg.BUILD.address, 0)
        top.bus.post_read(reg.BIAS.address)
    await top.clocks(3 * top.config.top_latency)
    await top.reset()
    await top.cleared()
    await top.bus.read(READABLE)
    assert not await top.saturated(), "the saturation flag outlived a reset"
    await top.stream([await top.new_layer(3, 10 * top.lanes)])


@test(Top)
async def reset_during_write(top: Top) -> None:
    """In whichever clock of a write it comes, the write leaves no trace."""
    for write, delay in top.some(itertools.product(changes(top)[:5], range(2, 7))):
        top.bus.post_write(*write)
        await top.clocks(delay)
        await top.reset()
        await top.cleared()
        await top.bus.read([write[0]])
    await top.plain_layer(3)
    await top.stream([top.probe(3)])


@test(Top)
async def reset_clears_tables(top: Top) -> None:
    """That takes a clock for each channel, in which beats and writes wait."""
    ends = (0, 1, top.depth - 2, top.depth - 1)
    fill = {reg.BIAS: 50, reg.MULTIPLIER: 1 << 30, reg.SHIFT: -1}
    # A multiplier of 0 hides the other two, so one round gives it a value again.
    for again in top.some((reg.BIAS, reg.MULTIPLIER)):
        await top.bus.write((table.at(end), word) for table, word in fill.items() for end in ends)
        await top.reset()
        since, early = now(), top.cases([100] * top.lanes, 0, 0)
        if again is reg.BIAS:
            top.send(early)
            await top.receive([early], since)
        await top.bus.write((again.at(end), fill[again]) for end in ends)
        first = min(clocks[0] for clocks in top.monitor.moved.values() if clocks)
        waited = first - since // PERIOD - 1
        assert top.depth <= waited <= top.depth + 1, f"clearing took {waited} clocks"
        await top.bus.write([(reg.CHANNEL_COUNT.address, top.depth)])
        await top.stream([top.probe(top.depth // top.lanes + 1)])
