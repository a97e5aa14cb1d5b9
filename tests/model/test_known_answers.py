"""`requantize` and `rescale` against recordings of upstream code, on every back end."""

from pathlib import Path

import numpy as np
import pytest

import requant
from requant.engine.run import COMPILE_AT_ONCE

VECTORS = Path(__file__).parents[1] / "vectors"


def on_every_back_end(function, expected, **operands):
    assert (function(**operands) == expected).all()
    for i in range(0, len(expected), 7):
        result = function(**{name: values[i].item() for name, values in operands.items()})
        assert type(result) is int and result == expected[i]
    rows = COMPILE_AT_ONCE // len(expected) + 1
    assert (function(**operands | {"acc": np.tile(operands["acc"], (rows, 1))}) == expected).all()


@pytest.mark.parametrize(
    ("name", "rounding"),
    [("tflite_double", "double"), ("tflite_neon_double", "double_up"), ("tflite_single", "single")],
)
def test_integer_roundings(name, rounding):
    file = dict(np.load(VECTORS / f"requant_{name}.npz"))
    expected = file.pop("out")
    on_every_back_end(lambda **k: requant.rescale(**k, rounding=rounding), expected, **file)


def test_float32():
    file = dict(np.load(VECTORS / "requant_xnnpack_fp32.npz"))
    expected = file.pop("out")
    on_every_back_end(lambda **k: requant.requantize(**k, rounding="float32"), expected, **file)


def test_the_whole_neon_sequence():
    file = np.load(VECTORS / "acl_finalize_quantization_vector.npz")
    fits = (file["offset"] >= 0) & (file["offset"] <= 255)
    on_every_back_end(
        lambda **k: requant.requantize(**k, dtype=np.uint8),
        file["out"][fits],
        acc=file["acc"][fits],
        multiplier=file["multiplier"][fits],
        shift=-file["shift"][fits],
        zero_point=file["offset"][fits],
    )


def test_quantize_multiplier():
    file = np.load(VECTORS / "quantize_multiplier_tflite.npz")
    expected = file["multiplier"].tolist(), file["shift"].tolist()
    assert [each.tolist() for each in requant.quantize_multiplier(file["scale"])] == list(expected)
    pairs = [requant.quantize_multiplier(scale) for scale in file["scale"].tolist()]
    assert pairs == list(zip(*expected, strict=True))
