"""A layer as a requantizer meets it: integer operands, a rule, and the runtime's results."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

import requant
from requant import bridge, rules
from requant.arguments import INT32_MAX
from requant.elementwise import round_away
from requant_tb.batch import Batch
from requant_tb.replay.layer import Layer
from requant_tb.replay.runtimes import XNNPACK, Row

NEAREST = "single"  # of the unit's roundings, to both rules that it lacks
BLOCK = 1 << 19  # outputs in one batch


@dataclass(frozen=True)
class Job:
    """A rectangle of a layer's outputs that share one rule."""

    rule: str
    acc: NDArray[Any]  # [position, channel]
    observed: NDArray[Any]  # [position, channel]
    bias: NDArray[np.int64]  # this and the next three: one for each channel
    multiplier: NDArray[np.int32]
    shift: NDArray[np.int32]
    real_scale: NDArray[np.float64]
    zero_point: int
    clamp: tuple[int, int]
    origin: tuple[int, int] = (0, 0)  # the first position and channel, in the layer

    @property
    def in_unit(self) -> bool:
        return self.rule in requant.ROUNDINGS

    @property
    def biased(self) -> NDArray[np.int64]:
        return self.bias + self.acc.astype(np.int64)

    def arguments(self, rounding: str | None = None) -> dict[str, Any]:
        """For `requant.requantize`, all but `acc`. A wider bias wraps, as it would at a port."""
        return {
            "multiplier": self.multiplier,
            "shift": self.shift,
            "bias": self.bias.astype(np.int32),
            "rounding": rounding or (self.rule if self.in_unit else NEAREST),
            "zero_point": self.zero_point,
            "dtype": self.observed.dtype,
            "clamp": self.clamp,
        }

    def batch(self, rounding: str | None = None) -> Batch:
        return Batch.of(self.acc.astype(np.int32), **self.arguments(rounding))

    def model(self, rounding: str | None = None) -> Any:
        """The golden model's results under the runtime's rule, or under one of the unit's."""
        if rounding or self.in_unit:
            return requant.requantize(self.acc.astype(np.int32), **self.arguments(rounding))
        if self.rule == "float64":
            scaled = rules.float64(self.biased, self.real_scale)
        else:
            scaled = rules.multiplier16(self.biased, self.multiplier, self.shift)
        return np.clip(scaled + np.int64(self.zero_point), *self.clamp)

    def narrowed(self, bits: int) -> "Job":
        """With each multiplier rounded to its top `bits` of 31."""
        step = 1 << (31 - bits)
        rounded = np.minimum(self.multiplier + np.int64(step // 2), INT32_MAX) & -step
        scale = np.ldexp(rounded, self.shift - 31)
        return replace(self, multiplier=rounded.astype(np.int32), real_scale=scale)

    def effective(self) -> "Job":
        """With the multipliers that the rule really multiplies by."""
        return self.narrowed(15) if self.rule == "multiplier16" else self

    def extremes(self) -> "Job":
        """Two positions that stand for all: each channel's lowest and highest accumulator."""
        acc = np.array([self.acc.min(axis=0), self.acc.max(axis=0)])
        return replace(self, acc=acc, observed=np.zeros(acc.shape, self.observed.dtype))

    def blocks(self) -> Iterator["Job"]:
        """Runs of whole positions, so that memory does not grow with the layer."""
        step = max(BLOCK // len(self.bias), 1)
        for start in range(0, len(self.acc), step):
            rows = slice(start, start + step)
            origin = self.origin[0] + start, self.origin[1]
            yield replace(self, acc=self.acc[rows], observed=self.observed[rows], origin=origin)

    def channels(self, start: int, stop: int) -> "Job":
        arrays = {name: value for name, value in vars(self).items() if hasattr(value, "shape")}
        cut: dict[str, Any] = {name: value[..., start:stop] for name, value in arrays.items()}
        return replace(self, **cut, origin=(self.origin[0], self.origin[1] + start))


def derive(layer: Layer, row: Row) -> list[Job]:
    """Multiplier, shift and clamp as the runtime works them out. One job for each rule used."""
    real = bridge.real_scale(layer.input_scale, layer.weight_scale, layer.output_scale, row.form)
    real = np.broadcast_to(real, layer.channels)
    multiplier, shift = requant.quantize_multiplier(real)
    clamp = _clamp(layer, zero_point_first=row.runtime == XNNPACK)
    job = Job(
        row.rule, layer.acc, layer.out, layer.bias, multiplier, shift, real, layer.zero_point, clamp
    )
    if not row.rest:
        return [job]
    grouped = layer.channels // 8 * 8
    parts = job.channels(0, grouped), replace(job.channels(grouped, layer.channels), rule=row.rest)
    return [part for part in parts if len(part.bias)]


def _clamp(layer: Layer, zero_point_first: bool) -> tuple[int, int]:
    limits = np.iinfo(layer.out.dtype)
    with np.errstate(over="ignore"):
        steps = np.array(layer.activation, np.float32) / layer.output_scale
    steps = np.clip(steps, -(2.0**17), 2.0**17)  # beyond every type, but finite
    if zero_point_first:
        codes = np.rint(steps + np.float32(layer.zero_point))
    else:
        codes = round_away(steps.astype(np.float64)) + layer.zero_point
    low, high = np.clip(codes, limits.min, limits.max)
    return int(low), int(high)
