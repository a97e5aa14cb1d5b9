"""The modes on plain integers and floats. `src` is the type of the first operand."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from requant.arguments import by_sign, extent, integer, limits
from requant.elementwise import f32, on_floats, on_integers, real, require_int32
from requant.engine.operand import Operand
from requant.instructions import add, clamp, rounding_divide_by_pow2, saturate, sqrdmulh
from requant.megdnn import convert
from requant.megdnn.dtypes import Int8, Int16, Int32, Plain, Uint8
from requant.primitives import maximum, minimum


def _round_shr(bits: int, x: int, shift: int) -> int:
    """Ties away from zero. Upstream's mask is only `bits` wide: past that, all gives -1 or +1."""
    too_far = clamp(shift - bits + 1, 0, 1)
    return rounding_divide_by_pow2(x, shift) * (1 - too_far) + ((x >> 31) | 1) * too_far


def _round_shr_saturate(src: Plain, dst: Plain, x: int, shift: int) -> int:
    if src == Uint8:  # upstream compares with the lower bound, -128, as an unsigned number
        return -128
    return saturate(_round_shr(_bits(src), x, shift), _bits(dst))


def _rmulh(src: Plain, x: int, bias: int, multiplier: int, shift: int, low: int, high: int) -> int:
    product = sqrdmulh(add(x, bias, _bits(src)), multiplier, _bits(src))
    return maximum(minimum(_round_shr_saturate(src, Int8, product, shift), high), low)


def _multiply_add(a: int, b: int, c: int = 0) -> int:
    return a * b + c


def _sum(a: int, b: int) -> int:
    return a + b


def round_shr_saturate(dst: Plain, src: Plain, x: Any, shift: Any) -> Any:
    operands = {"x": _operand("x", x, src), "shift": _shift(shift, src)}
    return on_integers(_round_shr_saturate, dst.storage, src, dst, **operands)


def fuse_add_rmulh(
    src: Plain, x: Any, bias: Any, multiplier: Any, shift: Any, low: Any, high: Any
) -> Any:
    addends = {"x": _operand("x", x, src), "bias": by_sign(_operand("bias", bias, src))}
    require_int32("x + bias", _sum, **addends)
    return on_integers(
        _rmulh,
        np.int8,
        src,
        **addends,
        multiplier=by_sign(_operand("multiplier", multiplier, src)),
        shift=_shift(shift, src),
        low=_operand("low", low, Int8),
        high=_operand("high", high, Int8),
    )


def fuse_mul_add_int32(src: Plain, a: Any, b: Any, c: Any) -> Any:
    factors, addend = {"a": _operand("a", a, src), "b": integer("b", b)}, integer("c", c)
    require_int32("a * b", _multiply_add, **factors)
    require_int32("a * b + c", _multiply_add, **factors, c=addend)
    return on_integers(_multiply_add, np.int32, **factors, c=addend)


def fuse_mul_add_int8(src: Plain, a: Any, b: Any, c: Any) -> Any:
    def formula(a: Any, b: Any, c: Any) -> Any:
        return convert.saturate(np.rint(f32(a) * f32(b) + f32(c)), -128, 127)

    return on_floats(formula, np.int8, a=src.check("a", a), b=real("b", b), c=real("c", c))


def fuse_mul_add_float32(src: Plain, a: Any, b: Any, c: Any) -> Any:
    def formula(a: Any, b: Any, c: Any) -> Any:
        return partial(np.add, f32(a) * f32(b), f32(c))

    return on_floats(formula, np.float32, a=src.check("a", a), b=real("b", b), c=real("c", c))


def mul_float32(src: Plain, a: Any, b: Any) -> Any:
    def formula(a: Any, b: Any) -> Any:
        return partial(np.multiply, a, b, dtype=np.float32)

    return on_floats(formula, np.float32, a=src.check("a", a), b=real("b", b))


def _bits(dtype: Plain) -> int:
    return int(np.iinfo(dtype.storage).bits)


def _operand(name: str, value: Any, dtype: Plain) -> Operand:
    return integer(name, value, *limits(dtype.storage), f" for {dtype}")


def _shift(shift: Any, src: Plain) -> Operand:
    operand = integer("shift", shift, 0, 30, " (positive means right)")
    usual = min(_bits(src) - 1, 30)  # within this, the engine leaves out the too-far case
    return Operand(operand.value, 0, usual) if extent(operand)[1] <= usual else operand


class Mode(NamedTuple):
    run: Callable[..., Any]
    operands: int
    sources: tuple[Plain, ...]  # what the first operand may be; the first is the default


_ANY = (Int32, Int16, Int8, Uint8)

MODES = {
    "ROUND_SHR_SATURATE_IXxI8xI8": Mode(partial(round_shr_saturate, Int8), 2, _ANY),
    "ROUND_SHR_SATURATE_IXxI8xI16": Mode(partial(round_shr_saturate, Int16), 2, (Int32, Int16)),
    "FUSE_ADD_RMULH_ROUND_SHR_SATURATE_INT16x16x16x8": Mode(fuse_add_rmulh, 6, (Int16,)),
    "FUSE_ADD_RMULH_ROUND_SHR_SATURATE_INT32x32x32x8": Mode(fuse_add_rmulh, 6, (Int32,)),
    "FUSE_MUL_ADD3_INT16x32x32x32": Mode(fuse_mul_add_int32, 3, (Int16,)),
    "FUSE_MUL_ADD3_IXxF32xF32xI8": Mode(fuse_mul_add_int8, 3, _ANY),
    "FUSE_MUL_ADD3_INT16xF32xF32xF32": Mode(fuse_mul_add_float32, 3, (Int16,)),
    "FUSE_MUL_ADD3_UINT8xF32xF32xF32": Mode(fuse_mul_add_float32, 3, (Uint8,)),
    "MUL_INT16xF32xF32": Mode(mul_float32, 2, (Int16,)),
}
