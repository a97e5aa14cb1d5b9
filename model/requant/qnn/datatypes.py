"""QNN's enumerations, with the numbers that its structs and JSON files use."""

from enum import IntEnum
from typing import Any

import numpy as np


class Definition(IntEnum):
    """`Qnn_Definition_t`."""

    DEFINED = 1
    UNDEFINED = 0x7FFFFFFF


class QuantizationEncoding(IntEnum):
    """`Qnn_QuantizationEncoding_t`, without the block and vector encodings."""

    SCALE_OFFSET = 0
    AXIS_SCALE_OFFSET = 1
    BW_SCALE_OFFSET = 2
    BW_AXIS_SCALE_OFFSET = 3
    UNDEFINED = 0x7FFFFFFF


class DataType(IntEnum):
    """`Qnn_DataType_t`: a family, then the width as decimal digits inside a hex number."""

    INT_8 = 0x008
    INT_16 = 0x016
    INT_32 = 0x032
    INT_64 = 0x064
    UINT_8 = 0x108
    UINT_16 = 0x116
    UINT_32 = 0x132
    UINT_64 = 0x164
    FLOAT_16 = 0x216
    FLOAT_32 = 0x232
    FLOAT_64 = 0x264
    SFIXED_POINT_4 = 0x304
    SFIXED_POINT_8 = 0x308
    SFIXED_POINT_16 = 0x316
    SFIXED_POINT_32 = 0x332
    UFIXED_POINT_4 = 0x404
    UFIXED_POINT_8 = 0x408
    UFIXED_POINT_16 = 0x416
    UFIXED_POINT_32 = 0x432
    BOOL_8 = 0x508
    STRING = 0x608

    @property
    def bits(self) -> int:
        return int(f"{self & 0xFF:x}")

    @property
    def signed(self) -> bool:
        return self.name.startswith(("INT", "SFIXED", "FLOAT"))

    @property
    def holds_codes(self) -> bool:
        """Whether a scale and an offset can apply: an integer type of up to 32 bits."""
        return "INT_" in self.name and self.bits <= 32

    @property
    def container(self) -> np.dtype[Any]:
        """The numpy type that holds one code. 4-bit codes are unpacked, one to a byte."""
        if not self.holds_codes:
            raise ValueError(f"{self.name} holds no codes; use an SFIXED or UFIXED data type")
        return np.dtype(f"{'int' if self.signed else 'uint'}{max(self.bits, 8)}")

    @classmethod
    def fixed_point(cls, bits: int, *, signed: bool) -> "DataType":
        """The smallest unpacked fixed-point type that holds `bits` bits."""
        width = 8 if bits <= 8 else 16 if bits <= 16 else 32
        return cls[f"{'S' if signed else 'U'}FIXED_POINT_{width}"]
