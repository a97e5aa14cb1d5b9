"""An ordinary cocotbext-axi bench: one frame in, one frame out, checked against the model."""

import os
import random
import struct
import time
from pathlib import Path

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles
from cocotbext.axi import AxiStreamBus, AxiStreamSink, AxiStreamSource

import requant


@cocotb.test()
async def stream(dut):
    Clock(dut.clk, 10, "ns").start()
    source = AxiStreamSource(AxiStreamBus.from_prefix(dut, "s_axis"), dut.clk, dut.rst)
    sink = AxiStreamSink(AxiStreamBus.from_prefix(dut, "m_axis"), dut.clk, dut.rst)
    dut.rst.value = 1
    await ClockCycles(dut.clk, 2)
    dut.rst.value = 0

    start, count = time.perf_counter(), int(os.environ["COUNT"])
    ranges = (-(2**17), 2**17), (-(2**13), 2**13), (2**30, 2**31), (-13, 3), (-128, 128)
    cases = [[random.randrange(*ends) for ends in ranges] for _ in range(count)]
    await source.send(b"".join(struct.pack("<3i4b", *case, -128, 127) for case in cases))
    got = []
    while len(got) < count:
        got += await sink.read()
    acc, bias, multiplier, shift, zero_point = zip(*cases, strict=True)
    expected = requant.requantize(acc, multiplier, shift, bias=bias, zero_point=zero_point)
    assert got == expected.view("uint8").tolist()
    Path("seconds").write_text(str(time.perf_counter() - start))
