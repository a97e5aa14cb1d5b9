"""The regression fails on a fault planted in a copy of the RTL, and names the right stage."""

import json
import shlex
import shutil
import subprocess
import sys

import pytest
import pywellen

from requant_tb import paths


def requant(folder, *args):
    command = [sys.executable, "-m", "requant_tb", *args]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def plant(folder, file, old, new):
    shutil.copytree(paths.RTL, folder / "rtl")
    text = (folder / "rtl" / file).read_text()
    assert text.count(old) == 1, f"{file} no longer has the line that this test changes"
    (folder / "rtl" / file).write_text(text.replace(old, new))


def sim(folder, test):
    return requant(folder, "sim", "--rtl", "rtl", "--test", test, "--size", "0.1", "--json")


def replay_command(report):
    line = next(line for line in report.splitlines() if line.startswith("Replay:"))
    return shlex.split(line)[2:]


def test_tie_rule(tmp_path):
    plant(tmp_path, "requant_scale.v", "away_i && sign", "1'b0 && away_i && sign")
    done = sim(tmp_path, "lane_double_right.ties")
    assert done.returncode == 1
    assert json.loads(done.stdout)["stage"] == "offset"
    assert "acc -2, bias 0, multiplier 1073741824, shift -1, zero point 0" in done.stderr
    assert "the rounding shift" in done.stderr

    failure = tmp_path / "build" / "failure"
    cursor = int((failure / "failure.sucl").read_text().split()[-1])
    waves = {
        v.full_name: v.signal for v in pywellen.Waveform(str(failure / "failure.vcd")).all_vars()
    }
    assert waves["requant_bench.u_socket.out_valid_o"].value_at(cursor) == 1
    assert waves["requant_bench.u_socket.u_design.out_o"].value_at(cursor) == 0
    assert waves["model.out"].value_at(cursor) == 0xFF
    layout = (failure / "failure.gtkw").read_text()
    assert f" {cursor} " in layout and "model.out[7:0]" in layout
    assert (failure / "failure.png").read_bytes().startswith(b"\x89PNG")
    assert "failure.png" in requant(tmp_path, "waves").stdout

    replay = replay_command(done.stderr)
    assert requant(tmp_path, *replay).returncode == 1
    assert requant(tmp_path, *replay[: replay.index("--rtl")]).returncode == 0


def test_saturation(tmp_path):
    plant(tmp_path, "requant_narrow.v", "INT8_MAX = 127", "INT8_MAX = 63")
    done = sim(tmp_path, "lane_double_right.ties")
    assert (done.returncode, json.loads(done.stdout)["stage"]) == (1, "narrowed")
    assert "the fault is in the narrowing saturation." in done.stderr


def test_beat_lost_under_back_pressure(tmp_path):
    plant(
        tmp_path, "requant_lane.v", "in_ready_o  = advance", "in_ready_o = advance || !valid_q[1]"
    )
    done = sim(tmp_path, "lane_double_right.(ties|back_pressure)")
    assert (done.returncode, json.loads(done.stdout)["stage"]) == (1, "handshake")
    assert "lane_double_right.back_pressure: missing results" in done.stderr


def test_fault_outside_the_lane(tmp_path):
    plant(
        tmp_path, "requant_axis.v", ".bias_i(bias[32*i+:32])", ".bias_i(bias[32*i+:32] ^ 32'h100)"
    )
    done = sim(tmp_path, "axis1_.*layers")
    assert (done.returncode, json.loads(done.stdout)["stage"]) == (1, "bias")
    assert (tmp_path / "build" / "failure" / "failure.png").exists()


@pytest.mark.parametrize(
    ("statement", "message"),
    [("always @(posedge clk_i) if (out_valid_o) $fatal;", "broke off"), ("wire;", "syntax error")],
)
def test_a_simulator_that_crashes_or_does_not_build_is_no_pass(tmp_path, statement, message):
    plant(tmp_path, "requant_lane.v", "endmodule", f"{statement}\nendmodule")
    done = sim(tmp_path, "lane_double_right.ties")
    assert done.returncode == 2
    assert message in done.stderr and "Traceback" not in done.stderr


def test_zero_tests_is_no_pass(tmp_path):
    done = requant(tmp_path, "sim", "--test", "no_such_test")
    assert done.returncode == 2
    assert "no test matches 'no_such_test'" in done.stderr
