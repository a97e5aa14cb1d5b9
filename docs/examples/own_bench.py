"""The stimulus and the scoreboard in a cocotb bench of your own. Run this file to simulate it."""

import sys
from dataclasses import replace
from pathlib import Path

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import FallingEdge

from requant_tb import stimulus
from requant_tb.scoreboard import Scoreboard

# What the design takes: right shifts only, and no activation clamp.
SPACE = replace(stimulus.RUNTIME, shift=(-31, 0), min=(-128, -128), max=(127, 127))


@cocotb.test()
async def layers(dut):
    Clock(dut.clk, 10, "ns").start(start_high=True)
    scoreboard = Scoreboard()
    for seed in range(10):
        batch = stimulus.layer(SPACE, pixels=16, channels=16, seed=seed)
        words = [w for c in batch[:16] for w in (c.bias, c.multiplier, c.shift, c.zero_point)]
        for address, word in enumerate(words):
            await clock(dut, write=1, address=address, data=word)
        scoreboard.check(batch, [await clock(dut, write=0, acc=case.acc) for case in batch])
    scoreboard.assert_passed()


async def clock(dut, **inputs):
    """Your own driver goes here."""
    for name, value in inputs.items():
        dut[name].value = value
    await FallingEdge(dut.clk)
    return None if inputs["write"] else dut.out.value.to_signed()


if __name__ == "__main__":
    from cocotb_tools.check_results import get_results
    from cocotb_tools.runner import get_runner

    from requant_tb import paths, tools

    tools.require("iverilog")
    runner, top = get_runner("icarus"), "bus_requantizer"
    runner.build(
        sources=[Path(__file__).with_name(f"{top}.v")],
        hdl_toplevel=top,
        parameters=dict(each.split("=") for each in sys.argv[1:]),  # try TIES_AWAY=0
        build_dir=paths.output("own_bench"),
        timescale=("1ns", "1ns"),
        always=True,
    )
    sys.exit(get_results(runner.test("own_bench", top)) != (1, 0))  # one test ran, and none failed
