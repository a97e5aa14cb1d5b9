"""NEON's integer instructions, one lane at a time, each written once.

Operands are signed and `bits` wide. Nothing is checked here: `requant.neon` is the public face.
A function may not branch on an operand, and its intermediates must fit 64 bits, because the
engine also runs it on arrays and in the proof.

A saturating instruction takes its last step as `sat`. It sets QC exactly when `sat=exact` would
give another answer.
"""

from collections.abc import Callable

from requant.primitives import maximum, minimum, wrap

Saturation = Callable[[int, int], int]


def clamp(x: int, low: int, high: int) -> int:
    """SMAX, then SMIN."""
    return minimum(maximum(x, low), high)


def saturate(x: int, bits: int = 32) -> int:
    """The manual's SignedSatQ."""
    half = 1 << (bits - 1)
    return minimum(maximum(x, -half), half - 1)


def saturate_unsigned(x: int, bits: int) -> int:
    """The manual's UnsignedSatQ."""
    return minimum(maximum(x, 0), (1 << bits) - 1)


def exact(x: int, bits: int) -> int:
    """No saturation."""
    return x


def differs(a: int, b: int) -> int:
    """1 if a != b, else 0."""
    return minimum(maximum(a - b, b - a), 1)


def shift_ties_up(x: int, n: int) -> int:
    """x / 2^n to nearest, ties toward plus infinity.

    The manual adds 2^(n-1) first. Adding the last bit shifted out is the same, one bit narrower.
    """
    return (x >> n) + ((x >> maximum(n - 1, 0)) & minimum(n, 1))


def shift_ties_even(x: int, n: int) -> int:
    """x / 2^n to nearest, ties to even, for n >= 1: FCVTNS of a float that equals x / 2^n."""
    return (x + ((1 << (n - 1)) - 1) + ((x >> n) & 1)) >> n


def add(a: int, b: int, bits: int = 32) -> int:
    """ADD. Wraps."""
    return wrap(a + b, bits)


def sqadd(a: int, b: int, bits: int = 32, sat: Saturation = saturate) -> int:
    """SQADD."""
    return sat(a + b, bits)


def sqdmulh(a: int, b: int, bits: int = 32, sat: Saturation = saturate) -> int:
    """SQDMULH: the high half of 2ab, floored. Only MIN * MIN saturates.

    2ab can need 65 bits, so the three multiplies shift ab by one place less instead.
    """
    return sat((a * b) >> (bits - 1), bits)


def sqrdmlah(c: int, a: int, b: int, bits: int = 32, sat: Saturation = saturate) -> int:
    """SQRDMLAH: c plus the high half of 2ab, ties up. It saturates once, at the end."""
    return sat(c + ((a * b + (1 << (bits - 2))) >> (bits - 1)), bits)


def sqrdmulh(a: int, b: int, bits: int = 32, sat: Saturation = saturate) -> int:
    """SQRDMULH: the high half of 2ab, ties up, so -0.5 gives 0. Only MIN * MIN saturates."""
    return sqrdmlah(0, a, b, bits, sat)


def _distances(b: int, bits: int) -> tuple[int, int]:
    """(left, right) of a shift by register, whose count is the signed low byte of b.

    Beyond `bits` places no result changes any more.
    """
    count = wrap(b, 8)
    return clamp(count, 0, bits), clamp(-count, 0, bits)


def sshl(a: int, b: int, bits: int = 32) -> int:
    """SSHL: a left shift wraps; a negative count shifts right and floors."""
    left, right = _distances(b, bits)
    return wrap(a << left, bits) >> right


def srshl(a: int, b: int, bits: int = 32) -> int:
    """SRSHL: a left shift wraps; a negative count shifts right, ties up."""
    left, right = _distances(b, bits)
    return wrap(shift_ties_up(a << left, right), bits)


def sqshl(a: int, b: int, bits: int = 32, sat: Saturation = saturate) -> int:
    """SQSHL: a left shift saturates; a negative count shifts right and floors."""
    left, right = _distances(b, bits)
    return sat((a << left) >> right, bits)


def sqrshl(a: int, b: int, bits: int = 32, sat: Saturation = saturate) -> int:
    """SQRSHL: a left shift saturates; a negative count shifts right, ties up."""
    left, right = _distances(b, bits)
    return sat(shift_ties_up(a << left, right), bits)


def sqxtn(a: int, bits: int = 32, sat: Saturation = saturate) -> int:
    """SQXTN: narrow to half the width."""
    return sat(a, bits // 2)


def sqxtun(a: int, bits: int = 32, sat: Saturation = saturate_unsigned) -> int:
    """SQXTUN: narrow to half the width, unsigned. Negative values saturate to 0."""
    return sat(a, bits // 2)


def sqrshrn(a: int, n: int, bits: int = 32, sat: Saturation = saturate) -> int:
    """SQRSHRN: shift right by n (1..bits/2), ties up, then narrow."""
    return sqxtn(shift_ties_up(a, n), bits, sat)


def sqrshrun(a: int, n: int, bits: int = 32, sat: Saturation = saturate_unsigned) -> int:
    """SQRSHRUN: shift right by n (1..bits/2), ties up, then narrow to unsigned."""
    return sqxtun(shift_ties_up(a, n), bits, sat)


def rounding_divide_by_pow2(x: int, exponent: int) -> int:
    """x / 2^exponent to nearest, ties away from zero: AND, SSHR, SQADD, SRSHL.

    SRSHL sends ties up, so a negative x first loses one, unless the exponent is 0.
    """
    count = -exponent
    return srshl(sqadd(x, (x & count) >> 31), count)
