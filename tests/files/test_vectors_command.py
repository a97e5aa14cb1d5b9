import json
import subprocess

import numpy as np
import pytest
from click.testing import CliRunner

from requant import DTYPES, ROUNDINGS
from requant_tb import casefile, paths, stimulus, tools
from requant_tb.casefile import formats
from requant_tb.commands import requant
from requant_tb.errors import RequantError

MIXED = stimulus.constructed(stimulus.Space(roundings=ROUNDINGS, dtypes=DTYPES), 600)

# A stranger's design: combinational, or slow enough to need its operands held.
OWN_DUT = """
module requant_vectors_dut (
    input clock, reset, in_valid, output in_ready,
    input signed [31:0] acc, bias, multiplier,
    input signed [7:0] shift, zero_point, min, max, input [1:0] rounding, dtype,
    output out_valid, output [7:0] out
);
  reg later = 0;
  always @(posedge clock) later <= in_valid;
  wire signed [31:0] x = acc + bias;
  wire signed [64:0] nudged = x * multiplier + (65'sd{half} <<< (30 - shift));
  wire signed [64:0] y = (nudged >>> (31 - shift)) + zero_point;
  assign in_ready = 1;
  assign out_valid = {valid};
  assign out = {out};
endmodule
"""
RIGHT = {"half": 1, "valid": "in_valid", "out": "y < min ? min : y > max ? max : y"}


def cli(*words):
    return CliRunner().invoke(requant, [str(word) for word in words], catch_exceptions=False)


def run(*words, cwd):
    return subprocess.run(words, cwd=cwd, capture_output=True, text=True, timeout=300)


def icarus(bench, *words):
    iverilog = tools.require("iverilog")
    built = run(iverilog, "-g2005", "-s", "requant_vectors_tb", *words, bench, cwd=bench.parent)
    assert built.returncode == 0, built.stderr
    return run("vvp", "a.out", cwd=bench.parent)


@pytest.fixture(scope="module")
def single():
    space = stimulus.Space(roundings=("single",))
    return stimulus.constructed(space, 300)


def own_design(folder, batch, *words, change=None, **fault):
    *data, bench = casefile.write(folder / "vectors.v", batch)
    (folder / "own.v").write_text(OWN_DUT.format(**RIGHT | fault))
    if change:
        change(data)
    return icarus(bench, "-DOWN_DUT", *words, "own.v")


def test_a_folder_gets_every_format(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    options = ["--count=500", "--dtype=uint8", "--shift-style=right", "--range=shift=0..15"]
    assert cli("vectors", *options, "--range=acc=-0x800000..0x7fffff").exit_code == 0
    folder = tmp_path / "build" / "vectors"
    assert {path.suffix for path in folder.iterdir()} == {".csv", ".npz", ".v", ".hex", ".h"}
    batch = casefile.load(folder / "vectors.csv", shift_style="right").batch
    assert (len(batch), batch.shift.min(), batch.shift.max()) == (500, -15, 0)
    assert (batch.acc.min(), batch.acc.max()) == (-(2**23), 2**23 - 1)
    assert "PASS: 500 cases" in icarus(folder / "vectors.v", "-y", paths.RTL).stdout

    result = json.loads(cli("identify", folder / "vectors_log.csv", "--json", options[2]).stdout)
    assert (result["cases"], result["mismatches"], result["rule"]) == (500, 0, "double")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["good.csv", "bad.txt"], "must end in one of .csv"),
        (["--count=0"], "--count"),
        (["--range=acc=5"], "is not like"),
        (["--range=acx=0..5"], "choose from acc"),
        (["--range=zero_point=0..200"], "within -128..127"),
        (["--range=min=5..9", "--range=max=0..4"], "min is always above max"),
    ],
)
def test_bad_options_write_nothing(tmp_path, monkeypatch, words, cause):
    monkeypatch.chdir(tmp_path)
    done = cli("vectors", *words)
    assert done.exit_code == 2
    assert cause in done.stderr
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_a_failed_write_keeps_the_old_files(tmp_path, monkeypatch):
    before = {path: path.read_bytes() for path in casefile.write(tmp_path / "a.v", MIXED)}
    monkeypatch.setattr(formats, "_render", None)  # fails after the .hex files are written
    with pytest.raises(TypeError):
        casefile.write(tmp_path / "a.v", MIXED[:5])
    with pytest.raises(RequantError, match="no cases"):
        casefile.write(tmp_path / "a.v", MIXED[:0])
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_our_lane_passes_every_rounding_and_type(tmp_path):
    *_, bench = casefile.write(tmp_path / 'my "odd" name.v', MIXED, shift_style="total")
    done = icarus(bench.rename(tmp_path / "bench.v"), "-y", paths.RTL)
    assert (done.returncode, done.stdout.splitlines()[0]) == (0, "PASS: 600 cases")
    log = casefile.load(tmp_path / "my__odd__name_log.csv", shift_style="total")
    assert np.array_equal(log.batch.columns, MIXED.columns)
    assert np.array_equal(log.out, MIXED.expected())


