"""The unit, in simulation, against upstream's recorded answers and a QNN layer."""

from pathlib import Path

import numpy as np
import pytest
import qnn_layer_bench

from requant_tb import design, unit
from requant_tb.batch import Batch
from requant_tb.drivers import bulk
from requant_tb.regression import plan
from requant_tb.regression.launch import launch

VECTORS = Path(__file__).parents[1] / "vectors"
FULL = unit.CONFIGS["full"]


@pytest.fixture(scope="module")
def lane():
    with bulk.simulator(design.lane(FULL)) as simulator:
        yield simulator


def assert_unit_gives(lane, batch, recorded):
    np.testing.assert_array_equal(lane.play(batch).out, recorded)
    # The cases can tell: with the other tie rule, the unit misses some.
    assert np.any(lane.play(batch.replace(rounding="double_up")).out != recorded)


@pytest.mark.parametrize(
    ("form", "accepted", "offset_too_wide", "crossed"),
    [
        ("vector", 4900, 546, 0),
        ("vector_relu", 4739, 546, 161),
        ("scalar", 4759, 412, 0),
        ("scalar_relu", 4606, 412, 153),
    ],
)
def test_the_unit_equals_finalize_quantization(lane, form, accepted, offset_too_wide, crossed):
    with np.load(VECTORS / f"acl_finalize_quantization_{form}.npz") as file:
        cases = {"min": np.zeros_like(file["out"]), "max": np.full_like(file["out"], 255), **file}
    fits = (cases["offset"] >= 0) & (cases["offset"] <= 255)
    ordered = cases["min"] <= cases["max"]
    kept = {name: column[fits & ordered] for name, column in cases.items()}
    batch = Batch.of(
        kept["acc"],
        kept["multiplier"],
        -kept["shift"],
        zero_point=kept["offset"],
        clamp=(kept["min"], kept["max"]),
        dtype=np.uint8,
    )
    assert_unit_gives(lane, batch, kept["out"])
    assert (len(batch), sum(~fits), sum(fits & ~ordered)) == (accepted, offset_too_wide, crossed)


def test_the_unit_equals_megdnns_fused_multiply_and_shift(lane):
    with np.load(VECTORS / "megdnn_emt_rmulh_i32.npz") as file:
        cases = {name.rpartition("__")[2]: column for name, column in file.items()}
    ordered = cases["x4"] <= cases["x5"]
    x, bias, multiplier, shift, low, high, y = (cases[name][ordered] for name in sorted(cases))
    assert_unit_gives(lane, Batch.of(x, multiplier, -shift, bias=bias, clamp=(low, high)), y)
    assert (len(y), sum(~ordered)) == (5939, 61)


def test_a_per_channel_qnn_layer_goes_through_the_bridge_into_the_unit(tmp_path):
    job = qnn_layer_bench.Job(FULL, lanes=3, channels=50)
    [[outcome]] = launch([plan.Task(job, ("qnn_layer",), tmp_path)])
    assert (outcome.error, outcome.scoreboard.cases) == ("", 4 * 60 * 5)
