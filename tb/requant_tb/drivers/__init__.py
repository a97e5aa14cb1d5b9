"""Drivers take a `Batch` and a pattern of `Traffic`, and return what they `Observed`."""

from requant_tb.drivers.stream import Fault, Observed, Traffic

__all__ = ["Fault", "Observed", "Traffic"]
