"""The registers of `requant_axis`, described once.

The data sheet's table and the C header come from here, and a test checks the RTL against it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

import requant
from requant_tb.unit import DTYPES, MAX_CHANNELS, ROUNDINGS


class Field(NamedTuple):
    name: str
    lowest_bit: int
    width: int

    @property
    def mask(self) -> int:
        return ((1 << self.width) - 1) << self.lowest_bit

    def read(self, word: int) -> int:
        return (word & self.mask) >> self.lowest_bit

    def place(self, value: int) -> int:
        return (value << self.lowest_bit) & self.mask


class Register(NamedTuple):
    name: str
    address: int
    access: str  # "R", "W" or "RW"
    reset: int | None  # None where the build decides it
    meaning: str
    fields: tuple[Field, ...] = ()
    per_channel: bool = False

    def at(self, channel: int) -> int:
        return self.address + 4 * channel

    def field(self, name: str) -> Field:
        return {field.name: field for field in self.fields}[name]


def _codes(names: tuple[str, ...]) -> str:
    return ", ".join(f"{code} {name}" for code, name in enumerate(names))


SATURATED, BUSY = Field("SATURATED", 0, 1), Field("BUSY", 1, 1)
MIN, MAX = Field("MIN", 0, 16), Field("MAX", 16, 16)

BUILD = Register(
    "BUILD",
    0x00,
    "R",
    None,
    "The parameters of this build.",
    (
        Field("LANES", 0, 8),
        Field("LEFT_SHIFT", 8, 1),
        Field("INT16", 9, 1),
        Field("ROUNDINGS", 12, 4),
        Field("CHANNELS", 16, 12),
    ),
)
STATUS = Register(
    "STATUS",
    0x04,
    "RW",
    0,
    "SATURATED is sticky; write 1 to clear it. BUSY is 1 while a packet is in the unit.",
    (SATURATED, BUSY),
)
ROUNDING = Register(
    "ROUNDING", 0x08, "RW", None, f"{_codes(ROUNDINGS)}. Resets to the lowest one built."
)
DTYPE = Register(
    "DTYPE",
    0x0C,
    "RW",
    0,
    f"{_codes(DTYPES)}. A write also sets ZERO_POINT to 0 and CLAMP to the type's range.",
)
ZERO_POINT = Register("ZERO_POINT", 0x10, "RW", 0, "An int32 inside the result type.")
CLAMP = Register(
    "CLAMP",
    0x14,
    "RW",
    MAX.place(127) | MIN.place(-128),
    "Two int16 inside the result type, MIN at most MAX.",
    (MIN, MAX),
)
CHANNEL_COUNT = Register("CHANNEL_COUNT", 0x18, "RW", 1, "1 to CHANNELS; 1 is per-tensor.")
BIAS = Register("BIAS", 0x2000, "W", 0, "Any int32.", per_channel=True)
MULTIPLIER = Register("MULTIPLIER", 0x4000, "W", 0, "Any int32.", per_channel=True)
SHIFT = Register(
    "SHIFT",
    0x6000,
    "W",
    0,
    "An int32 from -31 to 30, or to 0 without LEFT_SHIFT. Positive is left.",
    per_channel=True,
)

REGISTERS = (
    *(BUILD, STATUS, ROUNDING, DTYPE, ZERO_POINT, CLAMP, CHANNEL_COUNT),
    *(BIAS, MULTIPLIER, SHIFT),
)
WORD = 0xFFFF_FFFF


def writes(
    *,
    multiplier: ArrayLike,
    shift: ArrayLike,
    bias: ArrayLike = 0,
    zero_point: int = 0,
    clamp: tuple[int, int] | None = None,
    rounding: str = "double",
    dtype: DTypeLike = "int8",
) -> list[tuple[int, int]]:
    """The (address, unsigned word) writes that set up a layer, whatever was set up before.

    The arguments are those of `requant.requantize`. Bias, multiplier and shift are each one value
    or one for every channel.
    """
    # The model refuses every value that the unit would, and says why.
    shape = np.shape(
        requant.requantize(
            np.zeros(1, np.int32),
            multiplier,
            shift,
            bias=bias,
            zero_point=zero_point,
            clamp=clamp,
            rounding=rounding,
            dtype=dtype,
        )
    )
    limits = np.iinfo(np.dtype(dtype).name)
    low, high = (limits.min, limits.max) if clamp is None else clamp
    for name, value in (("zero_point", zero_point), ("clamp", low), ("clamp", high)):
        if np.ndim(value):
            raise ValueError(f"the unit has one {name} for all channels, not {value}")
    if len(shape) != 1 or not 1 <= shape[0] <= MAX_CHANNELS:
        raise ValueError(f"the unit takes a list of 1 to {MAX_CHANNELS} channels, not {shape}")
    words = [
        (ROUNDING.address, ROUNDINGS.index(rounding)),
        (DTYPE.address, DTYPES.index(np.dtype(dtype).name)),  # before the two that it resets
        (ZERO_POINT.address, int(zero_point)),
        (CLAMP.address, MIN.place(int(low)) | MAX.place(int(high))),
        (CHANNEL_COUNT.address, shape[0]),
    ]
    for table, values in ((BIAS, bias), (MULTIPLIER, multiplier), (SHIFT, shift)):
        column = np.broadcast_to(values, shape).tolist()
        words += [(table.at(channel), value) for channel, value in enumerate(column)]
    return [(address, value & WORD) for address, value in words]
