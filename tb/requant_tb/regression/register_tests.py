"""cocotb tests of the top's registers. They provoke, and the monitor checks every answer."""

import itertools

from requant import DTYPES, ROUNDINGS
from requant.arguments import limits
from requant_tb import registers as reg
from requant_tb.regression.axis_bench import Top
from requant_tb.regression.harness import PERIOD, now, test
from requant_tb.regression.monitor import WRITE_CLOCKS
from requant_tb.regression.predictor import TABLES, clamp_word

READABLE = [register.address for register in reg.REGISTERS if "R" in register.access]


def changes(top: Top) -> list[tuple[int, int]]:
    """A legal write to each setting, which shows in the results of a plain layer."""
    return [
        (reg.ROUNDING.address, ROUNDINGS.index(top.config.roundings[-1])),
        (reg.DTYPE.address, 1),
        (reg.ZERO_POINT.address, 21),
        (reg.CLAMP.address, clamp_word(3, 9)),
        (reg.CHANNEL_COUNT.address, 2),
        (reg.BIAS.at(0), 333),
        (reg.MULTIPLIER.at(0), -(1 << 30)),
        (reg.SHIFT.at(0), -2),
    ]


def _flipped(top: Top, word: int, bits: int = 32) -> list[int]:
    """Words that are one bit away."""
    return [word ^ 1 << bit for bit in top.rng.permutation(bits)[: top.scaled(bits)].tolist()]


@test(Top)
async def legal_values(top: Top) -> None:
    """Each setting takes exactly the values that the data sheet allows, and reads them back."""
    await top.plain_layer(3)
    tries = {
        reg.BUILD: [0],
        reg.ROUNDING: [*range(-1, 6), *_flipped(top, 0)],
        reg.DTYPE: [*range(-1, 6), *_flipped(top, 0)],
        reg.CHANNEL_COUNT: [-1, 0, 1, top.depth, top.depth + 1, 4097, *_flipped(top, 2)],
    }
    for register, words in tries.items():
        await _try(top, register, words)
    for dtype in top.some(top.config.dtypes):
        await top.bus.write([(reg.DTYPE.address, DTYPES.index(dtype))])
        await top.bus.read(READABLE)
        low, high = limits(dtype)
        ends = [low - 1, low, -1, 0, high, high + 1]
        await _try(top, reg.ZERO_POINT, [*ends, 1 << 16, -1 << 16, *_flipped(top, 1)])
        pairs = [(low - 1, high), (low, high + 1), (low, high), (high, low), (5, 4), (5, 5)]
        pairs += [(low, low), (high, high), (-1, 0), (0, -1)]
        clamps = [*itertools.starmap(clamp_word, pairs), *_flipped(top, clamp_word(1, 99))]
        await _try(top, reg.CLAMP, clamps)
        await top.stream([top.probe(3)])


async def _try(top: Top, register: reg.Register, words: list[int]) -> None:
    for word in top.some(words):
        await top.bus.write([(register.address, word)])
        await top.bus.read([register.address])


@test(Top)
async def legal_shifts(top: Top) -> None:
    """The shift table takes exactly the shifts that are built."""
    await top.plain_layer(3)
    for shifts in top.some([range(-34, -29), range(-1, 3), range(29, 34), _flipped(top, -2)]):
        await top.bus.write((reg.SHIFT.at(n % 3), shift) for n, shift in enumerate(shifts))
        await top.stream([top.probe(3)])


@test(Top)
async def bad_accesses(top: Top) -> None:
    """A bad address or a partial write gets an error response and changes nothing."""
    await top.plain_layer(3)
    for address, word in top.some([*changes(top), (reg.BUILD.address, 0), (reg.STATUS.address, 1)]):
        for strobe in top.rng.permutation(15)[: top.scaled(15)].tolist():
            top.bus.post_write(address, word, strobe)
        for other in (address + 1, address + 2, address + 3, address + 0x8000):
            top.bus.post_write(other, word)
            top.bus.post_read(other)
        top.bus.post_read(address)
        await top.bus.finish()
    beyond = [table.at(channel) for table in TABLES for channel in (top.depth, 2047)]
    for address in top.some([0x1C, 0x1FFC, 0xFFFC, *beyond, *_flipped(top, 0x20, 16)]):
        top.bus.post_write(address, 0)
        top.bus.post_read(address)
    await top.bus.finish()
    await top.bus.read(READABLE)
    await top.stream([top.probe(3)])


@test(Top)
async def bus_back_pressure(top: Top) -> None:
    """Reads and writes overlap, while each of the five channels idles or stalls on its own."""
    await top.plain_layer(3)
    writes = [*changes(top), (reg.BUILD.address, 0), (reg.CHANNEL_COUNT.address, 0)]
    for held in top.some(top.bus.channels):
        top.pause(0.4, *top.bus.channels)
        top.pause(1, held)
        for place in top.rng.integers(len(writes), size=4 + top.scaled(10)):
            top.bus.post_write(*writes[place])
            top.bus.post_read(int(top.rng.choice([*READABLE, reg.BIAS.address])))
        await top.clocks(20)
        if held in (top.bus.b, top.bus.r):
            assert held.valid.value, "valid waits for ready"
        top.pause(0.4, held)
        await top.bus.finish()
    top.pause(0, *top.bus.channels)
    await top.bus.read(READABLE)
    await top.stream([top.probe(3)])


@test(Top)
async def write_during_packet(top: Top) -> None:
    """It is refused from the first beat in to the last beat out, and the packet is unharmed."""
    await top.plain_layer(3)
    for beats, paused in top.some([(9, top.source), (1, top.sink), (30, top.sink)]):
        packet, since = top.probe(beats), now()
        top.send(packet)
        await top.clocks(3)
        top.pause(1, paused)
        await top.clocks(2 * top.config.top_latency)
        await top.bus.write([*changes(top), (reg.STATUS.address, 0)])
        await top.bus.read(READABLE)
        top.pause(0, paused)
        await top.receive([packet], since)


@test(Top)
async def write_races_packet(top: Top) -> None:
    """At every distance between the two, the packet sees the old setting or the new, whole."""
    end, moved = top.config.top_latency, top.monitor.moved
    count = (reg.CHANNEL_COUNT.address, 2)
    races = [(count, lead) for lead in (*range(-1, 7), *range(-end - 3, -end + 1))]
    races += [(write, int(top.rng.integers(2, 5))) for write in changes(top)]
    for write, lead in top.some(races):
        await top.plain_layer(3)
        packet, since, sent = top.probe(3), now(), len(moved["s_axis_t"])
        if lead >= 0:
            top.bus.post_write(*write)
        await top.clocks(lead)
        top.send(packet)
        offered = now() // PERIOD + 2  # the first edge at which the driver's beat can move
        await top.clocks(-lead)
        if lead < 0:
            top.bus.post_write(*write)
        await top.bus.finish()
        if lead >= 0:
            packet = top.monitor.registers.packet(packet.acc)
        await top.receive([packet], since)
        waited = moved["s_axis_t"][sent] - offered
        assert waited <= WRITE_CLOCKS, f"the packet waited {waited} clocks for a write"
