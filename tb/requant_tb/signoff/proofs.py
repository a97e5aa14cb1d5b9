"""The stage that runs `requant formal`. It never reuses an earlier run's results."""

import json
import subprocess
import sys
from typing import Any

from requant_tb import page
from requant_tb.errors import RequantError
from requant_tb.signoff.stage import Findings, Gate, Settings


def proofs(settings: Settings) -> Findings:
    command = [sys.executable, "-m", "requant_tb", "formal"]
    done = subprocess.run(command, cwd=settings.folder, capture_output=True, text=True, check=False)
    file = settings.folder / "build" / "formal" / "results.json"
    if not file.exists():
        raise RequantError(f"requant formal gave no results: {done.stderr.strip()}")
    return findings(json.loads(file.read_text()))


def findings(results: dict[str, Any]) -> Findings:
    found, rows = Findings(), []
    for proof in results["proofs"]:
        found.note(f"proof.{proof['name']}", proof["passed"])
        verdict = ": ".join(filter(None, (proof["verdict"], proof["reason"])))
        rows.append(
            (
                proof["name"],
                page.Mark(proof["verdict"] == "proved", verdict),
                proof["claim"],
                proof["cover"],
                page.Mark(proof["covered"], "met" if proof["covered"] else "NO"),
                proof["fault"],
                page.Mark(proof["fault_caught"], "caught" if proof["fault_caught"] else "NO"),
                proof["seconds"],
            )
        )
    measured = f"{sum(found.tests.values())} of {len(rows)}"
    passed = bool(rows) and all(found.tests.values()) and results["complete"]
    found.gates.append(Gate("Proofs", "all, with cover and planted fault", measured, passed))
    blocks = [
        page.Table(
            ("Proof", "Verdict", "Claim", "Cover", "", "Planted fault", "", "Seconds"), rows
        ),
        page.Table(("Assumed",), [(text,) for text in results["assumptions"]]),
    ]
    found.sections.append(page.Section("Proofs", blocks))
    return found
