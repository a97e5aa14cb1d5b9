"""`requantize`, `rescale` and `trace`: the checked, public face of `schemes`."""

import contextlib
from operator import length_hint
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from requant import schemes, shortcut
from requant.arguments import (
    SHIFT_MAX,
    SHIFT_MIN,
    along,
    by_sign,
    choice,
    common_shape,
    integer,
    limits,
    real,
    refuse,
)
from requant.engine.operand import Operand
from requant.engine.run import evaluate, evaluate_all
from requant.multiplier import quantize_multiplier
from requant.schemes import NARROWINGS, SCHEMES, Steps

ROUNDINGS = tuple(SCHEMES)
DTYPES = tuple(NARROWINGS)

Bounds = tuple[ArrayLike, ArrayLike]

_NAMES = ("acc", "bias", "multiplier", "shift", "zero_point", "clamp[0]", "clamp[1]")


def requantize(
    acc: ArrayLike,
    multiplier: ArrayLike | None = None,
    shift: ArrayLike | None = None,
    *,
    scale: ArrayLike | None = None,
    rounding: str = "double",
    bias: ArrayLike = 0,
    zero_point: ArrayLike = 0,
    dtype: DTypeLike = np.int8,
    clamp: Bounds | None = None,
    axis: int | None = None,
    out: NDArray[Any] | None = None,
) -> Any:
    """Scale acc + bias by multiplier * 2^(shift - 31), add the zero point, narrow and clamp.

    `shift` is -31..30, and positive means left. `scale` stands in for multiplier and shift.
    `rounding` is "double", "double_up", "single" or "float32"; `dtype` is int8, uint8 or int16.
    The zero point and `clamp`, a pair (low, high), must fit `dtype`. Arguments broadcast; with
    `axis`, one-dimensional parameters run along that axis of `acc`. Python ints give a Python int.

    >>> requantize(-2, 1 << 30, -1), requantize(-2, scale=0.25, rounding="double_up")
    (-1, 0)
    """
    if scale is not None and multiplier is shift is None:
        scale, (multiplier, shift) = None, from_scale(scale, rounding)
    if scale is out is None:
        result = shortcut.attempt(
            acc, bias, multiplier, shift, zero_point, clamp, rounding, dtype, axis
        )
        if result is not None:
            return result
    args = checked(acc, multiplier, shift, scale, rounding, bias, zero_point, dtype, clamp, axis)
    if out is not None:
        _check_out(out, args[1], common_shape(**dict(zip(_NAMES, args[2:], strict=True))))
    return evaluate(schemes.requantize, *args, dtype=args[1], out=out)


def rescale(
    acc: ArrayLike,
    multiplier: ArrayLike | None = None,
    shift: ArrayLike | None = None,
    *,
    scale: ArrayLike | None = None,
    rounding: str = "double",
    axis: int | None = None,
) -> Any:
    """The int32 value before the zero point: TFLite's MultiplyByQuantizedMultiplier.

    The double roundings wrap in a left shift, as NEON does. The other two saturate.
    """
    if scale is None:
        result = shortcut.attempt(acc, 0, multiplier, shift, 0, None, rounding, shortcut.WIDE, axis)
        if result is not None:
            return result
    scheme, _, x, _, m, s, *_ = checked(
        acc, multiplier, shift, scale, rounding, 0, 0, "int8", None, axis
    )
    return evaluate(schemes.rescale, scheme, x, m, s, dtype=np.int32)


def trace(
    acc: ArrayLike,
    multiplier: ArrayLike | None = None,
    shift: ArrayLike | None = None,
    *,
    scale: ArrayLike | None = None,
    rounding: str = "double",
    bias: ArrayLike = 0,
    zero_point: ArrayLike = 0,
    dtype: DTypeLike = np.int8,
    clamp: Bounds | None = None,
    axis: int | None = None,
) -> Steps:
    """Every step of `requantize`, and what saturated or wrapped. Arrays give int64 arrays.

    >>> steps = trace(1000, scale=0.25)
    >>> steps.scaled, steps.out, steps.saturated
    (250, 127, 1)
    """
    args = checked(acc, multiplier, shift, scale, rounding, bias, zero_point, dtype, clamp, axis)
    return Steps(*evaluate_all(schemes.steps, *args))


