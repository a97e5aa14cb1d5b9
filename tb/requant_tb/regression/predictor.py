"""The registers as the data sheet describes them: what each write and read must answer."""

from typing import Any

import numpy as np

from requant import DTYPES, ROUNDINGS
from requant.arguments import limits
from requant.primitives import wrap
from requant_tb import registers as reg
from requant_tb.batch import Batch
from requant_tb.regression.plan import Job
from requant_tb.unit import MAX_CHANNELS

TABLES = (reg.BIAS, reg.MULTIPLIER, reg.SHIFT)
TAKEN = "taken"


class Predictor:
    """`words` holds what can be read, by address. STATUS is left to those who see the streams."""

    def __init__(self, job: Job) -> None:
        self.config, self.depth = job.config, job.channels
        built = job.config.parameters | {"LANES": job.lanes, "CHANNELS": job.channels}
        self.words = {r.address: r.reset or 0 for r in reg.REGISTERS if "R" in r.access}
        self.words[reg.BUILD.address] = sum(f.place(int(built[f.name])) for f in reg.BUILD.fields)
        self.words[reg.ROUNDING.address] = ROUNDINGS.index(job.config.roundings[0])
        self.tables = np.zeros((len(TABLES), job.channels), np.int32)

    def __getitem__(self, register: reg.Register) -> int:
        return wrap(self.words[register.address], 32)

    def write(self, address: int, word: int, strobe: int, busy: bool) -> tuple[str, str]:
        """What the address names, and TAKEN or the reason to refuse."""
        register = next((r for r in reg.REGISTERS if address in _addresses(r)), None)
        channel = (address - register.address) // 4 if register else 0
        if address % 4:
            return "unaligned", "bad address"
        if register is None or channel >= self.depth:
            return "past the tables" if register else "unmapped", "bad address"
        if strobe != 0xF:
            return register.name, "bad strobe"
        if not self._legal(register, wrap(word, 32)):
            return register.name, "bad value"
        if register is reg.STATUS:
            return register.name, TAKEN
        if busy:
            return register.name, "busy"
        if register.per_channel:
            self.tables[TABLES.index(register), channel] = wrap(word, 32)
        else:
            self.words[address] = word
        if register is reg.DTYPE:
            self.words[reg.ZERO_POINT.address] = 0
            self.words[reg.CLAMP.address] = clamp_word(*limits(DTYPES[word]))
        return register.name, TAKEN

    def _legal(self, register: reg.Register, value: int) -> bool:
        low, high = limits(DTYPES[self[reg.DTYPE]])
        least, most = _bounds(value)
        return {
            reg.BUILD: False,
            reg.ROUNDING: value in map(ROUNDINGS.index, self.config.roundings),
            reg.DTYPE: value in map(DTYPES.index, self.config.dtypes),
            reg.ZERO_POINT: low <= value <= high,
            reg.CLAMP: low <= least <= most <= high,
            reg.CHANNEL_COUNT: 1 <= value <= self.depth,
            reg.SHIFT: value in self.config.shifts,
        }.get(register, True)

    def packet(self, acc: Any) -> Batch:
        """The cases that these accumulators are under the present settings."""
        bias, multiplier, shift = self.tables[:, np.arange(len(acc)) % self[reg.CHANNEL_COUNT]]
        return Batch.of(
            acc,
            multiplier,
            shift,
            bias=bias,
            zero_point=self[reg.ZERO_POINT],
            clamp=_bounds(self[reg.CLAMP]),
            rounding=ROUNDINGS[self[reg.ROUNDING]],
            dtype=DTYPES[self[reg.DTYPE]],
        )


def clamp_word(low: int, high: int) -> int:
    return reg.MIN.place(low) | reg.MAX.place(high)


def _bounds(word: int) -> tuple[int, int]:
    return wrap(reg.MIN.read(word), 16), wrap(reg.MAX.read(word), 16)


def _addresses(register: reg.Register) -> range:
    return range(register.address, register.at(MAX_CHANNELS if register.per_channel else 1))
