"""Wrong ways to divide by 2^n. `slips` tries each in the multiply and in the last shift."""

from collections.abc import Callable
from functools import partial

from requant.instructions import shift_ties_up
from requant.primitives import maximum, minimum

Division = Callable[[int, int], int]


def _negative(x: int) -> int:
    return (x >> 63) & 1


def _nudged(x: int, n: int, nudge: int) -> int:
    """Ties up, with the threshold `nudge` lower whenever anything is shifted out."""
    return shift_ties_up(x + nudge * minimum(n, 1), n)


def _toward_zero(x: int, n: int) -> int:
    return (x >> n) + minimum(x & ((1 << n) - 1), _negative(x))


def _half_then_floor(x: int, n: int, less: int) -> int:
    """C's way to round needs a division. A shift floors the negative values once more."""
    return _nudged(x, n, less * _negative(x)) - (_negative(x) & minimum(n, 1))


def _late(x: int, n: int) -> int:
    """A threshold that no remainder can pass leaves the floor."""
    return maximum(_nudged(x, n, -1 - _negative(x)), x >> n)


def _ties_even(x: int, n: int) -> int:
    """A tie has a second nearest value, and then the odd one of the two loses one."""
    up = shift_ties_up(x, n)
    return up - ((up - _nudged(x, n, -1)) & up & 1)


_OFF = "threshold off by one"
DIVISIONS: list[tuple[str, str, Division]] = [
    ("truncation", "truncates downward", lambda x, n: x >> n),
    ("truncation", "truncates toward zero", _toward_zero),
    ("ties away", "rounds ties away from zero", lambda x, n: _nudged(x, n, -_negative(x))),
    ("ties to even", "rounds ties to even", _ties_even),
    (_OFF, "rounds ties down", lambda x, n: _nudged(x, n, -1)),
    (_OFF, "rounds ties toward zero", lambda x, n: _nudged(x, n, _negative(x) - 1)),
    (_OFF, "rounds up from one below a tie", lambda x, n: _nudged(x, n, 1)),
    (_OFF, "has its threshold one too low", lambda x, n: _nudged(x, n, 1 - _negative(x))),
    (_OFF, "has its threshold one too high", _late),
    (
        _OFF,
        "has its threshold one too low, even at shift 0",
        lambda x, n: shift_ties_up(x + 1 - _negative(x), n),
    ),
    ("truncation", "subtracts half from negatives, then floors", partial(_half_then_floor, less=0)),
    ("truncation", "adds gemmlowp's nudge, then floors", partial(_half_then_floor, less=1)),
]
