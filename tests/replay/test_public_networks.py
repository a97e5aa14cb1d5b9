"""Public networks on each runtime that accepts them, through the model and the RTL."""

import numpy as np
import pytest
from replaying import LITERT, TFLITE, installed, replayed

from requant_tb.replay.hardware import Hardware
from requant_tb.replay.inputs import Stimulus
from requant_tb.replay.record import record_here
from requant_tb.replay.verdict import Replay

NETWORKS = {  # layers, outputs, runtimes
    "ad01_int8.tflite": (10, 1_672, TFLITE),
    "hello_world_int8.tflite": (3, 33, TFLITE),
    "kws_ref_model.tflite": (10, 72_012, TFLITE),
    "micro_speech_quantized.tflite": (2, 4_004, TFLITE),
    "mobilenet_v1_0.25_128_quant.tflite": (28, 412_649, LITERT),
    "person_detect.tflite": (28, 231_554, TFLITE),
    "pretrainedResnet_quant.tflite": (10, 86_026, TFLITE),
    "seanet_conv0_int16x8.tflite": (1, 2_560, TFLITE),
    "mnist-12-int8.onnx": (3, 9_418, ["onnxruntime"]),
    "derived_ultraface_qdq_s8.onnx": (52, 3_169_880, ["onnxruntime"]),
}


@pytest.mark.parametrize(
    ("name", "runtime"), [(name, runtime) for name in NETWORKS for runtime in NETWORKS[name][2]]
)
def test_no_mismatch(name, runtime, shared):
    installed(runtime)
    network = shared / "models" / name
    replay = Replay.plan(network, runtime, record_here(network, runtime, Stimulus()))
    Hardware(replay).compare()
    found = replay.as_json()
    assert (len(found["layers"]), found["cases"], found["mismatches"]) == (*NETWORKS[name][:2], 0)
    assert {each.rule for each in replay.model_only} <= {"float64", "multiplier16"}
    assert found["rtl_cases"] + found["model_only_cases"] == found["cases"]


def test_the_int16_layer_gives_its_published_results(shared, tmp_path):
    given, golden = (
        np.loadtxt(shared / "models" / f"seanet_conv0_{name}_int16.csv", delimiter=",")
        for name in ("input0", "golden")
    )
    np.save(tmp_path / "x.npy", given)
    network = shared / "models" / "seanet_conv0_int16x8.tflite"
    (layer,) = replayed(network, "tflite-micro", files=[tmp_path / "x.npy"]).layers
    assert np.array_equal(layer.jobs[0].model().ravel(), golden)
