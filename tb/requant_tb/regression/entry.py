"""The module that cocotb loads. It holds the tests of the task that was handed over.

Starting Python takes longer than a small task does. So before time begins, the simulator forks a
copy of itself for each other task of the launch: those share the start, and nothing after it.
"""

import atexit
import os
import signal
from pathlib import Path

from requant_tb.regression import directed, plan
from requant_tb.regression.harness import tests_of

TIMEOUT = 600  # seconds for a task that should take one


def _take_turns(folders: list[Path]) -> None:
    """Returns in each copy, one at a time, and at last in the original."""
    for folder in folders:
        if not (child := os.fork()):
            # Verilator's last act is to wait for its idle threads, which a copy does not have.
            atexit.register(os._exit, 0)
            signal.alarm(TIMEOUT)
            os.chdir(folder)
            os.environ["REQUANT_TASK"] = str(folder / "task")
            os.environ["COCOTB_RESULTS_FILE"] = str(folder / "results.xml")
            with (folder / "sim.log").open("w") as log:
                os.dup2(log.fileno(), 1)
                os.dup2(log.fileno(), 2)
            return
        if os.waitpid(child, 0)[1] == 0:
            (folder / "ended").touch()


_task = plan.handed_over()
globals().update(tests_of(_task.job))
if _others := plan.load(_task.folder / "others"):
    if not _task.job.lanes:
        prepared = directed.boundaries(_task.lane.space)  # once, and not in every copy
        prepared.expected(), prepared.saturated()
    _take_turns(_others)
Path("mutant").write_text(str(plan.handed_over().mutant))
