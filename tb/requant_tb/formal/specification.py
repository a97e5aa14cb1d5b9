"""What a design must compute, and for which inputs, as the model's own recorded graph."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import z3

from requant import schemes
from requant.arguments import limits
from requant.engine.term import bounds, variable, width
from requant_tb.batch import OPERANDS
from requant_tb.formal.symbolic import bitvectors, resize
from requant_tb.stimulus import Space


def pieces(space: Space) -> Iterator[Space]:
    """Spaces with one rounding, one type and plain ranges, that together make up this one."""
    for rounding, dtype in itertools.product(space.roundings, space.dtypes):
        low, high = limits(dtype)
        typed: dict[str, Any] = {
            name: (max(getattr(space, name)[0], low), min(getattr(space, name)[1], high))
            for name in ("zero_point", "min", "max")
        }
        piece = replace(space, roundings=(rounding,), dtypes=(dtype,), dead_channels=False, **typed)
        if all(least <= most for least, most in typed.values()):
            yield piece
            if space.dead_channels:
                yield replace(piece, multiplier=(0, 0), shift=(space.dead_shift,) * 2)


class Specification:
    """The model on one piece of a space."""

    def __init__(self, space: Space) -> None:
        self.space = space
        (self.rounding,), (self.dtype,) = space.roundings, space.dtypes
        self.inputs = {name: variable(name, *getattr(space, name)) for name in OPERANDS}
        self.steps = self._steps(self.rounding)

    def _steps(self, rounding: str) -> Any:
        return schemes.steps(schemes.SCHEMES[rounding], self.dtype, *self.inputs.values())

    def allowed(self, product: Any = None) -> list[Any]:
        """`Space.contains`, as formulas. `product` can stand for the model's own."""
        given = {} if product is None else {id(self.steps.product): product}
        values = [resize(each, 33) for each in bitvectors([*self.inputs.values()])]
        *_, zero_point, low, high = values
        facts = [low <= high]
        for value, (least, most) in zip(values, map(bounds, self.inputs.values()), strict=True):
            facts += [least <= value, value <= most]
        if self.space.relu:
            facts.append(z3.Or(low == limits(self.dtype)[0], low == zero_point))
        if not self.space.overflow:
            double = self._steps("double")
            if given and self.rounding == "single" and double.product is not self.steps.product:
                # While the left shift does not wrap, it commutes with the multiply.
                left = resize(z3.If(values[3] > 0, values[3], 0), 96)
                moved = resize(product, 96) << left
                facts += [double.product.low <= moved, moved <= double.product.high]
                given[id(double.product)] = resize(moved, width(double.product))
            wraps = double.bias_wrapped, double.shift_wrapped, double.offset_wrapped
            facts += [each == 0 for each in bitvectors(wraps, given)]
        return facts
