"""Nothing wraps or truncates on the way in, and every reasonable input just works."""

import numpy as np
import pytest

import requant

HALF = 1 << 30


@pytest.mark.parametrize(
    ("error", "message", "arguments"),
    [
        (TypeError, "acc must be an integer, not float", dict(acc=1.5)),
        (TypeError, r"float64 \(2.0\)", dict(acc=np.array([2.0]))),
        (TypeError, r"float \(2.5\)", dict(acc=[1, 2.5])),
        (TypeError, "bool", dict(acc=True)),
        (TypeError, "str", dict(acc="1")),
        (TypeError, "NoneType", dict(bias=None)),
        (ValueError, "acc is 2147483648", dict(acc=2**31)),
        (ValueError, r"acc\[1\] is 1180591620717411303424", dict(acc=[0, 2**70])),
        (ValueError, r"acc\[1\] is 9223372036854775808", dict(acc=[-1, 2**63])),
        (ValueError, r"acc\[0, 1\] is 4294967295", dict(acc=np.array([[0, 2**32 - 1]], np.uint32))),
        (ValueError, "different lengths", dict(acc=[[1], [1, 2]])),
        (ValueError, "multiplier is 2147483648", dict(multiplier=2**31)),
        (ValueError, "bias is -2147483649", dict(bias=-(2**31) - 1)),
        (ValueError, "shift is 31; it must be in -31..30", dict(shift=31)),
        (ValueError, r"shift\[1\] is -32", dict(shift=np.array([0, -32], np.int8))),
        (ValueError, "zero_point is 128; it must be in -128..127", dict(zero_point=128)),
        (ValueError, "zero_point is -1", dict(zero_point=-1, dtype=np.uint8)),
        (ValueError, r"clamp\[1\] is 255", dict(clamp=(0, 255))),
        (ValueError, r"clamp is \(5, 4\)", dict(clamp=(5, 4))),
        (ValueError, r"clamp is \(5, 4\)", dict(clamp=([0, 5], 4))),
        (TypeError, "pair", dict(clamp=5)),
        (TypeError, "pair", dict(clamp=np.array(5))),
        (ValueError, "rounding is 'tflite'; choose from double", dict(rounding="tflite")),
        (ValueError, "dtype is 'int32'; choose from int8", dict(dtype=np.int32)),
        (ValueError, r"acc \(2,\), bias \(3,\)", dict(acc=[1, 2], bias=[1, 2, 3])),
        (
            ValueError,
            "bias has 3 values, but axis 0",
            dict(acc=[[1] * 3] * 2, bias=[1] * 3, axis=0),
        ),
        (ValueError, "axis is 1", dict(acc=[1], axis=1)),
        (TypeError, "either", dict(scale=0.5)),
        (TypeError, "either", dict(shift=None)),
        (TypeError, "out must be an array of int8", dict(out=np.zeros(1, np.int32))),
        (ValueError, r"out has shape \(2,\)", dict(acc=[1], out=np.zeros(2, np.int8))),
    ],
)
def test_refusals(error, message, arguments):
    with pytest.raises(error, match=message):
        requant.requantize(**dict(acc=1, multiplier=HALF, shift=0) | arguments)


@pytest.mark.parametrize("rounding", ["double", "float32"])
@pytest.mark.parametrize("scale", [float("nan"), float("inf"), 2.0**30, 1e300])
def test_bad_scales(scale, rounding):
    for given in (scale, [1.0, scale]):
        with pytest.raises(ValueError, match=f"is {scale}".replace("+", r"\+")):
            requant.requantize(1, scale=given, rounding=rounding)


def test_quantize_multiplier_has_no_upper_limit():
    assert requant.quantize_multiplier(2.0**40) == (HALF, 41)


@pytest.mark.parametrize("dtype", [*np.typecodes["AllInteger"], ">i4", object])
def test_any_integer_type(dtype):
    result = requant.requantize(np.array([10, 127], dtype), HALF, np.array([1, 24], dtype))
    assert result.dtype == np.int8 and result.tolist() == [10, 127]


def test_kinds_of_result():
    assert type(requant.requantize(10, HALF, 0)) is int
    assert type(requant.requantize(10, scale=0.5)) is int
    assert type(requant.requantize(np.int32(10), HALF, 0, dtype="u1")) is np.uint8
    assert requant.requantize([10, 20], HALF, 0).tolist() == [5, 10]
    assert requant.requantize([10, 20], 0, 0, zero_point=3).tolist() == [3, 3]
    assert requant.requantize([], HALF, 0).shape == (0,)
    assert requant.trace(np.zeros((0, 3), int), [HALF] * 3, 0).out.shape == (0, 3)
    assert requant.rescale([1000], HALF, 0).dtype == np.int32


def test_axis():
    acc = np.full((2, 2), 8)
    assert requant.requantize(acc, HALF, [0, 1], axis=0).tolist() == [[4, 4], [8, 8]]
    assert requant.requantize(acc, scale=[0.5, 1], axis=-1).tolist() == [[4, 8], [4, 8]]


@pytest.mark.parametrize("size", [10, 50_000, 1_200_000])
def test_out_may_overlap_the_input(size):
    data = (np.arange(size) % 100).astype(np.int8)
    expected = requant.requantize(data[::-1], HALF, 0)
    assert requant.requantize(data[::-1], HALF, 0, out=data) is data
    assert (data == expected).all()


@pytest.mark.parametrize("rounding", requant.ROUNDINGS)
@pytest.mark.parametrize("axis", [None, 0, 1, -1, -3])
@pytest.mark.parametrize("low", [-(2**31), 0])
def test_the_shortcut_for_small_calls_changes_nothing(rounding, axis, low):
    rng = np.random.default_rng(0)
    acc = rng.integers(-5000, 5000, (4, 4, 4))
    multiplier, shift = rng.integers(low, 2**31, 4), np.array([-9, -7, -5, 2 if low else 0])
    options = dict(
        rounding=rounding, axis=axis, bias=shift * bool(low), zero_point=3, clamp=(-99, 99)
    )
    steps = requant.trace(acc, multiplier, shift, **options)  # it has no shortcut
    assert (requant.requantize(acc, multiplier, shift, **options) == steps.out).all()


@pytest.mark.parametrize("bad", [dict(bias=2**31), dict(multiplier=-(2**31) - 1), dict(shift=31)])
def test_the_shortcut_lets_no_bad_array_through(bad):
    arguments = {
        name: np.array([0, value]) for name, value in (dict(multiplier=1, shift=0) | bad).items()
    }
    with pytest.raises(ValueError, match=rf"{next(iter(bad))}\[1\]"):
        requant.requantize(np.zeros(2, np.int32), **arguments)
