"""What the engine computes on."""

from typing import Any, NamedTuple


class Operand(NamedTuple):
    """A Python int or an integer array, with limits that are known to hold for every element."""

    value: Any
    low: int
    high: int