def saturated(
    acc: Any,
    multiplier: Any,
    shift: Any,
    rounding: str,
    bias: Any,
    zero_point: Any,
    dtype: Any,
    clamp: Any,
) -> Any:
    """`trace(...).saturated` alone, at the speed of `requantize`, for scoreboards."""
    args = checked(acc, multiplier, shift, None, rounding, bias, zero_point, dtype, clamp, None)
    return evaluate(_saturated, *args, dtype=np.int8)


def _saturated(*args: Any) -> int:
    return schemes.steps(*args).saturated


def type_name(dtype: Any) -> str:
    """The name of a result type, from any of numpy's ways to give one."""
    try:
        return shortcut.TYPE_NAMES[dtype]
    except (KeyError, TypeError):
        with contextlib.suppress(TypeError):
            dtype = np.dtype(dtype).name
        choice("dtype", dtype, NARROWINGS)
        return str(dtype)


def checked(
    acc: Any,
    multiplier: Any,
    shift: Any,
    scale: Any,
    rounding: str,
    bias: Any,
    zero_point: Any,
    dtype: Any,
    clamp: Any,
    axis: int | None,
) -> tuple[Any, ...]:
    """The arguments of `schemes.requantize`: the scheme, the type's name, and seven `Operand`s."""
    scheme = choice("rounding", rounding, SCHEMES)
    if (multiplier is None, shift is None) != (scale is not None,) * 2:
        raise TypeError("give either multiplier and shift, or scale")
    if scale is not None:
        multiplier, shift = from_scale(scale, rounding)
    name = type_name(dtype)
    low, high = limits(name)
    note = f" for dtype {name}"
    operands = [
        integer("acc", acc),
        by_sign(integer("bias", bias)),
        by_sign(integer("multiplier", multiplier)),
        by_sign(integer("shift", shift, SHIFT_MIN, SHIFT_MAX, " (positive means left)")),
        integer("zero_point", zero_point, low, high, note),
    ]
    if clamp is None:
        operands += Operand(low, low, low), Operand(high, high, high)
    elif not isinstance(clamp, tuple | list | np.ndarray) or length_hint(clamp) != 2:
        raise TypeError(f"clamp must be a pair (low, high), not {clamp!r}")
    else:
        operands += (integer(f"clamp[{i}]", clamp[i], low, high, note) for i in (0, 1))
    if axis is not None:
        shape = np.shape(operands[0].value)
        operands[1:] = [
            Operand(along(axis, shape, name, each.value), each.low, each.high)
            for name, each in zip(_NAMES[1:], operands[1:], strict=True)
        ]
    if sum(type(each.value) is not int for each in operands) > 1:
        common_shape(**dict(zip(_NAMES, operands, strict=True)))
    if clamp is not None:
        _check_order(operands[-2].value, operands[-1].value)
    return scheme, name, *operands


def from_scale(scale: Any, rounding: str) -> tuple[Any, Any]:
    """The multiplier and shift that `scale=` stands for."""
    given = used = real("scale", scale)
    allowed = f"below 2^{SHIFT_MAX} once rounded"
    refuse("scale", given, abs(given) >= 2.0**SHIFT_MAX, allowed)
    if rounding == "float32":
        used = float(np.float32(given)) if type(given) is float else given.astype(np.float32)
    multiplier, shift = quantize_multiplier(used)
    refuse("scale", given, shift > SHIFT_MAX, allowed)
    return multiplier, shift


def _check_order(low: Any, high: Any) -> None:
    crossed = low > high
    if crossed is not False and np.any(crossed):
        low, high = (np.broadcast_to(each, np.shape(crossed))[crossed][0] for each in (low, high))
        raise ValueError(f"clamp is ({low}, {high}); the low bound must not exceed the high one")


def _check_out(out: Any, dtype: str, shape: tuple[int, ...]) -> None:
    if not isinstance(out, np.ndarray) or out.dtype != dtype:
        found = getattr(out, "dtype", type(out).__name__)
        raise TypeError(f"out must be an array of {dtype}, the result's dtype, not {found}")
    if out.shape != shape:
        raise ValueError(f"out has shape {out.shape}; the result has shape {shape}")
    if not out.flags.writeable:
        raise ValueError("out is read-only")
