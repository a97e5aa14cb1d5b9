"""Pick the encoding class that suits a struct, or a set of fields."""

from collections.abc import Mapping
from typing import Any

from requant.qnn.datatypes import QuantizationEncoding
from requant.qnn.encodings import (
    AxisScaleOffset,
    BwAxisScaleOffset,
    BwScaleOffset,
    Encoding,
    ScaleOffset,
    Undefined,
)


def create_quantization_param_wrapper(params: Mapping[str, Any]) -> Encoding:
    """Upstream's factory: the encoding for a struct such as `create_quantize_params` makes."""
    kinds = (Undefined, ScaleOffset, AxisScaleOffset, BwScaleOffset, BwAxisScaleOffset)
    try:
        number = params["quantizationEncoding"]
        kind = next((each for each in kinds if each.quantization_encoding == number), None)
        if kind is None:
            known = ", ".join(f"{each.name} ({each.value})" for each in QuantizationEncoding)
            raise ValueError(f"quantizationEncoding is {number!r}; it must be one of {known}")
        member = dict(params[kind.union_member]) if kind.union_member else {}
        if kind is AxisScaleOffset:
            pairs = member.pop("scaleOffset")
            member |= {f"{key}s": [pair[key] for pair in pairs] for key in ("scale", "offset")}
        for key in member.keys() & {"numScaleOffsets", "numElements"}:
            if (count := member.pop(key)) != len(member["scales"]):
                raise ValueError(f"{key} is {count}, but there are {len(member['scales'])} scales")
    except KeyError as error:
        raise ValueError(f"the struct has no field {error}") from None
    return kind(**member)


def make_encoding(bitwidth: int | None, scale: Any, offset: Any, axis: int | None) -> Encoding:
    """Whichever of the four defined encodings has these fields."""
    if axis is None:
        per_tensor = scale, offset
        return (
            ScaleOffset(*per_tensor) if bitwidth is None else BwScaleOffset(bitwidth, *per_tensor)
        )
    per_axis = axis, scale, offset
    return (
        AxisScaleOffset(*per_axis) if bitwidth is None else BwAxisScaleOffset(bitwidth, *per_axis)
    )
