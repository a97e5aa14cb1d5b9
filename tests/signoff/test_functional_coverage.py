"""A bin is hit by the cases that its name describes, and by no others."""

from collections import Counter
from fractions import Fraction

import numpy as np

from requant.arguments import INT32_MAX, INT32_MIN
from requant_tb import stimulus, unit
from requant_tb.batch import Batch
from requant_tb.coverage import Coverage, arithmetic
from requant_tb.coverage.bins import share
from requant_tb.design import space_of
from requant_tb.regression import directed

FULL = space_of(unit.CONFIGS["full"])
HALF = 1 << 30


def hit(group, *operands, **others):
    return {
        each[1:] for each in arithmetic.sample(Batch.of(*operands, **others)) if each[0] == group
    }


def test_ties_worked_by_hand():
    ties = arithmetic.TIES
    assert hit(ties, -3, HALF, 0) == {("double, tie in the multiply, -", 0)}  # -1.5
    assert hit(ties, 12, HALF, -2) == {("double, tie in the shift, +", -2)}  # 6 / 4
    assert hit(ties, 10, HALF, -2) == {("double, one below that, +", -2)}
    assert hit(ties, 12, HALF, -2, rounding="single") == {("single, tie, +", -2)}
    assert not hit(ties, 16, HALF, -2)


def test_a_tie_that_is_hidden_does_not_count():
    assert not hit(arithmetic.TIES, 1001, HALF, 0)
    assert not hit(arithmetic.TIES, 11, HALF, 0, clamp=(0, 3))


def test_float32_ties():
    for odd, way in ((1, "negative, down"), (3, "negative, up")):
        acc = -((1 << 24) + odd)
        assert (np.float32(acc).item() < acc) == way.endswith("up")
        assert hit(arithmetic.FLOATS, acc, HALF, -20, rounding="float32") == {("accumulator", way)}


def test_events_worked_by_hand():
    def events(*operands, **others):
        return {row for row, _ in hit(arithmetic.EVENTS, *operands, **others)}

    assert events(20, HALF, 0) == set()
    assert events(256, HALF, 0) == {"saturates by 1, above"}
    assert events(256, HALF, 0, dtype="uint8", zero_point=127) == {"just fits, above"}
    assert events(20, HALF, 0, clamp=(11, 20)) == {"clamped by 1, below"}
    assert events(INT32_MAX, HALF, -30, bias=5) == {"bias add wraps upward"}
    assert events((1 << 31) - 3, HALF, 1) == {"left shift wraps"}
    assert "multiply saturates" in events(INT32_MIN, INT32_MIN, -30)
    assert "zero-point add wraps" in events(INT32_MAX, INT32_MAX, 0, zero_point=5)


def test_single_ties_against_fractions():
    batch = stimulus.constructed(stimulus.Space(("single",), bias=(0, 0)), 4000, seed=3)
    wanted = Counter()
    for case in batch:
        value = case.acc * case.multiplier * Fraction(2) ** (case.shift - 31)
        if value.denominator == 2 and case.min <= value + 0.5 + case.zero_point <= case.max:
            wanted[arithmetic.TIES, f"single, tie, {'-+'[value > 0]}", case.shift] += 1
    found = {key: n for key, n in arithmetic.sample(batch).items() if key[0] == arithmetic.TIES}
    assert len(wanted) > 20 and found == wanted


def test_directed_cases_reach_every_tie_and_plain_random_ones_do_not():
    bins = arithmetic.bins(FULL)
    ties = [each for each in bins if each[0] == arithmetic.TIES]
    hits = arithmetic.sample(directed.boundaries(FULL))
    assert len(set(bins)) == len(bins) and set(hits) <= set(bins)
    assert not Coverage(ties, hits).holes

    plain = directed.uniform(FULL, 50_000, np.random.default_rng(1))
    assert FULL.contains(plain).all()
    assert len(Coverage(ties, arithmetic.sample(plain)).holes) > 0.9 * len(ties)


def test_one_hole_is_never_shown_as_100_percent():
    assert share(99_999, 100_000, "bins") == "99.9% (99,999 of 100,000 bins)"