def test_other_designs_pass(tmp_path, single):
    assert own_design(tmp_path, single).returncode == 0
    assert own_design(tmp_path, single, valid="later").returncode != 0
    held = own_design(tmp_path, single, "-Prequant_vectors_tb.ONE_AT_A_TIME=1", valid="later")
    assert "PASS: 300 cases" in held.stdout


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"half": 0}, "wrong results"),
        ({"out": "8'bx"}, "wrong results"),
        ({"out": "8'bz"}, "wrong results"),
        ({"valid": "1'bx"}, "a handshake is unknown"),
        ({"valid": "0"}, "stopped answering (0 of 300"),
        ({"valid": "in_valid | later"}, "nobody asked for"),
        ({"change": lambda files: [path.write_text("") for path in files]}, "missing, empty"),
        ({"change": lambda files: [path.write_text("0\n" * 300) for path in files]}, "missing"),
        ({"change": lambda files: files[-1].unlink()}, "missing"),
    ],
)
def test_the_bench_fails_on_a_fault(tmp_path, single, fault, cause):
    done = own_design(tmp_path, single, **fault)
    assert done.returncode != 0
    assert cause in done.stdout
    assert "PASS" not in done.stdout


def test_the_bench_log_of_a_faulty_design_is_diagnosed(tmp_path, single):
    own_design(tmp_path, single, half=0)
    result = json.loads(cli("identify", tmp_path / "vectors_log.csv", "--json").stdout)
    assert result["rule"] == "single, but the last shift truncates downward"


@pytest.mark.parametrize("compiler", [("cc", "-std=c99"), ("c++", "-xc++", "-std=c++11")])
def test_the_c_header_holds_the_cases(tmp_path, compiler):
    batch = MIXED.replace(acc=np.r_[-(2**31), MIXED.acc[1:]])
    casefile.write(tmp_path / "layer-1.h", batch)
    casefile.write(tmp_path / "2.h", batch[:1])
    (tmp_path / "main.c").write_text("""
        #include <stdio.h>
        #include "layer-1.h"
        #include "2.h"
        int main(void) {
            for (int i = 0; i < REQUANT_LAYER_1_COUNT; i++) {
                struct requant_case c = requant_layer_1_cases[i];
                printf("%d %d %d %d %d %d %d %d %d %d\\n", c.acc, c.bias, c.multiplier, c.shift,
                       c.zero_point, c.min, c.max, c.rounding, c.dtype, c.out);
            }
            return REQUANT_SINGLE - 2;
        }
    """)
    built = run(*compiler, "-Wall", "-Wextra", "-pedantic", "-Werror", "main.c", cwd=tmp_path)
    assert built.returncode == 0, built.stderr
    done = run("./a.out", cwd=tmp_path)
    assert done.returncode == 0
    assert np.array_equal(
        np.loadtxt(done.stdout.splitlines()).T, [*batch.columns, batch.expected()]
    )
