"""Whole batches of stimulus. The same seed always gives the same cases."""

import functools
import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import Generator

from requant import DTYPES, ROUNDINGS
from requant.arguments import INT32_MAX, INT32_MIN, limits
from requant_tb.batch import COLUMNS, TYPE_LIMITS, Batch
from requant_tb.errors import RequantError
from requant_tb.stimulus.aims import AIMS, Aim
from requant_tb.stimulus.draw import Array, between
from requant_tb.stimulus.parameters import EDGE_MULTIPLIERS, HALF, parameters
from requant_tb.stimulus.space import Space

Seed = int | Sequence[int] | Generator

_EDGE_ACCS = (*range(-3, 4), -6, 6, HALF - 1, HALF, -HALF, -HALF - 1, INT32_MAX - 1, INT32_MIN + 1)


def constructed(space: Space, count: int, seed: Seed = 0, hold: int = 1) -> Batch:
    """`count` cases. Everything but the accumulator stays the same for `hold` cases at a time."""
    rng = np.random.default_rng(seed)
    if hold > 1:
        aim = _aim(space, -(-count // hold), rng)
        return Batch(_grid(aim, hold).transpose(0, 2, 1).reshape(len(COLUMNS), -1))[:count]
    # In a long run each set of parameters meets every aim, which is also much quicker to make.
    rows = min(max(count // 64, 2), len(AIMS))
    aim = _aim(space, -(-count // rows), rng)
    grid = _grid(aim, rows)
    grid[COLUMNS.index("acc"), -1], grid[COLUMNS.index("multiplier"), -1] = aim.nearest_miss()
    return Batch(grid.reshape(len(COLUMNS), -1))[:count]


def layer(space: Space, pixels: int, channels: int, seed: Seed = 0) -> Batch:
    """A channel-last tensor: bias, multiplier and shift by channel, and the rest the same."""
    rng = np.random.default_rng(seed)
    shared = _aim(space, 1, rng).sets.case(0)
    fixed: Any = {name: (getattr(shared, name),) * 2 for name in ("zero_point", "min", "max")}
    space = replace(space, roundings=(shared.rounding,), dtypes=(shared.dtype,), **fixed)
    return Batch(_grid(_aim(space, channels, rng), pixels).reshape(len(COLUMNS), -1))


def corners(space: Space) -> Batch:
    """Every combination of extreme operands at every shift, and the closest misses of a tie."""
    batches: list[Batch] = []
    for rounding, dtype in itertools.product(space.roundings, space.dtypes):
        low, high = limits(dtype)
        axes: list[Array] = [
            _inside([*_EDGE_ACCS, *space.acc], space.acc),
            _inside([0], space.bias),
            np.unique([*EDGE_MULTIPLIERS, *space.multiplier]),
            np.arange(space.shift[0], space.shift[1] + 1),
            _inside([0, 1, 2, -1 if low else high], space.zero_point),
            _inside([low], space.min),
            _inside([high], space.max),
            [ROUNDINGS.index(rounding)],
            [DTYPES.index(dtype)],
        ]
        batch = Batch(np.array(np.meshgrid(*axes), np.int32).reshape(len(COLUMNS), -1))
        # One zero point will do, except where adding it can wrap.
        near_wrap = abs(abs(batch.trace("double").scaled) - 2**31) < 1 << 16
        plain = batch.zero_point == axes[4][abs(axes[4]).argmin()]
        acc, multiplier, shift = _one_off_ties()
        close = batch[plain][[0] * len(acc)].replace(acc=acc, multiplier=multiplier, shift=shift)
        batches += batch[near_wrap | plain], close
    joined = Batch.join(batches)
    return joined[space.contains(joined)]


def typical(space: Space, count: int, seed: Seed = 0) -> Batch:
    """Data like a real 8-bit layer's: right shifts of 4 to 11, bell-shaped results, no clamp."""
    rng = np.random.default_rng(seed)
    top = max(space.multiplier[1], 0)
    narrow = 31 - top.bit_length()  # a narrow multiplier gives the same scales at other shifts
    shift = between(rng, count, -11 + narrow, -4 + narrow).clip(*space.shift)
    sets = parameters(space, count, rng)
    low, high = TYPE_LIMITS[:, sets.dtype]
    sets = sets.replace(
        bias=(between(rng, count, -(1 << 12), 1 << 12)).clip(*space.bias),
        multiplier=between(rng, count, (top + 1) // 2, top).clip(*space.multiplier),
        shift=shift,
        min=low.clip(*space.min),
        max=high.clip(*space.max),
    )
    aim = Aim(space, sets, rng)
    batch = sets.replace(acc=aim.accumulators(rng.normal(0, (high - low) / 6) * aim.inverse))
    return batch[space.contains(batch)]


@functools.cache
def _one_off_ties() -> Array:
    """[acc, multiplier, shift] whose product is exactly 1 away from a rounding threshold.

    Chance finds none, so they come from factoring. They need every bit of the product.
    """
    found = []
    for right, half, step, miss in itertools.product(
        range(13), range(1, 12, 2), (-1, 0, 1), (-1, 1)
    ):
        product = (half << (30 + right)) + (step << 30) * (right > 0) + miss
        accs = np.arange((product >> 31) + 1, (product >> 30) + 1)
        for acc in accs[product % accs == 0][:1].tolist():
            found += [(sign * acc, product // acc, -right) for sign in (1, -1)]
    return np.unique(found, axis=0).T


def _inside(values: Sequence[int], allowed: tuple[int, int]) -> Array:
    return np.unique(np.clip(values, *allowed))


def _aim(space: Space, count: int, rng: Generator) -> Aim:
    """Sets of parameters for which the space has at least one accumulator."""
    aim = Aim(space, parameters(space, count, rng), rng)
    if (usable := aim.low <= aim.high).all():
        return aim
    spare = Aim(space, parameters(space, 4096, rng), rng)
    sets = Batch.join([aim.sets[usable], spare.sets[spare.low <= spare.high]])
    if not len(sets):
        raise RequantError("every case in these ranges overflows int32; widen one of them")
    return Aim(space, sets[np.arange(count) % len(sets)], rng)


def _grid(aim: Aim, rows: int) -> Array:
    """[column, row, set of parameters], with another aim in each row."""
    grid = np.empty((len(COLUMNS), rows, aim.count), np.int32)
    grid[1:] = aim.sets.columns[1:, None]
    start = aim.rng.integers(len(AIMS)) if rows < len(AIMS) else 0
    for row in range(rows):
        grid[0, row] = aim.accumulators(AIMS[(start + row) % len(AIMS)](aim))
    return grid
