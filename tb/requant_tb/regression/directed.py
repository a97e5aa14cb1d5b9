"""The lane's stimulus that needs no luck, and the plain random kind to compare all of it with."""

import functools
import itertools
from typing import Any

import numpy as np
from numpy.random import Generator

from requant import DTYPES, ROUNDINGS
from requant.arguments import INT32_MAX, INT32_MIN
from requant_tb import stimulus
from requant_tb.batch import TYPE_LIMITS, Batch
from requant_tb.stimulus import Space

corners = functools.cache(stimulus.corners)


@functools.cache
def boundaries(space: Space) -> Batch:
    """The ties that powers of two give, and the corners in which something rare happens."""
    rows = []
    for shift, sign in itertools.product(range(space.shift[0], space.shift[1] + 1), (1, -1)):
        half = 30 - shift  # the bit of the product that is worth half a result
        low = min(half, 30)
        rows += [(-odd << (half - low), sign << low, shift) for odd in (1, 3)]
        if shift < 0:  # multiplying by INT32_MIN negates, and by 2^30 halves
            tie = sign << (-shift - 1)
            rows += [(tie + step, INT32_MIN, shift) for step in (-1, 1)]
            rows += [(2 * tie + step, 1 << 30, shift) for step in (-1, 1)]
    acc, multiplier, shifts = np.array([row for row in rows if INT32_MIN <= row[0] <= INT32_MAX]).T
    ties = [Batch.of(acc, multiplier, shifts, rounding=name) for name in space.roundings]
    steps = corners(space).trace()
    rare = (steps.multiply_saturated | steps.offset_wrapped) == 1
    return Batch.join([*ties, corners(space)[rare]])


def uniform(space: Space, count: int, rng: Generator) -> Batch:
    """Every operand drawn evenly from its legal values."""
    rounding = rng.choice([ROUNDINGS.index(name) for name in space.roundings], count)
    dtype = rng.choice([DTYPES.index(name) for name in space.dtypes], count)
    ranges: list[Any] = [space.acc, space.bias, space.multiplier, space.shift]
    ranges += [TYPE_LIMITS[:, dtype]] * 3  # the zero point and two bounds
    *operands, a, b = (rng.integers(low, high, count, endpoint=True) for low, high in ranges)
    return Batch(np.array([*operands, np.minimum(a, b), np.maximum(a, b), rounding, dtype], "i4"))
