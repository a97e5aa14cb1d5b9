"""The five encodings. QNN's offset is minus the zero point: real = scale * (q + offset)."""

import dataclasses
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from requant.arguments import finite, integer, refuse
from requant.elementwise import f32
from requant.qnn import arithmetic
from requant.qnn.datatypes import DataType, Definition, QuantizationEncoding


@dataclass(frozen=True)
class Encoding:
    """What the five share. Scales are kept as float32 values, and offsets must fit int32."""

    quantization_encoding: ClassVar[QuantizationEncoding]
    encoding_definition: ClassVar[Definition] = Definition.DEFINED
    union_member: ClassVar[str] = ""

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            if (value := getattr(self, field.name)) is not None or field.name != "offsets":
                object.__setattr__(self, field.name, _checked(field.name, value))

    def create_quantize_params(self) -> dict[str, Any]:
        """`Qnn_QuantizeParams_t` as a dictionary, with the C struct's field names."""
        return {
            "encodingDefinition": self.encoding_definition,
            "quantizationEncoding": self.quantization_encoding,
        } | ({self.union_member: self._member()} if self.union_member else {})

    def _member(self) -> dict[str, Any]:
        return dataclasses.asdict(self)

    def grid(self, data_type: DataType) -> arithmetic.Grid:
        """The scales, offsets and range of codes that this encoding means for a data type."""
        data_type = DataType(data_type)
        bits = getattr(self, "bitwidth", data_type.bits)
        if bits > data_type.bits:
            raise ValueError(f"bitwidth is {bits}; {data_type.name} holds 1..{data_type.bits}")
        return arithmetic.Grid(*self._parameters(), data_type.container, bits)

    def _parameters(self) -> tuple[Any, Any, int | None]:
        raise ValueError("an undefined encoding has no scale or offset")

    def quantize(
        self, x: ArrayLike, data_type: DataType, *, ties: str, offset_first: bool = True
    ) -> Any:
        """The codes for x: x / scale - offset in float64, rounded, then saturated.

        QNN fixes no tie rule, so `ties` is "even", "away" or "up". With `offset_first=False` the
        offset is taken off after the rounding, which changes some ties.
        """
        return arithmetic.quantize(x, self.grid(data_type), ties, offset_first)

    def dequantize(self, q: ArrayLike, data_type: DataType) -> Any:
        """scale * (q + offset) as float32. The bit-width forms ignore a code's upper bits."""
        return arithmetic.dequantize(q, self.grid(data_type), hasattr(self, "bitwidth"))


@dataclass(frozen=True)
class Undefined(Encoding):
    """A tensor that is not quantized."""

    quantization_encoding = QuantizationEncoding.UNDEFINED
    encoding_definition = Definition.UNDEFINED


class PerTensor(Encoding):
    scale: float
    offset: int

    def _parameters(self) -> tuple[Any, Any, int | None]:
        return self.scale, self.offset, None


class PerAxis(Encoding):
    axis: int
    scales: Any
    offsets: Any

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.offsets is None:
            object.__setattr__(self, "offsets", (0,) * len(self.scales))
        if len(self.offsets) != len(self.scales):
            raise ValueError(f"there are {len(self.scales)} scales but {len(self.offsets)} offsets")

    def with_axis(self, axis: int) -> Self:
        """A copy along another axis, as after a transpose: upstream's `SetAxis`."""
        changes: dict[str, Any] = {"axis": axis}
        return dataclasses.replace(self, **changes)

    def _parameters(self) -> tuple[Any, Any, int | None]:
        return np.array(self.scales), np.array(self.offsets), self.axis


@dataclass(frozen=True)
class ScaleOffset(PerTensor):
    """One scale and offset for the tensor."""

    scale: float
    offset: int = 0

    quantization_encoding = QuantizationEncoding.SCALE_OFFSET
    union_member = "scaleOffsetEncoding"


@dataclass(frozen=True)
class BwScaleOffset(PerTensor):
    """The same, with codes in the low `bitwidth` bits of their container."""

    bitwidth: int
    scale: float
    offset: int = 0

    quantization_encoding = QuantizationEncoding.BW_SCALE_OFFSET
    union_member = "bwScaleOffsetEncoding"


@dataclass(frozen=True)
class AxisScaleOffset(PerAxis):
    """A scale and an offset for each index along `axis`. Absent offsets are zeros."""

    axis: int
    scales: Any
    offsets: Any = None

    quantization_encoding = QuantizationEncoding.AXIS_SCALE_OFFSET
    union_member = "axisScaleOffsetEncoding"

    def _member(self) -> dict[str, Any]:
        pairs = [{"scale": s, "offset": o} for s, o in zip(self.scales, self.offsets, strict=True)]
        return {"axis": self.axis, "numScaleOffsets": len(pairs), "scaleOffset": pairs}


@dataclass(frozen=True)
class BwAxisScaleOffset(PerAxis):
    """The same, with codes in the low `bitwidth` bits of their container."""

    bitwidth: int
    axis: int
    scales: Any
    offsets: Any = None

    quantization_encoding = QuantizationEncoding.BW_AXIS_SCALE_OFFSET
    union_member = "bwAxisScaleOffsetEncoding"

    def _member(self) -> dict[str, Any]:
        return super()._member() | {"numElements": len(self.scales)}


def _checked(name: str, value: Any) -> Any:
    """A field as a Python number, or as a tuple of them if its name is plural."""
    if name.startswith("scale"):
        given = finite(name, value)
        with np.errstate(over="ignore"):
            array = f32(given)
        refuse(name, given, ~np.isfinite(array) | (array <= 0), "above 0 and finite in float32")
    else:
        array = np.asarray(integer(name, value, *((1, 32) if name == "bitwidth" else ())).value)
    plural = name in ("scales", "offsets")
    if array.ndim != plural or not array.size:
        wanted = "a flat list with a value for each channel" if plural else "a single number"
        raise ValueError(f"{name} has shape {array.shape}; it must be {wanted}")
    return tuple(array.tolist()) if plural else array.item()
