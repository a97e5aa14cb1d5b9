"""The example of a user's own cocotb bench, on a right design and on a wrong one."""

import subprocess
import sys

from checking import EXAMPLES


def run(folder, *parameters):
    command = [sys.executable, EXAMPLES / "own_bench.py", *parameters]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_it_passes_and_catches_a_planted_fault(tmp_path):
    assert run(tmp_path).returncode == 0
    wrong = run(tmp_path, "TIES_AWAY=0")
    assert wrong.returncode == 1 and "before any rounding: -" in wrong.stdout
