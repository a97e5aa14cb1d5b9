"""The known slips. To add one, add a function here.

A slip is the datapath with one thing wrong. It takes the scheme it is built on, the result type, a
case, and a width `n`. Like the model, it is branch-free integer code that fits 64 bits.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from requant import ROUNDINGS, schemes
from requant.arguments import INT32_MAX, INT32_MIN, limits
from requant.instructions import add, clamp, saturate
from requant.primitives import maximum, minimum, wrap
from requant.schemes import NARROWINGS, Scheme
from requant_tb.diagnosis.divisions import DIVISIONS, Division


class Inputs(NamedTuple):
    acc: int
    bias: int
    m: int
    shift: int
    z: int
    low: int
    high: int


Datapath = Callable[[Scheme, str, Inputs, int], int]


class Slip(NamedTuple):
    family: str
    text: str  # it ends "double, but ...". Widths that it leaves out count as the same rule.
    datapath: Datapath
    widths: Sequence[int]
    roundings: Sequence[str]


SLIPS: list[Slip] = []
EITHER_ADD = (32, 63)  # some designs wrap the zero-point add, and some do not


def slip(
    family: str, text: str, widths: Sequence[int] = (32,), on: Sequence[str] = ROUNDINGS
) -> Callable[[Datapath], Datapath]:
    def register(datapath: Datapath) -> Datapath:
        SLIPS.append(Slip(family, text, datapath, widths, on))
        return datapath

    return register


def model(scheme: Scheme, dtype: str, c: Inputs, **changes: int) -> int:
    """No slip, though some inputs may have been changed on the way in."""
    return schemes.requantize(scheme, dtype, *c._replace(**changes))


def _scaled(scheme: Scheme, c: Inputs) -> int:
    return scheme(add(c.acc, c.bias), c.m, c.shift, 0)[-1]


def _offset(scheme: Scheme, c: Inputs) -> int:
    return scheme(add(c.acc, c.bias), c.m, c.shift, c.z)[-1]


def _finish(offset: int, dtype: str, c: Inputs) -> int:
    return clamp(NARROWINGS[dtype](offset), c.low, c.high)


def _keep(x: int, n: int) -> int:
    """`wrap` for any width."""
    sign = 1 << (n - 1)
    return (x & (sign - 1)) - (x & sign)


def _in_multiply(divide: Division, scheme: Scheme, dtype: str, c: Inputs, n: int) -> int:
    product = scheme(add(c.acc, c.bias), c.m, c.shift, 0)[1]
    high = saturate(divide(product, 31))
    # A multiplier of 2^31 is exactly one, which leaves only the scheme's own last shift.
    scaled = scheme(high, 1 << 31, minimum(c.shift, 0), 0)[-1]
    return _finish(_keep(scaled + c.z, n), dtype, c)


def _in_shift(divide: Division, scheme: Scheme, dtype: str, c: Inputs, n: int) -> int:
    high = scheme(add(c.acc, c.bias), c.m, c.shift, 0)[2]
    places = maximum(-c.shift, 0) if scheme in schemes.WRAPPING else 31 - c.shift
    return _finish(_keep(divide(high, places) + c.z, n), dtype, c)


for family, text, divide in DIVISIONS:
    # Once its last shift is replaced, `double_up` is the same as `double`.
    slip(family, f"the last shift {text}", EITHER_ADD, ("double", "single", "float32"))(
        partial(_in_shift, divide)
    )
    slip(family, f"the first step (the multiply) {text}", EITHER_ADD, ("double", "double_up"))(
        partial(_in_multiply, divide)
    )


@slip("left shift after the multiply", "the left shift comes after the multiply", EITHER_ADD)
def _late_left_shift(scheme: Scheme, dtype: str, c: Inputs, n: int) -> int:
    scaled = saturate(_scaled(scheme, c._replace(shift=minimum(c.shift, 0))))
    return _finish(_keep((scaled << maximum(c.shift, 0)) + c.z, n), dtype, c)


@slip("wrong shift", "a left shift is ignored")
def _no_left_shift(scheme: Scheme, dtype: str, c: Inputs, n: int) -> int:
    return model(scheme, dtype, c, shift=minimum(c.shift, 0))


@slip("wrong shift", "the shift goes the other way (see --shift-style)")
def _reversed_shift(scheme: Scheme, dtype: str, c: Inputs, n: int) -> int:
    return model(scheme, dtype, c, shift=minimum(-c.shift, 30))


@slip("wrong shift", "a right shift keeps only its low {} bits", range(3, 5))
def _narrow_shift(scheme: Scheme, dtype: str, c: Inputs, n: int) -> int:
    right = maximum(-c.shift, 0) & ((1 << n) - 1)
    return model(scheme, dtype, c, shift=maximum(c.shift, 0) - right)


@slip("multiplier too narrow", "the multiplier is cut to the top {} of its 31 bits", range(4, 31))
def _cut_multiplier(scheme: Scheme, dtype: str, c: Inputs, n: int) -> int:
    return model(scheme, dtype, c, m=c.m & -(1 << (31 - n)))


def _rounded_multiplier(most: int, scheme: Scheme, dtype: str, c: Inputs, n: int) -> int:
    step = 1 << (31 - n)
    rounded = minimum(c.m + (step >> 1), most) & -step
    return model(scheme, dtype, c, m=clamp(rounded, INT32_MIN, 1 << 31))


for most in (INT32_MAX, 1 << 31):  # rounding up to 2^31 either saturates or carries
    text = "the multiplier is rounded to the top {} of its 31 bits"
    slip("multiplier too narrow", text, range(4, 31))(partial(_rounded_multiplier, most))


@slip("multiplier too narrow", "the multiplier wraps at {} bits", range(8, 32))
def _wrapped_multiplier(scheme: Scheme, dtype: str, c: Inputs, n: int) -> int:
    return model(scheme, dtype, c, m=_keep(c.m, n))


@slip("multiplier too narrow", "the multiplier keeps only its low {} bits", range(8, 31))
def _masked_multiplier(scheme: Scheme, dtype: str, c: Inputs, n: int) -> int:
    return model(scheme, dtype, c, m=c.m & ((1 << n) - 1))


@slip("accumulator too narrow", "the accumulator wraps at {} bits", range(8, 32))
def _wrapped_acc(scheme: Scheme, dtype: str, c: Inputs, n: int) -> int:
    return model(scheme, dtype, c, acc=_keep(c.acc, n))


@slip("accumulator too narrow", "acc + bias wraps at {} bits", range(8, 32))
def _wrapped_sum(scheme: Scheme, dtype: str, c: Inputs, n: int) -> int:
    return model(scheme, dtype, c, acc=_keep(c.acc + c.bias, n), bias=0)


@slip("accumulator too narrow", "acc + bias saturates at {} bits", range(8, 33))
def _saturated_sum(scheme: Scheme, dtype: str, c: Inputs, n: int) -> int:
    return model(scheme, dtype, c, acc=saturate(c.acc + c.bias, n), bias=0)


@slip("accumulator too narrow", "the bias wraps at {} bits", range(8, 32))
def _wrapped_bias(scheme: Scheme, dtype: str, c: Inputs, n: int) -> int:
    return model(scheme, dtype, c, bias=_keep(c.bias, n))


@slip("accumulator too narrow", "acc and bias each wrap at {} bits", range(8, 32))
def _wrapped_both(scheme: Scheme, dtype: str, c: Inputs, n: int) -> int:
    return model(scheme, dtype, c, acc=_keep(c.acc, n), bias=_keep(c.bias, n))


@slip("wrap before the clamp", "the result wraps at {} bits before the clamp", range(8, 33))
def _wrapped_result(scheme: Scheme, dtype: str, c: Inputs, n: int) -> int:
    return _finish(_keep(_offset(scheme, c), n), dtype, c)


@slip("wrap before the clamp", "the value wraps at {} bits before the zero point", range(8, 33))
def _wrapped_scaled(scheme: Scheme, dtype: str, c: Inputs, n: int) -> int:
    return _finish(_keep(_scaled(scheme, c), n) + c.z, dtype, c)


@slip("wrap before the clamp", "the result wraps to its type before the clamp")
def _wrapped_to_type(scheme: Scheme, dtype: str, c: Inputs, n: int) -> int:
    least, most = limits(dtype)
    return _finish(((_offset(scheme, c) - least) & (most - least)) + least, dtype, c)


@slip("early saturation", "the value saturates at {} bits before the zero point", (8, 16))
def _saturated_early(scheme: Scheme, dtype: str, c: Inputs, n: int) -> int:
    return _finish(saturate(_scaled(scheme, c), n) + c.z, dtype, c)


@slip("clamp ignored", "the clamp is ignored")
def _no_clamp(scheme: Scheme, dtype: str, c: Inputs, n: int) -> int:
    return NARROWINGS[dtype](_offset(scheme, c))


@slip("clamp ignored", "the clamp's low bound is ignored")
def _no_low_bound(scheme: Scheme, dtype: str, c: Inputs, n: int) -> int:
    return model(scheme, dtype, c, low=limits(dtype)[0])


@slip("clamp ignored", "the clamp's high bound is ignored")
def _no_high_bound(scheme: Scheme, dtype: str, c: Inputs, n: int) -> int:
    return model(scheme, dtype, c, high=limits(dtype)[1])


@slip("clamp ignored", "the result is neither saturated nor clamped")
def _no_limit(scheme: Scheme, dtype: str, c: Inputs, n: int) -> int:
    return wrap(_offset(scheme, c))


@slip("floor of -127", "the result has a floor of -127 (-32767 for int16)")
def _symmetric(scheme: Scheme, dtype: str, c: Inputs, n: int) -> int:
    return maximum(model(scheme, dtype, c), -limits(dtype)[1])


@slip("floor of -127", "saturation has a floor of -127 (-32767 for int16), before the clamp")
def _symmetric_narrowing(scheme: Scheme, dtype: str, c: Inputs, n: int) -> int:
    return model(scheme, dtype, c, low=maximum(c.low, -limits(dtype)[1]))


@slip("operand ignored", "the bias is ignored")
def _no_bias(scheme: Scheme, dtype: str, c: Inputs, n: int) -> int:
    return model(scheme, dtype, c, bias=0)


@slip("operand ignored", "the zero point is ignored")
def _no_zero_point(scheme: Scheme, dtype: str, c: Inputs, n: int) -> int:
    return model(scheme, dtype, c, z=0)
