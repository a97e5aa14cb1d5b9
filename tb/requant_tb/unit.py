"""What a bench must know about the Verilog unit: its sources, builds, timing and probe points."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from requant_tb import paths

LANE, TOP = "requant_lane", "requant_axis"

# The position of a name is its code, on the lane's ports and in the registers.
ROUNDINGS = ("double", "double_up", "single", "float32")
DTYPES = ("int8", "uint8", "int16")

MAX_CHANNELS = 2048
STAGES_BEFORE_LANE, STAGES_AFTER_LANE = 2, 2  # in the top


def sources() -> list[Path]:
    return sorted(paths.RTL.glob("*.v"))


def lane_path(index: int) -> str:
    """Where one lane is, below the top."""
    return f"g_lane[{index}].u_lane"


class Probe(NamedTuple):
    """A signal that equals `width` bits of one of the model's steps, in two's complement."""

    step: str
    signal: str  # below the lane
    lowest_bit: int
    width: int
    advances: int  # counting the clock edge that accepts the beat as the first
    roundings: tuple[str, ...]


@dataclass(frozen=True)
class Config:
    """One build of the lane."""

    name: str
    left_shift: bool
    roundings: tuple[str, ...]
    int16: bool

    @property
    def parameters(self) -> dict[str, int | str]:
        return {
            "LEFT_SHIFT": int(self.left_shift),
            "ROUNDINGS": sum(1 << ROUNDINGS.index(name) for name in self.roundings),
            "INT16": int(self.int16),
        }

    @property
    def dtypes(self) -> tuple[str, ...]:
        return DTYPES if self.int16 else DTYPES[:2]

    @property
    def shifts(self) -> range:
        return range(-31, 31 if self.left_shift else 1)

    @property
    def width(self) -> int:
        """Bits in the result, the zero point and each bound."""
        return 16 if self.int16 else 8

    @property
    def latency(self) -> int:
        """Clocks from the edge that accepts a beat to the first that can take its result."""
        return self.probes[-1].advances

    @property
    def top_latency(self) -> int:
        return STAGES_BEFORE_LANE + self.latency + STAGES_AFTER_LANE

    @property
    def probes(self) -> tuple[Probe, ...]:
        """In the order of the model's steps."""
        every = self.roundings
        fl = "float32" in every  # each fl() takes two stages, and can round up into one more bit
        shifted = 1 + 2 * self.left_shift + 2 * fl
        high = shifted + 3 + 2 * fl
        probes = (
            Probe("biased", "biased", 0, 32, 1, every),
            Probe("shifted", "shifted", 0, 32 + fl, shifted, every),
            Probe("product", "product", 0, 64 + 2 * fl, shifted + 3, every),
            Probe("high", "high", 0, 64, high, ("float32",) if fl else ()),
            Probe("offset", "offset", 0, self.width, high + 3, every),
            Probe("narrowed", "narrowed", 0, self.width, high + 4, every),
            Probe("out", "out_o", 0, self.width, high + 5, every),
        )
        return tuple(probe for probe in probes if probe.roundings)


CONFIGS = {
    config.name: config
    for config in (
        Config("double_right", left_shift=False, roundings=ROUNDINGS[:1], int16=False),
        Config("double", left_shift=True, roundings=ROUNDINGS[:1], int16=False),
        Config("integer", left_shift=True, roundings=ROUNDINGS[:3], int16=False),
        Config("all", left_shift=True, roundings=ROUNDINGS, int16=False),
        Config("full", left_shift=True, roundings=ROUNDINGS, int16=True),
    )
}
