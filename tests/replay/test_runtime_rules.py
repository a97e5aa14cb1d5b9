"""Every row of the table of rules, against the real runtime.

Real data fits several rules. So these layers have zero weights, which makes the bias the whole
accumulator, and each bias is a tie or next to one. The table's rule must be the only one that fits.
"""

import itertools
import platform
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from replaying import TFLITE, installed, replayed

from requant_tb.replay import runtimes
from requant_tb.replay.inputs import Stimulus
from requant_tb.replay.job import derive
from requant_tb.replay.record import record_here
from requant_tb.replay.runtimes import BIAS32, BIAS64, NO_BIAS, ONNX, RULES, RUNTIMES

CHANNELS = 507  # not a multiple of eight
INPUT_SCALE, OUTPUT_SCALE = np.float32(0.0371), np.float32(0.0917)
RIVALS = [
    *itertools.product(("double", "double_up", "single", "float64"), "DPF"),
    ("float32", "F"),
    ("float32", "D"),
    ("multiplier16", "D"),
]


def near_ties(per_tensor):
    """(output scale, weight scales, biases) for some layers."""
    random = np.random.default_rng(1)
    for exponent in (-2, -3, -6, -17, -18, -19, -20, -21, -22):
        exact = exponent > -10  # powers of two give true ties; small scales tell D, P and F apart
        out = INPUT_SCALE if exact else OUTPUT_SCALE
        jitter = random.uniform(1, 1 if exact else 2, 1 if per_tensor else CHANNELS)
        weight = np.float32(2.0**exponent * jitter)
        real = np.float64(INPUT_SCALE) * weight / out
        ties = (random.integers(-120, 120, CHANNELS) + 0.5) / real
        yield out, weight, np.rint(ties).astype(int) + random.integers(-1, 2, CHANNELS)


def tflite_network(path, kind, types, trait):
    from tflite_builder import Net

    net, dtype = Net(), types.split(",")[0]
    depth = {"conv": 3, "depthwise": CHANNELS, "fully connected": 4}[kind]
    x = net.input([1, 1, 1, depth], dtype, INPUT_SCALE)
    for out, weight, bias in near_ties(trait == "per tensor" or dtype == "uint8"):
        net.layer(
            kind,
            x,
            CHANNELS,
            groups=3 if trait == "grouped" else 1,
            spread=127 if types == NO_BIAS else 0,  # with no bias, many sums stand in for ties
            weight_scale=weight,
            bias=bias,
            bias_type={BIAS64: "int64", NO_BIAS: None}.get(types, "int32"),
            says_bias_type="int32" if types == BIAS32 else None,
            scale=out,
        )
    return net.save(path)


