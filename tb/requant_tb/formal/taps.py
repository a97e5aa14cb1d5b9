"""Guess, by simulation, which parts of the model's operands each `*` of a design takes."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from requant_tb.formal.aig import FALSE, Aig, Patterns, Product, Word, transpose


class Slice(NamedTuple):
    """Bits `low` to `high` - 1 of an operand, or with no `high` all the rest and the sign."""

    low: int = 0
    high: int | None = None

    def of(self, value: Any) -> Any:
        rest = value >> self.low
        return rest if self.high is None else rest & (1 << self.high - self.low) - 1


class Tap(NamedTuple):
    """An operand of a `*` that seems to be a slice, moved left."""

    word: Word
    part: Slice
    left: int


_SLICES = [Slice(low) for low in range(33)]
_SLICES += itertools.starmap(Slice, itertools.combinations(range(33), 2))


def find(
    aig: Aig, out: Word, patterns: Mapping[int, int], samples: Sequence[Sequence[int]]
) -> dict[Product, tuple[Tap, Tap]]:
    """`samples` holds the values of the model's two operands in the simulations of `patterns`."""
    found = {}
    for product in dict.fromkeys(filter(None, map(aig.product_bits.get, aig.cone(out)))):
        for words in (product, product[::-1]):
            a, b = (_tap(aig, *each, patterns) for each in zip(words, samples, strict=True))
            if a and b:
                found[product] = a, b
                break
    return found


def _tap(aig: Aig, word: Word, samples: Sequence[int], patterns: Mapping[int, int]) -> Tap | None:
    seen = transpose(aig.evaluate(Patterns(), word, patterns), len(samples))
    zeros, mask = len([*itertools.takewhile(FALSE.__eq__, word)]), (1 << len(word)) - 1
    for part, left in itertools.product(_SLICES, range(min(zeros, 32) + 1)):
        if all(part.of(x) << left & mask == y for x, y in zip(samples, seen, strict=True)):
            return Tap(word, part, left)
    return None


def partition(taps: Sequence[Tap]) -> list[Slice] | None:
    """Slices that make up the whole operand, if every tap is one of them."""
    ends = sorted({0, *(end for tap in taps for end in tap.part if end is not None)})
    parts = [Slice(low, high) for low, high in zip(ends, [*ends[1:], None], strict=True)]
    return parts if all(tap.part in parts for tap in taps) else None
