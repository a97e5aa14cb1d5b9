"""Run `requant check` in this process, in a folder of its own."""

import json
from pathlib import Path
from typing import NamedTuple

import pytest
from checking import DESIGNS
from click.testing import CliRunner

from requant_tb.commands import requant


class Run(NamedTuple):
    status: int
    text: str
    json: dict


@pytest.fixture
def check(tmp_path, monkeypatch):
    """check(top, options..., fault=N), for a module of designs/ unless `files` are given."""
    monkeypatch.chdir(tmp_path)

    def run(top, *options, fault=0, files=None):
        Path("fault.txt").write_text(str(fault))
        if files is None:
            own = DESIGNS / f"{top}.sv"
            files = [own if own.exists() else DESIGNS / "styles.sv", DESIGNS / "arithmetic.sv"]
            files += ["-DLANES=3"]
        words = ["check", *files, "--top", top, "--json", "--count", 1, *options]
        result = CliRunner().invoke(requant, list(map(str, words)), catch_exceptions=False)
        return Run(result.exit_code, result.stderr, json.loads(result.stdout or "{}"))

    return run
