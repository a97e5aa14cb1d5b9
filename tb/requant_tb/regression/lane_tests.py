"""cocotb tests of the bare lane, where every operand changes on every beat."""

import itertools
from typing import Any

from requant_tb import stimulus
from requant_tb.batch import Batch
from requant_tb.drivers import Traffic
from requant_tb.drivers.batched import CAPACITY, Player
from requant_tb.regression import directed, plan, protocol
from requant_tb.regression.harness import PERIOD, Bench, now, test
from requant_tb.waves.align import socket_scene


class Lane(Bench):
    def __init__(self, dut: Any, task: plan.Task, test: str) -> None:
        super().__init__(dut, task, test)
        self.design = task.lane
        self.player = Player(dut, self.design)

    def cases(self, count: int) -> Batch:
        batch = stimulus.constructed(self.space, count, self.rng)
        return batch[self.rng.permutation(count)]

    async def play(self, batch: Batch, traffic: Traffic = Traffic()) -> None:
        if self.task.uniform:
            batch = directed.uniform(self.space, len(batch), self.rng)
        for start in range(0, len(batch), CAPACITY):
            part, since = batch[start : start + CAPACITY], now()
            observed = await self.player.play(part, traffic)
            self.check(
                part,
                observed,
                traffic,
                lambda failure, since=since: socket_scene(  # type: ignore[misc]
                    self.design, failure, "requant_cocotb_bench.u_bench", since
                ),
            )
            assert not self.dut.junk_o.value, "the result port is not 0 after reset"
            seen = int(self.dut.states_o.value), int(self.dut.dropped_o.value)
            self.outcome.hits.update(protocol.lane_run(self.task.job, *seen))


@test(Lane)
async def boundaries(lane: Lane) -> None:
    """Each tie at each shift, and each wrap: whatever the seed and the size."""
    batch = directed.boundaries(lane.space)
    await lane.play(batch[lane.rng.permutation(len(batch))])


@test(Lane)
async def corners(lane: Lane) -> None:
    """Every combination of extreme operands, at every shift."""
    batch = directed.corners(lane.space)
    await lane.play(batch[lane.rng.permutation(len(batch))[: lane.scaled(len(batch))]])


@test(Lane)
async def ties(lane: Lane) -> None:
    """Ties, their neighbours and each boundary, at one result a clock."""
    batch, start = lane.cases(lane.scaled(200_000)), now()
    await lane.play(batch)
    overhead = 200 * (len(batch) // CAPACITY + 1)  # reset, latency, and the watch for extras
    assert (now() - start) // PERIOD <= len(batch) + overhead, "less than one result a clock"


@test(Lane)
async def back_pressure(lane: Lane) -> None:
    """Idles and stalls, from rare to nearly constant."""
    for idle, stall in ((0.5, 0.0), (0.0, 0.5), (0.2, 0.2), (0.9, 0.3), (0.1, 0.9)):
        await lane.play(lane.cases(lane.scaled(4000)), lane.traffic(idle=idle, stall=stall))
    await lane.play(lane.cases(lane.scaled(2000)), lane.traffic(idle=0.3, stall=0.3, lazy=True))


@test(Lane)
async def reset(lane: Lane) -> None:
    """A reset of one clock discards the beats in flight, however many there are."""
    cases = lane.cases(75)
    for beats, stall in lane.some(itertools.product((1, 2, 3, 5, 8, 13, 21, 55), (0.0, 0.8))):
        await lane.play(cases[:beats], lane.traffic(stall=stall, abandon=True))
        await lane.play(cases[55:], lane.traffic(idle=0.5))


@test(Lane)
async def vectors(lane: Lane) -> None:
    """The cases of `requant sim --vectors`."""
    await lane.play(lane.task.vectors)
