"""Accumulators aimed at the places where requantizers go wrong.

Uniform random operands nearly always saturate and almost never tie. So each aim chooses the value
wanted before rounding, and divides by the scale to find the acc + bias that gives it.
"""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from requant.arguments import INT32_MAX, INT32_MIN
from requant_tb.batch import TYPE_LIMITS, Batch
from requant_tb.stimulus.draw import Array, any_size, between, pick
from requant_tb.stimulus.space import Space

_POWERS = np.outer([1, -1], 2.0 ** np.arange(32)).ravel()


class Aim:
    """Each method gives one value of acc + bias, as a float, for every set of parameters."""

    def __init__(self, space: Space, parameters: Batch, rng: Generator) -> None:
        self.space, self.sets, self.rng, self.count = space, parameters, rng, len(parameters)
        self.left = np.maximum(parameters.shift, 0)
        self.half_step = np.ldexp(0.5, parameters.shift - self.left)  # of the first rounding
        self.scale = np.ldexp(np.where(parameters.multiplier, parameters.multiplier, 1.0), -31)
        self.scale = np.ldexp(self.scale, parameters.shift)
        self.inverse = 1 / self.scale
        self.low, self.high = self._reach()
        # The results, before the zero point, that can be reached and that the clamp lets through.
        ends = self.low * self.scale, self.high * self.scale
        self.first = np.maximum(parameters.min - parameters.zero_point, np.minimum(*ends))
        last = np.minimum(parameters.max - parameters.zero_point, np.maximum(*ends))
        self.span = last - self.first

    def _reach(self) -> tuple[Array, Array]:
        """The smallest and largest acc + bias that the space allows."""
        low, high = (self.sets.bias + float(end) for end in self.space.acc)
        if not self.space.overflow:
            room = 2.0**31 - 1 - abs(self.sets.zero_point)
            limit = np.floor(room * abs(self.inverse))
            low = np.maximum(low, -np.minimum(limit, np.ldexp(2.0**31, -self.left)))
            high = np.minimum(high, np.minimum(limit, INT32_MAX >> self.left))
        elif self.space.acc == (INT32_MIN, INT32_MAX):  # the bias add can wrap to any value
            return np.full(self.count, float(INT32_MIN)), np.full(self.count, float(INT32_MAX))
        return low, high

    def _pick(self, values: object) -> Array:
        return pick(self.rng, self.count, np.asarray(values, float))

    def _visible(self) -> Array:
        return self.first + self.span * self.rng.random(self.count)

    def _tie(self) -> Array:
        return np.floor(self._visible()) + 0.5

    def spread(self) -> Array:
        """Anywhere in the output range."""
        return self._visible() * self.inverse

    def tie(self) -> Array:
        """Halfway between two results."""
        return self._tie() * self.inverse

    def tie_near_zero(self) -> Array:
        """Where a tie rule changes with the sign."""
        return self._pick([-2.5, -1.5, -0.5, -0.5, 0.5, 0.5, 1.5, 2.5]) * self.inverse

    def beside_tie(self) -> Array:
        return self.tie() + self._pick([-2, -1, -1, 1, 1, 2])

    def one_bit_off_tie(self) -> Array:
        """Only one low bit says that this is no tie: it tests each input of a sticky bit."""
        return self.tie() + np.fmod(self._pick(_POWERS), abs(self.inverse))

    def first_step_tie(self) -> Array:
        """A tie in the multiply that decides whether the shift sees a tie."""
        return (self._tie() + self._pick([-1, 1]) * self.half_step) * self.inverse

    def beside_first_step_tie(self) -> Array:
        return self.first_step_tie() + self._pick([-1, -0.5, 0.5, 1])

    def float_tie(self) -> Array:
        """Within a few float32 steps of a tie, where the earlier roundings of `float32` decide."""
        return self.tie() * (1 + self._pick(np.arange(-6, 7)) * 2.0**-25)

    def limit(self) -> Array:
        """At the ends of the result type and at the clamp."""
        ends = [*TYPE_LIMITS[:, self.sets.dtype], self.sets.min, self.sets.max]
        end = np.choose(pick(self.rng, self.count, range(4)), ends) - self.sets.zero_point
        return (end + self._pick([-1, -0.5, 0, 0.5, 1])) * self.inverse

    def far_out(self) -> Array:
        """A power of two away from the output range: a result cut short lands back inside."""
        return (self._visible() + self._pick(_POWERS)) * self.inverse

    def wrapped_shift(self) -> Array:
        """A tie with junk in the bits that a left shift drops."""
        junk = np.ldexp(self._pick(_POWERS), 32 - self.left)
        return self.tie() + np.where(abs(junk) <= 2.0**31, junk, 0)

    def power_of_two(self) -> Array:
        """Sign changes, carries, and the first value that a left shift overflows."""
        return self._pick(_POWERS) + self._pick([-2, -1, -1, 0, 0, 1, 2])

    def extreme_acc(self) -> Array:
        return self.sets.bias + self._pick([*self.space.acc, 0, -1])

    def any_size(self) -> Array:
        return any_size(self.rng, self.count).astype(float)

    def accumulators(self, biased: Array) -> Array:
        """The accumulator that comes nearest to a wanted acc + bias."""
        if not self.space.overflow or self.space.acc != (INT32_MIN, INT32_MAX):
            biased = np.minimum(np.maximum(biased, self.low), self.high)
        whole = np.rint(biased.clip(-(2.0**32), 2.0**32) - self.sets.bias)
        return whole.astype(np.int64).astype(np.int32)

    def nearest_miss(self) -> tuple[Array, Array]:
        """(acc, multiplier) whose product is closer to a tie than the accumulator alone can get.

        These show an error in the low bits of the multiplier or the product.
        """
        wanted = self._tie() + self._pick([-1, 0, 1]) * self.half_step
        acc = self.accumulators(wanted * self.inverse)
        biased = (acc + self.sets.bias).astype(float)
        solved = np.ldexp(wanted / np.where(biased, biased, 1), 31 - self.sets.shift)
        solved = np.floor(solved) + between(self.rng, self.count, 0, 1)
        usable = (self.space.multiplier[0] <= solved) & (solved <= self.space.multiplier[1])
        usable &= abs(biased * np.ldexp(solved, self.sets.shift - 31)) < 2.0**30  # no new overflow
        return acc, np.where(usable, solved, self.sets.multiplier)


AIMS: tuple[Callable[[Aim], Array], ...] = (
    Aim.tie,
    Aim.spread,
    Aim.first_step_tie,
    Aim.limit,
    Aim.beside_tie,
    Aim.far_out,
    Aim.one_bit_off_tie,
    Aim.power_of_two,
    Aim.tie_near_zero,
    Aim.beside_first_step_tie,
    Aim.any_size,
    Aim.float_tie,
    Aim.wrapped_shift,
    Aim.extreme_acc,
    Aim.spread,
    Aim.tie,
)
