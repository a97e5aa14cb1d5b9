"""The cocotb driver: hands whole batches to hdl/requant_cocotb_bench.v."""

from pathlib import Path
from typing import Any

import numpy as np
from cocotb.clock import Clock
from cocotb.triggers import FallingEdge, RisingEdge

from requant_tb.batch import Batch
from requant_tb.design import Design
from requant_tb.drivers.stream import Observed, Traffic, decode, whole_beats

CAPACITY = 1 << 16  # beats: the bench's DEPTH


class Player:
    def __init__(self, dut: Any, design: Design) -> None:
        self.dut, self.design = dut, design
        dut.start_i.value = 0
        Clock(dut.clk_i, 10, "ns", impl="gpi").start(start_high=False)

    async def play(self, batch: Batch, traffic: Traffic = Traffic()) -> Observed:
        """Reset the design and send it the batch."""
        dut, lanes = self.dut, self.design.lanes
        padded = whole_beats(batch, lanes)
        beats = padded.columns.T.reshape(len(padded) // lanes, -1)
        if len(beats) > CAPACITY:
            raise ValueError(f"the batch has {len(beats)} beats; the bench holds {CAPACITY}")
        Path("beats.bin").write_bytes(beats[:, ::-1].astype(">i4").tobytes())  # highest bit first
        await FallingEdge(dut.clk_i)
        dut.settings_i.value = int.from_bytes(traffic.settings(len(beats)), "little")
        dut.start_i.value = 1
        await FallingEdge(dut.clk_i)
        dut.start_i.value = 0
        await RisingEdge(dut.saved_o)
        words = np.frombuffer(bytes.fromhex(Path("results.hex").read_text()), ">i4")
        words = words.reshape(-1, 2 * lanes)[:, ::-1].reshape(-1, 2).astype(np.int32)
        return decode(self.design, batch, words, int(dut.fault_o.value))
