"""What a log reaches, and what it leaves out."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from requant import DTYPES
from requant.arguments import limits
from requant_tb import shifts
from requant_tb.batch import OPERANDS, Batch
from requant_tb.stimulus import RUNTIME, Space

BLOCK = 1 << 16
_DEFAULTS = {"bias": "0", "zero_point": "0", "min": "open", "max": "open"}


def space(batch: Batch, given: Collection[str]) -> Space:
    """What a runtime could ask of the design behind a log, which may lack the missing columns."""
    dtype = DTYPES[np.bincount(batch.dtype).argmax()]
    low, high = limits(dtype)
    usual = {"bias": 0, "zero_point": 0, "max": high} | ({} if "relu" in given else {"min": low})
    fixed: dict[str, Any] = {role: (usual[role],) * 2 for role in usual if role not in given}
    return replace(RUNTIME, dtypes=(dtype,), relu="relu" in given and "min" not in given, **fixed)


def assumed(given: Collection[str]) -> list[str]:
    return [f"{role} {value}" for role, value in _DEFAULTS.items() if role not in given]


def covered(batch: Batch, given: Collection[str], shift_style: str) -> str:
    columns = dict(zip(OPERANDS, batch.columns, strict=False))
    columns["shift"] = shifts.from_model(batch.shift, shift_style)
    ends = {role: sorted({each.min(), each.max()}) for role, each in columns.items()}
    return ", ".join(f"{role} {'..'.join(map(str, ends[role]))}" for role in ends if role in given)


def not_covered(batch: Batch) -> list[str]:
    """The kinds of case that never occur."""
    seen: dict[str, bool] = {}
    for start in range(0, len(batch), BLOCK):
        for name, hits in _kinds(batch[start : start + BLOCK]).items():
            seen[name] = seen.get(name, False) or bool(hits.any())
        if all(seen.values()):
            break
    return [name for name, hit in seen.items() if not hit]


def _kinds(batch: Batch) -> dict[str, NDArray[np.bool_]]:
    steps = batch.trace("single")  # its product is exact
    shows = steps.out == steps.offset  # no limit hides the rounding
    half = np.int64(1) << (30 - batch.shift)
    tie = shows & (steps.product & (2 * half - 1) == half)
    return {
        "positive ties": tie & (steps.product > 0),
        "negative ties": tie & (steps.product < 0),
        "left shifts": shows & (batch.shift > 0),
        "right shifts of 16 or more": shows & (batch.shift <= -16),
        "acc + bias beyond 24 bits": shows & (abs(steps.biased) > 1 << 23),
        "saturation at the top": steps.offset > steps.narrowed,
        "saturation at the bottom": steps.offset < steps.narrowed,
        "a clamp that acts": steps.clamped == 1,
    }


def always_overflows(batch: Batch) -> bool:
    steps = batch.trace("double")
    return bool((steps.bias_wrapped | steps.shift_wrapped | steps.offset_wrapped).all())
