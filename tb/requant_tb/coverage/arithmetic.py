"""Bins that the golden model's trace fills: ties, wraps, saturations, clamps and result types.

A tie counts only if its result was neither saturated nor clamped, since those would hide a slip.
"""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from requant import DTYPES, ROUNDINGS
from requant.arguments import INT32_MAX, INT32_MIN
from requant_tb.batch import TYPE_LIMITS, Batch
from requant_tb.coverage.bins import Bin, Hits, cross
from requant_tb.stimulus import Space

TIES = "Ties, by rounding, step, sign and shift"
FLOATS = "Ties in rounding to float32"
EVENTS = "Wraps, saturations and clamps"
RESULTS = "Results, by sixteenth of their type's range"
TWICE = ROUNDINGS[:2]
WAYS = ("positive, down", "positive, up", "negative, down", "negative, up")

Masks = dict[str, Any]


def bins(space: Space) -> list[Bin]:
    """What a design with these roundings, types and shifts, and any other operands, can reach."""
    nothing = Batch.of_cases([])
    steps, found = nothing.trace(), []
    for rounding in space.roundings:
        for step, (_, highest) in _ties(rounding, nothing, steps).items():
            shifts = range(space.shift[0], min(space.shift[1], highest) + 1)
            found += cross(TIES, (f"{rounding}, {step}, {sign}" for sign in "+-"), shifts)
        if rounding == "float32":
            found += cross(FLOATS, _floats(nothing, steps), WAYS)
        kinds = [f"{rounding} {dtype}" for dtype in space.dtypes]
        found += cross(EVENTS, _events(rounding, nothing, steps), kinds)
    return found + cross(RESULTS, space.dtypes, range(16))


def sample(batch: Batch) -> Hits:
    hits = Hits()
    for code in np.flatnonzero(np.bincount(batch.rounding)):
        for key, count in _counts(ROUNDINGS[code], batch[batch.rounding == code]):
            hits[key] += int(count)
    return +hits


def _counts(rounding: str, batch: Batch) -> Iterator[tuple[Bin, Any]]:
    steps = batch.trace()
    visible = steps.out == steps.offset
    signs = {"+": visible & (steps.product > 0), "-": visible & (steps.product < 0)}
    for (step, (tie, highest)), sign in itertools.product(
        _ties(rounding, batch, steps).items(), signs
    ):
        for shift, count in _tally(batch.shift[tie & signs[sign] & (batch.shift <= highest)]):
            yield (TIES, f"{rounding}, {step}, {sign}", shift), count
    if rounding == "float32":
        for step, values in _floats(batch, steps).items():
            for way, count in _tally(_float_ties(values[visible])):
                yield (FLOATS, step, WAYS[way]), count
    for event, happened in _events(rounding, batch, steps).items():
        for code, count in _tally(batch.dtype[happened]):
            yield (EVENTS, event, f"{rounding} {DTYPES[code]}"), count
    low, high = TYPE_LIMITS[:, batch.dtype]
    for place, count in _tally(16 * batch.dtype + 16 * (steps.out - low) // (high - low + 1)):
        yield (RESULTS, DTYPES[place // 16], place % 16), count


def _tally(values: Any) -> Iterator[tuple[int, int]]:
    return zip(*(each.tolist() for each in np.unique(values, return_counts=True)), strict=True)


def _ties(rounding: str, batch: Batch, steps: Any) -> dict[str, tuple[Any, int]]:
    """For each kind of tie, the cases that have it and the highest shift at which it exists."""
    shift = batch.shift.astype(np.int64)
    if rounding not in TWICE:
        return {"tie": (_past_half(steps.high, 31 - shift) == 0, 30)}
    past = _past_half(steps.high, np.maximum(-shift, 1))
    return {
        "tie in the multiply": (_past_half(steps.product, 31) == 0, 30),
        "tie in the shift": (past == 0, -1),
        "one below that": (past == -1, -2),
        "one above that": (past == 1, -2),
    }


def _past_half(values: Any, dropped_bits: Any) -> Any:
    return (values & ((1 << dropped_bits) - 1)) - (1 << (dropped_bits - 1))


def _floats(batch: Batch, steps: Any) -> Masks:
    return {"accumulator": steps.biased, "multiplier": batch.multiplier, "product": steps.product}


def _float_ties(values: Any) -> Any:
    """A position in WAYS for each value that has 25 significant bits. Up is away from zero."""
    size = abs(values.astype(np.int64))
    odd_part = size // np.maximum(size & -size, 1)
    return (2 * (values < 0) + (odd_part >> 1 & 1))[odd_part >> 24 == 1]


def _events(rounding: str, batch: Batch, steps: Any) -> Masks:
    low, high = TYPE_LIMITS[:, batch.dtype]
    offset, narrowed, seen = steps.offset, steps.narrowed, steps.out == steps.narrowed
    visible = steps.out == offset
    events = {
        "bias add wraps upward": visible & (steps.bias_wrapped == 1) & (batch.acc > 0),
        "bias add wraps downward": visible & (steps.bias_wrapped == 1) & (batch.acc < 0),
        "accumulator is INT32_MIN": visible & (steps.biased == INT32_MIN),
        "accumulator is INT32_MAX": visible & (steps.biased == INT32_MAX),
        "multiplier is 0": visible & (batch.multiplier == 0),
        "multiplier is negative": visible & (batch.multiplier < 0),
        "zero point is the lowest": visible & (batch.zero_point == low),
        "zero point is the highest": visible & (batch.zero_point == high),
        "just fits, below": seen & (offset == low),
        "just fits, above": seen & (offset == high),
        "saturates by 1, below": seen & (offset == low - 1),
        "saturates by 1, above": seen & (offset == high + 1),
        "saturates past 17 bits, below": seen & (offset < -(1 << 16)),
        "saturates past 17 bits, above": seen & (offset >= 1 << 16),
        "at the low bound": (narrowed == batch.min) & (batch.min > low),
        "at the high bound": (narrowed == batch.max) & (batch.max < high),
        "clamped by 1, below": narrowed == batch.min - 1,
        "clamped by 1, above": narrowed == batch.max + 1,
        "saturated, then clamped": (steps.narrow_saturated & steps.clamped) == 1,
        "bounds are equal": batch.min == batch.max,
    }
    if rounding not in TWICE:
        return events | {"result is past int32": seen & (abs(offset) > 1 << 31)}
    return events | {
        "left shift wraps": visible & (steps.shift_wrapped == 1),
        "multiply saturates": visible & (steps.multiply_saturated == 1),
        "zero-point add wraps": seen & (steps.offset_wrapped == 1),
    }
