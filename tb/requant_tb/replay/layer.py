"""What is recorded from a runtime, in terms that do not depend on the file format."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

NO_ACTIVATION = (-math.inf, math.inf)


class Operator(NamedTuple):
    position: int  # in the graph that the runtime ran
    type: str  # as the file format spells it
    name: str


class Skipped(NamedTuple):
    operator: Operator
    reason: str


class Unchecked(Exception):
    """An operator that replay has no arithmetic for. It is listed as `Skipped`."""


OTHER_OPERATOR = "replay does not model this operator"
IN_FLOAT = "computes in float"
IN_SUBGRAPH = "in a subgraph, whose tensors the runtime does not keep"


@dataclass(frozen=True)
class Layer:
    """`acc` and `out` have a row for each position and a column for each channel."""

    operator: Operator
    kind: str  # "conv", "depthwise" or "fully connected"
    types: str  # such as "int8" or "int16, int64 bias"
    traits: frozenset[str]  # whatever else makes a runtime choose another kernel
    acc: NDArray[Any]  # recomputed from the layer's real input, without the bias
    reach: tuple[int, int]  # of `acc` over every possible input, with these weights
    bias: NDArray[np.int64]
    input_scale: np.float32
    weight_scale: NDArray[np.float32]  # one, or one for each channel
    output_scale: np.float32
    zero_point: int
    activation: tuple[float, float]  # real bounds
    out: NDArray[Any]  # as the runtime computed it

    def __post_init__(self) -> None:
        if self.acc.shape != self.out.shape:  # tflite-micro runs such a damaged file
            raise ValueError(f"the shapes of operator {self.operator.position} do not fit together")

    @property
    def channels(self) -> int:
        return int(self.out.shape[1])


class Recording(NamedTuple):
    version: str  # of the runtime
    stimulus: str  # what the network was fed, in words
    notes: list[str]  # how the runtime was set up, where that changes its results
    layers: list[Layer]
    skipped: list[Skipped]
