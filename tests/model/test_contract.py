"""The model against the contract's formulas, written here in fractions and real float32."""

import math
from fractions import Fraction

import numpy as np
import pytest

import requant
from requant_tb import stimulus

MIN, MAX = -(2**31), 2**31 - 1


def wrap(x):
    return (x + 2**31) % 2**32 - 2**31


def up(x, n):
    return math.floor(Fraction(x, 2**n) + Fraction(1, 2))


def away(x, n):
    return up(x, n) if x >= 0 else -up(-x, n)


def contract(case):
    """(result, saturation flag)"""
    x, m, z, multiply_saturated = (
        wrap(case.acc + case.bias),
        case.multiplier,
        case.zero_point,
        False,
    )
    if case.rounding == "single":
        value = up(x * m, 31 - case.shift) + z
    elif case.rounding == "float32":
        value = (
            int(np.rint(np.float32(x) * (np.float32(m) * np.float32(2.0 ** (case.shift - 31))))) + z
        )
    else:
        high = up(wrap(x << max(case.shift, 0)) * m, 31)
        multiply_saturated = high > MAX
        second = away if case.rounding == "double" else up
        value = wrap(second(min(high, MAX), max(-case.shift, 0)) + z)
    info = np.iinfo(case.dtype)
    flag = multiply_saturated or not info.min <= value <= info.max
    return min(max(value, case.min), case.max), flag


@pytest.mark.parametrize("dtype", requant.DTYPES)
@pytest.mark.parametrize("rounding", requant.ROUNDINGS)
def test_results_and_flag(rounding, dtype):
    space = stimulus.Space((rounding,), (dtype,))
    for batch in (stimulus.corners(space)[::5], stimulus.constructed(space, 2000)):
        out, flags = map(list, zip(*map(contract, batch), strict=True))
        assert batch.expected().tolist() == batch.trace().out.tolist() == out
        assert batch.saturated().tolist() == flags
        assert [case.trace().out for case in batch[:200]] == out[:200]


def test_the_corners_of_the_neon_sequence():
    assert requant.requantize(MAX, MAX, 0, zero_point=2, dtype=np.uint8) == 0
    assert requant.trace(MAX, MAX, 0, zero_point=2).offset_wrapped
    assert requant.trace(MIN, MIN, -31).saturated and requant.requantize(MIN, MIN, -31) == 1
    assert requant.trace(MAX, 1 << 30, 0, bias=1).bias_wrapped
    assert requant.trace(1 << 30, 1 << 30, 2).shift_wrapped
    assert requant.rescale(1 << 30, 1 << 30, 2) == 0
    assert requant.rescale(1 << 30, 1 << 30, 2, rounding="single") == MAX
    clamped = requant.trace(100, 1 << 30, 0, clamp=(0, 6))
    assert (clamped.out, clamped.clamped, clamped.saturated) == (6, 1, 0)


def test_float32_rounds_the_scale_first():
    assert requant.requantize(5, scale=0.7, rounding="float32") == 4
    assert requant.trace(1, scale=0.7, rounding="float32").product == int(np.float32(0.7) * 2.0**31)
