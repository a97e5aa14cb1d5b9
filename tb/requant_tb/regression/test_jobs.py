"""The pytest side of the regression: one test for each job. `run` starts it."""

import pytest

from requant_tb.errors import RequantError
from requant_tb.regression import plan
from requant_tb.regression.launch import launch


@pytest.mark.parametrize("task", plan.handed_over(), ids=lambda task: task.job.name)
def test_job(task: plan.Task) -> None:
    try:
        (outcomes,) = launch([task])
    except RequantError as error:
        plan.save(error, task.folder / "verdict")
        raise
    plan.save(outcomes, task.folder / "verdict")
    for outcome in outcomes:
        assert not outcome.error, f"{outcome.test}: {outcome.error}"
