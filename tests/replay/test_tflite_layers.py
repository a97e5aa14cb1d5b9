"""Every shape of TFLite layer that converters write, on the real runtimes."""

import numpy as np
import pytest
from replaying import LITERT, TFLITE, assert_exact, reasons, replayed
from tflite_builder import Net, schema, table

from requant_tb.errors import RequantError
from requant_tb.replay import layer, tflite_file

WINDOWS = [
    {"taps": (3, 3)},
    {"taps": (3, 3), "strides": (2, 2)},
    {"taps": (2, 4), "strides": (1, 3)},
    {"taps": (3, 2), "strides": (3, 1), "padding": "valid"},
    {"taps": (3, 3), "dilations": (2, 3)},
    {"taps": (2, 3), "dilations": (3, 2), "strides": (2, 2), "padding": "valid"},
    {"taps": (1, 1), "strides": (2, 2)},
    {"taps": (11, 13)},
]
KINDS = ("conv", "depthwise", "fully connected")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "made_up.tflite"


@pytest.mark.parametrize("runtime", TFLITE)
@pytest.mark.parametrize("dtype", ["int8", "uint8", "int16"])
def test_windows_groups_and_activations(runtime, dtype, path):
    if (runtime, dtype) == ("tflite-micro", "uint8"):
        pytest.skip("it has no uint8 kernels")
    net = Net()
    x = net.input([2, 9, 10, 6], dtype, 0.02, {"int8": -7, "uint8": 99, "int16": 0}[dtype])
    wide = {"bias_type": "int64", "scale": 0.0004} if dtype == "int16" else {}
    for window in WINDOWS:
        net.layer("conv", x, 5, **window, **wide)
        net.layer("conv", x, 9, groups=3, **window, **wide)
        net.layer("depthwise", x, 6, **window, **wide)
        net.layer("depthwise", x, 18, **window, **wide)
    for kind in KINDS:
        for activation in ("relu", "relu6", "relu_n1_to_1"):
            net.layer(kind, x, 12, activation=activation, **wide)
    net.layer("fully connected", x, 7, keep_dims=True, **wide)
    net.layer("fully connected", x, 7, bias_type=None, scale=wide.get("scale", 0.05))
    replay = replayed(net.save(path), runtime)
    assert_exact(replay, len(net.graph.operators))
    assert replay.summed("events")["activation clamp"]


@pytest.mark.parametrize("runtime", TFLITE)
def test_int4_weights(runtime, path):
    net = Net()
    x = net.input([1, 5, 5, 4], "int8", 0.02)
    for kind in KINDS:
        net.layer(kind, x, 12, taps=(3, 3), weight_type="int4", spread=7, weight_scale=0.1)
    assert_exact(replayed(net.save(path), runtime), 3)


def test_convolutions_without_a_bias(path):
    net = Net()
    x = net.input([1, 5, 5, 4], "int8", 0.02)
    for kind in KINDS[:2]:
        net.layer(kind, x, 8, taps=(3, 3), bias_type=None)
    assert_exact(replayed(net.save(path), "tflite-micro"), 2)  # LiteRT needs one


@pytest.mark.parametrize("runtime", TFLITE)
def test_float_input_two_inputs_and_shared_weights(runtime, path):
    net = Net()
    real = net.input([4, 16], "float32")
    first = net.operator("quantize", [real], net.tensor([4, 16], "int8", 3.0, -128))
    second = net.input([2, 16], "int8", 3.0, 9)
    out = net.layer("fully connected", first, 16, weight_scale=2e-5)
    weights = net.graph.operators[-1].inputs[1]
    net.layer("fully connected", second, 16, weights=weights, weight_scale=2e-5)
    net.operator("dequantize", [out], net.tensor([4, 16], "float32"))
    replay = replayed(net.save(path), runtime, inferences=3)
    assert_exact(replay, 2)
    assert replay.total("cases") == 3 * (64 + 32)
    assert reasons(replay) == [(name, layer.OTHER_OPERATOR) for name in ("QUANTIZE", "DEQUANTIZE")]
    assert replay.layers[0].demands.acc_bits > 15  # the random floats filled the quantizer's range


@pytest.mark.parametrize("runtime", LITERT)
def test_weights_that_are_an_input(runtime, path):
    net = Net()
    x, weights = net.input([3, 16], "int8", 0.02), net.input([8, 16], "int8", 0.004)
    net.layer("fully connected", x, 8, weights=weights, weight_scale=0.004)
    assert_exact(replayed(net.save(path), runtime, inferences=2), 1)


