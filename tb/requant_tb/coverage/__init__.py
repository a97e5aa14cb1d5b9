"""Functional coverage: what the checked results and the observed handshakes went through."""

from requant_tb.coverage.bins import Bin, Coverage, Hits

__all__ = ["Bin", "Coverage", "Hits"]
