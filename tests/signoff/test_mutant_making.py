"""Mutants are what they say, and a switched-on mutant is the same as one made for good."""

import subprocess
from dataclasses import replace

import pytest

from requant_tb import build, tools, unit
from requant_tb.errors import RequantError
from requant_tb.regression import plan
from requant_tb.signoff import mutants, mutation

SMALL = """// Two bytes in one character: é
module small_ #(parameter N = 2 + 2) (input clk, input [N-1:0] a, b, output reg [2*N-1:0] y);
  localparam TOP = N - 1;
  wire signed [N-1:0] s = a, t = b;
  reg signed [2*N-1:0] p = 0;
  initial y = 0;
  always @(posedge clk) begin
    p <= s * t;
    if (!a[TOP-1] && (|b || a == 4'd3)) y <= p + {N-2{~b}};
    else y <= s < t ? y >> 1 : {a & b, a ^ b};
  end
endmodule
"""


@pytest.fixture
def small(tmp_path):
    (tmp_path / "small_.v").write_text(SMALL, "utf-8")
    return tmp_path / "small_.v"


def test_each_rule_applies_and_constants_of_elaboration_stay(small):
    made = {(mutant.line, mutant.before, mutant.after) for mutant in mutants.every([small])}
    assert made >= {
        (8, "s * t", "p"),
        (8, "s * t", "(s) + (t)"),
        (9, "!a[TOP-1]", "a[TOP-1]"),
        (9, "|b", "&b"),
        (9, "|b || a == 4'd3", "|b"),
        (9, "4'd3", "4'd2"),
        (10, "s < t", "1'b0"),
    }
    assert not {"2 + 2", "N - 1", "N-1", "TOP-1", "N-2"} & {before for _, before, _ in made}


def test_the_switch_gives_exactly_the_mutant(small, tmp_path):
    made, text = mutants.every([small]), mutants.read(small)
    switched = mutants.switchable(small, made)
    modules, instances = [], []
    for n, alone in enumerate([text, *(mutant.apply(text) for mutant in made)]):
        modules += [alone.replace("small_", f"alone{n}")]
        modules += [switched.replace("small_", f"on{n}").replace("mutation::chosen", str(n))]
        instances += [
            f"wire [7:0] x{n}, y{n};",
            f"alone{n} u{n} (clk, a, b, x{n}); on{n} v{n} (clk, a, b, y{n});",
            f'always @(negedge clk) $display("{n} %0d %0d", x{n}, y{n});',
        ]
    bench = "reg clk = 0; reg [3:0] a, b; initial repeat (300) begin {a, b} = $random;"
    bench += "#1 clk = 1; #1 clk = 0; end"
    small.write_text("\n".join([*modules, "module bench;", bench, *instances, "endmodule"]))
    build.icarus("bench", [small], [], tmp_path)
    tools.require("iverilog")
    done = subprocess.run(["vvp", tmp_path / "sim.vvp"], capture_output=True, text=True, check=True)
    rows = [line.split() for line in done.stdout.splitlines()]
    assert len(rows) >= 300 * len(made) and all(alone == on for _, alone, on in rows)
    assert len({tuple(x for n, x, _ in rows if n == str(m.number)) for m in made}) > len(made) / 2


def test_the_regression_kills_faults_and_spares_an_equivalent_mutant(tmp_path):
    lane, top = mutation.parts(unit.sources(), tmp_path)
    assert {mutant.source for mutant in (*lane.mutants, *top.mutants)} == set(unit.sources())
    assert len(lane.mutants) >= 200

    def find(before, after):
        return next(m for m in lane.mutants if (m.before, m.after) == (before, after))

    tie_rule = find("away_i && sign", "away_i")
    no_stall = find("advance_i", "1'b1")
    harmless = find("INT16 == 1 && dtype_i[1]", "dtype_i[1]")
    job = plan.Job(unit.CONFIGS["double_right"])
    part = replace(lane, mutants=[tie_rule, harmless, no_stall], jobs=[job])
    kills = mutation.simulate(part)
    assert {number: kill.test for number, kill in kills.items()} == {
        tie_rule.number: "lane_double_right.boundaries",
        no_stall.number: "lane_double_right.back_pressure",
    }
    assert mutation.judge(harmless, part).verdict == "proved"
    assert mutation.judge(tie_rule, part).verdict == "refuted"


def test_no_kill_counts_if_the_design_itself_fails(tmp_path, monkeypatch):
    def all_fail(tasks):
        return [[plan.Outcome("ties", error="wrong")] for _ in tasks]

    monkeypatch.setattr(mutation, "launch", all_fail)
    with pytest.raises(RequantError, match="fails with no mutant on"):
        mutation.simulate(mutation.parts(unit.sources(), tmp_path)[0])
