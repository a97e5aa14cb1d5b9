"""MegDNN's vector files, whose arrays are named OPERATION__INPUT TYPE__OUTPUT TYPE__FIELD."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from requant import megdnn
from requant.arguments import choice
from requant.megdnn.dtypes import Plain
from requant_tb.conformance.compare import Columns, Group

_TYPE_CVT = """
    fallback_plain_from_float fallback_plain_from_int fallback_quantize fallback_dequantize
    fallback_requantize naive_quantize naive_requantize lowbit_plain lowbit_requantize lowbit_pack
"""
_ELEMWISE = """
    round_shr rmulh_i16 rmulh_i32 mul_add_int mul_add_float quirks
    q_main q_wide q_lowbit q_unary q_other q_grad q_libm
"""
FILES = {f"megdnn_typecvt_{name}.npz": "MegEngine 1.2.0" for name in _TYPE_CVT.split()}
FILES |= {f"megdnn_emt_{name}.npz": "MegEngine 1.8.0" for name in _ELEMWISE.split()}

TYPES: dict[str, Any] = {
    "f32": megdnn.Float32,
    "f16": megdnn.Float16,
    "bf16": megdnn.BFloat16,
    "i32": megdnn.Int32,
    "i16": megdnn.Int16,
    "i8": megdnn.Int8,
    "u8": megdnn.Uint8,
    "bool": megdnn.Bool,
    "qs8": megdnn.QuantizedS8,
    "qs32": megdnn.QuantizedS32,
    "qu8": megdnn.Quantized8Asymm,
    "qs4": megdnn.QuantizedS4,
    "qu4": megdnn.Quantized4Asymm,
}


def groups(arrays: Columns) -> Iterator[Group]:
    grouped: dict[str, Columns] = defaultdict(dict)
    for name, array in arrays.items():
        if name.count("__") != 3:
            raise ValueError(f"has an array {name!r}; names must be OP__IN__OUT__FIELD")
        prefix, _, field = name.rpartition("__")
        grouped[prefix][field] = array
    for prefix, columns in grouped.items():
        yield _group(prefix, columns)


def _group(prefix: str, columns: Columns) -> Group:
    operation, src, dst = prefix.split("__")
    choice("the operation", operation, dict.fromkeys(("fallback", "naive", "pack", *megdnn.MODES)))
    src_type, dst_type = (choice("the type", each, TYPES) for each in (src, dst))
    if operation == "pack":
        return Group(columns, ["x0", "x1"], ["y"], partial(_pack, dst == "qs4"), f"{prefix} ")

    def fields(tensor: str, kind: Any) -> list[str]:
        """Where a tensor's scale and zero point are. An absent zero point is 0."""
        if isinstance(kind, Plain):
            return []
        return [f"{tensor}_scale", *({f"{tensor}_zp"} & columns.keys())]

    converts = operation not in megdnn.MODES
    operands = ["x0"] + [f"x{i}" for i in range(1, 6) if f"x{i}" in columns and not converts]
    kinds = dict.fromkeys(operands, src_type) | {"y": dst_type}
    inputs = operands + [name for each in kinds.items() for name in fields(*each)]

    def model(*values: Any) -> Any:
        given = dict(zip(inputs, values, strict=True))
        sources: list[Any]
        *sources, result = (
            kind if isinstance(kind, Plain) else kind(*map(given.get, fields(tensor, kind)))
            for tensor, kind in kinds.items()
        )
        data = values[: len(operands)]
        if converts:
            return megdnn.type_cvt(data[0], sources[0], result, path=operation)
        if isinstance(result, Plain):
            return megdnn.elemwise_multi_type(operation, *data, src=src_type)
        return megdnn.elemwise_multi_type(operation, *data, src=sources, dst=result)

    return Group(columns, inputs, ["y"], model, f"{prefix} ")


def _pack(signed: bool, first: Any, second: Any) -> Any:
    return megdnn.pack(np.column_stack([first, second]), signed=signed)
