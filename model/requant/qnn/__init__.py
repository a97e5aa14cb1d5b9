"""Qualcomm QNN's quantization parameters, as ExecuTorch wraps them, and the files that hold them.

The offset is **minus** the zero point: real = scale * (q + offset). This package describes
encodings. It says nothing about how Qualcomm's hardware rounds.
"""

from requant.qnn.datatypes import DataType, Definition, QuantizationEncoding
from requant.qnn.encodings import (
    AxisScaleOffset,
    BwAxisScaleOffset,
    BwScaleOffset,
    Encoding,
    ScaleOffset,
    Undefined,
)
from requant.qnn.factory import create_quantization_param_wrapper
from requant.qnn.files import read_encodings
from requant.qnn.scalars import ScalarParam
from requant.qnn.tensor import Tensor

# ExecuTorch's class names.
UndefinedQuantizeParamsWrapper = Undefined
ScaleOffsetQuantizeParamsWrapper = ScaleOffset
AxisScaleOffsetQuantizeParamsWrapper = AxisScaleOffset
BwScaleOffsetQuantizeParamsWrapper = BwScaleOffset
BwAxisScaleOffsetQuantizeParamsWrapper = BwAxisScaleOffset
ScalarParamWrapper = ScalarParam

__all__ = [
    "AxisScaleOffset",
    "AxisScaleOffsetQuantizeParamsWrapper",
    "BwAxisScaleOffset",
    "BwAxisScaleOffsetQuantizeParamsWrapper",
    "BwScaleOffset",
    "BwScaleOffsetQuantizeParamsWrapper",
    "DataType",
    "Definition",
    "Encoding",
    "QuantizationEncoding",
    "ScalarParam",
    "ScalarParamWrapper",
    "ScaleOffset",
    "ScaleOffsetQuantizeParamsWrapper",
    "Tensor",
    "Undefined",
    "UndefinedQuantizeParamsWrapper",
    "create_quantization_param_wrapper",
    "read_encodings",
]
