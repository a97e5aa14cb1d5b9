"""What a design may count on, and stimulus and traffic that keep to it."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from requant_tb import stimulus
from requant_tb.batch import COLUMNS, TYPE_LIMITS, Batch
from requant_tb.design import Design
from requant_tb.drivers import Observed, Traffic
from requant_tb.drivers.bulk import Simulator
from requant_tb.stimulus import Space
from requant_tb.stimulus.aims import AIMS, Aim
from requant_tb.stimulus.draw import Array

HOLD = 16  # beats between changes of a held operand

# (idle, stall): sparse, congested, and long enough gaps to empty or fill any FIFO.
_GAPS = ((0.5, 0.0), (0.0, 0.5), (0.3, 0.3), (0.9, 0.1), (0.1, 0.9), (0.0, 0.97), (0.97, 0.0))


@dataclass(frozen=True)
class Usage:
    """The default is our own lane's: anything goes."""

    stalls: bool = True  # without them, ready is always high
    held: tuple[str, ...] = ()  # operands that change only when the design is empty
    shared: tuple[str, ...] = ()  # operands that are the same in every lane
    reset_clocks: int = 1
    lazy: bool = True  # it offers a result without waiting for ready
    setup: int = 0  # clocks from a change of held operands to the next beat

    def traffic(self) -> Traffic:
        """Full rate, for cases from `constructed`."""
        hold = 1 if "acc" in self.held else HOLD * bool(self.held)
        return Traffic(hold=hold, reset_clocks=self.reset_clocks, setup=self.setup)

    def rough_traffic(self, seed: int) -> list[Traffic]:
        """Each pattern of idles and back-pressure that the design has to stand."""
        patterns = [
            self.traffic()._replace(seed=seed + place, idle=idle, stall=stall * self.stalls)
            for place, (idle, stall) in enumerate(_GAPS)
            if idle or self.stalls
        ]
        if self.stalls and self.lazy:
            patterns += [patterns[0]._replace(lazy=True), patterns[2]._replace(lazy=True)]
        return patterns

    def one_by_one(self, design: Design, batch: Batch) -> tuple[Batch, Traffic]:
        """A legal way to send any cases, in any order: each has a whole beat if it needs one."""
        if self.shared:
            batch = batch[np.arange(len(batch)).repeat(design.lanes)]
        return batch, self.traffic()._replace(hold=int(bool(self.held)))

    def play(self, simulator: Simulator, batch: Batch, rough: bool = False) -> Observed:
        """One result for each of any cases. Where they fill whole beats, the lanes take turns."""
        batch, traffic = self.one_by_one(simulator.design, batch)
        if rough:
            traffic = traffic._replace(idle=0.3, stall=0.3 * self.stalls)
        out, saturated, fault = simulator.play(batch, traffic)
        if self.shared:
            lanes = simulator.design.lanes
            beats = np.arange(len(out) // lanes)
            places = beats * lanes + beats % lanes
            out, saturated = out[places], None if saturated is None else saturated[places]
        return Observed(out, saturated, fault)

    def constructed(self, design: Design, count: int, rng: Generator) -> Batch:
        """Aimed cases in which every operand changes as often as it may."""
        space = design.space
        if not (self.held or self.shared):
            return stimulus.constructed(space, count, rng)
        if any(("multiplier" in roles) != ("shift" in roles) for roles in (self.held, self.shared)):
            space = replace(space, dead_channels=False)  # those need the two to change together
        beats = max(self.traffic().hold, 1)
        groups = -(-count // (beats * design.lanes))
        pool = stimulus.constructed(space, count // 4 + 64, rng)
        shape = groups, beats, design.lanes
        grid = pool.columns[:, rng.integers(len(pool), size=shape)]
        leaders = grid[:, :, :1, :1].copy()
        batch = Batch(self._slowed(grid, space).reshape(len(COLUMNS), -1))

        # Mixed operands may leave no accumulator in range. Such a group repeats its first case.
        usable = np.empty(len(batch), bool)
        for aimed, places in zip(AIMS, _lots(len(batch), rng), strict=True):
            aim = Aim(space, batch[places], rng)
            batch.acc[places], usable[places] = aim.accumulators(aimed(aim)), aim.low <= aim.high
        whole = usable.reshape(shape).all(axis=(1, 2), keepdims=True)
        grid = np.where(whole, batch.columns.reshape(grid.shape), leaders)
        return Batch(grid.reshape(len(COLUMNS), -1))[:count]

    def _slowed(self, grid: Array, space: Space) -> Array:
        """[column, group, beat, lane], with held and shared operands copied from the first."""
        _, _, _, _, zero_point, least, most, _, dtype = grid
        if space.relu:  # it is the flag that is copied; the bound follows the zero point
            least[:] = least != TYPE_LIMITS[0, dtype]
        for roles, first in ((self.held, np.s_[:, :1]), (self.shared, np.s_[:, :, :1])):
            bounds = {"min", "max"} if {"min", "max"} & set(roles) else set()
            for row in map(COLUMNS.index, {*roles, *bounds}):
                grid[row] = grid[row][first]
        if space.relu:
            least[:] = np.where(least, zero_point, TYPE_LIMITS[0, dtype])
            most[:] = np.maximum(most, least.max(axis=(1, 2), keepdims=True))
        return grid


def _lots(count: int, rng: Generator) -> list[Array]:
    return np.array_split(rng.permutation(count), len(AIMS))
