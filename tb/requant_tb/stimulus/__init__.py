"""Constructed stimulus: ties, their neighbours, and every saturation and wrap boundary."""

from requant_tb.stimulus.sources import constructed, corners, layer, typical
from requant_tb.stimulus.space import RUNTIME, Space

__all__ = ["RUNTIME", "Space", "constructed", "corners", "layer", "typical"]
