"""`assert_requantized`."""

import numpy as np
import pytest

from requant import requantize
from requant.testing import assert_requantized

ACC = np.arange(-40, 40).reshape(2, -1)
LAYER = {"multiplier": [1 << 30, 1 << 29], "shift": -1, "axis": 0}


def failure(actual, *operands, **arguments):
    with pytest.raises(AssertionError) as raised:
        assert_requantized(actual, *operands, **arguments)
    return str(raised.value).splitlines()


def test_a_failure_counts_shows_operands_and_names_the_rounding():
    actual = requantize(ACC, **LAYER, rounding="double_up")
    assert_requantized(actual, ACC, **LAYER, rounding="double_up")
    lines = failure(actual, ACC, **LAYER)
    assert lines[0] == "20 of 80 results differ from rounding='double'"
    assert lines[1] == "  [0, 1] got -9, expected -10: acc=-39, multiplier=1073741824, shift=-1"
    assert lines[-2:] == ["  and 15 more", "Every result matches rounding='double_up'."]


def test_a_result_that_no_rounding_gives():
    assert failure(9, 4, scale=0.5, clamp=(0, 50))[1:] == [
        "  [] got 9, expected 2: acc=4, scale=0.5, low=0, high=50",
        "No other rounding matches: double_up misses 1, single misses 1, float32 misses 1.",
    ]


@pytest.mark.parametrize(
    ("actual", "acc"),
    [
        (0, [0, 0]),
        ([], []),
        ([np.nan], [0]),
        (np.uint8([255]), [-1]),
        (np.ma.array([5], mask=True), [5]),
    ],
)
def test_near_misses_do_not_pass(actual, acc):
    assert failure(actual, acc, scale=1)
