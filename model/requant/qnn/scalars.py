"""An operator's scalar parameters."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from requant.arguments import integer, limits, refuse
from requant.elementwise import f32, real
from requant.qnn.datatypes import DataType

PARAMTYPE_SCALAR = 0

_UNION_MEMBERS = {
    DataType.BOOL_8: "bool8Value",
    DataType.UINT_8: "uint8Value",
    DataType.INT_8: "int8Value",
    DataType.UINT_16: "uint16Value",
    DataType.INT_16: "int16Value",
    DataType.UINT_32: "uint32Value",
    DataType.INT_32: "int32Value",
    DataType.FLOAT_32: "floatValue",
}


@dataclass(frozen=True)
class ScalarParam:
    """A named value of one of eight types. Upstream wraps what does not fit; this refuses it."""

    name: str
    data_type: DataType
    data: Any

    def __post_init__(self) -> None:
        data_type = DataType(self.data_type)
        if data_type not in _UNION_MEMBERS:
            allowed = ", ".join(each.name for each in _UNION_MEMBERS)
            raise ValueError(f"{self.name} has type {data_type.name}; choose from {allowed}")
        if np.ndim(self.data):
            raise TypeError(f"{self.name} must be a single value, not {self.data!r}")
        object.__setattr__(self, "data_type", data_type)
        object.__setattr__(self, "data", _checked(self.name, data_type, self.data))

    def populate_qnn_param(self) -> dict[str, Any]:
        """`Qnn_Param_t` as a dictionary, with the C struct's field names."""
        scalar = {"dataType": self.data_type, _UNION_MEMBERS[self.data_type]: self.data}
        return {"paramType": PARAMTYPE_SCALAR, "name": self.name, "scalarParam": scalar}


def _checked(name: str, data_type: DataType, data: Any) -> float:
    note = f" for {data_type.name}"
    if data_type is DataType.BOOL_8:
        return bool(
            data if isinstance(data, bool | np.bool_) else integer(name, data, 0, 1, note)[0]
        )
    if data_type is not DataType.FLOAT_32:
        return int(integer(name, data, *limits(data_type.container), note).value)
    given = real(name, data)
    with np.errstate(over="ignore"):
        value = f32(given)
    refuse(name, given, np.isfinite(given) & np.isinf(value), "within ±3.4028235e38" + note)
    return float(value)
