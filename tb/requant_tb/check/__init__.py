"""Check anyone's requantizer: read its ports, wire it to the bench, and reach a verdict."""

from requant_tb.check.reading import connect
from requant_tb.check.settings import Settings
from requant_tb.check.target import Target

__all__ = ["Settings", "Target", "connect"]
