"""Each array function of the library beside the obvious numpy expression for the same answer."""

import itertools
from functools import partial

import numpy as np

from requant import acl, bridge, megdnn, neon, qnn, rules
from requant.megdnn.quantized_modes import EXACT, LIBM

COUNT = 10_000_000
MULTIPLIER = 1_518_500_250
f32, i64 = np.float32, np.int64
rng = np.random.default_rng(0)


def rows():
    """(name, ours, the peer's name, the peer, how many times as fast ours should be)."""
    twice = itertools.chain(neon_rows(), acl_rows(), megdnn_integer_rows())
    equal = itertools.chain(type_cvt_rows(), megdnn_float_rows(), other_rows())
    for target, group in (2.0, twice), (1.0, equal):
        for name, ours, peer in group:
            yield name, ours, "numpy", np.errstate(all="ignore")(peer), target


def integers(dtype, low=None, high=None):
    info = np.iinfo(dtype)
    low, high = (info.min, info.max) if low is None else (low, high)
    return rng.integers(low, high, COUNT, dtype, endpoint=True)


def floats(spread):
    return rng.standard_normal(COUNT, f32) * f32(spread)


def sat(x, dtype):
    return np.clip(x, np.iinfo(dtype).min, np.iinfo(dtype).max).astype(dtype)


def up(x, n):
    return (x + (1 << n >> 1)) >> n


def away(x, n):
    return (x + (1 << n - 1) - (x < 0)) >> n


def round_away(x):
    return np.trunc(x + np.copysign(np.nextafter(x.dtype.type(0.5), 0), x))


def neon_rows():
    for bits in 16, 32:
        yield from neon_integer_rows(bits)
    x = floats(1000)
    for name, to_integer in ("fcvtns", np.rint), ("fcvtzs", np.trunc), ("fcvtas", round_away):
        yield (
            f"neon.{name}",
            partial(getattr(neon, name), x),
            lambda f=to_integer: sat(np.nan_to_num(f(x)).astype(np.float64), np.int32),
        )


def neon_integer_rows(bits):
    lane, wide, half = f"int{bits}", f"int{2 * bits}", f"int{bits // 2}"
    a, b, c = integers(lane), integers(lane), integers(lane)
    s = integers(lane, 1 - bits, bits - 1)

    def shifted(right):
        return right(a.astype(wide) << np.maximum(s, 0), np.maximum(-s, 0).astype(wide))

    for name, operands, peer in [
        ("sqadd", (a, b), lambda: sat(a.astype(wide) + b, lane)),
        ("sqdmulh", (a, b), lambda: sat(a.astype(wide) * b >> bits - 1, lane)),
        ("sqrdmulh", (a, b), lambda: sat(up(a.astype(wide) * b, bits - 1), lane)),
        ("sqrdmlah", (c, a, b), lambda: sat(up(a.astype(wide) * b, bits - 1) + c, lane)),
        ("sshl", (a, s), lambda: shifted(np.right_shift).astype(lane)),
        ("srshl", (a, s), lambda: shifted(up).astype(lane)),
        ("sqshl", (a, s), lambda: sat(shifted(np.right_shift), lane)),
        ("sqrshl", (a, s), lambda: sat(shifted(up), lane)),
        ("sqxtn", (a,), lambda: sat(a, half)),
        ("sqxtun", (a,), lambda: sat(a, f"u{half}")),
        ("sqrshrn", (a, 5), lambda: sat(up(a.astype(wide), 5), half)),
        ("sqrshrun", (a, 5), lambda: sat(up(a.astype(wide), 5), f"u{half}")),
    ]:
        yield f"neon.{name}, {bits} bits", partial(getattr(neon, name), *operands), peer


