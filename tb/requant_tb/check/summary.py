"""A verdict as text, as JSON and as a page."""

import textwrap
from pathlib import Path
from typing import Any

from tabulate import tabulate

from requant_tb import page
from requant_tb.check import outside, ranges
from requant_tb.check.verdict import Verdict

WORDS = ("PASS", "FAIL", "NOT PROVED")  # by exit status
_OUTSIDE = "Inputs that no runtime produces. They count only with --strict"
_REGION_HEADERS = ("", "cases", "differ", "simplest")


def headline(verdict: Verdict) -> str:
    """It repeats every condition that the user or the design put on the result."""
    target, wiring = verdict.target, verdict.target.wiring
    settings = wiring.settings
    wanted = f"{settings.rounding} ({settings.dtype})"
    if verdict.mismatches:
        line = f"differs from {wanted} in {verdict.mismatches:,} of {verdict.cases:,} cases"
    else:
        line = f"matches {wanted} in {verdict.cases:,} cases"
        line += ", and is proved to in all" * (verdict.proof == "proved")
    terms = [f"{role}={low}..{high}" for role, (low, high) in ranges.declared(wiring).items()]
    if "shift" in wiring.pins and wiring.shift_style != "left":
        terms.append(f"shift style {wiring.shift_style}")
    if target.held:
        terms.append(f"{' '.join(target.held)} held until it drains")
        terms += [f"and set {settings.setup} clocks ahead"] * bool(settings.setup)
    return f"{settings.top} {line}" + f", with {', '.join(terms)}" * bool(terms)


def _diagnosis(verdict: Verdict) -> str:
    finding, explanation = verdict.finding, verdict.explanation
    if explanation and not finding.evidence.mismatches:
        return "\n".join(["Diagnosis: the fault is in the handshake.", *explanation.hints])
    hints = explanation.hints if explanation and not finding.candidates else []
    return "\n".join([str(finding), *hints])


def _proof(verdict: Verdict) -> str:
    return f"Proof ({verdict.proof}): {verdict.proof_reason}" if verdict.proof else ""


def _scope(verdict: Verdict) -> list[str]:
    covered = ", ".join(outside.covered(verdict.target))
    gaps = ", ".join(outside.not_covered(verdict.target)) or "nothing that the ports can carry"
    return [
        f"{'In scope' if verdict.mismatches else 'Covered'}: {covered}.",
        f"Not covered: {gaps}.",
    ]


def text(verdict: Verdict) -> str:
    parts = [
        textwrap.fill(line, 100, subsequent_indent="  ", break_on_hyphens=False)
        for line in _scope(verdict)
    ]
    if verdict.regions:
        parts.append(f"{_OUTSIDE}:\n{tabulate(verdict.regions, _REGION_HEADERS, intfmt=',')}")
    parts += [_proof(verdict), verdict.explanation.report if verdict.explanation else ""]
    parts += [_diagnosis(verdict), f"{WORDS[verdict.status]}: {headline(verdict)}"]
    return "\n\n".join(filter(None, parts))


def as_json(verdict: Verdict) -> dict[str, Any]:
    target, wiring, explanation = verdict.target, verdict.target.wiring, verdict.explanation
    found = verdict.finding.as_json()
    if explanation and not verdict.finding.evidence.mismatches:  # results were lost or repeated
        found |= {"consistent_with": [], "rule": None, "candidates": []}
    return {
        "verdict": WORDS[verdict.status],
        "cases": verdict.cases,
        "mismatches": verdict.mismatches,
        **found,
        "simplest": explanation.case._asdict() if explanation and explanation.case else None,
        "waves": str(explanation.folder) if explanation and explanation.folder else None,
        "proof": verdict.proof,
        "seed": verdict.seed,
        "ports": {role: pin.name for role, pin in wiring.pins.items()},
        "timing": wiring.timing,
        "latency": wiring.latency if "fixed" in wiring.timing else None,
        "lanes": wiring.lanes,
        "shared": wiring.shared,
        "held": target.held,
        "shift_style": wiring.shift_style,
        "ranges": ranges.declared(wiring),
        "covered": outside.covered(target),
        "not_covered": outside.not_covered(target),
        "outside": [region._asdict() for region in verdict.regions],
    }


def write_page(verdict: Verdict, path: Path) -> None:
    target, explanation = verdict.target, verdict.explanation
    ports = page.Table(("Role", "Port", "Bits", ""), target.rows())
    diagnosis = page.Section("Diagnosis", [page.Preformatted(_diagnosis(verdict))])
    sections = []
    if explanation:
        plain = page.Section("Failure", [page.Preformatted(explanation.report)])
        sections.append(page.failure(explanation.folder) if explanation.folder else plain)
    if verdict.proof:
        sections.append(page.Section("Proof", [_proof(verdict)]))
    sections.append(page.Section("Ports", [f"Timing: {target.timing()}.", ports]))
    sections.append(page.Section("Scope", _scope(verdict)))
    if verdict.regions:
        sections.append(
            page.Section("Outside", [f"{_OUTSIDE}.", page.Table(_REGION_HEADERS, verdict.regions)])
        )
    title = f"requant check: {target.design.name}"
    page.write(path, title, WORDS[verdict.status], headline(verdict), sections, summary=diagnosis)
