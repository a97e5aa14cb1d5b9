"""Every legal build is clean and exact, and an illegal one does not elaborate."""

import subprocess
import sys

import pytest
import yaml

from requant_tb import lint, paths, tools, unit
from requant_tb.regression import plan
from requant_tb.regression.launch import launch

# The regression has the shipped builds. These decode their roundings in the other ways.
UNSHIPPED = [
    unit.Config("float_right", False, ("float32",), False),
    unit.Config("single_left", True, ("single",), True),
    unit.Config("up_or_float", True, ("double_up", "float32"), False),
    unit.Config("no_double_right", False, ("single", "float32"), True),
]


@pytest.mark.parametrize("config", UNSHIPPED, ids=lambda config: config.name)
def test_other_builds(config, tmp_path):
    assert lint.complaints(unit.TOP, config.parameters, unit.sources()) == {}
    task = plan.Task(plan.Job(config), ("ties",), tmp_path, size=0.02, simulator="icarus")
    ((outcome,),) = launch([task])
    assert not outcome.error and outcome.scoreboard.cases > 1000


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("LANES", 0), ("LANES", 17), ("CHANNELS", 0), ("CHANNELS", 2049)),
        *(("LEFT_SHIFT", 2), ("ROUNDINGS", 0), ("ROUNDINGS", 17), ("INT16", 2)),
    ],
)
def test_illegal_parameter_stops_every_tool(name, value):
    said = lint.complaints(unit.TOP, {"LANES": 1, name: value}, unit.sources())
    named = [tool for tool, text in said.items() if f"{name}_must_be" in text]
    assert named == ["verilator", "iverilog", "yosys"], said


def test_lint_hears_a_warning_from_every_tool(changed_rtl):
    sources = changed_rtl("requant_lane.v", ".biased_o(biased)", ".biased_o(biased[30:0])")
    assert list(lint.complaints(unit.LANE, {}, sources)) == ["verilator", "iverilog", "yosys"]


def test_fusesoc_core(tmp_path):
    core = yaml.safe_load((paths.CHECKOUT / "requant.core").read_text())
    assert [paths.CHECKOUT / name for name in core["filesets"]["rtl"]["files"]] == unit.sources()

    # FuseSoC searches its whole root for cores, so it gets one without the checkout's build folder.
    for name in ("requant.core", "rtl"):
        (tmp_path / name).symlink_to(paths.CHECKOUT / name)
    tools.require("verilator")

    def run_lint(lanes):
        command = [sys.executable, "-m", "fusesoc.main", "--cores-root", ".", "run", "--clean"]
        command += ["--target", "lint", "requant", f"--LANES={lanes}"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    assert (done := run_lint(2)).returncode == 0, done.stderr
    assert (done := run_lint(17)).returncode != 0
    assert "LANES_must_be_1_to_16" in done.stdout + done.stderr
