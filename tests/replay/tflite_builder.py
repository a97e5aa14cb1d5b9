"""Made-up .tflite networks, written with LiteRT's schema package."""

import numpy as np
import pytest

schema = pytest.importorskip("ai_edge_litert.schema_py_generated")

from requant_tb.replay.tflite_file import pack  # noqa: E402

OPERATORS = {
    "conv": ("CONV_2D", "Conv2DOptions"),
    "depthwise": ("DEPTHWISE_CONV_2D", "DepthwiseConv2DOptions"),
    "fully connected": ("FULLY_CONNECTED", "FullyConnectedOptions"),
}


def code(enumeration, name):
    return getattr(enumeration, name.upper())


def table(name, /, **fields):
    made = getattr(schema, f"{name}T")()  # older schema packages take no arguments
    vars(made).update(fields)
    return made


class Net:
    """Tensors are numbers. Every result that no operator reads is an output."""

    def __init__(self, seed=0):
        self.random = np.random.default_rng(seed)
        self.model = table(
            "Model", version=3, operatorCodes=[], subgraphs=[], buffers=[table("Buffer")]
        )
        self.start_subgraph()

    def start_subgraph(self):
        self.graph = table("SubGraph", tensors=[], inputs=[], outputs=[], operators=[])
        self.model.subgraphs.append(self.graph)

    def tensor(self, shape, dtype, scale=None, zero_point=0, axis=0, data=None):
        index = len(self.graph.tensors)
        tensor = table(
            "Tensor", shape=list(shape), type=code(schema.TensorType, dtype), name=f"t{index}"
        )
        if scale is not None:
            tensor.quantization = table(
                "QuantizationParameters",
                scale=np.atleast_1d(np.float32(scale)),
                zeroPoint=np.full(np.size(scale), zero_point),
                quantizedDimension=axis,
            )
        if data is not None:
            if dtype == "int4":
                halves = np.append(data, [0] * (np.size(data) % 2)).astype(int) & 15
                data, dtype = halves[::2] | halves[1::2] << 4, "uint8"
            tensor.buffer = len(self.model.buffers)
            self.model.buffers.append(
                table("Buffer", data=np.array(data, dtype).ravel().view(np.uint8))
            )
        self.graph.tensors.append(tensor)
        return index

    def input(self, *args, **kwargs):
        self.graph.inputs.append(self.tensor(*args, **kwargs))
        return self.graph.inputs[-1]

    def operator(self, name, inputs, out, options=None):
        number = code(schema.BuiltinOperator, name)
        self.model.operatorCodes.append(
            table(
                "OperatorCode",
                builtinCode=number,
                deprecatedBuiltinCode=min(number, 127),
                version=1,
            )
        )
        node = table(
            "Operator", opcodeIndex=len(self.model.operatorCodes) - 1, inputs=inputs, outputs=[out]
        )
        if options:
            node.builtinOptions = options
            node.builtinOptionsType = getattr(schema.BuiltinOptions, type(options).__name__[:-1])
        self.graph.operators.append(node)
        self.graph.outputs = [*(at for at in self.graph.outputs if at not in inputs), out]
        return out

    def layer(
        self,
        kind,
        x,
        channels,
        *,
        taps=(1, 1),
        strides=(1, 1),
        dilations=(1, 1),
        padding="same",
        groups=1,
        activation="none",
        keep_dims=False,
        weights=None,  # a tensor; by default new random values up to `spread`
        spread=127,
        weight_type=None,
        weight_scale=None,  # by default one for each channel, such that few results saturate
        bias=None,
        bias_type="int32",  # None for no bias
        says_bias_type=None,
        scale=0.05,
        zero_point=None,
    ):
        source = self.graph.tensors[x]
        dtype = next(
            n for n in ("int8", "uint8", "int16") if code(schema.TensorType, n) == source.type
        )
        name, options_name = OPERATORS[kind]
        options = table(options_name)
        options.fusedActivationFunction = code(schema.ActivationFunctionType, activation)
        options.quantizedBiasType = code(schema.TensorType, says_bias_type or "float32")
        *outer, depth = source.shape
        if kind == "fully connected":
            options.keepNumDims = keep_dims
            shape, outer = (channels, depth), outer if keep_dims else [np.prod(outer)]
        else:
            options.padding = code(schema.Padding, padding)
            options.strideH, options.strideW = strides
            options.dilationHFactor, options.dilationWFactor = dilations
            options.depthMultiplier = channels // depth
            shape = (channels, *taps, depth // groups) if kind == "conv" else (1, *taps, channels)
            lost = np.subtract(taps, 1) * dilations * (padding == "valid")
            outer[1:] = -((lost - outer[1:]) // strides)

        x_scale, middle = source.quantization.scale[0], 128 * (dtype == "uint8")
        terms = np.prod(shape) // channels
        if weight_scale is None:
            usual = scale / x_scale / spread / np.sqrt(terms)
            weight_scale = usual * self.random.uniform(0.5, 1, 1 if middle else channels)
        if weights is None:
            weights = self.tensor(
                shape,
                weight_type or ("uint8" if middle else "int8"),
                weight_scale,
                middle,
                axis=3 * (kind == "depthwise"),
                data=self.random.integers(-spread, spread, shape, endpoint=True) + middle,
            )
        inputs = [x, weights]
        if bias_type:
            if bias is None:
                bias = self.random.integers(-9 * spread, 9 * spread, channels)
            bias_scale = x_scale * np.float32(weight_scale)
            inputs.append(self.tensor([channels], bias_type, bias_scale, data=bias))
        elif kind == "fully connected":
            inputs.append(-1)  # as the converter writes it
        if zero_point is None:
            zero_point = 0 if dtype == "int16" else middle - 3
        out = self.tensor([*outer, channels], dtype, scale, zero_point)
        return self.operator(name, inputs, out, options)

    def save(self, path):
        path.write_bytes(pack(self.model))
        return path
