"""A rule is a rounding, with or without a slip. Here rules are listed and run."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from requant import DTYPES, ROUNDINGS
from requant.arguments import INT32_MAX, INT32_MIN, SHIFT_MAX, SHIFT_MIN, limits
from requant.engine.operand import Operand
from requant.engine.run import evaluate
from requant.schemes import SCHEMES, Scheme
from requant_tb.batch import Batch
from requant_tb.diagnosis.slips import SLIPS, Datapath, Inputs

BLOCK = 1 << 14


class Rule(NamedTuple):
    rounding: str
    slip: int | None = None  # a position in SLIPS, so that a rule pickles
    width: int = 0

    @property
    def family(self) -> str | None:
        return None if self.slip is None else SLIPS[self.slip].family

    def __str__(self) -> str:
        if self.slip is None:
            return self.rounding
        return f"{self.rounding}, but {SLIPS[self.slip].text.format(self.width)}"

    def results(self, batch: Batch) -> NDArray[Any]:
        return next(results([self], batch))[1]


# Of two rules that give the same results, the earlier one is named.
RULES = [Rule(rounding) for rounding in ROUNDINGS] + [
    Rule(rounding, place, width)
    for place, slip in enumerate(SLIPS)
    for rounding in slip.roundings
    for width in slip.widths
]


def results(rules: Iterable[Rule], batch: Batch) -> Iterator[tuple[Rule, NDArray[Any]]]:
    """Each rule with its results. Neighbours that differ only in width are run together."""
    kinds = np.flatnonzero(np.bincount(batch.dtype))
    blocks = [(DTYPES[kind], rows) for kind in kinds for rows in _blocks(batch.dtype == kind)]
    for (rounding, place), neighbours in itertools.groupby(rules, lambda rule: rule[:2]):
        group = list(neighbours)
        if place is None:
            yield group[0], batch.expected(rounding)
            continue
        slip = SLIPS[place]
        widths = np.array([[rule.width] for rule in group], np.int32)
        n = Operand(widths, min(slip.widths), max(slip.widths))
        out = np.empty((len(group), len(batch)), np.int32)
        for dtype, rows in blocks:
            args = slip.datapath, SCHEMES[rounding], dtype, n
            operands = _operands(batch.columns[:, rows], dtype)
            out[:, rows] = evaluate(_run, *args, *operands, dtype=np.int32)
        yield from zip(group, out, strict=True)


def _blocks(chosen: NDArray[np.bool_]) -> list[Any]:
    """The chosen rows, few enough at a time that the engine does not stop to compile each slip."""
    starts = range(0, len(chosen), BLOCK)
    if chosen.all():
        return [slice(at, at + BLOCK) for at in starts]
    return [at + np.flatnonzero(chosen[at : at + BLOCK]) for at in starts]


def _operands(columns: NDArray[np.int32], dtype: str) -> Sequence[Operand]:
    ranges = [(INT32_MIN, INT32_MAX)] * 3 + [(SHIFT_MIN, SHIFT_MAX)] + [limits(dtype)] * 3
    return [Operand(column, *ends) for column, ends in zip(columns, ranges, strict=False)]


def _run(datapath: Datapath, scheme: Scheme, dtype: str, n: int, *operands: int) -> int:
    return datapath(scheme, dtype, Inputs(*operands), n)
