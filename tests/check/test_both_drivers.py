"""The cocotb driver and the bulk driver give the same results, on the same clock cycles."""

import cocotb
import numpy as np
from checking import DESIGNS
from cocotb_tools.runner import get_runner

from requant_tb import build, design, paths, stimulus, tools, unit
from requant_tb.drivers import Traffic, bulk
from requant_tb.drivers.batched import Player

SPACE = stimulus.Space(bias=(0, 0))
SOURCES = DESIGNS / "timed_socket.v", *unit.sources()
TIMED = design.Design("timed", SOURCES, SPACE, out_bits=8, flags=(f"-I{paths.RTL}",))
BATCH = stimulus.constructed(SPACE, 500)
PATTERNS = Traffic(), Traffic(1, 0.4, 0.4), Traffic(2, 0.1, 0.7, lazy=True), Traffic(3, hold=5)


@cocotb.test()
async def play(dut):
    player = Player(dut, TIMED)
    np.save("out.npy", [(await player.play(BATCH, traffic)).out for traffic in PATTERNS])


def test_both_drivers_agree(tmp_path):
    top = "requant_cocotb_bench"
    tools.require("iverilog")
    build.icarus(top, [design.HDL / f"{top}.v", *design.BENCH, *SOURCES], TIMED.flags, tmp_path)
    get_runner("icarus").test(__name__, top, hdl_toplevel_lang="verilog", build_dir=tmp_path)
    from_cocotb = np.load(tmp_path / "out.npy")
    assert len(np.unique(from_cocotb, axis=0)) == len(PATTERNS)  # so the timing does show
    for clock in ([], ["+pulsed"]):
        with bulk.simulator(TIMED, plusargs=clock) as simulator:
            from_bulk = [simulator.play(BATCH, traffic).out for traffic in PATTERNS]
        assert np.array_equal(from_bulk, from_cocotb)
