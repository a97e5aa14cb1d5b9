"""From each convention to the arguments of `requantize`."""

import re
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from requant import acl, bridge, megdnn, qnn, requantize
from requant.bridge import Quantization
from requant_tb.conformance import files

U8, U16 = qnn.DataType.UFIXED_POINT_8, qnn.DataType.UFIXED_POINT_16
ONE = Quantization(1)


@pytest.mark.parametrize(
    "make",
    [
        lambda scale, zero_point: Quantization(scale, zero_point, np.uint8),
        acl.UniformQuantizationInfo,
        megdnn.Quantized8Asymm,
        lambda scale, zero_point: qnn.Tensor(U8, qnn.ScaleOffset(scale, -zero_point)),
    ],
)
def test_every_convention_gives_the_same_arguments(make):
    assert bridge.requantize_arguments(make(0.5, 3), make(0.25, 128), make(2, 100)) == {
        "multiplier": 1 << 30,
        "shift": -3,
        "rounding": "double",
        "zero_point": 100,
        "dtype": "uint8",
        "clamp": (0, 255),
    }


@pytest.mark.parametrize(
    ("runtime", "rounding"),
    [("conv_tflm", "double"), ("conv_opt", "double_up"), ("conv_xnn", "float32")],
)
def test_the_defaults_reproduce_real_runtimes(runtime, rounding):
    columns = files.read(Path(__file__).parents[1] / "vectors" / "runtimes_directed.csv")
    for values in zip(*columns.values(), strict=True):
        row = dict(zip(columns, values, strict=True))
        layer = Quantization(row["in_scale"]), Quantization(row["weight_scale"])
        output = Quantization(row["out_scale"], row["out_zero_point"])
        arguments = bridge.requantize_arguments(*layer, output, rounding=rounding)
        assert requantize(row["acc_with_bias"], **arguments) == row[runtime]


def test_the_three_forms_round_where_they_should():
    def to_float32(x):
        return Fraction(float(np.float32(x)))

    si, sw, so = map(to_float32, (0.1, 0.3, 0.7))
    product = to_float32(float(si * sw))
    expected = [float(si * sw / so), float(product / so), to_float32(float(product / so))]
    assert [bridge.real_scale(0.1, 0.3, 0.7, form) for form in "DPF"] == expected
    layer = [Quantization(scale) for scale in (0.1, 0.3, 0.7)]
    assert (
        len({bridge.requantize_arguments(*layer, form=form)["multiplier"] for form in "DPF"}) == 3
    )


def test_a_narrow_output_is_clamped_to_its_codes():
    assert bridge.requantize_arguments(ONE, ONE, megdnn.QuantizedS4(1))["clamp"] == (-8, 7)


def test_a_uint16_output_goes_through_its_signed_twin():
    output = qnn.Tensor(U16, qnn.ScaleOffset(1, -630))
    with pytest.raises(ValueError, match="as_signed"):
        bridge.requantize_arguments(ONE, ONE, output)
    assert requantize(5, **bridge.requantize_arguments(ONE, ONE, output.as_signed())) + 32768 == 635


@pytest.mark.parametrize(
    ("layer", "options", "message"),
    [
        ((Quantization([1, 2]), ONE, ONE), {}, "input is quantized per channel"),
        ((ONE, ONE, Quantization(0)), {}, "output scale is 0.0"),
        ((ONE, Quantization(-1), ONE), {}, "weight scale is -1.0"),
        ((ONE, ONE, Quantization(1, 200)), {}, "zero point is 200"),
        ((ONE, ONE, Quantization(1e-10)), {}, "below 2^30"),
        ((ONE, ONE, megdnn.QuantizedS4(1)), {"clamp": (0, 8)}, "clamp is 8"),
    ],
)
def test_refusals(layer, options, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        bridge.requantize_arguments(*layer, **options)
