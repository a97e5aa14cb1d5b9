"""Name the rule that a requantizer follows, from its inputs and results."""

from requant_tb.diagnosis.evidence import Diagnosis
from requant_tb.diagnosis.finding import Finding, conclude
from requant_tb.diagnosis.rule import RULES, Rule

__all__ = ["RULES", "Diagnosis", "Finding", "Rule", "conclude"]
