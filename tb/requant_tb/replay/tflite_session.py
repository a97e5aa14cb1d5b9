"""Run a .tflite file on LiteRT or tflite-micro, keeping every tensor."""

import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from requant_tb.errors import RequantError
from requant_tb.replay import tflite_layers
from requant_tb.replay.inputs import Feed
from requant_tb.replay.layer import IN_SUBGRAPH, Layer, Operator, Skipped, Unchecked
from requant_tb.replay.tflite_file import TYPES, TfliteFile, text

RESOLVERS = {
    "litert-reference": "BUILTIN_REF",
    "litert-optimized": "BUILTIN_WITHOUT_DEFAULT_DELEGATES",
    "litert-xnnpack": "AUTO",
}


class Session:
    def __init__(self, path: Path, runtime: str) -> None:
        self.file = TfliteFile(path)
        self.notes: list[str] = []
        self.inputs = self.file.inputs(resizable=runtime in RESOLVERS)
        self._interpreter = (
            _LiteRT(self.file, RESOLVERS[runtime]) if runtime in RESOLVERS else _Micro(self.file)
        )

    def run(self, feed: Feed) -> None:
        self._observe, self._delegated = self._interpreter.run(feed)

    def operators(self) -> Iterator[Layer | Skipped]:
        for graph in self.file.model.subgraphs:
            for position, node in enumerate(graph.operators or ()):
                results = [] if node.outputs is None else node.outputs.tolist()
                name = text(graph.tensors[results[0]].name) if results else ""
                operator = Operator(position, self.file.type_of(node), name)
                try:
                    if graph is not self.file.graph:
                        raise Unchecked(IN_SUBGRAPH)
                    delegated = not self._delegated.isdisjoint(results)
                    yield tflite_layers.read(self.file, operator, self._observe, delegated)
                except Unchecked as reason:
                    yield Skipped(operator, str(reason))


# How to read a tensor, and which tensors a delegate computed.
Ran = tuple[Callable[[int], NDArray[Any]], set[int]]


class _LiteRT:
    def __init__(self, file: TfliteFile, resolver: str) -> None:
        from ai_edge_litert.interpreter import Interpreter, OpResolverType

        with warnings.catch_warnings(action="ignore"):  # that keeping tensors costs memory
            self.interpreter = Interpreter(
                model_content=file.content,
                experimental_op_resolver_type=OpResolverType[resolver],
                experimental_preserve_all_tensors=True,
            )

    def run(self, feed: Feed) -> Ran:
        interpreter = self.interpreter
        inputs = list(zip(interpreter.get_input_details(), feed, strict=True))
        for details, array in inputs:
            if tuple(details["shape"]) != array.shape:
                interpreter.resize_tensor_input(details["index"], array.shape)
        interpreter.allocate_tensors()
        for details, array in inputs:
            interpreter.set_tensor(details["index"], array)
        interpreter.invoke()
        # XNNPACK leaves some layers to the optimized kernels, and only this list tells which.
        nodes = [each for each in interpreter._get_ops_details() if each["op_name"] == "DELEGATE"]
        return interpreter.get_tensor, {int(at) for each in nodes for at in each["outputs"]}


class _Micro:
    def __init__(self, file: TfliteFile) -> None:
        from tflite_micro.python.tflite_micro.runtime import Interpreter, InterpreterConfig

        for node in file.graph.operators or ():
            is_layer = file.type_of(node) in tflite_layers.KINDS
            if is_layer and TYPES[file.tensors[node.inputs[0]].type] == "uint8":
                # Its own message blames hybrid models.
                raise RequantError("tflite-micro has no uint8 kernels; try a litert runtime")
        self.interpreter = Interpreter.from_bytes(
            file.content,
            arena_size=8 * file.elements + len(file.content) + (1 << 20),
            intrepreter_config=InterpreterConfig.kPreserveAllTensors,  # spelled so upstream
        )

    def run(self, feed: Feed) -> Ran:
        for position, array in enumerate(feed):
            self.interpreter.set_input(array, position)
        self.interpreter.invoke()
        return lambda index: np.array(self.interpreter.GetTensor(index, 0)["tensor_data"]), set()
