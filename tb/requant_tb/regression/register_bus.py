"""AXI4-Lite on cocotbext-axi's five channel drivers, which can also send what a master would not.

The monitor checks every answer, so a test needs to look at one only if it knows more.
"""

from collections.abc import Iterable
from typing import Any

from cocotb.triggers import SimTimeoutError, with_timeout
from cocotbext.axi import axil_channels as axil

from requant_tb.registers import WORD
from requant_tb.regression.harness import PERIOD


class RegisterBus:
    def __init__(self, dut: Any, patience: int) -> None:
        """`patience` is the clocks that an answer may take."""
        bus, clocking = axil.AxiLiteBus.from_prefix(dut, "s_axil"), (dut.aclk, dut.aresetn, False)
        self.aw = axil.AxiLiteAWSource(bus.write.aw, *clocking)
        self.w = axil.AxiLiteWSource(bus.write.w, *clocking)
        self.b = axil.AxiLiteBSink(bus.write.b, *clocking)
        self.ar = axil.AxiLiteARSource(bus.read.ar, *clocking)
        self.r = axil.AxiLiteRSink(bus.read.r, *clocking)
        self.channels = self.aw, self.w, self.b, self.ar, self.r
        self._patience, self._writes, self._reads = patience, 0, 0

    def clear(self) -> None:
        self._writes = self._reads = 0
        for channel in self.channels:
            channel.clear()

    def post_write(self, address: int, word: int, strobe: int = 0xF) -> None:
        self.aw.send_nowait(axil.AxiLiteAWTransaction(awaddr=address))
        self.w.send_nowait(axil.AxiLiteWTransaction(wdata=word & WORD, wstrb=strobe))
        self._writes += 1

    def post_read(self, address: int) -> None:
        self.ar.send_nowait(axil.AxiLiteARTransaction(araddr=address))
        self._reads += 1

    async def finish(self) -> list[int]:
        """Wait for the answer to everything posted, and return the words that were read."""
        writes, reads, self._writes, self._reads = self._writes, self._reads, 0, 0
        await self._answers(self.b, writes)
        return [int(answer.rdata) for answer in await self._answers(self.r, reads)]

    async def _answers(self, sink: Any, count: int) -> list[Any]:
        async def several(count: int) -> list[Any]:
            return [await sink.recv() for _ in range(count)]

        answers: list[Any] = []
        try:
            while wanted := min(count - len(answers), 16):  # a time-out for each would be slow
                clocks = self._patience + 30 * wanted
                answers += await with_timeout(several(wanted), clocks * PERIOD, "ns")
        except SimTimeoutError:
            raise AssertionError("a hang: the register bus did not answer") from None
        return answers

    async def write(self, writes: Iterable[tuple[int, int]]) -> None:
        for address, word in writes:
            self.post_write(address, word)
        await self.finish()

    async def read(self, addresses: Iterable[int]) -> list[int]:
        for address in addresses:
            self.post_read(address)
        return await self.finish()
