"""One ONNX node and the tensors around it, as a `Layer`."""

from collections.abc import Container, Mapping
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray

from requant_tb.replay import layer
from requant_tb.replay.accumulate import Real, by_channel, centred, convolve, padding, reach
from requant_tb.replay.layer import Layer, Operator, Unchecked
from requant_tb.replay.runtimes import CONV, DEPTHWISE, FULLY_CONNECTED

_FACTORS = ("x", "x_scale", "x_zero", "w", "w_scale", "w_zero")
OPERANDS = {
    "QLinearConv": (*_FACTORS, "y_scale", "y_zero", "bias"),
    "QLinearMatMul": (*_FACTORS, "y_scale", "y_zero"),
    "QGemm": (*_FACTORS, "bias", "y_scale", "y_zero"),  # what ONNX Runtime makes of a QDQ Gemm
}
FLOAT_LAYERS = ("Conv", "FusedConv", "Gemm", "FusedGemm", "MatMul", "FusedMatMul")


def read(
    operator: Operator, node: Any, values: Mapping[str, NDArray[Any]], constants: Container[str]
) -> Layer:
    if node.op_type not in OPERANDS:
        raise Unchecked(layer.IN_FLOAT if node.op_type in FLOAT_LAYERS else layer.OTHER_OPERATOR)
    names = {
        role: name for role, name in zip(OPERANDS[node.op_type], node.input, strict=False) if name
    }
    if any(name not in constants for role, name in names.items() if role not in ("x", "w")):
        raise Unchecked("its scales, zero points or bias are not constants")
    if "y_zero" not in names:
        raise Unchecked("its result is float")
    given = {role: values[name] for role, name in names.items()}
    options = {each.name: onnx.helper.get_attribute_value(each) for each in node.attribute}
    if not (out := values[node.output[0]]).size:
        raise Unchecked("has no outputs")
    x, weights = centred(given["x"], given["x_zero"]), given["w"]

    if node.op_type == "QLinearConv":
        if not options.get("channels_last"):
            x, out = np.moveaxis(x, 1, -1), np.moveaxis(out, 1, -1)
        weights = centred(np.moveaxis(weights, 1, -1).T, given["w_zero"]).T
        kind = DEPTHWISE if weights.shape[-1] == 1 < x.shape[-1] else CONV
        sums = _convolve(x, weights, out.shape[1:-1], options)
        rows = weights.reshape(len(weights), -1)
    else:
        weights = weights.T if options.get("transB") else weights
        weights = centred(weights[:, None] if weights.ndim == 1 else weights, given["w_zero"])
        kind = FULLY_CONNECTED
        sums = (x.T if options.get("transA") else x) @ weights
        rows = weights.swapaxes(-1, -2)

    channels = sums.shape[-1]
    bias, scale = given.get("bias", np.zeros(1)), given["w_scale"]
    if any(one.size != 1 and not one.size == one.shape[-1] == channels for one in (bias, scale)):
        raise Unchecked("its bias or scale is neither per tensor nor per channel")
    return Layer(
        operator,
        kind,
        out.dtype.name,
        frozenset(),
        acc=by_channel(sums),
        reach=reach(rows, given["x"].dtype, given["x_zero"].item()),
        bias=np.broadcast_to(bias.ravel(), channels).astype(np.int64),
        input_scale=np.float32(given["x_scale"].item() * options.get("alpha", 1)),
        weight_scale=scale.astype(np.float32).ravel(),
        output_scale=np.float32(given["y_scale"].item()),
        zero_point=given["y_zero"].item(),
        activation=layer.NO_ACTIVATION,
        out=out.reshape(-1, channels),
    )


def _convolve(x: Real, weights: Real, size: tuple[int, ...], options: dict[str, Any]) -> Real:
    strides, dilations = (options.get(name, [1] * len(size)) for name in ("strides", "dilations"))
    before = options.get("pads", [0] * len(size))[: len(size)]
    if (mode := options.get("auto_pad", b"")).startswith(b"SAME"):
        totals, lower = padding(x, weights, size, strides, dilations), mode == b"SAME_LOWER"
        before = [max(total + lower, 0) // 2 for total in totals]
        # Unlike TFLite, ONNX Runtime takes some of any input that is left over from the start.
        x = x[:, *(slice(max(-total - 1 - lower, 0) // 2, None) for total in totals)]
    return convolve(x, weights, size, strides, dilations, before)
