"""Make a failure as simple as it can be while it still fails."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from requant import DTYPES, ROUNDINGS
from requant_tb import scoreboard
from requant_tb.batch import OPERANDS, TYPE_LIMITS, Batch, Case
from requant_tb.design import Design
from requant_tb.drivers import Observed, Traffic
from requant_tb.scoreboard import Failure
from requant_tb.stimulus import Space, corners

Play = Callable[[Batch, Traffic], Observed]
Fails = Callable[[Batch], NDArray[np.bool_]]


def cost(batch: Batch) -> NDArray[Any]:
    """How hard each case is to work through by hand."""
    low, high = TYPE_LIMITS[:, batch.dtype]

    def size(values: NDArray[Any]) -> Any:
        return np.log2(1 + abs(values.astype(float))) + 0.1 * (values < 0)

    total = size(batch.acc) + size(batch.shift) + batch.rounding + batch.dtype
    for offset in (batch.bias, batch.zero_point, batch.min - low, batch.max - high):
        total += 4 * (offset != 0) + 2 * size(offset)
    odd_multiplier = (batch.multiplier < 1 << 30) * 6 + np.bitwise_count(batch.multiplier)
    result: NDArray[Any] = total + odd_multiplier
    return result


def simplest(failing: Batch, space: Space, fails: Fails) -> Batch:
    """One case: the simplest that `fails`, found by small steps from those known to."""
    best = failing[np.argsort(cost(failing), kind="stable")[:8]]
    fresh = corners(space)
    for _ in range(200):
        tried = Batch.join([fresh, *(_neighbours(case) for case in best)])
        tried = tried[space.contains(tried)]
        tried = tried[cost(tried) < cost(best).max()]
        found = Batch.join([best, tried[fails(tried)]]) if len(tried) else best
        found = Batch(np.unique(found.columns, axis=1))
        found, fresh = found[np.argsort(cost(found), kind="stable")[:8]], fresh[:0]
        if np.array_equal(found.columns, best.columns):
            break
        best = found
    return best[:1]


def _neighbours(case: Case) -> Batch:
    low, high = TYPE_LIMITS[:, DTYPES.index(case.dtype)].tolist()
    biased = case.trace().biased
    near = [case._replace(min=low), case._replace(max=high), case._replace(acc=biased, bias=0)]
    near += [case._replace(zero_point=0, min=-128, max=127, dtype="int8")]
    near += [case._replace(rounding=name) for name in ROUNDINGS]
    for name in OPERANDS:
        value = getattr(case, name)
        smaller = {0, -value, value - 1, value + 1, *(value >> n for n in range(32))}
        smaller |= {value & ~(1 << n) for n in range(31)} | {value >> n << n for n in range(31)}
        near += [case._replace(**{name: each}) for each in smaller]  # type: ignore[arg-type]
    for n in range(1, 32):  # the same real value, with a smaller accumulator
        near.append(case._replace(acc=biased >> n, bias=0, shift=case.shift + n))
    for step in (-1, 0, 1):  # or with the simplest multiplier
        acc = (biased * case.multiplier >> 30) + step
        near.append(case._replace(acc=acc, bias=0, multiplier=1 << 30))
    return Batch.of_cases(c for c in near if all(-(2**31) <= value < 2**31 for value in c[:-2]))


def shrink(failure: Failure, design: Design, play: Play) -> Failure | None:
    """One simple case if the fault is in the arithmetic, or else a short run of beats.

    None if `play` does not show the failure at all.
    """
    traffic = failure.traffic
    calm = traffic._replace(idle=0, stall=0, lazy=False, abandon=False, hold=min(traffic.hold, 1))

    def attempt(batch: Batch, pattern: Traffic) -> Failure | None:
        return scoreboard.compare(batch, play(batch, pattern), pattern)

    def in_every_lane(batch: Batch) -> Batch:
        return batch[np.arange(len(batch)).repeat(design.lanes)]

    def fails(batch: Batch) -> Any:
        spread = in_every_lane(batch)
        mask = scoreboard.wrong(spread, play(spread, calm))
        return np.pad(mask, (0, len(spread) - len(mask))).reshape(len(batch), -1).any(axis=1)

    if failure.is_value:
        failing = failure.batch[scoreboard.wrong(failure.batch, failure.observed)]
        for case in (simplest(failing, design.space, fails), failing[:1]):
            if alone := attempt(in_every_lane(case), calm):
                return alone

    # The failure needs a history. Look for a short one, in whole groups of held parameters.
    group = design.lanes * max(traffic.hold, 1)
    end = failure.index // group + 1
    for length in (1, 2, 4, 8, 16, 32, 64, 256, 1024):
        window = failure.batch[max(end - length, 0) * group : (end + length) * group]
        for seed in range(32):
            if found := attempt(window, traffic._replace(seed=seed)):
                return found
    return attempt(failure.batch, traffic)