def acl_rows():
    acc, x, q = integers("int32", -50_000, 50_000), floats(5), integers("uint8")
    scale, fused = f32(0.1), {"arch": "aarch64_fused"}
    for form in "", "_scalar":
        yield (
            f"acl.rounding_divide_by_pow2{form}",
            partial(getattr(acl, f"rounding_divide_by_pow2{form}"), acc, 7),
            lambda: away(acc.astype(i64), 7).astype(np.int32),
        )
        yield (
            f"acl.finalize_quantization{form}",
            partial(getattr(acl, f"finalize_quantization{form}"), acc, MULTIPLIER, 7, 100),
            lambda: sat(away(up(acc.astype(i64) * MULTIPLIER, 31), 7) + 100, np.uint8),
        )
    for arch, to_integer in ("aarch64_unfused", np.rint), ("armv7", np.trunc):
        yield (
            f"acl.vquantize, {arch}",
            partial(acl.vquantize, x, scale, 10, arch=arch),
            lambda f=to_integer: sat(np.nan_to_num(f(x * (1 / scale) + 10)), np.uint8),
        )
    yield (
        "acl.vquantize, aarch64_fused",
        partial(acl.vquantize, x, scale, 10, **fused),
        lambda: sat(np.nan_to_num(np.rint(f32(x.astype(float) * (1 / scale) + 10))), np.uint8),
    )
    yield (
        "acl.vdequantize",
        partial(acl.vdequantize, q, scale, 10, arch="aarch64"),
        lambda: (q.astype(np.int32) - 10).astype(f32) * scale,
    )
    yield (
        "acl.vmlaq_qasymm8",
        partial(acl.vmlaq_qasymm8, q, scale, 3.5, arch="aarch64_unfused"),
        lambda: sat(np.nan_to_num(q * scale + 3.5), np.uint8),
    )
    small = rng.uniform(0.001, 0.9, COUNT).astype(f32)
    for suffix, scales, sign in [
        ("", small, -1),
        ("_less_than_one", small, -1),
        ("_greater_than_one", 1 / small, 1),
    ]:
        name = f"calculate_quantized_multiplier{suffix}"
        yield f"acl.{name}", partial(getattr(acl, name), scales), partial(split, scales, sign)


def split(scale, sign=1):
    fraction, exponent = np.frexp(scale.astype(float))
    multiplier = np.floor(fraction * 2**31 + 0.5)
    carried = multiplier == 2**31
    return np.where(carried, 2**30, multiplier).astype(np.int32), sign * (exponent + carried)


def mode_row(mode, operands, peer, **types):
    return f"megdnn {mode}", partial(megdnn.elemwise_multi_type, mode, *operands, **types), peer


def megdnn_integer_rows():
    x, short = integers("int32", -50_000, 50_000), integers("int16")
    for bits in 8, 16:
        yield mode_row(
            f"ROUND_SHR_SATURATE_IXxI8xI{bits}",
            (x, 7),
            lambda bits=bits: sat(away(x.astype(i64), 7), f"int{bits}"),
        )
    yield mode_row(
        "FUSE_ADD_RMULH_ROUND_SHR_SATURATE_INT32x32x32x8",
        (x, 99, MULTIPLIER, 7, -100, 100),
        lambda: away(up((x.astype(i64) + 99) * MULTIPLIER, 31), 7).clip(-100, 100).astype(np.int8),
    )
    yield mode_row(
        "FUSE_ADD_RMULH_ROUND_SHR_SATURATE_INT16x16x16x8",
        (short, 99, 23170, 7, -100, 100),
        lambda: sat(away(up((short + 99).astype(np.int32) * 23170, 15), 7).clip(-100, 100), "i1"),
    )
    yield mode_row(
        "FUSE_MUL_ADD3_INT16x32x32x32",
        (short, 1234, 99),
        lambda: short.astype(np.int32) * 1234 + 99,
    )


def codes(scaled, zero_point=0, dtype=np.int8):
    return sat(np.fmax(round_away(scaled) + zero_point, np.iinfo(dtype).min), dtype)


def type_cvt_rows():
    x, q, nibbles = floats(5), integers("int8"), integers("int8", -8, 7)
    bits, packed = x.view(np.uint32), integers("uint8")
    s, t = f32(0.1), f32(0.3)
    qs8, qu8, real = megdnn.QuantizedS8(s), megdnn.Quantized8Asymm(t, 9), megdnn.Float32
    for path, data, src, dst, peer in [
        ("fallback", x, real, qs8, lambda: codes(x * (1 / s))),
        ("naive", x, real, qs8, lambda: codes(x / s)),
        ("fallback", q, qs8, qu8, lambda: codes(q * (s / t), 9, np.uint8)),
        ("naive", q, qs8, qu8, lambda: codes(q * s / t, 9, np.uint8)),
        ("naive", q, qs8, real, lambda: q * s),
        ("naive", x, real, megdnn.Int32, lambda: x.astype(np.int32)),
        ("naive", x, real, megdnn.Float16, lambda: (bits | 1).view(f32).astype(np.float16)),
        (
            "naive",
            x,
            real,
            megdnn.BFloat16,
            lambda: np.uint16(bits + 0x7FFF + (bits >> 16 & 1) >> 16),
        ),
    ]:
        names = " to ".join(str(each).partition("(")[0] for each in (src, dst))
        yield f"megdnn {path} {names}", partial(megdnn.type_cvt, data, src, dst, path=path), peer
    yield (
        "megdnn.pack",
        partial(megdnn.pack, nibbles, signed=True),
        lambda: (nibbles[::2] & 15 | nibbles[1::2] << 4).view(np.uint8),
    )
    yield (
        "megdnn.unpack",
        partial(megdnn.unpack, packed, signed=False),
        lambda: np.column_stack([packed & 15, packed >> 4]).ravel(),
    )


