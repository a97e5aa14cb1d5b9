"""AIMET's encodings files, versions 0.6.1, 1.0.0 and 2.0.0."""

import re
from collections.abc import Iterator
from typing import Any

from requant.arguments import INT32_MIN
from requant.qnn.datatypes import DataType
from requant.qnn.encodings import Undefined
from requant.qnn.fields import BLOCKS, bitwidth, flag, listed, shared, whole
from requant.qnn.tensor import Tensor, fixed_point

SECTIONS = ("activation_encodings", "param_encodings")
_BLOCK_FIELDS = ("block_size", "per_block_int_scale", "per_channel_float_scale", "compressed_bw")


def entries_0(document: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """0.6.1. The torch form nests module, "input" or "output", and index: dots join those."""
    for section in SECTIONS:
        for name, entry in (document.get(section) or {}).items():
            if isinstance(entry, dict) and entry.keys() <= {"input", "output"}:
                for side, ports in entry.items():
                    yield from ((f"{name}.{side}.{index}", each) for index, each in ports.items())
            else:
                yield name, entry


def entries_1(document: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """1.0.0 and 2.0.0 have lists of named entries."""
    for section in (*SECTIONS, "encodings"):
        yield from ((entry["name"], entry) for entry in document.get(section) or [])


def tensor_0(entry: Any, axis: int | None, versioned: bool) -> Tensor:
    channels = listed(entry)

    def common(name: str, default: Any) -> Any:
        return shared(name, [each.get(name, default) for each in channels])

    bits = bitwidth("bitwidth", shared("bitwidth", [each["bitwidth"] for each in channels]))
    if _is_float(common("dtype", "int")):
        return _float(bits)
    for each in channels:
        _refuse_blocks(each)
    scales = [each["scale"] for each in channels]
    offsets = [whole("offset", each["offset"]) for each in channels]
    symmetric = flag("is_symmetric", common("is_symmetric", False))
    if symmetric and not any(offsets):
        # AIMET means an unsigned grid by this, but hand-written overrides mean a signed one.
        if any(each.get("min", 0) < 0 for each in channels):
            offsets = [-(1 << (bits - 1))] * len(channels)
        elif not versioned and not all("min" in each for each in channels):
            raise ValueError('symmetric with offset 0 could be signed or unsigned; add its "min"')
    return _from_unsigned(bits, symmetric, scales, offsets, axis)


def tensor_1(entry: dict[str, Any], axis: int | None) -> Tensor:
    bits = bitwidth("bw", entry["bw"])
    if _is_float(entry["dtype"]):
        return _float(bits)
    kind = str(entry["enc_type"]).upper()
    _refuse_blocks(entry)
    if kind not in ("PER_TENSOR", "PER_CHANNEL"):
        raise ValueError(f"enc_type is {kind}; {BLOCKS}")
    if any(listed(entry.get("zero_point_shift"))):
        raise ValueError("it has a zero_point_shift, but a QNN offset is a whole number")
    scales, offsets = listed(entry["scale"]), [whole("offset", x) for x in listed(entry["offset"])]
    if len(scales) != len(offsets) or (kind == "PER_TENSOR" and len(scales) != 1):
        raise ValueError(f"it is {kind} with {len(scales)} scales and {len(offsets)} offsets")
    symmetric = flag("is_sym", entry["is_sym"])
    return _from_unsigned(bits, symmetric, scales, offsets, axis)


def tensor_2(entry: dict[str, Any]) -> Tensor:
    """2.0.0 follows ONNX: it states the sign and the axis, and has a zero point."""
    _refuse_blocks(entry)
    kind = re.fullmatch(r"(u?int|float)(\d\d?)", str(entry["output_dtype"]).lower())
    if not kind:
        raise ValueError(
            f"output_dtype is {entry['output_dtype']!r}; it must be intN, uintN or floatN"
        )
    bits, signed = bitwidth("output_dtype's width", int(kind[2])), kind[1] == "int"
    if kind[1] == "float":
        return _float(bits)
    scales = listed(entry["y_scale"])
    if any(isinstance(each, list | dict) for each in scales):
        raise ValueError(f"y_scale is nested; {BLOCKS}")
    zero_points = entry.get("y_zero_point")
    if not isinstance(zero_points, list):
        zero_points = [0 if zero_points is None else zero_points] * len(scales)
    offsets = [-whole("y_zero_point", each) for each in zero_points]
    if len(scales) == len(offsets) == 1:
        return fixed_point(bits, signed, scales[0], offsets[0], None)
    return fixed_point(bits, signed, scales, offsets, whole("axis", entry["axis"]))


def _from_unsigned(
    bits: int, symmetric: bool, scales: list[Any], offsets: list[int], axis: int | None
) -> Tensor:
    """Before 2.0.0 every grid is unsigned. A symmetric one is a signed grid with offset 0."""
    half = 1 << (bits - 1)
    # Moving to a signed grid is also the one way to fit a lower 32-bit offset into int32.
    signed = (symmetric and set(offsets) == {-half}) or min(offsets, default=0) < INT32_MIN
    offsets = [each + half * signed for each in offsets]
    if len(scales) == 1:
        return fixed_point(bits, signed, scales[0], offsets[0], None)
    return fixed_point(bits, signed, scales, offsets, axis or 0, axis_assumed=axis is None)


def _refuse_blocks(entry: dict[str, Any]) -> None:
    for name in _BLOCK_FIELDS:
        if entry.get(name):
            raise ValueError(f"it has {name}; {BLOCKS}")


def _is_float(dtype: Any) -> bool:
    if (text := str(dtype).lower()) not in ("int", "float"):
        raise ValueError(f"dtype is {dtype!r:.60}; it must be int or float")
    return text == "float"


def _float(bits: int) -> Tensor:
    if bits not in (16, 32):
        raise ValueError(f"it is a float of {bits} bits; only 16 and 32 are supported")
    return Tensor(DataType[f"FLOAT_{bits}"], Undefined())
