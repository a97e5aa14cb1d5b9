"""`requant formal` and the judge of mutants. `make formal` runs the proofs themselves."""

import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from requant_tb import paths, unit
from requant_tb.commands import requant
from requant_tb.formal import suite
from requant_tb.formal.mutants import judge


@pytest.fixture
def formal(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*options):
        done = CliRunner().invoke(requant, ["formal", "--jobs=1", *options])
        file = Path("build/formal/results.json")
        return done.exit_code, done.output, json.loads(file.read_text()) if file.exists() else None

    return run


def test_results_are_written_and_a_time_out_fails(formal):
    status, text, results = formal("--only", "model.fl")
    assert (status, results["passed"], results["complete"]) == (0, True, False)
    assert results["assumptions"] and "PASS: 1 of 1" in text
    status, text, results = formal("--only", "model.fl", "--seconds=1e-6")
    assert (status, results["passed"], results["proofs"][0]["verdict"]) == (2, False, "gave up")
    assert "NOT PROVED" in text


def test_no_proof_is_no_pass(formal):
    status, text, results = formal("--only", "nothing")
    assert (status, results) == (2, None) and "lane.full.float32" in text


@pytest.mark.parametrize(
    "change",
    [
        {"covered": lambda deadline: False},
        {"broken": lambda fault, deadline: None},
        {"broken": lambda fault, deadline: "false"},
    ],
)
def test_an_empty_proof_or_a_missed_fault_is_no_pass(monkeypatch, change):
    proof = suite.Proof(
        "p", "", "", "", lambda fault, deadline: fault or None, lambda deadline: True
    )
    monkeypatch.setattr(suite, "proofs", lambda: {"good": proof, "bad": proof._replace(**change)})
    assert suite.run("good", 1)["passed"] and not suite.run("bad", 1)["passed"]


@pytest.mark.parametrize(
    ("module", "old", "new", "verdict"),
    [
        ("scale", "!sign && product_i[62]", "product_i[63:61] == 3'b010", "proved"),
        ("product", "high_low_q[WIDTH-1], high_low_q", "1'b0, high_low_q", "refuted"),
        ("lane", "!out_valid_o || out_ready_i", "out_ready_i", "refuted"),
        ("fifo", "if (in_valid_i) memory", "memory", "proved"),
        ("registers", "<= DEPTH", "< DEPTH", "refuted"),
    ],
)
def test_the_judge_tells_equivalent_mutants_from_others(tmp_path, module, old, new, verdict):
    file = shutil.copytree(paths.RTL, tmp_path / "rtl") / f"requant_{module}.v"
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))
    top = module in ("fifo", "registers")
    found = judge(file.parent, unit.CONFIGS["double_right"], top, lanes=1, seconds=300)
    assert found.verdict == verdict, found.reason
