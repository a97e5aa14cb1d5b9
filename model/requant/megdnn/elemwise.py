"""`ElemwiseMultiType` of MegEngine 1.8.0: the naive kernels, with no fused multiply-add."""

from collections.abc import Sequence
from typing import Any

from numpy.typing import ArrayLike

from requant.arguments import choice
from requant.elementwise import on_floats
from requant.megdnn import plain_modes
from requant.megdnn.convert import dequantize, parameters, quantize
from requant.megdnn.dtypes import DType, Int8, Int16, Quantized, Uint8
from requant.megdnn.quantized_modes import EXACT, LIBM

_INTEGERS = {"int16": Int16, "int8": Int8, "uint8": Uint8}
_QUANTIZED = EXACT | LIBM
_OPERANDS = {name: mode.operands for name, mode in plain_modes.MODES.items()} | {
    name: formula.__code__.co_argcount for name, formula in _QUANTIZED.items()
}
MODES, LIBM_MODES = tuple(_OPERANDS), tuple(LIBM)


def elemwise_multi_type(
    mode: str,
    *operands: ArrayLike,
    src: DType | Sequence[Quantized] | None = None,
    dst: Quantized | None = None,
) -> Any:
    """Run one of `MODES` on operands in upstream's order.

    A quantized mode, such as "QADD", needs `dst`, and `src`: one type for all operands, or one
    each. It dequantizes, computes in float32, and quantizes as the naive `type_cvt` does.
    `LIBM_MODES` rest on the platform's maths library and cannot be promised bit-exact.

    The other modes name their types. Where the name says IX, the first operand's type is `src`,
    or else its numpy type, or else `Int32`. A positive shift goes right. Upstream's surprises:

    - The shift modes give -128 for every `Uint8` input.
    - An `Int8` or `Int16` shifted by its width or more gives -1 if negative, and otherwise +1.
    - The RMULH modes wrap a 16-bit bias sum. If their bounds cross, the low one wins.
    - FUSE_MUL_ADD3_IXxF32xF32xI8 alone rounds ties to even. NaN gives -128.

    >>> elemwise_multi_type("ROUND_SHR_SATURATE_IXxI8xI8", -6, 2)
    -2
    """
    count = choice("mode", mode, _OPERANDS)
    if len(operands) != count:
        raise TypeError(f"{mode} takes {count} operands, not {len(operands)}")
    if mode in _QUANTIZED:
        sources = list(src) if isinstance(src, Sequence) else [src] * count
        return _quantized(mode, operands, sources, dst)
    if dst is not None:
        raise TypeError(f"{mode} names its own result type, so it takes no dst")
    run, _, allowed = plain_modes.MODES[mode]
    if src is None:
        stored = getattr(operands[0], "dtype", None) if len(allowed) > 1 else None
        src = _INTEGERS.get(getattr(stored, "name", ""), allowed[0])
    if src not in allowed:
        raise TypeError(f"src is {src}; {mode} takes {', '.join(map(str, allowed))}")
    return run(src, *operands)


def _quantized(mode: str, operands: Sequence[Any], sources: list[Any], dst: Any) -> Any:
    if not all(isinstance(each, Quantized) for each in (*sources, dst)):
        raise TypeError(f"{mode} needs quantized types for src and dst, such as QuantizedS8(0.5)")
    if len(sources) != len(operands) or len(set(map(type, sources))) > 1:
        raise TypeError(f"{mode} needs {len(operands)} src types of one kind, not {sources}")

    def formula(y_scale: Any, y_zero: Any, *triples: Any) -> Any:
        reals = (dequantize(*triples[i : i + 3]) for i in range(0, len(triples), 3))
        return quantize(_QUANTIZED[mode](*reals), y_scale, y_zero, dst)

    named = parameters("dst", dst)
    for name, operand, source in zip("abc", operands, sources, strict=False):
        named |= {name: source.check(name, operand)} | parameters(name, source)
    return on_floats(formula, dst.storage, **named)
