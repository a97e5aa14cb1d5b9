"""Replay without RTL or a child process, which is what most tests here need."""

from importlib import metadata

import pytest

from requant_tb.replay.inputs import Stimulus
from requant_tb.replay.record import record_here
from requant_tb.replay.runtimes import RUNTIMES
from requant_tb.replay.verdict import Replay

TFLITE = [name for name in RUNTIMES if name != "onnxruntime"]
LITERT = [name for name in TFLITE if name != "tflite-micro"]


def installed(runtime):
    try:
        return metadata.version(RUNTIMES[runtime].package)
    except metadata.PackageNotFoundError:
        pytest.skip(f"the {RUNTIMES[runtime].extra} extra is not installed")


def replayed(network, runtime, rtl=lambda job: None, **stimulus):
    installed(runtime)
    replay = Replay.plan(network, runtime, record_here(network, runtime, Stimulus(**stimulus)))
    replay.compare("no RTL", rtl)
    return replay


def assert_exact(replay, layers):
    """No mismatch, and not because everything saturated."""
    assert [each.mismatches for each in replay.layers] == [0] * layers
    assert all(each.events["either bound"] < each.cases for each in replay.layers)


def reasons(replay):
    return [(each.operator.type, each.reason) for each in replay.skipped]
