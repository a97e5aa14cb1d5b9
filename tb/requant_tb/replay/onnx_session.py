"""Run an .onnx file on ONNX Runtime, keeping the tensors around each integer layer.

A QDQ file does not fix the arithmetic: the optimizer decides which layers become integer kernels,
and gives up on any whose result is watched. So the graph is optimized first, and watched after.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnxruntime import GraphOptimizationLevel as Level

from requant_tb.errors import RequantError
from requant_tb.replay import onnx_layers
from requant_tb.replay.inputs import Feed, Input, quantizer_span
from requant_tb.replay.layer import IN_SUBGRAPH, Layer, Operator, Skipped, Unchecked

FUSE_INT8 = "session.qdqisint8allowed"


class Session:
    def __init__(self, path: Path, runtime: str) -> None:
        original = _load(path)
        model = _optimized(original, fuse_int8=True)
        self.graph = model.graph
        self._constants = {
            each.name: onnx.numpy_helper.to_array(each) for each in self.graph.initializer
        }
        self.inputs = [
            self._input(each) for each in self.graph.input if each.name not in self._constants
        ]
        layers = _integer_layers(model)
        self.notes = []
        if more := len(layers) - len(_integer_layers(_optimized(original, fuse_int8=False))):
            self.notes.append(f"{FUSE_INT8}=1 was set, or {more} of the layers would run in float")
        watched = {name for node in layers for name in (*node.input, *node.output) if name}
        watched -= {*self._constants, *(each.name for each in self.graph.output)}
        self.graph.output.extend(onnx.ValueInfoProto(name=name) for name in sorted(watched))
        self._session = _session(model, Level.ORT_DISABLE_ALL)

    def run(self, feed: Feed) -> None:
        given = {each.name: array for each, array in zip(self.inputs, feed, strict=True)}
        names = [each.name for each in self.graph.output]
        self._values = dict(zip(names, self._session.run(names, given), strict=True))

    def operators(self) -> Iterator[Layer | Skipped]:
        values = self._constants | self._values
        for position, node in enumerate(self.graph.node):
            operator = _operator(position, node)
            try:
                yield onnx_layers.read(operator, node, values, self._constants)
            except Unchecked as reason:
                yield Skipped(operator, str(reason))
            yield from (Skipped(_operator(position, each), IN_SUBGRAPH) for each in _inside(node))

    def _input(self, declared: Any) -> Input:
        tensor = declared.type.tensor_type
        if not tensor.elem_type:
            raise RequantError(f"input {declared.name!r} is not a tensor")
        span = None
        for node in self.graph.node:
            if node.op_type == "QuantizeLinear" and node.input[0] == declared.name:
                scale, zero, *_ = *map(self._constants.get, node.input[1:]), np.zeros(1, np.uint8)
                if scale is not None and zero is not None and zero.dtype.kind in "iu":
                    span = quantizer_span(zero.dtype, float(scale.flat[0]), int(zero.flat[0]))
        shape = tuple(each.dim_value if each.dim_value > 0 else None for each in tensor.shape.dim)
        dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type)
        return Input(declared.name, shape, dtype, span)


def _load(path: Path) -> Any:
    with path.open("rb") as file:
        if file.read(8)[4:] == b"TFL3":
            raise RequantError(f"{path} is a TFLite file; use tflite-micro or a litert runtime")
    try:
        model = onnx.load(path, format="protobuf")
    except Exception as error:
        raise RequantError(f"{path} is cut short, damaged or not ONNX: {error}") from None
    if not model.graph.node:
        raise RequantError(f"{path} holds no ONNX graph")
    return model


def _integer_layers(model: Any) -> list[Any]:
    return [node for node in model.graph.node if node.op_type in onnx_layers.OPERANDS]


def _optimized(model: Any, fuse_int8: bool) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        _session(model, Level.ORT_ENABLE_EXTENDED, saved := f"{folder}/optimized.onnx", fuse_int8)
        return onnx.load(saved)


def _session(model: Any, level: Any, save_to: str = "", fuse_int8: bool = True) -> Any:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = level
    options.optimized_model_filepath = save_to
    options.log_severity_level = 4  # errors still arrive as exceptions
    options.intra_op_num_threads = 1
    if fuse_int8:
        options.add_session_config_entry(FUSE_INT8, "1")
    return onnxruntime.InferenceSession(
        model.SerializeToString(), options, providers=["CPUExecutionProvider"]
    )


def _operator(position: int, node: Any) -> Operator:
    return Operator(position, node.op_type, node.name or "".join(node.output[:1]))


def _inside(node: Any) -> Iterator[Any]:
    for attribute in node.attribute:
        for each in attribute.g.node:
            yield each
            yield from _inside(each)
