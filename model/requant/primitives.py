"""The four operations that each back end supplies itself.

Everything else in the model is made of these and of `+ - * << >> & | ^`. Given Python ints they
compute; given a `Term` they record themselves, for `requant.engine` to run elsewhere.
"""

from typing import cast

from requant.engine.term import Term, apply


def minimum(a: int, b: int) -> int:
    try:
        return a if a < b else b
    except TypeError:  # a Term cannot be compared
        return cast(int, apply("min", a, b))


def maximum(a: int, b: int) -> int:
    try:
        return a if a > b else b
    except TypeError:
        return cast(int, apply("max", a, b))


def wrap(x: int, bits: int = 32) -> int:
    """The low `bits` bits of x (8, 16 or 32), read as signed."""
    if isinstance(x, Term):
        return apply("wrap", x, bits)
    half = 1 << (bits - 1)
    return x if -half <= x < half else (x + half) % (2 * half) - half


def fl(x: int) -> int:
    """x rounded to float32's 24 significant bits, ties to even. The result is still an integer."""
    if isinstance(x, Term):
        return apply("fl", x)
    step = 1 << max(x.bit_length() - 24, 0)
    steps, rest = divmod(x, step)
    return (steps + (2 * rest + steps % 2 > step)) * step
