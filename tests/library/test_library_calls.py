"""What the recorded answers cannot show: scalars, sizes, strides, names and refusals."""

import re
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from requant import acl, megdnn, neon, rules
from requant.megdnn import QuantizedS8, elemwise_multi_type, type_cvt
from requant_tb.conformance import files
from requant_tb.conformance.catalogue import CATALOGUE

VECTORS = Path(__file__).parents[1] / "vectors"
MAX = 2**31 - 1
RMULH32 = "FUSE_ADD_RMULH_ROUND_SHR_SATURATE_INT32x32x32x8"


def recorded(pattern):
    """(model, inputs, first answer) for each group of the matching files."""
    for path in sorted(VECTORS.glob(pattern)):
        for group in CATALOGUE[path.name].groups(files.read(path)):
            kept = group.columns["ok"] == 1 if "ok" in group.columns else slice(None)
            inputs = [group.columns[name][kept] for name in group.inputs]
            answer = group.columns[group.outputs[0]][kept]
            yield group.model, inputs, answer


def first(result):
    return result[0] if isinstance(result, tuple) else result


@pytest.mark.parametrize(
    "pattern",
    ["neon_*", "acl_*", "quantize_*", "megdnn_emt_*", "megdnn_*ize.npz", "megdnn_*plain*"],
)
def test_python_numbers_give_the_recorded_answers_as_python_numbers(pattern):
    for model, inputs, answer in recorded(pattern):
        for case in range(0, len(answer), len(answer) // 8 + 1):
            result = first(model(*(each[case].item() for each in inputs)))
            assert type(result) is type(answer[case].item())
            np.testing.assert_equal(result, answer[case].item())


@pytest.mark.parametrize(
    "pattern",
    [
        "neon_sqrshl_s32*",
        "neon_fcvtns*",
        "acl_finalize_quantization_*_relu*",
        "acl_vquantize_aarch64_fused*",
        "acl_vdequantize_u8_aarch64*",
        "quantize_multiplier_acl_2023*",
        "megdnn_emt_rmulh_*",
        "megdnn_typecvt_fallback_requantize*",
    ],
)
def test_large_strided_arrays_give_the_recorded_answers(pattern):
    for model, inputs, answer in recorded(pattern):
        shape = 1_200_000 // len(answer), len(answer)
        result = first(model(*(np.broadcast_to(each, shape).T[::-1] for each in inputs)))
        assert result.tobytes() == np.broadcast_to(answer, shape).T[::-1].tobytes()


def test_every_intrinsic_is_its_instruction_at_its_width():
    names = [name for name in dir(neon) if name.startswith("v")]
    assert len(names) == 54
    for name in names:
        function = getattr(neon, name)
        if isinstance(function, partial):
            assert name.endswith(f"_s{function.keywords['bits']}")
            assert function.func.__name__ == "s" + re.sub(r"q?(_n)?_s\d+", "", name[1:]).replace(
                "mov", "xt"
            )
    assert [f(2.5) for f in (neon.vcvtnq_s32_f32, neon.vcvtaq_s32_f32)] == [2, 3]
    assert neon.vcvtq_s32_f32(2.9) == 2


def test_lane_width_follows_the_arrays():
    assert neon.sqadd(np.int16([32767]), 1).tolist() == [32767]
    assert neon.sqadd(np.array([32767]), 1).tolist() == [32768]
    assert neon.sqxtun(np.int16([300])).dtype == np.uint8


def test_the_fused_multiply_add_rounds_once():
    # The sum is 2^-47 below the float32 tie under 129. In float64 it would land on the tie.
    vd, vs, vo = 205, -5237765 * 2.0**-47, 129
    assert np.float32(vd * vs + vo) == 129
    assert acl.vmlaq_qasymm8(vd, vs, vo, arch="aarch64_fused") == 128


@pytest.mark.parametrize("signed", [True, False])
@pytest.mark.parametrize("count", [0, 1, 31, 32])
def test_unpack_undoes_pack(signed, count):
    codes = np.arange(count) * 7 % 16 - 8 * signed
    packed = megdnn.pack(codes, signed=signed)
    assert len(packed) == (count + 1) // 2
    assert megdnn.unpack(packed, signed=signed, count=count).tolist() == codes.tolist()


def test_the_mode_table_is_whole():
    quantized = [mode for mode in megdnn.MODES if mode.startswith("Q")]
    assert (len(quantized), len(megdnn.LIBM_MODES), len(megdnn.MODES)) == (48, 19, 57)


def test_a_nan_stays_a_nan_in_half_precision():
    assert np.isnan(type_cvt(np.nan, megdnn.Float32, megdnn.Float16, path="naive"))
    assert type_cvt(np.nan, megdnn.Float32, megdnn.BFloat16, path="naive") == 0x7FC0


def test_the_first_operands_numpy_type_picks_the_kernel():
    shift = partial(elemwise_multi_type, "ROUND_SHR_SATURATE_IXxI8xI8")
    assert [shift(kind(4), 9) for kind in (np.int32, np.int8, np.uint8)] == [0, 1, -128]


def test_multiplier16_follows_its_definition():
    rng = np.random.default_rng(0)
    acc, m = rng.integers(-(1 << 47), 1 << 47, 500), rng.integers(0, 1 << 31, 500)
    m[:5], shift = MAX, rng.integers(-31, -16, 500)
    expected = [
        (a * min((each + 2**15) >> 16, 32767) + 2 ** (14 - e)) >> (15 - e)
        for a, each, e in zip(acc.tolist(), m.tolist(), shift.tolist(), strict=True)
    ]
    assert rules.multiplier16(acc, m, shift).tolist() == expected


fallback = partial(type_cvt, path="fallback")
REFUSALS = [
    (lambda: neon.vqaddq_s16(40000, 0), "a is 40000; it must be in -32768..32767"),
    (lambda: neon.sqrshrn(1, 17), "n is 17; it must be in 1..16"),
    (lambda: neon.sqadd(1, 1, bits=8), "bits is 8"),
    (lambda: neon.sqadd([1, 2], [1, 2, 3]), "do not broadcast: a (2,), b (3,)"),
    (lambda: acl.rounding_divide_by_pow2_scalar(1, 31), "exponent is 31; it must be in 0..30"),
    (lambda: acl.finalize_quantization_scalar(MAX, MAX, 0, 2), "offset is 2147483648"),
    (lambda: acl.finalize_quantization_scalar([0, MAX], MAX, 0, 2), "offset[1] is 2147483648"),
    (lambda: acl.vquantize(1, 1, 0, arch="aarch64"), "choose from aarch64_unfused"),
    (lambda: acl.vdequantize(200, 1, arch="armv7"), "q is 200; it must be in -128..127"),
    (lambda: acl.calculate_quantized_multiplier(np.nan), "scale is nan"),
    (lambda: acl.calculate_quantized_multiplier_less_than_one([0.5, 2]), "scale is 2.0"),
    (lambda: fallback(128.0, megdnn.Float32, megdnn.Int8), "128.0; it must be in -128..127"),
    (lambda: fallback([1, np.nan], megdnn.Float32, megdnn.Int32), "value is nan"),
    (lambda: fallback(2.0**31, megdnn.Float32, megdnn.QuantizedS32(1)), "below 2^31"),
    (lambda: fallback(True, megdnn.Bool, QuantizedS8(1)), "cannot quantize Bool"),
    (lambda: fallback(8, megdnn.QuantizedS4(1), megdnn.Int8), "x is 8; it must be in -8..7"),
    (lambda: QuantizedS8(np.nan), "scale is nan"),
    (lambda: megdnn.Quantized4Asymm(1, 16), "zero_point is 16; it must be in 0..15"),
    (lambda: elemwise_multi_type("ROUND_SHR_SATURATE_IXxI8xI8", 1, -1), "shift is -1"),
    (lambda: elemwise_multi_type(RMULH32, [0, MAX], 1, 1, 0, 0, 1), "x + bias[1] is 2147483648"),
    (lambda: elemwise_multi_type("FUSE_MUL_ADD3_INT16x32x32x32", 2, MAX, -MAX), "a * b is"),
    (lambda: rules.float64(MAX, 2), "acc * scale is 4294967294"),
    (lambda: rules.multiplier16(1 << 47, 1, 0), "acc is 140737488355328"),
    (lambda: rules.multiplier16(1 << 40, 1 << 30, 0), "scaled acc is 549755813888"),
]
BAD_TYPES = [
    (lambda: neon.sqadd(np.int8([1]), 1), "need bits=16 or bits=32"),
    (lambda: neon.sqadd(np.int16([1]), np.int32([1])), "int16 and int32"),
    (lambda: neon.fcvtns("1"), "must be a real number"),
    (lambda: fallback(1.5, megdnn.BFloat16, megdnn.Float32), "must be an integer"),
    (lambda: fallback(1, np.int8, megdnn.Int8), "src must be a type"),
    (lambda: elemwise_multi_type("QADD", 1), "takes 2 operands"),
    (lambda: elemwise_multi_type("QRELU", 1, src=QuantizedS8(1)), "needs quantized types"),
    (
        lambda: elemwise_multi_type("ROUND_SHR_SATURATE_IXxI8xI16", np.int8(1), 1),
        "takes Int32, Int16",
    ),
]


@pytest.mark.parametrize(
    ("error", "call", "message"),
    [(ValueError, *each) for each in REFUSALS] + [(TypeError, *each) for each in BAD_TYPES],
)
def test_refusals_name_the_value_and_what_is_allowed(error, call, message):
    with pytest.raises(error, match=re.escape(message)):
        call()
