import pytest
from click.testing import CliRunner

from requant_tb import tools
from requant_tb.commands import requant
from requant_tb.errors import RequantError


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """A machine whose Verilator is too old, and whose installs are counted."""
    old = tmp_path / "verilator"
    old.write_text("#!/bin/sh\necho Verilator 5.006 2023-01-22\n")
    old.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("REQUANT_CACHE", str(tmp_path / "cache"))
    installs = []

    async def fetch(package, prefix):
        assert not prefix.exists()
        (prefix / "bin").mkdir(parents=True)
        installs.append(prefix)
        if len(installs) == 1:
            raise ConnectionError("cut off")

    monkeypatch.setattr(tools, "_fetch", fetch)
    return installs


def test_an_old_tool_is_passed_over_and_a_broken_install_is_repeated(machine):
    require = tools.require.__wrapped__
    with pytest.raises(RequantError, match=r"could not install verilator.*cut off"):
        require("verilator")
    assert require("verilator") == require("verilator") == str(machine[0] / "bin" / "verilator")
    assert len(machine) == 2


def test_explain_shows_each_rounding():
    done = CliRunner().invoke(requant, "explain --acc 0xFFFFFFFE --scale 0.25")
    rows = {line.split()[0]: line.split()[1:5] for line in done.output.splitlines() if line}
    assert rows["step"] == ["double", "double_up", "single", "float32"]
    assert rows["out"] == ["-1", "0", "0", "0"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--acc 1 --multiplier 1 --shift 31", "shift is 31; it must be in -31..30"),
        ("--acc 1.5 --scale 1", "'1.5' is not a decimal"),
        ("--acc 1", "give either multiplier and shift, or scale"),
    ],
)
def test_explain_refuses_bad_input(options, message):
    done = CliRunner().invoke(requant, f"explain {options}")
    assert done.exit_code == 2 and message in done.output
