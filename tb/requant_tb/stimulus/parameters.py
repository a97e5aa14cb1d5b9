"""Everything about a case but its accumulator."""

import numpy as np
from numpy.random import Generator

from requant import DTYPES, ROUNDINGS
from requant.arguments import INT32_MAX, INT32_MIN
from requant_tb.batch import TYPE_LIMITS, Batch
from requant_tb.stimulus.draw import Array, any_size, between, mix, pick
from requant_tb.stimulus.space import Range, Space

HALF = 1 << 30  # 0.5 as a multiplier: every odd accumulator is a tie
EDGE_MULTIPLIERS = (
    *(0, 1, -1, HALF - 1, HALF, HALF + 1, -HALF, 3 << 29),
    *(INT32_MAX - 64, INT32_MAX - 63, INT32_MAX, INT32_MIN + 1, INT32_MIN),  # -63: fl() gives 2^31
)


def parameters(space: Space, count: int, rng: Generator) -> Batch:
    """`count` sets of parameters, each with an accumulator of 0."""
    rounding = pick(rng, count, [ROUNDINGS.index(name) for name in space.roundings])
    dtype = pick(rng, count, [DTYPES.index(name) for name in space.dtypes])
    # Nearly every result of a long left shift saturates, so those get fewer cases.
    shifts = np.arange(space.shift[0], space.shift[1] + 1)
    shift = pick(rng, count, shifts.repeat(np.where(shifts > 3, 1, np.where(shifts < -12, 3, 6))))
    multiplier = _multipliers(space.multiplier, shift, rng)
    if space.dead_channels:
        dead = rng.random(count) < 0.005
        multiplier[dead], shift[dead] = 0, space.dead_shift
    bias = mix(
        rng,
        any_size(rng, count),
        (0.2, 0),
        (0.15, between(rng, count, *space.bias)),
        (0.05, pick(rng, count, space.bias)),
    ).clip(*space.bias)
    columns = [0 * bias, bias, multiplier, shift, *_outputs(space, dtype, rng), rounding, dtype]
    return Batch(np.array(columns, np.int32))


def _multipliers(allowed: Range, shift: Array, rng: Generator) -> Array:
    count = len(shift)
    full = between(rng, count, HALF, INT32_MAX)
    cut = between(rng, count, 22, 29)
    normal = mix(
        rng,
        full,
        (0.2, HALF),
        (0.15, full >> cut << cut),  # few bits, so that exact ties are common
        (0.05, full & ~0x7F),  # from a float32 scale
        (0.05, full & ~0x7F | 0x40),  # a tie when rounded to float32
    ) >> max(31 - allowed[1].bit_length(), 0)
    wild = mix(
        rng,
        normal,
        (0.25, normal >> np.maximum(shift, 0)),  # undoes a left shift, so its result can be seen
        (0.1, normal >> between(rng, count, 0, 30)),
    )
    wild = mix(rng, wild, (0.25, -wild), (0.06, pick(rng, count, EDGE_MULTIPLIERS + allowed)))
    chosen = between(rng, count, *allowed)
    for better in (normal, wild):
        chosen = np.where((allowed[0] <= better) & (better <= allowed[1]), better, chosen)
    return chosen


def _outputs(space: Space, dtype: Array, rng: Generator) -> tuple[Array, Array, Array]:
    """The zero point and the bounds. Most clamps are wide open, since a clamp hides errors."""
    count = len(dtype)
    low, high = TYPE_LIMITS[:, dtype].astype(np.int64)

    def inside(allowed: Range) -> Array:
        return between(rng, count, np.maximum(low, allowed[0]), np.minimum(high, allowed[1]))

    zero_point = mix(rng, inside(space.zero_point), (0.2, 0), (0.1, low), (0.05, high))
    zero_point = zero_point.clip(*space.zero_point)
    least = mix(rng, low, (0.1, zero_point), (0.2 * (not space.relu), inside(space.min)))
    least = least.clip(space.min[0], min(space.min[1], space.max[1]))
    near = np.minimum(least + between(rng, count, 0, 3), high)
    most = mix(rng, high, (0.2, inside(space.max)), (0.04, near)).clip(*space.max)
    return zero_point, least, np.maximum(least, most)
