"""`requant replay` on a user's design."""

import json

import pytest
from click.testing import CliRunner
from replaying import installed
from tflite_builder import Net

from requant_tb.commands import requant as cli

# `double`, with no bias port, and two lanes that share everything but the accumulator.
PAIR = """
module pair (
    input wire [63:0] acc, input wire signed [31:0] multiplier, input wire [4:0] right_shift,
    input wire signed [7:0] zero_point, output wire [15:0] out
);
  for (genvar n = 0; n < 2; n++) begin : g_lane
    wire signed [63:0] high = $signed(acc[32*n+:32]) * multiplier + (64'sd1 << 30) >>> 31;
    wire signed [63:0] half = (64'sd1 << right_shift) - (high < 0) >> 1;
    wire signed [63:0] value = (high + half >>> right_shift) + zero_point;
    assign out[8*n+:8] = value > 127 ? 127 : value < -128 ? -128 : value;
  end
endmodule
"""


@pytest.fixture(scope="module")
def design(tmp_path_factory):
    folder = tmp_path_factory.mktemp("design")
    (folder / "pair.sv").write_text(PAIR)
    (folder / "pair.toml").write_text('files = ["pair.sv"]\ntop = "pair"\nrounding = "double"\n')
    return folder / "pair.toml"


@pytest.fixture
def replay(tmp_path, monkeypatch):
    def run(runtime, *options):
        installed(runtime)
        return CliRunner().invoke(cli, ["replay", "n.tflite", "--runtime", runtime, *options])

    monkeypatch.chdir(tmp_path)
    net = Net()
    x = net.layer("conv", net.input([1, 9, 9, 3], "int8", 0.05), 5)
    net.layer("fully connected", x, 3, spread=1, weight_scale=0.25)  # many ties
    net.save(tmp_path / "n.tflite")
    return run


def test_a_design_with_the_runtimes_rule_passes(replay, design):
    result = replay("tflite-micro", "--settings", str(design), "--json")
    found = json.loads(result.stdout)
    assert (result.exit_code, found["design"], found["mismatches"]) == (0, "pair", 0)
    assert found["rtl_cases"] == found["cases"] == 81 * (5 + 3)


def test_a_layer_with_a_rule_that_our_unit_lacks_goes_through_it_too(replay, design):
    result = replay("litert-reference", "--settings", str(design), "--json")
    conv, connected = json.loads(result.stdout)["layers"]
    assert (result.exit_code, conv["mismatches"]) == (1, 0)
    assert (connected["rule"], connected["rtl_cases"]) == ("float64", 81 * 3)
    assert connected["rtl_mismatches"] == connected["would_change"]["double"] > 0


def test_a_mismatch_comes_with_its_simplest_case_and_waves(replay, design, tmp_path):
    result = replay("litert-optimized", str(design.with_suffix(".sv")), "--top", "pair")
    assert result.exit_code == 1
    assert "Simplest failing case" in result.stdout
    assert "failure.vcd" in (tmp_path / "build/replay/n.litert-optimized.html").read_text()


@pytest.mark.parametrize("options", [["--top", "pair"], ["--param", "N=2"], ["--latency", "0"]])
def test_half_a_design_does_not_fall_back_to_our_unit(replay, options):
    result = replay("tflite-micro", *options)
    assert (result.exit_code, "give the design's files" in result.stderr) == (2, True)


def test_nor_does_half_a_design_in_a_settings_file(replay, tmp_path):
    (settings := tmp_path / "half.toml").write_text('port = { acc = "a" }\n')
    result = replay("tflite-micro", "--settings", str(settings))
    assert (result.exit_code, "give the design's files" in result.stderr) == (2, True)
