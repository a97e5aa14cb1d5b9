"""The cases that `requant vectors` writes."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from requant.arguments import limits
from requant_tb import shifts, stimulus
from requant_tb.batch import OPERANDS, Batch
from requant_tb.diagnosis.separate import witnesses
from requant_tb.errors import RequantError
from requant_tb.stimulus.space import INT32, Range, Space


def narrowed(space: Space, ranges: Mapping[str, Range], shift_style: str) -> Space:
    """`space`, which has one type, with the ranges that a user declared."""
    allowed = dict.fromkeys(OPERANDS, limits(space.dtypes[0]))
    allowed |= dict.fromkeys(("acc", "bias", "multiplier"), INT32)
    allowed["shift"] = shifts.port_range(shift_style)
    changes: dict[str, Any] = dict(ranges)
    for role, (low, high) in ranges.items():
        if role not in allowed:
            raise RequantError(f"--range {role}: choose from {', '.join(allowed)}")
        least, most = allowed[role]
        if not least <= low <= high <= most:
            raise RequantError(f"--range {role}={low}..{high} must rise, within {least}..{most}")
    if "shift" in ranges:
        changes["shift"] = tuple(
            sorted(shifts.to_model(end, shift_style) for end in ranges["shift"])
        )
    space = replace(
        space, dead_channels=space.dead_channels and "multiplier" not in ranges, **changes
    )
    if space.min[0] > space.max[1]:
        raise RequantError("--range: min is always above max")
    return space


def choose(space: Space, count: int, seed: int) -> Batch:
    """The most telling cases first, so that even a short file catches the known slips."""
    corners = stimulus.corners(space)
    some = np.random.default_rng(seed).permutation(len(corners))[: count // 2]
    first = Batch.join([witnesses(space, space.roundings[0]), corners[np.sort(some)]])[:count]
    if len(first) == count:
        return first
    return Batch.join([first, stimulus.constructed(space, count - len(first), seed)])
