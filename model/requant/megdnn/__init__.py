"""MegEngine's MegDNN: the `TypeCvt` and `ElemwiseMultiType` operators, and their data types."""

from requant.megdnn.convert import type_cvt
from requant.megdnn.dtypes import (
    BFloat16,
    Bool,
    Float16,
    Float32,
    Int8,
    Int16,
    Int32,
    Quantized4Asymm,
    Quantized8Asymm,
    QuantizedS4,
    QuantizedS8,
    QuantizedS32,
    Uint8,
)
from requant.megdnn.elemwise import LIBM_MODES, MODES, elemwise_multi_type
from requant.megdnn.packing import pack, unpack

__all__ = [
    "LIBM_MODES",
    "MODES",
    "BFloat16",
    "Bool",
    "Float16",
    "Float32",
    "Int8",
    "Int16",
    "Int32",
    "Quantized4Asymm",
    "Quantized8Asymm",
    "QuantizedS4",
    "QuantizedS8",
    "QuantizedS32",
    "Uint8",
    "elemwise_multi_type",
    "pack",
    "type_cvt",
    "unpack",
]
