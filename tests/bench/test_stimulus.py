import itertools
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from requant import DTYPES, ROUNDINGS
from requant_tb import shrink
from requant_tb.batch import Batch
from requant_tb.stimulus import RUNTIME, Space, constructed, corners, layer, typical


def ranges(low, high):
    return st.tuples(st.integers(low, high), st.integers(low, high)).map(sorted).map(tuple)


def signed(bits):
    return -(1 << bits - 1), (1 << bits - 1) - 1


spaces = st.builds(
    Space,
    dtypes=st.sampled_from([("int8",), ("uint8",), DTYPES]),
    acc=st.integers(8, 32).map(signed),
    bias=st.integers(1, 32).map(signed) | st.just((0, 0)),
    multiplier=ranges(-(2**31), 2**31 - 1),
    shift=ranges(-31, 30),
    zero_point=ranges(0, 127) | st.just(signed(32)),
    relu=st.booleans(),
    dead_channels=st.booleans(),
    overflow=st.booleans(),
)


@settings(max_examples=60)
@given(spaces, st.integers(1, 3000), st.integers(1, 20))
def test_stimulus_stays_in_its_space(space, count, hold):
    batch = constructed(space, count, 1, hold)
    assert len(batch) == count
    for each in (batch, layer(space, 3, 5), typical(space, 100)):
        assert space.contains(each).all()
    firsts = np.arange(count) // hold * hold
    assert (batch.columns[1:] == batch.columns[1:, firsts]).all()


def test_a_seed_fixes_the_cases():
    first, again, other = (constructed(Space(), 500, seed).columns for seed in (1, 1, 2))
    assert (first == again).all() and (first != other).any()


def test_ties_of_both_steps_in_both_signs_at_every_shift():
    batch = constructed(Space(), 200_000)
    steps = batch.trace()
    seen = (steps.saturated | steps.clamped) == 0
    right = np.maximum(-batch.shift, 0).astype(np.int64)
    first = seen & (steps.product % 2**31 == 2**30)
    second = seen & (right > 0) & (2 * (steps.high % 2**right) == 2**right)
    for negative in (False, True):
        side = (steps.product < 0) == negative
        assert set(batch.shift[first & side]) == set(range(-31, 31))
        assert set(batch.shift[second & side]) == set(range(-31, 0))
    assert set(steps.out) == set(range(-128, 128))
    assert steps.saturated.mean() < 0.25


def test_corners_reach_every_wrap_and_saturation():
    steps = corners(Space()).trace()
    for event in ("shift_wrapped", "multiply_saturated", "offset_wrapped", "narrow_saturated"):
        assert getattr(steps, event).any(), event


@pytest.mark.parametrize(("one", "other"), list(itertools.combinations(ROUNDINGS, 2)))
def test_any_two_roundings_differ_often(one, other):
    batch = constructed(RUNTIME, 20_000)
    assert (batch.expected(one) != batch.expected(other)).mean() > 0.02


def test_shrinking_finds_the_simplest_case_inside_the_space():
    def fails(batch):
        return batch.expected("double") != batch.expected("double_up")

    for space, simplest in ((RUNTIME, (-2, -1)), (replace(RUNTIME, shift=(-12, -5)), (-32, -5))):
        batch = constructed(space, 5000)
        case = shrink.simplest(batch[fails(batch)], space, fails).case(0)
        assert case == Batch.of(simplest[0], 1 << 30, simplest[1]).case(0)
