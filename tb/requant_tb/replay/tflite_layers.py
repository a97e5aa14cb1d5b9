"""One TFLite operator and the tensors around it, as a `Layer`."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from ai_edge_litert.schema_py_generated import ActivationFunctionType as Activation
from ai_edge_litert.schema_py_generated import Padding
from numpy.typing import NDArray

from requant_tb.replay import layer
from requant_tb.replay.accumulate import Real, by_channel, centred, convolve, padding, reach
from requant_tb.replay.layer import Layer, Operator, Unchecked
from requant_tb.replay.runtimes import CONV, DEPTHWISE, FULLY_CONNECTED
from requant_tb.replay.tflite_file import TYPES, TfliteFile, quantization

KINDS = {"CONV_2D": CONV, "DEPTHWISE_CONV_2D": DEPTHWISE, "FULLY_CONNECTED": FULLY_CONNECTED}
ACTIVATIONS = {
    Activation.RELU: (0.0, math.inf),
    Activation.RELU6: (0.0, 6.0),
    Activation.RELU_N1_TO_1: (-1.0, 1.0),
}


def read(
    file: TfliteFile, operator: Operator, observe: Callable[[int], NDArray[Any]], delegated: bool
) -> Layer:
    """`observe` gives a tensor as the runtime left it."""

    def value(index: int) -> NDArray[Any]:
        constant = file.constant(index)
        return observe(index) if constant is None else constant

    if not (kind := KINDS.get(operator.type)):
        raise Unchecked(layer.OTHER_OPERATOR)
    node = file.graph.operators[operator.position]
    options = node.builtinOptions
    x_at, weights_at, bias_at, *_ = *map(int, node.inputs), -1
    out_at = int(node.outputs[0])
    types = _types(file, x_at, weights_at, bias_at, out_at, options)
    if kind == DEPTHWISE and "int16" in types and TYPES[file.tensors[weights_at].type] == "int4":
        raise Unchecked("LiteRT misreads int4 weights in an int16 depthwise layer")
    scales, zero_points = zip(
        *(quantization(file.tensors[at]) for at in (x_at, weights_at, out_at)), strict=True
    )
    if not (out := observe(out_at)).size:
        raise Unchecked("has no outputs")
    channels = out.shape[-1]
    if [len(each) for each in scales] not in ([1, 1, 1], [1, channels, 1]):
        raise Unchecked("is quantized neither per tensor nor per channel")
    bias = np.zeros(channels, np.int64) if bias_at < 0 else file.constant(bias_at)
    if bias is None:
        raise Unchecked("its bias is not a constant")

    x, stored = centred(value(x_at), zero_points[0]), value(weights_at)
    stored = stored.swapaxes(0, 3) if kind == DEPTHWISE else stored  # output channels first
    weights = centred(stored, zero_points[1].reshape(-1, *[1] * (stored.ndim - 1)))
    if kind == FULLY_CONNECTED:
        sums = x.reshape(-1, weights.shape[1]) @ weights.T
    else:
        sums = _convolve(x, weights, out.shape[1:3], options)
    traits = {
        "delegated": delegated,
        "grouped": kind == CONV and weights.shape[-1] != x.shape[-1],
        "per tensor": len(scales[1]) == 1,
    }
    activation = options.fusedActivationFunction if options else None
    return Layer(
        operator,
        kind,
        types,
        frozenset(name for name, holds in traits.items() if holds),
        acc=by_channel(sums),
        reach=reach(weights.reshape(channels, -1), out.dtype, int(zero_points[0][0])),
        bias=bias.astype(np.int64).reshape(channels),
        input_scale=scales[0][0],
        weight_scale=scales[1],
        output_scale=scales[2][0],
        zero_point=int(zero_points[2][0]),
        activation=ACTIVATIONS.get(activation, layer.NO_ACTIVATION),
        out=out.reshape(-1, channels),
    )


def _types(file: TfliteFile, x: int, weights: int, bias: int, out: int, options: Any) -> str:
    """The layer's types as the table of rules spells them."""
    given, stored, result = (TYPES[file.tensors[at].type] for at in (x, weights, out))
    if "float" in given:
        raise Unchecked(layer.IN_FLOAT)
    if file.tensors[weights].sparsity or getattr(options, "weightsFormat", 0):
        raise Unchecked("its weights are sparse or shuffled")
    if given != result or stored not in ("int8", "uint8", "int4"):
        raise Unchecked(f"takes {given} to {result} with {stored} weights")
    if given != "int16":
        return given
    # Without a bias, an option can still choose the width of the accumulator.
    code = file.tensors[bias].type if bias >= 0 else getattr(options, "quantizedBiasType", 0)
    return f"int16, {TYPES[code] if code else 'no'} bias"


def _convolve(x: Real, weights: Real, size: tuple[int, ...], options: Any) -> Real:
    strides = options.strideH, options.strideW
    dilations = options.dilationHFactor, options.dilationWFactor
    before = [0, 0]
    if options.padding == Padding.SAME:
        before = [max(total, 0) // 2 for total in padding(x, weights, size, strides, dilations)]
    return convolve(x, weights, size, strides, dilations, before)
