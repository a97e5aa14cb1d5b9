"""The player's own checks, each against a design that breaks its rule, and the build cache."""

import dataclasses

import pytest

from requant_tb import design, scoreboard, stimulus, unit
from requant_tb.drivers import Fault, Traffic, bulk

# A one-beat buffer around our lane's socket ports. Bits of the bias choose how it misbehaves.
SOCKET = """
module requant_socket (
    input clk_i, rst_i, in_valid_i, out_ready_i, input [287:0] in_word_i,
    output in_ready_o, output reg out_valid_o, output reg [63:0] out_word_o);
  `include "limit.vh"
  reg [31:0] mode;
  assign in_ready_o = !out_valid_o;
  always @(posedge clk_i)
    if (rst_i) out_valid_o <= 0;
    else if (in_valid_i && in_ready_o) begin
      mode <= in_word_i[63:32];
      out_valid_o <= in_word_i[63:32] != 1;
      out_word_o <= LIMIT;
    end else if (out_ready_i) out_valid_o <= out_valid_o && mode == 2;
    else if (mode == 3) out_valid_o <= 0;
    else if (mode == 4) out_word_o <= out_word_o + 1;
endmodule
"""


def toy(folder, limit=127):
    (folder / "socket.v").write_text(SOCKET)
    (folder / "limit.vh").write_text(f"localparam LIMIT = {limit};")
    return design.Design("toy", (folder / "socket.v",), stimulus.Space(), 8, (f"-I{folder}",))


@pytest.mark.parametrize(
    ("mode", "fault"),
    [(0, None), (1, Fault.HANG), (2, Fault.EXTRA), (3, Fault.WITHDRAWN), (4, Fault.CHANGED)],
)
def test_broken_rules(tmp_path, mode, fault):
    batch = stimulus.constructed(stimulus.Space(), 50).replace(bias=mode)
    with bulk.simulator(toy(tmp_path)) as simulator:
        assert simulator.play(batch, Traffic(stall=0.5)).fault == fault


def test_a_changed_include_is_built_again_and_an_unchanged_one_is_not(tmp_path):
    program = bulk.compile_design(toy(tmp_path))
    built = program.stat().st_mtime_ns
    assert bulk.compile_design(toy(tmp_path)).stat().st_mtime_ns == built
    with bulk.simulator(toy(tmp_path, limit=5)) as simulator:
        assert simulator.play(stimulus.constructed(stimulus.Space(), 1).replace(bias=0)).out == [5]


def test_a_changed_parameter_is_built_again():
    right, both = (design.lane(unit.CONFIGS[name]) for name in ("double_right", "double"))
    batch = stimulus.constructed(both.space, 2000)
    for lane, passes in ((both, True), (dataclasses.replace(both, flags=right.flags), False)):
        with bulk.simulator(lane) as simulator:
            assert (scoreboard.compare(batch, simulator.play(batch)) is None) == passes
