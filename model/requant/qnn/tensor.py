"""An encoding says nothing of width or sign. With a data type, it describes a tensor's codes."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from requant.qnn.datatypes import DataType
from requant.qnn.encodings import Encoding, PerAxis, Undefined
from requant.qnn.factory import make_encoding


@dataclass(frozen=True)
class Tensor:
    """How one tensor is quantized. `axis_assumed` marks an axis that its file did not state."""

    data_type: DataType
    encoding: Encoding
    axis_assumed: bool = field(default=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "data_type", DataType(self.data_type))
        if not isinstance(self.encoding, Encoding):
            raise TypeError(f"encoding must be a QNN encoding, not {self.encoding!r}")
        if not isinstance(self.encoding, Undefined):
            self.encoding.grid(self.data_type)

    def quantize(self, x: ArrayLike, *, ties: str, offset_first: bool = True) -> Any:
        """See `Encoding.quantize`."""
        self._check_axis(np.shape(x))
        return self.encoding.quantize(x, self.data_type, ties=ties, offset_first=offset_first)

    def dequantize(self, q: ArrayLike) -> Any:
        """See `Encoding.dequantize`."""
        self._check_axis(np.shape(q))
        return self.encoding.dequantize(q, self.data_type)

    def with_axis(self, axis: int) -> "Tensor":
        if not isinstance(self.encoding, PerAxis):
            raise ValueError(f"{self.encoding} has no axis")
        return Tensor(self.data_type, self.encoding.with_axis(axis))

    def as_signed(self) -> "Tensor":
        """The same real values on a signed grid, where each code is 2^(bits - 1) lower."""
        if self.data_type.signed:
            return self
        scale, offset, axis, _, bits = self.encoding.grid(self.data_type)
        offset = offset + (1 << (bits - 1))
        return fixed_point(bits, True, scale, offset, axis, self.axis_assumed)

    def _check_axis(self, shape: tuple[int, ...]) -> None:
        if self.axis_assumed and shape and shape[0] in shape[1:]:
            raise ValueError(
                f"the file does not say which axis of shape {shape} holds the channels: "
                "use with_axis(), or pass axis= to read_encodings"
            )


def fixed_point(
    bits: int, signed: bool, scale: Any, offset: Any, axis: int | None, axis_assumed: bool = False
) -> Tensor:
    """A tensor of `bits`-bit codes in the smallest container that holds them."""
    data_type = DataType.fixed_point(bits, signed=signed)
    encoding = make_encoding(None if bits == data_type.bits else bits, scale, offset, axis)
    return Tensor(data_type, encoding, axis_assumed)
