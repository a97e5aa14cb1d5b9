"""Choose the tests, run them through pytest, and collect what they found."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from requant_tb import debug, paths, tools
from requant_tb.batch import Batch
from requant_tb.design import space_of
from requant_tb.errors import RequantError
from requant_tb.regression import plan
from requant_tb.regression.harness import tests_of
from requant_tb.regression.launch import launch, wave_file

Results = list[tuple[plan.Task, list[plan.Outcome]]]


def regular_tests(job: plan.Job) -> tuple[str, ...]:
    return tuple(name for name in tests_of(job) if name != "vectors")


def select(
    pattern: str, folder: Path, vectors: Batch | None = None, **options: Any
) -> list[plan.Task]:
    """The tests whose `job.test` matches one of the comma-separated regular expressions."""
    try:
        wanted = re.compile(pattern.replace(",", "|"))
    except re.error as error:
        raise RequantError(
            f"the test filter {pattern!r} is no regular expression: {error}"
        ) from None
    tasks = []
    for job in plan.JOBS:
        names = regular_tests(job) if vectors is None else tests_of(job).keys() & {"vectors"}
        if tests := tuple(name for name in names if wanted.search(f"{job.name}.{name}")):
            tasks.append(plan.Task(job, tests, folder / job.name, vectors=vectors, **options))
    if not tasks:
        jobs = ", ".join(job.name for job in plan.JOBS)
        known = ", ".join(sorted({name for job in plan.JOBS for name in regular_tests(job)}))
        raise RequantError(f"no test matches {pattern!r}.\nJobs: {jobs}\nTests: {known}")
    if vectors is None:
        return tasks
    # The first job is the most capable one that the filter leaves.
    inside = space_of(tasks[0].job.config).contains(vectors)
    if not inside.all():
        case = vectors.case(int(inside.argmin()))
        raise RequantError(f"{tasks[0].job.name} is not built for {case}")
    return tasks[:1]


def run(tasks: Sequence[plan.Task], folder: Path) -> Results:
    """Run until the first failure. pytest's own output and its JUnit XML are left in `folder`."""
    tools.require("iverilog" if tasks[0].simulator == "icarus" else "verilator")
    for task in tasks:
        shutil.rmtree(task.folder, ignore_errors=True)
    plan.save(tasks, folder / "tasks")
    command = [sys.executable, "-m", "pytest", str(Path(__file__).with_name("test_jobs.py"))]
    command += ["--config-file", os.devnull, "--rootdir", str(folder), "-p", "no:cacheprovider"]
    command += ["--exitfirst", "--junitxml", str(folder / "junit.xml"), "-p", "xdist"]
    command += ["--numprocesses=auto", f"--maxprocesses={len(tasks)}", "--maxschedchunk=1"] * (
        len(tasks) > 1
    )
    env = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    env |= {"REQUANT_TASK": str(folder / "tasks"), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    with (folder / "pytest.log").open("w") as log:
        status = subprocess.run(command, env=env, stdout=log, stderr=log, check=False).returncode

    verdicts = [(task, task.folder / "verdict") for task in tasks]
    results = [(task, plan.load(path)) for task, path in verdicts if path.exists()]
    for _, verdict in results:
        if isinstance(verdict, RequantError):
            raise verdict
    if not first_failure(results) and (status or len(results) < len(tasks)):
        raise RequantError(f"pytest did not finish; see {folder / 'pytest.log'}")
    return results


def first_failure(results: Results) -> tuple[plan.Task, plan.Outcome] | None:
    return next(((task, o) for task, outcomes in results for o in outcomes if o.error), None)


def report(task: plan.Task, outcome: plan.Outcome) -> tuple[str, str]:
    """A failure as text, with the command that replays it, and the stage that is at fault."""
    name = f"{task.job.name}.{outcome.test}"
    finding = _investigate(task, outcome)
    replay = ["requant", "sim"]
    if (
        finding.failure
        and finding.failure.is_value
        and (len(finding.failure.batch) == 1 or task.vectors)
    ):
        replay += ["--test", f"lane_{task.job.config.name}.vectors"]
        replay += ["--vectors", paths.shown(finding.cases)]
    else:
        replay += ["--test", name, "--seed", str(task.seed)]
        replay += ["--size", str(task.size)] * (task.size != 1)
        replay += ["--simulator", task.simulator] * (task.simulator != "verilator")
    replay += ["--rtl", paths.shown(task.rtl)] if task.rtl else []
    return f"FAIL {name}: {outcome.error}\n\n{finding.text(shlex.join(replay))}", finding.stage


def _investigate(task: plan.Task, outcome: plan.Outcome) -> debug.Finding:
    """Shrink the failure on the bare lane if it happens there; or else record its test again."""
    failure = outcome.scoreboard.failure
    if failure and (finding := debug.investigate(task.lane, failure)):
        return finding
    folder = debug.fresh_folder()
    again = replace(task, waves=True, tests=(outcome.test,), folder=folder / "run")
    ((repeated,),) = launch([again])
    finding = debug.Finding(failure, folder, "", str(failure or ""))
    if repeated.scene:
        failure = repeated.scoreboard.failure
        finding = debug.examine(task.lane, failure, wave_file(again), repeated.scene, folder)
    shutil.rmtree(again.folder)
    return finding
