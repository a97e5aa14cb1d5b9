"""Every shape of ONNX layer that quantizers write, on ONNX Runtime."""

import numpy as np
import pytest
from onnx_builder import Graph, onnx
from replaying import assert_exact, reasons, replayed

from requant_tb.errors import RequantError
from requant_tb.replay import layer

RUNTIME = "onnxruntime"
SCALE = np.float32(0.02)
TYPES = [("int8", "int8"), ("uint8", "int8"), ("uint8", "uint8")]
CONVS = [  # the weights' shape, for six input channels
    ((5, 6, 3, 3), {}),
    ((5, 6, 3, 2), {"pads": [2, 0, 1, 3], "strides": [2, 1]}),
    ((5, 6, 2, 4), {"auto_pad": "SAME_UPPER", "strides": [1, 3]}),
    ((5, 6, 2, 4), {"auto_pad": "SAME_LOWER", "strides": [1, 3]}),
    ((5, 6, 1, 1), {"auto_pad": "SAME_UPPER", "strides": [5, 5]}),
    ((5, 6, 1, 1), {"auto_pad": "SAME_LOWER", "strides": [5, 5]}),
    ((5, 6, 3, 3), {"auto_pad": "VALID", "dilations": [2, 3]}),
    ((9, 2, 3, 3), {"group": 3, "pads": [1, 1, 1, 1]}),
    ((6, 1, 3, 3), {"group": 6, "strides": [2, 2]}),
    ((18, 1, 3, 3), {"group": 6, "dilations": [2, 2], "pads": [2, 2, 2, 2]}),
    ((4, 6, 5), {"pads": [1, 2], "strides": [2]}),
    ((4, 3, 2, 3, 2), {"group": 2}),
]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "made_up.onnx"


def zero(dtype, offset=0):
    return np.dtype(dtype).type(128 * (dtype == "uint8") + offset)


def weights(shape, dtype, channels):
    """Values, scales and zero points. Seven bits, so that no x86 kernel saturates a pair."""
    random = np.random.default_rng(0)
    values = (random.integers(-63, 64, shape) + int(zero(dtype))).astype(dtype)
    scales = np.float32(random.uniform(0.001, 0.002, channels))
    return values, scales, np.full(channels, zero(dtype, 3 * (dtype == "uint8")))


@pytest.mark.parametrize(("dtype", "weight_type"), TYPES)
def test_qlinear_conv(dtype, weight_type, path):
    graph = Graph()
    for shape, attributes in CONVS:
        x = graph.input([2, 6, 9, 10, 4][: len(shape)], dtype), SCALE, zero(dtype, -7)
        out, bias = (SCALE, zero(dtype, 5)), np.arange(shape[0], dtype=np.int32) * 999
        graph.node("QLinearConv", *x, *weights(shape, weight_type, ()), *out, **attributes)
        per_channel = weights(shape, weight_type, shape[0])
        graph.node("QLinearConv", *x, *per_channel, *out, bias, **attributes)
    assert_exact(replayed(graph.save(path), RUNTIME), 2 * len(CONVS))


@pytest.mark.parametrize(("dtype", "weight_type"), TYPES)
def test_qlinear_matmul(dtype, weight_type, path):
    graph, out = Graph(), (SCALE, zero(dtype, 5))
    shapes = [([4, 16], [16, 7]), ([2, 3, 16], [16, 7]), ([16], [16, 7]), ([2, 3, 16], [2, 16, 7])]
    for left, right in shapes:
        x = graph.input(left, dtype), SCALE, zero(dtype, -7)
        graph.node("QLinearMatMul", *x, *weights(right, weight_type, ()), *out)
        if len(right) == 2:
            graph.node("QLinearMatMul", *x, *weights(right, weight_type, 7), *out)
    graph.node("QLinearMatMul", *x, *weights([16], weight_type, ()), *out)
    other = graph.input([2, 16, 5], dtype), np.float32(0.001), zero(dtype, 2)
    graph.node("QLinearMatMul", *x, *other, *out)
    assert_exact(replayed(graph.save(path), RUNTIME), 9)