@pytest.mark.parametrize("runtime", LITERT)
def test_open_batch_and_image_size(runtime, path, tmp_path):
    net = Net()
    x = net.input([1, 1, 1, 3], "int8", 0.02)
    net.graph.tensors[x].shapeSignature = [-1, -1, -1, 3]
    net.layer("conv", x, 4, taps=(3, 3), strides=(2, 2))
    assert replayed(net.save(path), runtime).total("cases") == 32 * 32 * 4
    np.save(images := tmp_path / "x.npy", net.random.integers(-128, 128, (5, 7, 10, 3)))
    replay = replayed(path, runtime, files=[images])
    assert_exact(replay, 1)
    assert replay.total("cases") == 5 * 4 * 5 * 4


@pytest.mark.parametrize("runtime", TFLITE)
def test_a_layer_in_a_subgraph_is_listed(runtime, path):
    net = Net()
    x = net.layer("fully connected", net.input([4, 8], "int8", 0.02), 8)
    condition = net.tensor([1], "bool", data=[True])
    branches = table("IfOptions", thenSubgraphIndex=1, elseSubgraphIndex=1)
    net.operator("if", [condition, x], net.tensor([4, 8], "int8", 0.05, -3), branches)
    net.start_subgraph()
    net.layer("fully connected", net.input([4, 8], "int8", 0.05, -3), 8)
    replay = replayed(net.save(path), runtime)
    assert_exact(replay, 1)
    assert reasons(replay) == [("IF", layer.OTHER_OPERATOR), ("FULLY_CONNECTED", layer.IN_SUBGRAPH)]


@pytest.mark.parametrize("runtime", TFLITE)
def test_a_depthwise_bias_that_names_axis_3(runtime, path):
    net = Net()
    net.layer("depthwise", net.input([1, 4, 4, 8], "int8", 0.02), 8)
    net.graph.tensors[net.graph.operators[0].inputs[2]].quantization.quantizedDimension = 3
    assert_exact(replayed(net.save(path), runtime), 1)


def test_weights_stored_after_the_flatbuffer(path):
    net = Net()
    net.layer("fully connected", net.input([4, 16], "int8", 0.02), 8)
    buffer = net.model.buffers[1]
    weights, buffer.data, buffer.offset, buffer.size = buffer.data, None, 4096, buffer.data.size
    path.write_bytes(tflite_file.pack(net.model).ljust(4096, b"\0") + weights.tobytes())
    assert_exact(replayed(path, "litert-optimized"), 1)
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(RequantError, match="cut short"):
        replayed(path, "litert-optimized")


def test_a_scale_that_the_model_does_not_define_is_listed(path):
    net = Net()
    x = net.input([1, 4, 4, 8], "int8", 0.02)
    net.layer("conv", x, 8)
    net.layer("conv", x, 8, weight_scale=1e10, scale=0.02)
    ((operator, reason),) = reasons(replayed(net.save(path), "tflite-micro"))
    assert (operator, "shift" in reason) == ("CONV_2D", True)


def test_a_network_too_large_to_keep_is_refused(path):
    net = Net()
    net.layer("conv", net.input([1, 40_000, 40_000, 1], "int8", 0.02), 1)
    with pytest.raises(RequantError, match="the most is 1,073,741,824"):
        replayed(net.save(path), "litert-reference")


def test_sparse_weights_are_listed(path):
    net = Net()
    net.layer("fully connected", net.input([1, 16], "int8", 0.02), 4, weight_scale=0.01)
    net.graph.tensors[1].sparsity = table(
        "SparsityParameters",
        traversalOrder=[0, 1, 2],
        blockMap=[1],
        dimMetadata=[
            table("DimensionMetadata", denseSize=4),
            table(
                "DimensionMetadata",
                format=schema.DimensionType.SPARSE_CSR,
                arraySegmentsType=schema.SparseIndexVector.Int32Vector,
                arraySegments=table("Int32Vector", values=[0, 1, 2, 3, 4]),
                arrayIndicesType=schema.SparseIndexVector.Int32Vector,
                arrayIndices=table("Int32Vector", values=[0] * 4),
            ),
            table("DimensionMetadata", denseSize=16),
        ],
    )
    with pytest.raises(RequantError, match=r"nothing to check: FULLY_CONNECTED \(.*sparse"):
        replayed(net.save(path), "litert-optimized")


def test_a_result_of_the_wrong_shape_is_refused(path):
    net = Net()
    net.layer("conv", net.input([1, 3, 3, 2], "int8", 0.1), 2)
    net.graph.tensors[0].shape[0] = 2
    with pytest.raises(ValueError, match="shapes of operator 0 do not fit"):
        replayed(net.save(path), "tflite-micro")
