"""Each gate of sign-off can fail, and only a whole run with every gate met is a pass."""

import fnmatch
import re
import shutil
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest

from requant_tb import paths, unit
from requant_tb.commands import signoff
from requant_tb.errors import RequantError
from requant_tb.formal import suite
from requant_tb.formal.outcome import Outcome
from requant_tb.regression.plan import JOBS
from requant_tb.regression.run import regular_tests
from requant_tb.signoff import faults, mutants, proofs, run, testplan
from requant_tb.signoff.mutation import Kill
from requant_tb.signoff.stage import Findings, Gate, Settings

TESTS = [
    *{f"{job.kind}.{test}" for job in JOBS for test in regular_tests(job)},
    *(f"proof.{name}" for name in suite.proofs()),
    *("bulk", "icarus", "mutants", "coverage.line"),
]


@pytest.fixture
def sign_off(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda stages, **more: run.run(
        Settings(paths.output("signoff"), 19, **more), stages, print
    )


def test_the_testplan_and_the_tests_name_each_other():
    patterns = [pattern for point in testplan.points() for pattern in point["tests"]]
    assert [p for p in patterns if not fnmatch.filter(TESTS, p)] == []
    assert [t for t in TESTS if not any(fnmatch.fnmatch(t, p) for p in patterns)] == []

    passed = dict.fromkeys(TESTS, True)
    assert testplan.findings(passed).gates[0].passed
    assert not testplan.findings(passed | {"top.reset": False}).gates[0].passed
    del passed["top.reset"]
    assert not testplan.findings(passed).gates[0].passed


def test_verdicts(sign_off, monkeypatch):
    def stage(passed):
        found = Findings([Gate("A gate", "", "", passed)], [], dict.fromkeys(TESTS, True))
        return lambda settings: found, "verilator"

    def broken(settings):
        raise RequantError("no such tool")

    assert tuple(run.STAGES) == signoff.STAGES
    monkeypatch.setattr(run, "STAGES", dict.fromkeys(run.STAGES, stage(True)))
    assert sign_off(run.STAGES).verdict == "PASS"
    assert sign_off(["bulk"]).verdict == "INCOMPLETE"
    run.STAGES["proofs"] = broken, "verilator"
    report = sign_off(run.STAGES)
    assert report.verdict == "INCOMPLETE" and "no such tool" in report.page.read_text()
    run.STAGES["mutants"] = stage(False)
    assert sign_off(run.STAGES).verdict == "FAIL"
    junit = ElementTree.parse(report.page.with_name("junit.xml"))
    assert [case.get("name") for case in junit.findall("*[failure]")] == ["A gate", "proofs"]


@pytest.mark.parametrize(
    ("count", "verdict", "passed"),
    [
        (200, "proved", True),
        (199, "proved", False),
        (200, "gave up", False),
        (200, "refuted", False),
    ],
)
def test_a_survivor_needs_a_proof(count, verdict, passed):
    survivor, *others = made = mutants.every(unit.sources())[:count]
    kills = {mutant.number: Kill("ties", 5) for mutant in others}
    found = faults.findings(made, [], kills, {}, {survivor.number: Outcome(verdict)})
    assert found.gates[0].passed == passed


def test_proofs_must_all_be_there_and_pass():
    row = dict.fromkeys(("name", "claim", "reason", "cover", "fault", "verdict"), "proved")
    row |= dict(covered=True, fault_caught=True, passed=True, seconds=1)

    def passed(rows, complete=True):
        return proofs.findings(dict(proofs=rows, complete=complete, assumptions=[])).gates[0].passed

    assert passed([row])
    assert not (passed([]) or passed([row], False) or passed([row | {"passed": False}, row]))


def test_one_test_alone_leaves_holes(sign_off):
    report = sign_off(["coverage"], tests="lane_double_right.boundaries")
    gates = {gate.name: gate.passed for gate in report.gates}
    assert report.verdict == "FAIL" and gates["Regression"]
    assert not (
        gates["Functional coverage"] or gates["Toggle coverage"] or gates["Branch coverage"]
    )
    assert "requant_lane.v" in report.page.read_text().partition("Not covered")[2]


def test_seeds_and_bulk(sign_off):
    report = sign_off(["seeds", "bulk"], tests="lane_double_right.ties", seeds=3, results=5000)
    assert [(gate.measured, gate.passed) for gate in report.gates] == [
        ("3 tests, 18,000 results, 0 failed", True),
        ("those seeds began in 2 random states of each build", True),
        ("5,000 results", True),
    ]


def test_an_unknown_output_fails_on_icarus_with_waves(sign_off, tmp_path):
    source = shutil.copytree(paths.RTL, tmp_path / "rtl") / "requant_axil.v"
    text, count = re.subn(r"s_axil_rdata +<= 32'd0;", "", source.read_text())
    assert count == 1
    source.write_text(text)
    report = sign_off(["icarus", "seeds"], tests="axis1_double.throughput", rtl=source.parent)
    assert report.verdict == "FAIL" and len(report.gates) == 1
    html = report.page.read_text()
    assert "an output was X or Z: s_axil_rdata" in html and "--simulator icarus" in html
    links = [unquote(link) for link in re.findall(r'href="(\./[^"]*)"', html)]
    assert "./failure1/failure.vcd" in links
    assert all((report.page.parent / link).exists() for link in links)
