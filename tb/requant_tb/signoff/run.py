"""Run the stages, and write the report."""

import time
from collections.abc import Callable, Collection
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from requant_tb import page
from requant_tb.errors import RequantError
from requant_tb.signoff import faults, proofs, simulation, testplan
from requant_tb.signoff.stage import Findings, Gate, Settings

# Each stage, and the tool that it brings in. The report has this order too.
STAGES: dict[str, tuple[Callable[[Settings], Findings], str]] = {
    "coverage": (simulation.coverage, "verilator"),
    "mutants": (faults.mutants, "yosys"),
    "proofs": (proofs.proofs, "yosys"),
    "icarus": (simulation.icarus, "iverilog"),
    "seeds": (simulation.seeds, "verilator"),
    "bulk": (simulation.bulk, "verilator"),
}


class Report(NamedTuple):
    verdict: str  # PASS, FAIL, or INCOMPLETE if all that ran passed
    headline: str
    gates: list[Gate]
    page: Path


def run(settings: Settings, chosen: Collection[str], say: Callable[[str], None]) -> Report:
    """A regression that fails ends the run: figures of a broken unit would mean nothing."""
    found, seconds, notes, tools = Findings(), {}, [], {"verilator"}
    for name in filter(chosen.__contains__, STAGES):
        (stage, tool), start = STAGES[name], time.monotonic()
        say(f"{name} ...")
        try:
            latest = stage(settings)
        except RequantError as error:
            notes.append(f"The stage {name} broke off: {error}")
            continue
        found.merge(latest)
        for gate in latest.gates:
            say(f"  {'pass' if gate.passed else 'FAIL'}  {gate.name}: {gate.measured}")
        tools.add(tool)
        seconds[name] = round(time.monotonic() - start)
        if any(_simulated(test) and not passed for test, passed in found.tests.items()):
            break
    failed = [gate.name for gate in found.gates if not gate.passed]
    if missing := [name for name in STAGES if name not in seconds]:
        notes.insert(0, f"Not run to the end: {', '.join(missing)}.")
    plan = testplan.findings(found.tests)
    if not missing:
        found.gates += plan.gates
        failed += [gate.name for gate in plan.gates if not gate.passed]
    verdict = "FAIL" if failed else "INCOMPLETE" if missing else "PASS"
    missed = [f"Missed: {'; '.join(failed)}."] * bool(failed)
    headline = " ".join([*missed, *notes]) or "Every target is met."

    report = Report(verdict, headline, found.gates, settings.folder / "report.html")
    rows = [(*gate[:-1], page.Mark(gate.passed)) for gate in found.gates]
    summary = page.Section("Targets", [page.Table(("Check", "Target", "Measured", "Result"), rows)])
    times = page.Table(("Stage", "Seconds"), [*seconds.items(), ("all", sum(seconds.values()))])
    sections = [*plan.sections, *found.sections, page.Section("Run time", [times])]
    packages = ("cocotb", "cocotbext-axi", *("bitwuzla", "z3-solver") * ("yosys" in tools))
    title = "requant sign-off"
    page.write(report.page, title, verdict, headline, sections, sorted(tools), packages, summary)
    _junit(found.gates, missing, settings.folder / "junit.xml")
    return report


def _simulated(test: str) -> bool:
    return test.startswith(("lane.", "top.", "bulk"))


def _junit(gates: list[Gate], missing: list[str], path: Path) -> None:
    cases = [*gates, *(Gate(name, "runs", "did not run to its end", False) for name in missing)]
    failures = str(sum(not gate.passed for gate in cases))
    suite = ElementTree.Element(
        "testsuite", name="signoff", tests=str(len(cases)), failures=failures
    )
    for gate in cases:
        case = ElementTree.SubElement(suite, "testcase", classname="signoff", name=gate.name)
        ElementTree.SubElement(
            case, "system-out" if gate.passed else "failure"
        ).text = gate.measured
    ElementTree.ElementTree(suite).write(path, "utf-8", xml_declaration=True)
