"""The comparison and the hardware figures, on layers made by hand. No runtime is needed."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from requant_tb import casefile
from requant_tb.drivers import Fault, Observed
from requant_tb.replay import accumulate, export, gaps, job, report
from requant_tb.replay.layer import NO_ACTIVATION, Layer, Operator, Recording
from requant_tb.replay.verdict import Replay

# The scale is 1/4. tflite-micro gave `out`; LiteRT's reference kernel gave `FLOAT64`.
ACC = np.array([[1, 2], [-1, -2], [5, 6], [-6, 10]], np.int32)
FLOAT64 = np.array([[0, 1], [0, -1], [1, 2], [-2, 3]], np.int8)
LAYER = Layer(
    Operator(7, "FULLY_CONNECTED", "<b>\x1b[2J"),
    "fully connected",
    "int8",
    frozenset(),
    acc=ACC,
    reach=(-200, 100),
    bias=np.zeros(2, np.int64),
    input_scale=np.float32(1),
    weight_scale=np.float32([0.25]),
    output_scale=np.float32(1),
    zero_point=0,
    activation=NO_ACTIVATION,
    out=np.array([[1, 1], [0, -1], [2, 2], [-2, 3]], np.int8),
)


def compared(rtl=lambda job: None, runtime="tflite-micro", **changes):
    recording = Recording("2.4.1", "by hand", [], [replace(LAYER, **changes)], [])
    replay = Replay.plan(Path("hand.tflite"), runtime, recording)
    replay.compare("mock", rtl)
    return replay


def mock(spoil):
    return lambda job: (batch := job.batch(), spoil(Observed(batch.expected(), batch.saturated())))


@pytest.mark.parametrize(
    ("spoil", "mismatches"),
    [
        (lambda seen: seen, 0),
        (lambda seen: seen._replace(out=seen.out + (np.arange(8) == 5)), 1),
        (lambda seen: seen._replace(saturated=np.arange(8) == 2), 1),
        (lambda seen: Observed(seen.out[:5], fault=Fault.HANG), 3),
        (lambda seen: Observed(seen.out[:0], fault=Fault.HANG), 8),
        (lambda seen: seen._replace(fault=Fault.EXTRA), 1),
    ],
)
def test_every_fault_of_the_rtl_is_a_mismatch(spoil, mismatches):
    replay = compared(mock(spoil))
    counts = [replay.total(name) for name in ("mismatches", "rtl_mismatches", "model_mismatches")]
    assert counts == [mismatches, mismatches, 0]
    assert replay.verdict == ("FAIL" if mismatches else "PASS")
    assert (report.sections(replay)[-1].title == "First mismatch") == bool(mismatches)


def test_a_mismatch_is_placed_in_its_layer_across_blocks(monkeypatch):
    monkeypatch.setattr(job, "BLOCK", 2)
    replay = compared(mock(lambda seen: seen), out=LAYER.out + np.int8(ACC == 6))
    text = report.as_text(report.sections(replay)[-1])
    assert replay.total("mismatches") == 1
    assert "position 2, channel 1, rule double: the runtime gives 3, the model 2, the RTL 2" in text
    assert "\x1b" not in text


def test_a_rule_that_the_unit_lacks(tmp_path):
    replay = compared(runtime="litert-reference", out=FLOAT64)
    assert (replay.verdict, replay.nearest_differs) == ("PASS", 2)  # the two negative ties
    assert "Left out" in export.export(replay, tmp_path, ["csv"], "left")
    assert not list(tmp_path.glob("layer*"))

    through_rtl = compared(mock(lambda seen: seen), "litert-reference", out=FLOAT64)
    assert (through_rtl.verdict, through_rtl.total("mismatches")) == ("FAIL", 2)


def test_the_16_bit_multiplier_is_exported_exactly(tmp_path):
    # 1/3 is 21845 / 65536 in fifteen bits, so 90,002 gives 30,000 and not 30,001.
    wide = {"acc": np.int32([[90_002, -3]]), "out": np.int16([[30_000, -1]])}
    replay = compared(types="int16, int64 bias", weight_scale=np.float32([1 / 3]), **wide)
    assert (replay.verdict, replay.nearest_differs) == ("PASS", 1)
    assert (replay.demands.multiplier_bits, replay.summed("changes")["16-bit multiplier"]) == (
        15,
        0,
    )
    export.export(replay, tmp_path, ["npz"], "left")
    assert casefile.read(tmp_path / "layer007.npz")[1].tolist() == [30_000, -1]


def test_widths():
    scales = np.float32([2.0**-9 * 1.25, 2.0**-3])
    assert compared(bias=np.int64([-128, 120]), weight_scale=scales).demands.as_json() == {
        "channels": 2,
        "acc_bits": 5,
        "acc_bits_worst": 9,
        "bias_bits": 8,
        "biased_bits": 9,
        "multiplier_bits": 3,
        "shift_min": -8,
        "shift_max": -2,
        "shift_bits": 4,
    }


def test_the_reach_of_an_accumulator_is_that_of_the_worst_input():
    weights = np.array([[3.0, -2], [-1, -1]])
    every = np.stack(np.meshgrid(*[np.arange(256) - 200] * 2), axis=-1) @ weights.T
    assert accumulate.reach(weights, np.dtype(np.uint8), 200) == (every.min(), every.max())


def test_what_another_rounding_would_change():
    changes = compared().layers[0].changes
    assert [changes[name] for name in ("double", "double_up", "single", "float32")] == [0, 2, 4, 5]


@pytest.mark.parametrize(
    ("gap", "closed_by"),
    [
        ("a left shift", {"weight_scale": np.float32([2]), "out": np.int8(2 * ACC)}),
        ("the activation clamp", {"activation": (0, 6), "out": LAYER.out.clip(0)}),
        ("more than 5 bits", {"bias": np.int64([2**30, 0])}),
        ("the high bound", {"zero_point": 124, "out": LAYER.out + 124}),
    ],
)
def test_a_gap_is_named_until_the_network_closes_it(gap, closed_by):
    assert gap in "\n".join(gaps.not_exercised(compared()))
    assert gap not in "\n".join(gaps.not_exercised(compared(**closed_by)))