def onnx_network(path, kind, types, trait):
    from onnx_builder import Graph

    graph, zero = Graph(), np.dtype(types).type(3 if types == "int8" else 128)
    depth = CHANNELS if kind == "depthwise" else 4
    x = graph.input([1, depth] if kind == "fully connected" else [1, depth, 1, 1], types)
    for out, weight, bias in near_ties(trait == "per tensor"):
        shape = {"conv": (CHANNELS, 4, 1, 1), "depthwise": (CHANNELS, 1, 1, 1)}.get(kind)
        weights = np.zeros(shape or (4, CHANNELS), np.int8)
        factors = x, INPUT_SCALE, zero, weights, weight, np.zeros(len(weight), np.int8)
        if shape:
            graph.node("QLinearConv", *factors, out, zero, np.int32(bias), group=depth // shape[1])
        else:
            graph.node("QGemm", *factors, np.int32(bias), out, zero, domain="com.microsoft")
    return graph.save(path)


def misses(layers, row):
    jobs = [job for layer in layers for job in derive(layer, row)]
    return sum(np.count_nonzero(job.model() != job.observed) for job in jobs)


def cases():
    """Every kind and type of layer that a row covers, with and without the row's trait."""
    found = {
        (row.runtime, kind, types, trait)
        for row in RULES
        for kind, types in itertools.product(row.kinds, row.types)
        for trait in ("plain", row.only if row.only == "grouped" else "per tensor")
    }
    return sorted(found | {(runtimes.XNNPACK, kind, BIAS64, "plain") for kind in runtimes.ANY})


@pytest.mark.parametrize(("runtime", "kind", "types", "trait"), cases())
def test_the_tables_rule_is_the_only_one_that_fits(runtime, kind, types, trait, tmp_path):
    version = installed(runtime)
    if runtime in (runtimes.OPTIMIZED, runtimes.XNNPACK) and platform.machine() != "x86_64":
        pytest.skip("these kernels differ by processor, and the table is for x86-64")
    build = onnx_network if runtime == ONNX else tflite_network
    network = build(tmp_path / "ties", kind, types, trait)
    stimulus = Stimulus(inferences=40 if types == NO_BIAS else 1)
    layers = record_here(network, runtime, stimulus).layers
    assert {(layer.kind, layer.types) for layer in layers} == {(kind, types)}
    row = runtimes.row_for(runtime, version, layers[0])
    assert misses(layers, row) == 0

    # Fifteen bits of a multiplier cannot tell the forms of the scale apart, nor can random sums.
    for rule, form in RIVALS:
        same_rule = rule == row.rule and not row.rest
        if not (same_rule and (form == row.form or types == NO_BIAS or rule == "float32")):
            assert misses(layers, row._replace(rule=rule, form=form, rest=None)), (rule, form)


@pytest.mark.parametrize(
    ("runtime", "high"), [(name, -126 if "xnnpack" in name else -125) for name in TFLITE]
)
def test_xnnpack_rounds_the_activation_bound_its_own_way(runtime, high, tmp_path):
    from tflite_builder import Net

    net = Net()
    x = net.input([1, 6, 6, 8], "int8", 0.5)
    net.layer("conv", x, 8, activation="relu6", scale=2.4, zero_point=-128)
    (layer,) = replayed(net.save(tmp_path / "relu6"), runtime).layers
    assert (layer.mismatches, layer.jobs[0].clamp, layer.layer.out.max()) == (0, (-128, high), high)


@pytest.mark.parametrize(
    ("version", "nearest"),
    [("1.0.1", "1.2.0"), ("2.1.0", "1.4.0"), ("2.10.0", "2.4.1"), ("2.4.1.dev7", "2.4.1")],
)
def test_an_untested_version_is_named(version, nearest):
    note = runtimes.untested(runtimes.REFERENCE, version)[0]
    assert note == f"ai-edge-litert {version} is untested; the rules used are those of {nearest}"


@pytest.mark.parametrize(("found", "named"), [(["AVX2"], True), (["AVX2", "AVX512_ICL"], False)])
def test_an_untested_processor_is_named(found, named, monkeypatch):
    monkeypatch.setattr(np, "show_config", lambda mode: {"SIMD Extensions": {"found": found}})
    notes = runtimes.untested(runtimes.REFERENCE, "2.4.1")
    assert ["processor is untested" in note for note in notes] == [True] * named


def test_the_guide_shows_the_table():
    guide = (Path(__file__).parents[2] / "docs" / "runtimes.md").read_text("utf-8")
    lines = guide.partition("| Layer | Types |")[2].partition("\n\n")[0].splitlines()
    names = lines[0].replace("|", " ").split()
    assert names == list(RUNTIMES) and len(lines) > 10
    for line in lines[2:]:
        kind, types, *cells = (cell.strip("` ¹²³") for cell in line.split("|")[1:-1])
        layer = SimpleNamespace(kind=kind, types=types, traits={"delegated"})
        rows = [runtimes.row_for(name, RUNTIMES[name].tested[-1], layer) for name in names]
        assert cells == [row.rule if row else "" for row in rows], line
