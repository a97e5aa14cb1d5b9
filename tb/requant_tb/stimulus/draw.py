"""Small random helpers for the generators."""

from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

Array = Any  # numpy's own types lose track of an array after each operator


def pick(rng: Generator, count: int, values: ArrayLike) -> Array:
    values = np.asarray(values)
    return values.take(rng.integers(len(values), size=count, dtype=np.uint16))


def between(rng: Generator, count: int, low: Any, high: Any) -> Array:
    """Integers in low..high, which may be arrays."""
    return low + (rng.random(count) * (high + 1.0 - low)).astype(np.int64)


def any_size(rng: Generator, count: int) -> Array:
    """int32 values whose length in bits is uniform."""
    return between(rng, count, -(1 << 31), (1 << 31) - 1) >> between(rng, count, 0, 31)


def mix(rng: Generator, usual: Array, *others: tuple[float, Any]) -> Array:
    """`usual`, with each (share, values) of `others` taking that share of the places."""
    lot, edge = rng.random(len(usual), np.float32), sum(share for share, _ in others)
    for share, values in others:
        usual = np.where(lot < edge, values, usual)
        edge -= share
    return usual
