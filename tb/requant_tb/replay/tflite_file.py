"""A .tflite file, read with LiteRT's own schema package."""

import math
from pathlib import Path
from typing import Any

import flatbuffers  # type: ignore[import-untyped]
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from numpy.typing import NDArray

from requant_tb.errors import RequantError
from requant_tb.replay.inputs import Input, quantizer_span

MAX_ELEMENTS = 1 << 30  # in all tensors together, since the runtime must keep every one


def _names(enumeration: type) -> dict[int, str]:
    return {code: name for name, code in vars(enumeration).items() if not name.startswith("_")}


OPERATORS = _names(schema.BuiltinOperator)
TYPES = {code: name.lower() for code, name in _names(schema.TensorType).items()}


class TfliteFile:
    def __init__(self, path: Path) -> None:
        self.content = path.read_bytes()
        if self.content[4:8] != b"TFL3":
            raise RequantError(f"{path} is not a TFLite file. For ONNX, use --runtime onnxruntime")
        try:
            self.model = schema.ModelT.InitFromPackedBuf(self.content)
            self._load_outside_buffers()
            self.graph = self.model.subgraphs[0]
            self.tensors = self.graph.tensors
            self.elements = sum(
                math.prod(shape(tensor)) for each in self.model.subgraphs for tensor in each.tensors
            )
        except Exception:  # flatbuffers has no error of its own for an offset that leads nowhere
            raise RequantError(f"{path} is cut short or damaged") from None
        if self.elements > MAX_ELEMENTS:
            raise RequantError(
                f"{path} has {self.elements:,} values in its tensors; the most is {MAX_ELEMENTS:,}"
            )
        self._repair_axes()

    def _load_outside_buffers(self) -> None:
        """Newer converters put the weights after the flatbuffer."""
        for buffer in self.model.buffers:
            if buffer.offset > 1:
                buffer.data = np.frombuffer(self.content, np.uint8, buffer.size, buffer.offset)
                buffer.offset = buffer.size = 0

    def _repair_axes(self) -> None:
        """Older converters say that a depthwise bias is quantized along axis 3. LiteRT refuses."""
        vectors = [each.quantization for each in self.tensors if len(shape(each)) == 1]
        if wrong := [each for each in vectors if each and each.quantizedDimension]:
            for each in wrong:
                each.quantizedDimension = 0
            self.content = pack(self.model)

    def type_of(self, operator: Any) -> str:
        code = self.model.operatorCodes[operator.opcodeIndex]
        number = max(code.builtinCode, code.deprecatedBuiltinCode)
        return text(code.customCode) or OPERATORS.get(number, f"operator {number}")

    def constant(self, index: int) -> NDArray[Any] | None:
        tensor = self.tensors[index]
        data = self.model.buffers[tensor.buffer].data
        if data is None or not len(data):
            return None
        if TYPES[tensor.type] == "int4":  # two to a byte, low half first
            values = np.stack([data << 4, data], axis=1).view(np.int8).ravel() >> 4
        else:
            values = data.view(TYPES[tensor.type])
        return values[: math.prod(shape(tensor))].reshape(shape(tensor))

    def inputs(self, resizable: bool) -> list[Input]:
        return [self._input(index, resizable) for index in self.graph.inputs]

    def _input(self, index: int, resizable: bool) -> Input:
        tensor = self.tensors[index]
        sizes: list[int | None] = list(shape(tensor))
        if resizable and tensor.shapeSignature is not None:
            sizes = [None if size < 0 else int(size) for size in tensor.shapeSignature]
        span = None
        for operator in self.graph.operators or ():
            if self.type_of(operator) == "QUANTIZE" and operator.inputs[0] == index:
                result = self.tensors[operator.outputs[0]]
                scale, zero_point = quantization(result)
                span = quantizer_span(_dtype(result), float(scale[0]), int(zero_point[0]))
        return Input(text(tensor.name), tuple(sizes), _dtype(tensor), span)


def pack(model: Any) -> bytes:
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())


def shape(tensor: Any) -> tuple[int, ...]:
    return () if tensor.shape is None else tuple(map(int, tensor.shape))


def quantization(tensor: Any) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
    """Scales and zero points. Both are empty for a tensor that is not quantized."""
    found = tensor.quantization
    if found is None or found.scale is None:
        return np.zeros(0, np.float32), np.zeros(0, np.int64)
    zero_point = [0] if found.zeroPoint is None else found.zeroPoint
    return np.array(found.scale, np.float32), np.array(zero_point, np.int64)


def text(name: bytes | None) -> str:
    return (name or b"").decode(errors="replace")


def _dtype(tensor: Any) -> np.dtype[Any]:
    return np.dtype(np.sctypeDict.get(TYPES[tensor.type], object))