def test_qgemm(path):
    graph, out = Graph(), (SCALE, zero("uint8", 5))
    values, scales, zeros = weights([16, 7], "uint8", 7)
    factors = graph.input([7, 16], "uint8"), *out, values, scales, zeros + np.uint8(range(7))
    bias = np.arange(7, dtype=np.int32) * 999
    graph.node("QGemm", *factors, bias[None], *out, alpha=0.3, domain="com.microsoft")
    graph.node("QGemm", *factors, bias[:, None], *out, domain="com.microsoft")  # one for each row
    graph.node("QGemm", *factors, bias, SCALE, domain="com.microsoft")
    replay = replayed(graph.save(path), RUNTIME, inferences=20)
    assert_exact(replay, 1)
    assert sorted(reason for _, reason in reasons(replay)) == [
        "its bias or scale is neither per tensor nor per channel",
        "its result is float",
    ]


def dequantized(graph, shape):
    values, scales, zeros = weights(shape, "int8", shape[0])
    bias = np.arange(shape[0], dtype=np.int32) * 99
    return (
        graph.node("DequantizeLinear", values, scales, zeros, axis=0),
        graph.node("DequantizeLinear", bias, scales * SCALE, zeros.astype(np.int32), axis=0),
    )


@pytest.mark.parametrize("dtype", ["int8", "uint8"])
def test_a_qdq_graph_with_an_open_batch(dtype, path, tmp_path):
    graph, lowest = Graph(), zero(dtype, -128)
    x = graph.qdq(graph.input(["batch", 3, 6, 6], "float32"), SCALE, zero(dtype))
    x = graph.node("Conv", x, *dequantized(graph, (8, 3, 3, 3)))
    x = graph.qdq(graph.node("Relu", x), SCALE, lowest)
    x = graph.qdq(graph.node("Flatten", x), SCALE, lowest)
    x = graph.node("Gemm", x, *dequantized(graph, (12, 128)), transB=1)
    last = graph.node("DequantizeLinear", *weights((12, 9), "int8", 9), axis=1)
    x = graph.node("MatMul", graph.qdq(x, SCALE, zero(dtype)), last)
    graph.node("MatMul", graph.qdq(x, SCALE / 8, zero(dtype)), np.ones((9, 2), np.float32))
    replay = replayed(graph.save(path), RUNTIME)
    assert_exact(replay, 3)
    assert [each.layer.operator.type for each in replay.layers] == [
        "QLinearConv",
        "QGemm",
        "QLinearMatMul",
    ]
    assert ("MatMul", layer.IN_FLOAT) in reasons(replay)

    np.save(images := tmp_path / "x.npy", np.random.default_rng(0).normal(size=(5, 3, 6, 6)))
    assert replayed(path, RUNTIME, files=[images]).total("cases") == 5 * replay.total("cases")


def test_a_layer_in_a_subgraph_is_listed(path):
    graph, out = Graph(), (SCALE, zero("int8"))
    x = graph.input([4, 16], "int8"), *out
    graph.node("QLinearMatMul", *x, *weights([16, 7], "int8", ()), *out)
    inner = onnx.helper.make_node("QLinearMatMul", graph.graph.node[0].input, ["inner"])
    result = onnx.helper.make_tensor_value_info("inner", onnx.TensorProto.INT8, [4, 7])
    branch = onnx.helper.make_graph([inner], "branch", [], [result])
    graph.node("If", graph.input([], "bool"), then_branch=branch, else_branch=branch)
    replay = replayed(graph.save(path), RUNTIME)
    assert_exact(replay, 1)
    assert reasons(replay).count(("QLinearMatMul", layer.IN_SUBGRAPH)) == 2


def test_weights_in_a_file_of_their_own(path):
    graph, out = Graph(), (SCALE, zero("int8"))
    graph.node(
        "QLinearMatMul", graph.input([4, 64], "int8"), *out, *weights([64, 32], "int8", ()), *out
    )
    onnx.save(onnx.load(graph.save(path)), path, save_as_external_data=True, location="weights")
    assert_exact(replayed(path, RUNTIME), 1)
    path.with_name("weights").unlink()
    with pytest.raises(RequantError, match="weights"):
        replayed(path, RUNTIME)


def test_a_float_network_has_nothing_to_check(path):
    graph = Graph()
    graph.node("Conv", graph.input([1, 3, 4, 4], "float32"), np.ones((2, 3, 1, 1), np.float32))
    with pytest.raises(RequantError, match="its layers compute in float"):
        replayed(graph.save(path), RUNTIME)
