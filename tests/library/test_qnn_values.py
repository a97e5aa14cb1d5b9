"""QNN's encodings and scalar parameters."""

import dataclasses
import re

import numpy as np
import pytest

from requant import qnn
from requant.qnn import DataType

U8, S8 = DataType.UFIXED_POINT_8, DataType.SFIXED_POINT_8
ENCODINGS = {
    0x7FFFFFFF: qnn.Undefined(),
    0: qnn.ScaleOffset(0.1, -3),
    1: qnn.AxisScaleOffset(1, [0.5, 0.25], [0, -1]),
    2: qnn.BwScaleOffset(4, 0.5, -8),
    3: qnn.BwAxisScaleOffset(2, 0, [0.5, 0.25]),
}


@pytest.mark.parametrize(("number", "encoding"), ENCODINGS.items())
def test_the_factory_undoes_the_export(number, encoding):
    struct = encoding.create_quantize_params()
    assert struct["quantizationEncoding"] == number
    assert struct["encodingDefinition"] == (1 if number < 4 else 0x7FFFFFFF)
    assert {qnn.create_quantization_param_wrapper(struct)} == {encoding}


def test_the_export_has_the_c_structs_fields():
    assert ENCODINGS[1].create_quantize_params()["axisScaleOffsetEncoding"] == {
        "axis": 1,
        "numScaleOffsets": 2,
        "scaleOffset": [{"scale": 0.5, "offset": 0}, {"scale": 0.25, "offset": -1}],
    }
    assert ENCODINGS[3].create_quantize_params()["bwAxisScaleOffsetEncoding"] == {
        "bitwidth": 2,
        "axis": 0,
        "numElements": 2,
        "scales": (0.5, 0.25),
        "offsets": (0, 0),
    }


def test_encodings_are_immutable_float32_values():
    assert ENCODINGS[0].scale == float(np.float32(0.1))
    assert (ENCODINGS[1].with_axis(0).axis, ENCODINGS[1].axis) == (0, 1)
    with pytest.raises(dataclasses.FrozenInstanceError):
        ENCODINGS[0].scale = 2


def test_the_offset_is_minus_the_zero_point():
    encoding = qnn.ScaleOffset(0.5, -102)
    assert encoding.quantize([0, 1, -100, np.inf], U8, ties="even").tolist() == [102, 104, 0, 255]
    assert encoding.dequantize([102, 0], U8).tolist() == [0, -51]


@pytest.mark.parametrize(
    ("ties", "offset_first", "codes"),
    [
        ("even", True, [0, 0, 2, 2]),
        ("even", False, [-1, 1, 1, 3]),
        ("away", True, [-1, 1, 2, 3]),
        ("away", False, [-1, 0, 2, 3]),
        ("up", True, [0, 1, 2, 3]),
    ],
)
def test_tie_rules(ties, offset_first, codes):
    encoding, x = qnn.ScaleOffset(1, -1), [-1.5, -0.5, 0.5, 1.5]
    assert encoding.quantize(x, S8, ties=ties, offset_first=offset_first).tolist() == codes


def test_per_axis_parameters_follow_their_axis():
    ones = np.ones((2, 2))
    assert ENCODINGS[1].quantize(ones, U8, ties="even").tolist() == [[2, 5], [2, 5]]
    assert ENCODINGS[1].with_axis(0).quantize(ones, U8, ties="even").tolist() == [[2, 2], [5, 5]]


def test_bit_width_codes_use_only_their_low_bits():
    encoding = qnn.BwScaleOffset(4, 1)
    assert encoding.dequantize([0x0D, 0xFD, -3], S8).tolist() == [-3, -3, -3]
    assert encoding.dequantize(0xFD, U8) == 13
    assert encoding.quantize([-99, 99], S8, ties="even").tolist() == [-8, 7]


def test_32_bit_codes_keep_every_bit():
    unsigned = qnn.Tensor(DataType.UFIXED_POINT_32, qnn.ScaleOffset(1, -(2**31)))
    x = [-1e30, 16777217, 1e30]
    assert unsigned.quantize(x, ties="even").tolist() == [0, 2**31 + 16777217, 2**32 - 1]
    assert unsigned.as_signed().quantize(x, ties="even").tolist() == [-(2**31), 16777217, 2**31 - 1]


@pytest.mark.parametrize(
    ("name", "member", "fits", "too_large"),
    [
        ("BOOL_8", "bool8Value", True, 2),
        ("UINT_8", "uint8Value", 255, 256),
        ("INT_8", "int8Value", -128, -129),
        ("UINT_16", "uint16Value", 65535, -1),
        ("INT_16", "int16Value", 32767, 32768),
        ("UINT_32", "uint32Value", 2**32 - 1, 2**32),
        ("INT_32", "int32Value", -(2**31), 2**31),
        ("FLOAT_32", "floatValue", 0.5, 1e39),
    ],
)
def test_scalar_parameters(name, member, fits, too_large):
    struct = qnn.ScalarParam("group", DataType[name], fits).populate_qnn_param()
    assert struct["scalarParam"] == {"dataType": DataType[name], member: fits}
    with pytest.raises(ValueError, match=re.escape(f"group is {too_large}")):
        qnn.ScalarParam("group", DataType[name], too_large)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: qnn.ScaleOffset(0), "scale is 0.0"),
        (lambda: qnn.ScaleOffset(1e39), "finite in float32"),
        (lambda: qnn.ScaleOffset(1, 2**31), "offset is 2147483648"),
        (lambda: qnn.ScaleOffset([1, 2]), "a single number"),
        (lambda: qnn.BwScaleOffset(0, 1), "bitwidth is 0"),
        (lambda: qnn.AxisScaleOffset(0, []), "a value for each channel"),
        (lambda: qnn.AxisScaleOffset(0, [1, 2], [0]), "2 scales but 1 offsets"),
        (lambda: qnn.Tensor(U8, qnn.BwScaleOffset(9, 1)), "UFIXED_POINT_8 holds 1..8"),
        (lambda: qnn.Tensor(DataType.FLOAT_32, qnn.ScaleOffset(1)), "holds no codes"),
        (lambda: qnn.Undefined().dequantize(0, U8), "undefined encoding"),
        (lambda: ENCODINGS[0].dequantize(256, U8), "q is 256"),
        (lambda: ENCODINGS[0].quantize([np.nan], U8, ties="even"), "x is nan"),
        (lambda: ENCODINGS[1].dequantize([[1, 2, 3]], U8), "axis 1 of shape (1, 3) has 3"),
        (lambda: qnn.AxisScaleOffset(0, [1]).dequantize([1, 2], U8), "axis 0 of shape (2,) has 2"),
        (lambda: qnn.ScalarParam("eps", DataType.FLOAT_16, 1), "eps has type FLOAT_16"),
        (lambda: qnn.create_quantization_param_wrapper({"quantizationEncoding": 4}), "is 4"),
    ],
)
def test_what_does_not_fit_is_refused(call, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        call()
