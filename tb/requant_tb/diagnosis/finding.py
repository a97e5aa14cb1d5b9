"""What the evidence allows one to say, in words and as JSON."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from tabulate import tabulate

from requant_tb import shifts, stimulus
from requant_tb.batch import OPERANDS, Batch
from requant_tb.diagnosis import separate
from requant_tb.diagnosis.evidence import Diagnosis
from requant_tb.diagnosis.rule import Rule
from requant_tb.diagnosis.slips import SLIPS

TYPICAL = 1 << 18
SHOWN = 8  # the most rules or inputs in the text; JSON has them all


@dataclass(frozen=True)
class Finding:
    evidence: Diagnosis
    candidates: list[Rule]  # the roundings that fit every case or, if none does, the slips
    untested: list[Rule]  # slips of a rounding that fits, which no case would have shown
    inputs: Batch  # cases that would tell all of those apart
    typical: tuple[int, int] | None  # the named rule's mismatches on typical data, and the cases
    shift_style: str

    @property
    def rule(self) -> Rule | None:
        """The one rule that fits every case."""
        return self.candidates[0] if len(self.candidates) == 1 and not self._is_partial else None

    @property
    def family(self) -> str | None:
        """The kind of slip, if every rule that fits is of one kind."""
        families = {rule.family for rule in self.candidates}
        return families.pop() if len(families) == 1 and not self._is_partial else None

    def as_json(self) -> dict[str, Any]:
        return {
            "consistent_with": self.evidence.consistent_with,
            "rule": self.rule and str(self.rule),
            "slip": self.family,
            "candidates": [] if self._is_partial else [str(rule) for rule in self.candidates],
            "not_ruled_out": list(dict.fromkeys(rule.family for rule in self.untested)),
            "separating_inputs": self._rows(),
            "typical_rate": self.typical and self.typical[0] / self.typical[1],
        }

    def __str__(self) -> str:
        lines = self._verdict()
        if self.typical:
            wrong, cases = self.typical
            share = f"{100 * wrong / cases:.2g}%" if wrong < cases / 10 else f"{wrong / cases:.0%}"
            lines.append(
                f"On typical layer data it differs from {self.evidence.rounding} in "
                f"{f'{share} of results ({wrong:,}' if wrong else 'no result (0'} of {cases:,})."
            )
        if self.untested:
            families = dict.fromkeys(str(rule.family) for rule in self.untested)
            lines.append(f"Slips that no case here would have shown: {', '.join(families)}.")
        if len(self.inputs):
            lines += ["These inputs would separate the rules that are left:", self._table()]
        return "\n".join(lines)

    @property
    def _is_partial(self) -> bool:
        return bool(self.evidence.unseen) and not self.evidence.consistent_with

    def _verdict(self) -> list[str]:
        cases = self.evidence.cases
        every = f"all {cases:,} cases" if cases > 1 else "the one case"
        if not cases:
            return ["Diagnosis: none, since there were no cases."]
        if not self.candidates:
            return [
                f"Diagnosis: no known rule fits {every}.",
                "There may be two slips at once, or results paired with the wrong inputs.",
            ]
        listed = [f"  {line}" for line in _summary(self.candidates)]
        if self._is_partial:
            unseen = f"{self.evidence.unseen:,} matching cases"
            return [f"Diagnosis: unsure. These fit, but were not tried on {unseen}:", *listed]
        family = f" ({self.family})" if self.family else ""
        if not self.rule:
            return [f"Diagnosis: several rules fit {every}, so none is named{family}:", *listed]
        lines = [f"Diagnosis: {self.rule}{family}. This rule fits {every}."]
        if same := [name for name in self.evidence.consistent_with if name != self.rule.rounding]:
            lines.append(f"No input found in these ranges separates it from {', '.join(same)}.")
        return lines

    def _rows(self) -> list[dict[str, int]]:
        styled = self.inputs.replace(shift=shifts.from_model(self.inputs.shift, self.shift_style))
        return [dict(zip(OPERANDS, row, strict=False)) for row in styled.columns.T.tolist()]

    def _table(self) -> str:
        """The inputs, with the result of each rounding that is still in question."""
        names = self.evidence.consistent_with or [self.evidence.rounding]
        outs = [self.inputs.expected(name) for name in names]
        rows = [[*row.values(), *out] for row, *out in zip(self._rows(), *outs, strict=True)]
        more = f"\nand {len(rows) - SHOWN} more, which --json lists" if len(rows) > SHOWN else ""
        return tabulate(rows[:SHOWN], [*OPERANDS, *names], "plain") + more


def conclude(evidence: Diagnosis, space: stimulus.Space, shift_style: str = "left") -> Finding:
    """Rules that no constructed case of `space` separates count as one."""
    wanted = evidence.rounding
    space = replace(space, roundings=(wanted,))
    rules = sorted(evidence.rules * bool(evidence.cases), key=lambda rule: rule.rounding != wanted)
    if plain := [rule for rule in rules if rule.slip is None]:
        slips = [rule for rule in rules if rule.rounding == plain[0].rounding and rule not in plain]
        rules = plain + ([] if evidence.unseen else slips)
    else:  # variants that share a name are one answer
        first_named = {str(rule): rule for rule in reversed(rules)}
        rules = [rule for rule in rules if first_named[str(rule)] == rule]
    pool = separate.probes(space)
    outs = separate.distinct(rules, pool)
    candidates = [rule for rule in outs if rule in plain or not plain]
    untested = [rule for rule in outs if rule not in candidates]

    places = separate.separating([outs[rule] for rule in candidates])
    if untested:
        first = outs[candidates[0]]
        hidden = [outs[rule] for rule in untested if (outs[rule][places] == first[places]).all()]
        places += separate.against(first, hidden)
    finding = Finding(
        evidence, candidates, untested, pool[np.array(places, int)], None, shift_style
    )
    if finding.rule and evidence.mismatches and len(data := stimulus.typical(space, TYPICAL)):
        wrong = int(np.count_nonzero(finding.rule.results(data) != data.expected()))
        return replace(finding, typical=(wrong, len(data)))
    return finding


def _summary(rules: list[Rule]) -> list[str]:
    """One line for each rounding, and one for each slip with its roundings and widths."""
    groups: dict[str, list[Rule]] = {}
    for rule in rules:
        groups.setdefault(rule.rounding if rule.slip is None else SLIPS[rule.slip].text, []).append(
            rule
        )
    lines = []
    for text, group in groups.items():
        bases = " or ".join(dict.fromkeys(rule.rounding for rule in group))
        widths = " or ".join(map(str, sorted({rule.width for rule in group})))
        lines.append(bases if group[0].slip is None else f"{bases}, but {text.format(widths)}")
    return lines[:SHOWN] + [f"and {len(lines) - SHOWN} more"] * (len(lines) > SHOWN)
