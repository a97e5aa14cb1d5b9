"""cocotb tests that hold the RTL against the description of its registers."""

import logging
import random

import cocotb
import numpy as np
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles
from cocotbext.axi import AxiLiteBus, AxiLiteMaster, AxiResp

from requant_tb import registers as r
from requant_tb.unit import DTYPES


class Bus:
    def __init__(self, dut):
        logging.getLogger("cocotb.requant_axis").setLevel(logging.ERROR)
        self.dut = dut
        self.built = {field.name: int(getattr(dut, field.name).value) for field in r.BUILD.fields}
        port = AxiLiteBus.from_prefix(dut, "s_axil")
        self.master = AxiLiteMaster(port, dut.aclk, dut.aresetn, reset_active_level=False)

    async def start(self):
        self.dut.aresetn.value = self.dut.s_axis_tvalid.value = self.dut.m_axis_tready.value = 0
        Clock(self.dut.aclk, 10, "ns").start(start_high=False)
        await ClockCycles(self.dut.aclk, 2)
        self.dut.aresetn.value = 1
        return self

    async def write(self, address, word):
        return (await self.master.write(address, word.to_bytes(4, "little"))).resp == AxiResp.OKAY

    async def read(self, address):
        answer = await self.master.read(address, 4)
        return int.from_bytes(answer.data, "little") if answer.resp == AxiResp.OKAY else None

    def after_reset(self):
        words = {each: each.reset for each in r.REGISTERS if "R" in each.access}
        words[r.BUILD] = sum(field.place(self.built[field.name]) for field in r.BUILD.fields)
        words[r.ROUNDING] = min(code for code in range(4) if self.built["ROUNDINGS"] >> code & 1)
        return words


def signed(word, bits=32):
    return word - (word >> (bits - 1) << bits)


def is_legal(register, word, dtype, built):
    value, limits = signed(word), np.iinfo(DTYPES[dtype])
    low, high = signed(r.MIN.read(word), 16), signed(r.MAX.read(word), 16)
    return {
        r.BUILD: False,
        r.ROUNDING: word < 4 and bool(built["ROUNDINGS"] >> word & 1),
        r.DTYPE: word < 2 + built["INT16"],
        r.ZERO_POINT: limits.min <= value <= limits.max,
        r.CLAMP: limits.min <= low <= high <= limits.max,
        r.CHANNEL_COUNT: 1 <= value <= built["CHANNELS"],
        r.SHIFT: -31 <= value <= 30 * built["LEFT_SHIFT"],
    }.get(register, True)


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def addresses_access_and_reset_values(dut):
    bus = await Bus(dut).start()
    depth, words = bus.built["CHANNELS"], bus.after_reset()
    mapped = {
        each.at(channel): each
        for each in r.REGISTERS
        for channel in range(depth if each.per_channel else 1)
    }
    one_bit_off = {each.address ^ 1 << bit for each in r.REGISTERS for bit in range(2, 16)}
    past_the_end = {each.at(depth) for each in r.REGISTERS}
    for address in sorted({*mapped, *one_bit_off, *past_the_end}):
        register = mapped.get(address)
        assert await bus.read(address) == words.get(register), hex(address)
        writable = register is not None and "W" in register.access
        assert await bus.write(address, words.get(register, 0)) == writable, hex(address)


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def exactly_the_legal_writes_are_taken(dut):
    bus = await Bus(dut).start()
    rng, words = random.Random(1), bus.after_reset()
    edges = (0, 2, 31, -32, 127, -128, 255, 32767, -32768, bus.built["CHANNELS"])

    def near_an_edge():
        return rng.choice(edges) + rng.randint(-1, 1)

    for _ in range(600):
        register = rng.choice(r.REGISTERS)
        word = near_an_edge() & r.WORD
        if register is r.CLAMP:
            word = r.MIN.place(word) | r.MAX.place(near_an_edge())
        word ^= (rng.random() < 0.2) << rng.randrange(32)
        legal = is_legal(register, word, words[r.DTYPE], bus.built)
        assert await bus.write(register.address, word) == legal, (register.name, hex(word))
        if legal and register in words and register is not r.STATUS:
            words[register] = word
        if legal and register is r.DTYPE:
            limits = np.iinfo(DTYPES[word])
            words |= {r.ZERO_POINT: 0, r.CLAMP: r.MIN.place(limits.min) | r.MAX.place(limits.max)}
        other = rng.choice(list(words))
        assert await bus.read(other.address) == words[other], other.name
