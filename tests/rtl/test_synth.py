"""Synthesis, without the slow place and route."""

import json

import pytest
from click.testing import CliRunner

from requant_tb import unit
from requant_tb.commands import requant
from requant_tb.errors import RequantError
from requant_tb.synth import figures, nextpnr, yosys
from requant_tb.synth.rows import ROWS


@pytest.mark.parametrize("name", ["double_right", "double", "integer"])
def test_area_target(name):
    _, cells = yosys.synthesize(ROWS[name], "ecp5")
    assert 200 < yosys.lut4_equivalents(cells) <= ROWS[name].most_luts
    assert cells["MULT18X18D"] == 4


def test_channel_tables_are_block_ram():
    _, cells = yosys.synthesize(ROWS["axis_1"], "ecp5")
    assert cells["DP16KD"] == 9  # 2,048 x 9 bits each: 4 + 4 + 1 for 32 + 32 + 6 bits


def test_no_input_of_the_top_reaches_an_output_without_a_register(monkeypatch, changed_rtl):
    def check():
        cone = "i:* %co*:-$dff,$memwr_v2 o:* %i"
        yosys.yosys(f"{yosys.elaborate(unit.TOP, {})}; proc; flatten; select -assert-none {cone}")

    check()
    sources = changed_rtl("requant_axil.v", "= !s_axil_rvalid;", "= s_axil_rready;")
    monkeypatch.setattr(unit, "sources", lambda: sources)
    with pytest.raises(RequantError, match="yosys failed"):
        check()


def test_command_reports_a_missed_clock(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(nextpnr, "version", lambda: "stand-in")
    monkeypatch.setattr(nextpnr, "fmax_mhz", lambda folder, part, seed: (140, 90, 129)[seed - 1])
    synthesize = yosys.synthesize
    monkeypatch.setattr(yosys, "synthesize", lambda row, flow: synthesize(row, "ecp5"))
    done = CliRunner().invoke(requant, ["synth", "double_right"])
    assert done.exit_code == 1
    assert "MISSED double_right: 129 MHz" in done.output
    (row,) = json.loads((tmp_path / "build" / "synth.json").read_text())
    assert (row["name"], row["dsp"], row["fmax_mhz"]) == ("double_right", 4, 129)
    assert row["ff"] > row["lut4_eq"] > 0


def test_each_kind_of_target_can_be_missed():
    lane = {"lut4_eq": 620, "dsp": 4, "fmax_mhz": 140}
    top = {"lut4_eq": 3000, "dsp": 16, "fmax_mhz": 119, "bram": 18}
    assert not list(figures.misses({"integer": lane, "axis_4": top}))
    for change in ({"lut4_eq": 621}, {"dsp": 5}, {"fmax_mhz": 124.9}):
        assert len(list(figures.misses({"integer": lane | change}))) == 1
    for change in ({"fmax_mhz": 118.9}, {"dsp": 17}, {"bram": 0}):
        assert len(list(figures.misses({"integer": lane, "axis_4": top | change}))) == 1
