"""What a network asks of hardware, and what a cheaper design would get wrong."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from requant import ROUNDINGS
from requant.arguments import limits
from requant_tb.replay.job import Job
from requant_tb.replay.layer import Layer

NARROW_MULTIPLIERS = (24, 16, 8)  # bits, of 31


@dataclass(frozen=True)
class Demands:
    """Widths are in bits. Those of the accumulator and the bias include the sign."""

    channels: int
    acc_bits: int  # as seen with this input
    acc_bits_worst: int  # with any input
    bias_bits: int
    biased_bits: int  # acc + bias, as seen
    multiplier_bits: int  # from bit 30 down to the last 1
    shift_min: int
    shift_max: int

    @classmethod
    def of(cls, layer: Layer, jobs: list[Job]) -> "Demands":
        multipliers = np.concatenate([job.effective().multiplier for job in jobs])
        ones = int(np.bitwise_or.reduce(multipliers))
        shifts = np.concatenate([job.shift for job in jobs])
        extremes = np.array([layer.acc.min(axis=0), layer.acc.max(axis=0)])
        return cls(
            channels=layer.channels,
            acc_bits=_signed_bits(extremes),
            acc_bits_worst=max(_signed_bits(layer.reach), _signed_bits(extremes)),
            bias_bits=_signed_bits(layer.bias),
            biased_bits=_signed_bits(extremes + layer.bias),
            multiplier_bits=32 - (ones & -ones).bit_length() if ones else 0,
            shift_min=int(shifts.min()),
            shift_max=int(shifts.max()),
        )

    @classmethod
    def together(cls, layers: Iterable["Demands"]) -> "Demands":
        rows = [vars(each) for each in layers]
        most = cls(**{name: max(row[name] for row in rows) for name in rows[0]})
        return replace(most, shift_min=min(row["shift_min"] for row in rows))

    @property
    def shift_bits(self) -> int:
        """Of an unsigned right shift, or of a signed one where any shift goes left."""
        if self.shift_max > 0:
            return _signed_bits([self.shift_min, self.shift_max])
        return (-self.shift_min).bit_length()

    def as_json(self) -> dict[str, int]:
        return vars(self) | {"shift_bits": self.shift_bits}


def narrow_name(bits: int) -> str:
    return f"{bits}-bit multiplier"


ALTERNATIVES = (*ROUNDINGS, *map(narrow_name, NARROW_MULTIPLIERS))


def changes(job: Job) -> Counter[str]:
    """How many of the runtime's outputs each of the `ALTERNATIVES` would change."""
    results = [job.model(rounding) for rounding in ROUNDINGS]
    results += [job.effective().narrowed(bits).model() for bits in NARROW_MULTIPLIERS]
    counts = (int(np.count_nonzero(each != job.observed)) for each in results)
    return Counter(dict(zip(ALTERNATIVES, counts, strict=True)))


def events(job: Job) -> Counter[str]:
    """How many outputs met each of the things that real data seldom brings."""
    whole_type = limits(job.observed.dtype.name)
    free = job.observed if job.clamp == whole_type else replace(job, clamp=whole_type).model()
    product = (job.biased << np.maximum(job.shift, 0)) * job.multiplier
    masks = {
        "activation clamp": free != job.observed,
        "negative tie in the multiply": (product < 0) & (product & (2**31 - 1) == 2**30),
        "low bound": job.observed == job.clamp[0],
        "high bound": job.observed == job.clamp[1],
    }
    masks["either bound"] = masks["low bound"] | masks["high bound"]
    return Counter({name: int(np.count_nonzero(mask)) for name, mask in masks.items()})


def _signed_bits(values: Any) -> int:
    return max(int(np.max(values)), ~int(np.min(values))).bit_length() + 1
