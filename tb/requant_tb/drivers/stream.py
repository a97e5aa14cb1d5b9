"""What goes to hdl/requant_player.v and what comes back, whichever driver carries it."""

import enum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from requant import DTYPES
from requant_tb.batch import Batch
from requant_tb.design import Design


class Traffic(NamedTuple):
    """When beats are offered and results taken. The default is one of each on every clock."""

    seed: int = 0
    idle: float = 0.0  # the chance, on each clock, that no beat is offered
    stall: float = 0.0  # the chance that ready is low
    lazy: bool = False  # ready waits for valid, as AXI allows
    hold: int = 0  # let the design drain after every so many beats; 0 is never
    reset_clocks: int = 1  # every run starts with a reset
    abandon: bool = False  # stop with beats still in flight, for the next reset to discard
    setup: int = 0  # clocks that the first beat after each drain is shown before it is valid

    def settings(self, beats: int) -> bytes:
        """The player's `settings_i`, lowest byte first."""
        chances = (min(round(256 * chance), 248) for chance in (self.idle, self.stall))
        words = [beats, self.seed * 0x9E3779B1 % 2**32, *chances, self.lazy | self.setup << 8]
        return np.array([*words, self.hold, self.reset_clocks, self.abandon], "<u4").tobytes()


class Fault(enum.Enum):
    """A broken rule of the stream, in the order of the player's codes."""

    HANG = "results stopped coming"
    EXTRA = "a result came that no input asked for"
    WITHDRAWN = "valid fell before the result was taken"
    CHANGED = "the result changed while it was stalled"
    UNKNOWN = "an output was X or Z"


class Observed(NamedTuple):
    """What came out of a design, in order."""

    out: NDArray[Any]
    saturated: NDArray[Any] | None = None
    fault: Fault | None = None


def whole_beats(batch: Batch, lanes: int) -> Batch:
    """The batch, with its last case repeated until the last beat is full."""
    spare = -len(batch) % lanes
    return Batch.join([batch, batch[[-1] * spare]]) if spare else batch


def decode(design: Design, batch: Batch, words: NDArray[np.int32], code: int) -> Observed:
    """From the player's result words, [result, 2], and its fault code."""
    words = words[: len(batch)]
    spare = 32 - design.out_bits
    out = words[:, 0] << spare >> spare
    if design.out_bits <= 8 and "uint8" in design.space.dtypes:
        out = np.where(batch.dtype[: len(out)] == DTYPES.index("uint8"), words[:, 0], out)
    saturated = words[:, 1].copy() if design.has_flag else None
    return Observed(out, saturated, [None, *Fault][code])