def megdnn_float_rows():
    short, byte, b, c = integers("int16"), integers("uint8"), f32(0.003), f32(1.5)
    yield mode_row(
        "FUSE_MUL_ADD3_IXxF32xF32xI8",
        (short, b, c),
        lambda: sat(np.fmax(np.rint(short * b + c), -128), "i1"),
    )
    yield mode_row("FUSE_MUL_ADD3_INT16xF32xF32xF32", (short, b, c), lambda: short * b + c)
    yield mode_row("FUSE_MUL_ADD3_UINT8xF32xF32xF32", (byte, b, c), lambda: byte * b + c)
    yield mode_row("MUL_INT16xF32xF32", (short, b), lambda: short * b)
    operands, s, t = [integers("int8") for _ in range(3)], f32(0.007), f32(0.02)
    types = {"src": megdnn.QuantizedS8(s), "dst": megdnn.QuantizedS8(t)}
    for mode, formula in (EXACT | LIBM).items():  # each formula is already a numpy expression
        used = operands[: formula.__code__.co_argcount]

        def peer(formula=formula, used=used):
            return codes(formula(*(each * s for each in used)) / t)

        yield mode_row(mode, used, peer, **types)


def other_rows():
    acc, x, q = integers("int32", -50_000, 50_000), floats(5), integers("uint8")
    wide = acc.astype(i64) << 10
    yield (
        "rules.single_lanes",
        partial(rules.single_lanes, acc, MULTIPLIER, -7),
        lambda: up(acc.astype(i64) * MULTIPLIER >> 31, 7).astype(np.int32),
    )
    yield (
        "rules.float64",
        partial(rules.float64, acc, 0.003),
        lambda: np.int32(round_away(acc * 0.003)),
    )
    yield (
        "rules.multiplier16",
        partial(rules.multiplier16, wide, MULTIPLIER, -12),
        lambda: up(wide * up(MULTIPLIER, 16), 27).astype(np.int32),
    )
    scales = rng.uniform(0.001, 0.9, COUNT)
    single, narrow = rules.quantize_multiplier_single, scales.astype(f32)

    def capped():
        multiplier, shift = split(scales)
        multiplier, shift = multiplier * (shift >= -31), shift * (shift >= -31)
        return np.where(shift > 30, 2**31 - 1, multiplier), np.minimum(shift, 30)

    yield "rules.quantize_multiplier_single", partial(single, scales), capped
    yield (
        "bridge.real_scale",
        partial(bridge.real_scale, 0.5, narrow, 0.75),
        lambda: 0.5 * narrow.astype(float) / 0.75,
    )
    per_tensor = qnn.ScaleOffset(0.1, -100)
    per_axis = qnn.AxisScaleOffset(1, np.linspace(0.1, 0.2, 64), [-100] * 64)
    x, q = x.reshape(-1, 64), q.reshape(-1, 64)
    for name, encoding, scale in [
        ("per tensor", per_tensor, np.float64(per_tensor.scale)),
        ("per axis", per_axis, np.array(per_axis.scales)),
    ]:
        tensor = qnn.Tensor(qnn.DataType.UFIXED_POINT_8, encoding)
        yield (
            f"qnn quantize, {name}",
            partial(tensor.quantize, x, ties="even"),
            lambda scale=scale: sat(np.rint(x / scale + 100), np.uint8),
        )
        yield (
            f"qnn dequantize, {name}",
            partial(tensor.dequantize, q),
            lambda scale=scale: f32((q - 100.0) * scale),
        )
