"""The verdict on a log: what matched, the simplest case that did not, and the diagnosis."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from requant import DTYPES, ROUNDINGS
from requant.schemes import STEPS
from requant_tb import report
from requant_tb.batch import TYPE_LIMITS
from requant_tb.casefile import Log
from requant_tb.diagnosis import reach
from requant_tb.diagnosis.evidence import Diagnosis
from requant_tb.diagnosis.finding import Finding, conclude
from requant_tb.errors import RequantError
from requant_tb.shrink import cost


class Identification:
    def __init__(self, path: Path, log: Log, shift_style: str) -> None:
        if log.out is None:
            raise RequantError(f"{path}: no column is named out, so there are no results to check")
        self.log, self.out, self.shift_style = log, log.out, shift_style
        self.expected = log.batch.expected()
        self.wrong = np.flatnonzero(self.out != self.expected)
        self.mismatches = len(self.wrong)
        low, high = TYPE_LIMITS[:, log.batch.dtype[self.wrong]]
        is_foreign = (self.out[self.wrong] < low) | (self.out[self.wrong] > high)
        self.foreign = self.wrong[is_foreign]  # results that do not fit their type
        self._refuse_lost_signs(path, (high - low + 1)[is_foreign])
        self.findings = {
            ROUNDINGS[code]: self._diagnose(ROUNDINGS[code], log.batch.rounding == code)
            for code in np.flatnonzero(np.bincount(log.batch.rounding))
        }
        self.not_covered = reach.not_covered(log.batch)

    def _refuse_lost_signs(self, path: Path, period: NDArray[Any]) -> None:
        """-1 printed as 255 is more likely a slip in the log than in the design."""
        out, expected = self.out[self.foreign], self.expected[self.foreign]
        has_lost_sign = abs(abs(out - expected.astype(np.int64)) - period) <= 1
        if has_lost_sign.any() and (abs(out) < period).all() and has_lost_sign.mean() > 0.9:
            at = self.foreign[has_lost_sign.argmax()]
            raise RequantError(
                f"{path}: {self.log.locate(at)}: out is {self.out[at]}, which is outside "
                f"{DTYPES[self.log.batch.dtype[at]]}, where the model has {self.expected[at]}. "
                "Print out with the sign of its type, or give --dtype"
            )

    def _diagnose(self, rounding: str, rows: NDArray[np.bool_]) -> Finding:
        batch = self.log.batch if rows.all() else self.log.batch[rows]
        evidence = Diagnosis(rounding, patience=math.inf)
        evidence.add(batch, self.out[rows], self.expected[rows])
        return conclude(evidence, reach.space(batch, self.log.given), self.shift_style)

    def _simplest(self) -> int:
        return int(self.wrong[cost(self.log.batch[self.wrong]).argmin()])

    def as_json(self) -> dict[str, Any]:
        findings = {name: finding.as_json() for name, finding in self.findings.items()}
        first, *others = findings.values()
        result = {"cases": len(self.out), "mismatches": self.mismatches}
        if others:
            fits = [set(each["consistent_with"]) for each in findings.values()]
            common = [name for name in ROUNDINGS if name in set.intersection(*fits)]
            first = {"consistent_with": common, "rule": None, "by_rounding": findings}
        simplest = None
        if self.mismatches:
            at = self._simplest()
            results = {"expected": int(self.expected[at]), "out": int(self.out[at])}
            simplest = {
                "place": self.log.locate(at),
                **self.log.batch.case(at)._asdict(),
                **results,
            }
        limits = {"not_covered": self.not_covered, "ignored_columns": self.log.ignored}
        return result | first | {"simplest": simplest} | limits

    def __str__(self) -> str:
        batch = self.log.batch
        types = ", ".join(DTYPES[code] for code in np.flatnonzero(np.bincount(batch.dtype)))
        wanted = f"{', '.join(self.findings)} ({types})"
        if self.mismatches:
            parts = [f"MISMATCH: {self.mismatches:,} of {len(batch):,} cases differ from {wanted}."]
            parts += self._failure()
        else:
            parts = [f"MATCH: {len(batch):,} of {len(batch):,} cases agree with {wanted}."]
        for name, finding in self.findings.items():
            parts.append(
                f"The cases that ask for {name}:\n" * (len(self.findings) > 1) + str(finding)
            )
        notes = [f"Covered: {reach.covered(batch, self.log.given, self.shift_style)}."]
        for label, items in (
            ("Not covered", self.not_covered),
            ("Not in the log, so taken as", reach.assumed(self.log.given)),
            ("Columns left out", [repr(name) for name in self.log.ignored]),
        ):
            notes += [f"{label}: {', '.join(items)}."] * bool(items)
        return "\n\n".join([*parts, "\n".join(notes)])

    def _failure(self) -> list[str]:
        at = self._simplest()
        case = self.log.batch.case(at)
        style = "" if self.shift_style == "left" else ", with its shift as the model counts it"
        parts = [
            f"The simplest is {self.log.locate(at)}{style}:\n{report.operands(case)}",
            report.steps(case, {STEPS[-1]: int(self.out[at])}),
        ]
        if len(self.foreign):
            parts.append(f"{len(self.foreign):,} results do not fit their type. Is --dtype right?")
        if self.mismatches <= reach.BLOCK and reach.always_overflows(self.log.batch[self.wrong]):
            parts.append("These mismatches overflow int32 on the way, where runtimes disagree too.")
        return parts
