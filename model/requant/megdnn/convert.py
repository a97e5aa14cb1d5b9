"""`TypeCvt` of MegEngine 1.2.0, and the quantize and dequantize steps of other operators."""

import math
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from requant.arguments import INT32_MAX, choice, limits
from requant.elementwise import f32, on_floats, require_within, round_away
from requant.instructions import shift_ties_even
from requant.megdnn.dtypes import BFloat16, Bool, DType, Float16, Float32, Plain, Quantized

LARGEST_INT32_FLOAT = 2147483520


def type_cvt(x: ArrayLike, src: DType, dst: DType, *, path: str) -> Any:
    """Convert x from type `src` to type `dst`, by the "fallback" or the "naive" path.

    To a quantized type, naive divides by the scale, and fallback multiplies by a reciprocal or a
    ratio, which can land on the other side of a tie. Upstream takes the fallback only for
    contiguous tensors; here strides never matter. As upstream, 4-bit types always go the naive way.

    Surprises that are upstream's: ties go away from zero, in `Float16` too. NaN quantizes to the
    lowest code. 32-bit codes pass through float32, and naive stops them at 2147483520. Plain
    integers wrap, and floats are cut toward zero.

    >>> from requant.megdnn import QuantizedS8
    >>> [type_cvt(41.0, Float32, QuantizedS8(82), path=path) for path in ("fallback", "naive")]
    [0, 1]
    """
    for name, each in ("src", src), ("dst", dst):
        if not isinstance(each, DType):
            raise TypeError(f"{name} must be a type such as Int8 or QuantizedS8(0.5), not {each!r}")
    fallback = choice("path", path, {"fallback": True, "naive": False}) and not any(
        isinstance(each, Quantized) and each.is_low_bit for each in (src, dst)
    )
    if fallback and src == Bool and isinstance(dst, Quantized):
        raise ValueError(f'the fallback path cannot quantize Bool to {dst}; the "naive" one can')

    def formula(x: Any, x_scale: Any, x_zero: Any, y_scale: Any, y_zero: Any) -> Any:
        if fallback and isinstance(dst, Quantized):
            x_scale = f32(x_scale) / f32(y_scale)  # a plain type's scale is 1
            scaled = dequantize(_load(x, src), x_scale, x_zero)
            if dst.high == INT32_MAX:
                allowed = "below 2^31 on the fallback path, whose upper bound overflows"
                require_within("x / scale", np.fmax(scaled, 0), 0, INT32_MAX, allowed)
            return to_codes(scaled, y_zero, dst)
        if dst == Float32 and isinstance(src, Quantized):
            return partial(np.multiply, _centred(x, x_zero), x_scale, dtype=np.float32)
        value = _load(x, src) if isinstance(src, Plain) else dequantize(x, x_scale, x_zero)
        if isinstance(dst, Plain):
            return _cast(value, dst)
        return quantize(value, y_scale, y_zero, dst)

    operands = {"x": src.check("x", x)} | parameters("src", src) | parameters("dst", dst)
    return on_floats(formula, dst.storage, **operands)


def parameters(name: str, dtype: DType) -> dict[str, Any]:
    scale, zero_point = (dtype.scale, dtype.zero_point) if isinstance(dtype, Quantized) else (1, 0)
    return {f"{name}.scale": scale, f"{name}.zero_point": zero_point}


def dequantize(q: Any, scale: Any, zero_point: Any) -> Any:
    return _centred(q, zero_point) * f32(scale)


def _centred(q: Any, zero_point: Any) -> Any:
    """Only 8-bit and 4-bit types have a zero point, so the subtraction is exact in float32."""
    return f32(q) - f32(zero_point) if zero_point.any() else f32(q)


def quantize(x: Any, scale: Any, zero_point: Any, dtype: Quantized) -> Any:
    return to_codes(f32(x) / f32(scale), zero_point, dtype)


def to_codes(scaled: Any, zero_point: Any, dtype: Quantized) -> Any:
    """Round, add the zero point, then saturate."""
    rounded = round_away(scaled) + f32(zero_point) if zero_point.any() else round_away(scaled)
    return saturate(rounded, dtype.low, min(dtype.high, LARGEST_INT32_FLOAT))


def saturate(x: Any, low: int, high: int) -> Any:
    """NaN gives `low`."""
    return np.fmax(np.clip(x, low, high), low)


def _load(x: Any, src: DType) -> Any:
    if src == BFloat16:
        return np.asarray(x.astype(np.uint32) << 16).view(np.float32)
    return x.astype(src.storage, copy=False)


def _cast(x: Any, dst: Plain) -> Any:
    """What, once numpy stores it as `dst`, equals C's static_cast."""
    if dst == Float16:
        return _float16(f32(x))
    if dst == BFloat16:
        return _bfloat16(f32(x))
    if dst not in (Float32, Bool) and x.dtype.kind == "f":
        low, high = limits(dst.storage)
        cut = math.nextafter(low - 1, 0), math.nextafter(high + 1, 0)
        require_within("the value", x, *cut, f"in {low}..{high}, once cut, to become {dst}")
    return x


def _float16(x: Any) -> Any:
    """Ties away from zero. Setting the last bit lifts a tie, and nothing else, past half way."""
    bits = x.view(np.uint32)
    finite = np.isfinite(x)
    # Upstream cuts a NaN's payload short, so one with only low bits becomes infinity.
    lifted = bits | 1 if finite.all() else np.where(finite, bits | 1, bits & 0xFFFFE000)
    return np.asarray(lifted).view(np.float32)


def _bfloat16(x: Any) -> Any:
    """The upper half of the pattern, ties to even. A NaN stays a NaN."""
    bits, nan = x.view(np.uint32), np.isnan(x)
    rounded = shift_ties_even(bits, 16)
    return np.where(nan, (bits >> 16) | 0x40, rounded) if nan.any() else rounded
