import numpy as np
import pytest

from requant_tb.batch import Batch
from requant_tb.drivers import Fault, Observed
from requant_tb.scoreboard import Scoreboard, compare

BATCH = Batch.of([10, 20, 30, 1000], 1 << 30, 0)
RIGHT = [5, 10, 15, 127]


@pytest.mark.parametrize(
    ("out", "fault", "summary", "index", "mismatches"),
    [
        ([5, 11, 15, 127], None, "wrong results", 1, 1),
        ([5, 10, 15, 127 + 256], None, "wrong results", 3, 1),
        ([5, 15, 10, 127], None, "reordered results", 1, 2),
        ([5, 10, 15], None, "missing results", 3, 1),
        ([5, 15, 127], Fault.HANG, "missing results", 1, 3),
        ([], Fault.HANG, "missing results", 0, 4),
        ([*RIGHT, 127], None, "extra results", 4, 1),
        (RIGHT, Fault.EXTRA, "handshake", 4, 1),
        ([5], Fault.CHANGED, "handshake", 1, 1),
        ([5], Fault.WITHDRAWN, "handshake", 1, 1),
    ],
)
def test_each_kind_of_failure(out, fault, summary, index, mismatches):
    failure = compare(BATCH, Observed(np.array(out), fault=fault))
    assert failure.summary.startswith(summary)
    assert (failure.index, failure.mismatches) == (index, mismatches)


def test_the_saturation_flag_counts():
    assert compare(BATCH, Observed(np.array(RIGHT), np.array([0, 0, 0, 1]))) is None
    assert compare(BATCH, Observed(np.array(RIGHT), np.zeros(4))).index == 3


def test_a_scoreboard_needs_cases_and_keeps_the_first_failure():
    board = Scoreboard()
    with pytest.raises(AssertionError, match="no cases"):
        board.assert_passed()
    board.check(BATCH, RIGHT)
    board.assert_passed()
    board.check(BATCH, [5, 10, 16, 127])
    board.check(BATCH, [0, 0, 0, 0])
    assert (board.cases, board.mismatches) == (12, 5)
    with pytest.raises(AssertionError, match="acc 30, bias 0"):
        board.assert_passed()
