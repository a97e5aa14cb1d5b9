"""MegDNN's data types, and how arrays of them are stored.

`BFloat16` is stored as its bit pattern in uint16. A 4-bit code takes a byte of its own; `pack`
and `unpack` go to and from upstream's memory layout.
"""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from requant.arguments import INT32_MAX, INT32_MIN, integer, limits, refuse
from requant.elementwise import f32, real


@dataclass(frozen=True, repr=False)
class Plain:
    """A type whose stored value is the real value."""

    name: str
    storage: Any

    def __repr__(self) -> str:
        return self.name

    def check(self, name: str, x: Any) -> Any:
        """x as a Python number or an array, if it can be of this type."""
        if self.storage in (np.float16, np.float32):
            return real(name, x)
        if self.storage is not np.bool_:
            note = " (a bit pattern)" * (self == BFloat16)
            return integer(name, x, *limits(self.storage), f" for {self}{note}").value
        if np.asarray(x).dtype != np.bool_:
            return integer(name, x, 0, 1, " for Bool").value
        return x if type(x) is bool else np.asarray(x)


Float32, Float16 = Plain("Float32", np.float32), Plain("Float16", np.float16)
BFloat16, Bool = Plain("BFloat16", np.uint16), Plain("Bool", np.bool_)
Int32, Int16 = Plain("Int32", np.int32), Plain("Int16", np.int16)
Int8, Uint8 = Plain("Int8", np.int8), Plain("Uint8", np.uint8)


@dataclass(frozen=True)
class Quantized:
    """real = scale * (q - zero_point). Either parameter may be an array that broadcasts."""

    scale: Any
    zero_point: Any = 0

    storage: ClassVar[type[Any]]
    low: ClassVar[int]
    high: ClassVar[int]

    def __post_init__(self) -> None:
        scale = real("scale", self.scale)
        refuse("scale", scale, np.isnan(scale), "a number")
        most, note = self.high if self.low == 0 else 0, f" for {type(self).__name__}"
        zero_point = integer("zero_point", self.zero_point, 0, most, note).value
        with np.errstate(over="ignore"):
            scale = float(f32(scale)) if type(scale) is float else f32(scale)
        object.__setattr__(self, "scale", scale)
        object.__setattr__(self, "zero_point", zero_point)

    @property
    def is_low_bit(self) -> bool:
        return self.high < 16

    def check(self, name: str, x: Any) -> Any:
        """x as a Python int or an array, if it holds codes of this type."""
        return integer(name, x, self.low, self.high, f" for {type(self).__name__}").value


class QuantizedS8(Quantized):
    storage, low, high = np.int8, -128, 127


class QuantizedS32(Quantized):
    storage, low, high = np.int32, INT32_MIN, INT32_MAX


class Quantized8Asymm(Quantized):
    storage, low, high = np.uint8, 0, 255


class QuantizedS4(Quantized):
    storage, low, high = np.int8, -8, 7


class Quantized4Asymm(Quantized):
    storage, low, high = np.uint8, 0, 15


DType = Plain | Quantized
