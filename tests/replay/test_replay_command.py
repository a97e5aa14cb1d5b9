"""`requant replay` from the outside: verdicts, refusals and exports."""

import json
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner
from replaying import installed
from tflite_builder import Net

import requant
from requant_tb import casefile, registers
from requant_tb.commands import requant as cli
from requant_tb.replay import record, runtimes


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def network(tmp_path):
    """Four layers, and one operator to pass over."""
    net = Net()
    x = net.layer("conv", net.input([1, 10, 10, 19], "int8", 0.02), 19, activation="relu6")
    net.layer("conv", x, 8)
    x = net.layer("depthwise", x, 19, taps=(3, 3), strides=(5, 5))
    x = net.layer("fully connected", x, 10)
    net.operator("dequantize", [x], net.tensor([4, 10], "float32"))
    return net.save(tmp_path / "small net.tflite")


CASES = 1900 + 800 + 76 + 40


def replay(network, runtime, *options):
    installed(runtime)
    return CliRunner().invoke(cli, ["replay", str(network), "--runtime", runtime, *options])


def refusal(*arguments):
    result = replay(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    message = result.stderr.partition("error: ")[2]
    assert 0 < len(message) < 700 and "internal error" not in message
    return message


def test_json_is_one_clean_object_although_the_runtime_prints(network):
    installed("tflite-micro")
    command = [sys.executable, "-m", "requant_tb", "replay", network, "--runtime", "tflite-micro"]
    done = subprocess.run([*command, "--json"], capture_output=True, text=True, check=True)
    found = json.loads(done.stdout)
    assert (found["cases"], found["rtl_cases"], found["mismatches"]) == (CASES, CASES, 0)
    assert [each["type"] for each in found["not_checked"]] == ["DEQUANTIZE"]
    assert "a left shift" in found["not_exercised"]
    assert "`requant check`" in done.stderr
    page = network.with_name("build") / "replay" / "small net.tflite-micro.html"
    assert all(part in page.read_text() for part in ("PASS", "data:image/png", "acc, any input"))


def test_the_verdict_says_what_did_not_go_through_rtl(network):
    result = replay(network, "litert-reference")
    verdict = result.stdout.splitlines()[-1]
    assert result.exit_code == 0
    assert verdict.startswith("PASS: 2,816 outputs of 4 layers, 0 mismatches with litert-reference")
    assert "2,776 went through requant_lane (full); 40 were compared between runtime" in verdict
    assert "no float64 rule (its nearest, single, differs on 0 of them)" in verdict


def test_a_wrong_row_in_the_table_is_a_mismatch(network, monkeypatch):
    wrong = runtimes.Row("litert-xnnpack", runtimes.ANY, ("int8",), "double")
    monkeypatch.setattr(runtimes, "RULES", (wrong,))
    result = replay(network, "litert-xnnpack", "--inferences", "20", "--export", "out")
    assert result.exit_code == 1
    assert result.stdout.splitlines()[-1].startswith("FAIL")
    assert "does not follow the table of rules" in result.stdout
    assert "float32" in result.stdout.partition("Roundings that fit this layer:")[2][:30]
    assert not network.with_name("out").joinpath("layer000.csv").exists()


def test_exported_vectors_and_registers_give_the_runtimes_bytes(network):
    assert replay(network, "litert-optimized", "--export", "out").exit_code == 0
    folder = network.with_name("out")
    index = json.loads((folder / "requant_layers.json").read_text())["layers"]
    roundings = {name: each["rounding"] for name, each in index.items() if "channels" in name}
    assert roundings == {"layer002_channels0to15": "double_up", "layer002_channels16to18": "double"}
    assert sum(each["positions"] * each["channels"] for each in index.values()) == CASES
    assert all((folder / f"layer003.{suffix}").exists() for suffix in ("csv", "npz", "h", "v"))

    # Only the exported accumulators and register writes go into this.
    def words(name):
        lines = (folder / f"layer000_{name}.hex").read_text().splitlines()
        rows = [[int(word, 16) for word in line.split()] for line in lines if "//" not in line]
        return np.array(rows, np.uint32).view(np.int32)

    written = dict(words("registers").tolist())
    channels = range(written[registers.CHANNEL_COUNT.address])
    tables = {}
    for table in (registers.BIAS, registers.MULTIPLIER, registers.SHIFT):
        tables[name := table.name.lower()] = [written[table.at(each)] for each in channels]
        assert words(f"{name}_memory").ravel().tolist() == tables[name]
    batch, out = casefile.read(folder / "layer000.csv")
    result = requant.requantize(
        batch.acc.reshape(-1, len(channels)),
        rounding=requant.ROUNDINGS[written[registers.ROUNDING.address]],
        zero_point=written[registers.ZERO_POINT.address],
        clamp=np.array([written[registers.CLAMP.address]], "<i4").view("<i2"),
        **tables,
    )
    layer = record.record_here(network, "litert-optimized", record.Stimulus()).layers[0]
    assert np.array_equal(result, layer.out)
    assert np.array_equal(out, layer.out.ravel())

    before = sorted(folder.iterdir())
    assert "another export" in refusal(network, "litert-xnnpack", "--export", "out")
    assert sorted(folder.iterdir()) == before


@pytest.mark.parametrize(
    ("runtime", "keep", "message"),
    [
        ("tflite-micro", 0.5, "cut short or damaged"),
        ("litert-xnnpack", 0.97, "cut short or damaged"),
        ("litert-reference", 0, "is not a TFLite file"),
        ("onnxruntime", 1, "is a TFLite file"),
    ],
)
def test_a_truncated_or_foreign_file(runtime, keep, message, network):
    content = network.read_bytes()
    network.write_bytes(content[: int(len(content) * keep)])
    assert message in refusal(network, runtime)


def test_a_truncated_onnx_file(tmp_path):
    from onnx_builder import Graph

    graph = Graph()
    graph.node("MatMul", graph.input([1, 9], "float32"), np.ones((9, 9), np.float32))
    path = graph.save(tmp_path / "cut.onnx")
    path.write_bytes(path.read_bytes()[:200])
    assert "cut short" in refusal(path, "onnxruntime")


def test_a_float_network(tmp_path):
    net = Net()
    operands = [net.input([1, 4], "float32"), net.tensor([2, 4], "float32", data=np.ones(8)), -1]
    net.operator("fully_connected", operands, net.tensor([1, 2], "float32"))
    assert "compute in float" in refusal(net.save(tmp_path / "float.tflite"), "litert-xnnpack")


@pytest.mark.parametrize(
    ("runtime", "kind", "dtype", "layer", "message"),
    [
        ("tflite-micro", "conv", "uint8", {}, "no uint8 kernels"),
        ("litert-xnnpack", "conv", "int8", {"weight_scale": 1000}, "cannot run"),
        ("litert-optimized", "conv", "int8", {"bias_type": None}, "has_bias"),
    ],
)
def test_a_network_that_the_runtime_refuses(runtime, kind, dtype, layer, message, tmp_path):
    net = Net()
    net.layer(kind, net.input([1, 4, 4, 8], dtype, 0.02), 8, **layer)
    assert message in refusal(net.save(tmp_path / "refused.tflite"), runtime)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("raise ImportError('no wheel')", 'needs the "tflite-micro" extra'),
        ("import os; print('last words', flush=True); os.abort()", "(Aborted)\n  last words"),
        ("import time; time.sleep(60)", "had not finished"),
    ],
)
def test_a_runtime_that_is_missing_crashes_or_hangs(source, message, network, monkeypatch):
    network.with_name("tflite_micro.py").write_text(source)
    monkeypatch.setenv("PYTHONPATH", str(network.parent))
    if "sleep" in source:
        monkeypatch.setattr(record, "MAX_SECONDS", 0.5)
    assert message in refusal(network, "tflite-micro")


def test_too_many_outputs_are_refused_after_one_inference(tmp_path):
    net = Net()
    net.layer("conv", net.input([1, 100, 100, 1], "int8", 0.02), 8)
    network = net.save(tmp_path / "wide.tflite")
    assert "over 250,000,000" in refusal(network, "litert-xnnpack", "--inferences", "10000")


def test_the_users_input_is_what_runs(network):
    np.save("two.npy", np.zeros((2, 10, 10, 19), np.int8))
    found = json.loads(replay(network, "litert-xnnpack", "--input", "two.npy", "--json").stdout)
    assert (found["cases"], found["mismatches"], found["input"]) == (2 * CASES, 0, "two.npy")
    assert found["layers"][0]["demands"]["acc_bits"] == 1
