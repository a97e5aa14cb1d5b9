"""Build one job and run its cocotb tests."""

import contextlib
import os
import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path
from unittest import mock
from xml.etree import ElementTree

from cocotb_tools import config as cocotb_config
from cocotb_tools.runner import get_runner

from requant_tb import build, tools, unit
from requant_tb.design import BENCH, HDL, unit_sources
from requant_tb.errors import RequantError
from requant_tb.regression import plan


def launch(tasks: Sequence[plan.Task]) -> list[list[plan.Outcome]]:
    """Each task's outcomes, up to its first failure. A run that breaks off is an error.

    The tasks share a build, a list of tests and an initial state: see `entry`.
    """
    for task in tasks:
        shutil.rmtree(task.folder, ignore_errors=True)
        task.folder.mkdir(parents=True)
        plan.save(task, task.folder / "task")
    task = tasks[-1]
    top, built = _compile(task)
    plan.save([each.folder for each in tasks[:-1]], task.folder / "others")
    # What has no reset starts as junk, as it does in silicon. That would count as toggles, though.
    junk = ["+verilator+rand+reset+2", f"+verilator+seed+{task.power_up}"]
    # cocotb lets the caller's environment override its arguments, so it gets a clean one.
    env = {k: v for k, v in os.environ.items() if not k.startswith(("COCOTB_", "PYTEST_", "WAVES"))}
    env |= {"REQUANT_TASK": str(task.folder / "task"), "COCOTB_REWRITE_ASSERTION_FILES": ""}
    env |= {
        "COCOTB_LOG_LEVEL": os.environ.get("COCOTB_LOG_LEVEL", "INFO"),
        "COCOTB_MAX_FAILURES": "1",
    }
    runner = get_runner(task.simulator)
    with (
        mock.patch.dict(os.environ, env, clear=True),
        contextlib.suppress(RuntimeError, SystemExit),
    ):
        runner.test(
            f"{__package__}.entry",
            top,
            hdl_toplevel_lang="verilog",
            test_filter=rf"\.({'|'.join(task.tests)})$",
            seed=task.seed,
            waves=task.waves,
            build_dir=built,
            test_dir=task.folder,
            results_xml=str(task.folder / "results.xml"),
            log_file=task.folder / "sim.log",
            plusargs=[] if task.code_coverage else junk,
        )
        (task.folder / "ended").touch()
    return [_outcomes(each) for each in tasks]


def _outcomes(task: plan.Task) -> list[plan.Outcome]:
    saved = (task.folder / f"{test}.outcome" for test in task.tests)
    outcomes: list[plan.Outcome] = [plan.load(path) for path in saved if path.exists()]
    failed = any(outcome.error for outcome in outcomes)
    # cocotb returns normally when no test ran at all, so count them.
    passed = len(outcomes) == len(task.tests) and _all_passed(task.folder / "results.xml")
    if not ((task.folder / "ended").exists() and (failed or passed)):
        log = task.folder / "sim.log"
        last = "\n".join(log.read_text(errors="replace").splitlines()[-8:])
        raise RequantError(
            f"the simulation of {task.job.name} broke off. The end of {log}:\n{last}"
        )
    return outcomes


def wave_file(task: plan.Task) -> Path:
    return task.folder / ("dump.vcd" if task.simulator == "verilator" else "dump.fst")


def _all_passed(results: Path) -> bool:
    found = ElementTree.parse(results) if results.exists() else None
    return found is not None and not [*found.iter("failure"), *found.iter("error")]


def _compile(task: plan.Task) -> tuple[str, Path]:
    """The top module, and the folder that holds the simulator."""
    job = task.job
    if job.lanes:
        top, sources, flags = unit.TOP, unit_sources(task.rtl), []
        parameters = job.config.parameters | {"LANES": job.lanes, "CHANNELS": job.channels}
    else:
        top, flags, parameters = "requant_cocotb_bench", [*task.lane.flags], {}
        sources = (HDL / f"{top}.v", *BENCH, *task.lane.sources)

    if task.simulator == "icarus":
        tools.require("iverilog")
        flags += [f"-P{top}.{name}={value}" for name, value in parameters.items()]
        flags += [f"-DDUMP={top}", "-s", "requant_dump", str(HDL / "requant_dump.v")] * task.waves
        build.icarus(top, sources, flags, task.folder)
        return top, task.folder

    flags += [f"-G{name}={value}" for name, value in parameters.items()]
    flags += ["--vpi", str(HDL / "cocotb.vlt"), *["--trace"] * task.waves]
    if task.code_coverage:
        flags += ["--coverage-line", "--coverage-toggle", "--coverage-max-width", "4096"]
    libraries = shlex.quote(str(cocotb_config.libs_dir))
    make = [
        "OPT_FAST=-O1",
        f"USER_LDLIBS=-Wl,-rpath,{libraries} -L{libraries} -lcocotbvpi_verilator",
    ]
    main = cocotb_config.share_dir / "lib" / "verilator" / "verilator.cpp"
    return top, build.verilate(top, sources, flags, main, make).parent
