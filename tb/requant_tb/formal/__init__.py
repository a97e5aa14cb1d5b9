"""Proofs that Verilog equals the golden model. docs/formal.md explains the method."""

from requant_tb.formal.outcome import Outcome
from requant_tb.formal.whole import prove

__all__ = ["Outcome", "prove"]
