"""Made-up .onnx networks."""

import numpy as np
import pytest

onnx = pytest.importorskip("onnx")
pytest.importorskip("onnxruntime")


class Graph:
    """Tensors are names, and arrays become constants. A result that no node reads is an output."""

    def __init__(self):
        self.graph = onnx.GraphProto(name="made up")

    def input(self, shape, dtype):
        name = f"input{len(self.graph.input)}"
        kind = onnx.helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self.graph.input.append(onnx.helper.make_tensor_value_info(name, kind, shape))
        return name

    def constant(self, value):
        name = f"constant{len(self.graph.initializer)}"
        self.graph.initializer.append(onnx.numpy_helper.from_array(np.asarray(value), name))
        return name

    def node(self, op_type, *inputs, **attributes):
        out = f"result{len(self.graph.node)}"
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        self.graph.node.append(onnx.helper.make_node(op_type, names, [out], **attributes))
        return out

    def qdq(self, x, scale, zero_point):
        codes = self.node("QuantizeLinear", x, np.float32(scale), zero_point)
        return self.node("DequantizeLinear", codes, np.float32(scale), zero_point)

    def save(self, path):
        read = {name for node in self.graph.node for name in node.input}
        results = [node.output[0] for node in self.graph.node if node.output[0] not in read]
        self.graph.output.extend(onnx.ValueInfoProto(name=name) for name in results)
        opsets = [onnx.helper.make_opsetid("", 17), onnx.helper.make_opsetid("com.microsoft", 1)]
        onnx.save(onnx.helper.make_model(self.graph, opset_imports=opsets, ir_version=8), path)
        return path
