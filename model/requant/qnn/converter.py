"""The converter's `*_net.json`, and ONNX Runtime's dump in the same layout."""

from typing import Any

from requant.qnn.datatypes import DataType, Definition, QuantizationEncoding
from requant.qnn.encodings import Undefined
from requant.qnn.factory import make_encoding
from requant.qnn.fields import BLOCKS, bitwidth, shared, whole
from requant.qnn.tensor import Tensor


def tensor(entry: dict[str, Any]) -> Tensor:
    data_type, params = DataType(entry["data_type"]), entry["quant_params"]
    # A tensor that is not quantized may still carry a scale_offset, of zeros or of an override.
    undefined = Definition.UNDEFINED in (params["definition"], params["encoding"])
    if undefined or not data_type.holds_codes:
        return Tensor(data_type, Undefined())
    if whole("encoding", params["encoding"]) not in range(4):
        raise ValueError(f"encoding is {params['encoding']}, not 0..3; {BLOCKS}")
    kind = QuantizationEncoding(params["encoding"]).name.lower()
    member = params[kind if kind in params else kind.removeprefix("bw_")]
    pairs = member["scale_offsets"] if "axis" in kind else [member]
    scales = [each["scale"] for each in pairs]
    offsets = [whole("offset", each["offset"]) for each in pairs]

    stated = shared("bitwidth", [each.get("bitwidth", member.get("bitwidth")) for each in pairs])
    narrow = kind.startswith("bw_") or stated not in (None, 0, data_type.bits)
    bits = bitwidth("bitwidth", stated) if narrow else None
    if "axis" not in kind:
        return Tensor(data_type, make_encoding(bits, scales[0], offsets[0], None))

    axis, dims = whole("axis", member["axis"]), entry.get("dims")
    for key in member.keys() & {"num_scale_offsets", "num_elements"}:
        if member[key] != len(scales):
            raise ValueError(f"{key} is {member[key]}, but there are {len(scales)} scales")
    if dims and not (-len(dims) <= axis < len(dims) and dims[axis] == len(scales)):
        raise ValueError(f"it has {len(scales)} scales along axis {axis}, but dims are {dims}")
    return Tensor(data_type, make_encoding(bits, scales, offsets, axis))
