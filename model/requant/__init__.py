"""A bit-accurate model of requantization, built from Arm NEON's instructions."""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

from requant.core import DTYPES, ROUNDINGS, requantize, rescale, trace
from requant.multiplier import quantize_multiplier
from requant.schemes import Steps

if TYPE_CHECKING:
    from requant import acl, bridge, megdnn, neon, qnn, rules, testing

__all__ = [
    "DTYPES",
    "ROUNDINGS",
    "Steps",
    "acl",
    "bridge",
    "megdnn",
    "neon",
    "qnn",
    "quantize_multiplier",
    "requantize",
    "rescale",
    "rules",
    "testing",
    "trace",
]


def __getattr__(name: str) -> ModuleType:
    """The library's modules load on first use, which keeps `import requant` quick."""
    if name in __all__:
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
