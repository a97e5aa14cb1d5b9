"""The integer instructions of `requant.instructions`, with their operands checked."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from requant import instructions
from requant.arguments import integer, limits
from requant.elementwise import on_integers
from requant.instructions import differs, exact, saturate

__all__ = [
    "sqadd",
    "sqdmulh",
    "sqrdmlah",
    "sqrdmulh",
    "sqrshl",
    "sqrshrn",
    "sqrshrun",
    "sqshl",
    "sqxtn",
    "sqxtun",
    "srshl",
    "sshl",
]

Instruction = Callable[..., int]

_NEVER_SATURATE = (instructions.sshl, instructions.srshl)


def sqadd(a: ArrayLike, b: ArrayLike, *, bits: int | None = None, qc: bool = False) -> Any:
    """SQADD (`vqadd`): a + b, saturated."""
    return _run(instructions.sqadd, bits, qc, a=a, b=b)


def sqdmulh(a: ArrayLike, b: ArrayLike, *, bits: int | None = None, qc: bool = False) -> Any:
    """SQDMULH (`vqdmulh`): the high half of 2ab, floored. Only MIN * MIN saturates."""
    return _run(instructions.sqdmulh, bits, qc, a=a, b=b)


def sqrdmulh(a: ArrayLike, b: ArrayLike, *, bits: int | None = None, qc: bool = False) -> Any:
    """SQRDMULH (`vqrdmulh`): the high half of 2ab. Ties go up, so -0.5 gives 0."""
    return _run(instructions.sqrdmulh, bits, qc, a=a, b=b)


def sqrdmlah(
    c: ArrayLike, a: ArrayLike, b: ArrayLike, *, bits: int | None = None, qc: bool = False
) -> Any:
    """SQRDMLAH (`vqrdmlah`): the accumulator c plus the high half of 2ab, ties up.

    It saturates only once, so it differs from SQRDMULH then SQADD when a = b = MIN and c < 0.
    """
    return _run(instructions.sqrdmlah, bits, qc, c=c, a=a, b=b)


def sshl(a: ArrayLike, b: ArrayLike, *, bits: int | None = None, qc: bool = False) -> Any:
    """SSHL (`vshl`): shift left by the signed low byte of b. Left wraps; right floors."""
    return _run(instructions.sshl, bits, qc, a=a, b=b)


def srshl(a: ArrayLike, b: ArrayLike, *, bits: int | None = None, qc: bool = False) -> Any:
    """SRSHL (`vrshl`): shift left by the signed low byte of b. Left wraps; right sends ties up."""
    return _run(instructions.srshl, bits, qc, a=a, b=b)


def sqshl(a: ArrayLike, b: ArrayLike, *, bits: int | None = None, qc: bool = False) -> Any:
    """SQSHL (`vqshl`): SSHL, but a left shift saturates."""
    return _run(instructions.sqshl, bits, qc, a=a, b=b)


def sqrshl(a: ArrayLike, b: ArrayLike, *, bits: int | None = None, qc: bool = False) -> Any:
    """SQRSHL (`vqrshl`): SRSHL, but a left shift saturates."""
    return _run(instructions.sqrshl, bits, qc, a=a, b=b)


def sqxtn(a: ArrayLike, *, bits: int | None = None, qc: bool = False) -> Any:
    """SQXTN (`vqmovn`): saturate to half of `bits`."""
    return _run(instructions.sqxtn, bits, qc, narrow="int", a=a)


def sqxtun(a: ArrayLike, *, bits: int | None = None, qc: bool = False) -> Any:
    """SQXTUN (`vqmovun`): saturate to half of `bits`, unsigned. A negative value sets QC."""
    return _run(instructions.sqxtun, bits, qc, narrow="uint", a=a)


def sqrshrn(a: ArrayLike, n: ArrayLike, *, bits: int | None = None, qc: bool = False) -> Any:
    """SQRSHRN (`vqrshrn_n`): shift right by n (1..bits/2), ties up, then SQXTN."""
    return _run(instructions.sqrshrn, bits, qc, narrow="int", a=a, n=n)


def sqrshrun(a: ArrayLike, n: ArrayLike, *, bits: int | None = None, qc: bool = False) -> Any:
    """SQRSHRUN (`vqrshrun_n`): shift right by n (1..bits/2), ties up, then SQXTUN."""
    return _run(instructions.sqrshrun, bits, qc, narrow="uint", a=a, n=n)


def _run(
    instruction: Instruction, bits: int | None, qc: bool, narrow: str = "", **given: Any
) -> Any:
    if bits is None:
        bits = _width({name: value for name, value in given.items() if name != "n"})
    if type(bits) is not int or bits not in (16, 32):
        raise ValueError(f"bits is {bits!r}; it must be 16 or 32")
    lane, note = limits(f"int{bits}"), f" for {bits}-bit lanes"
    operands = {
        name: integer(name, value, *((1, bits // 2) if name == "n" else lane), note=note)
        for name, value in given.items()
    }
    dtype = f"{narrow}{bits // 2}" if narrow else f"int{bits}"
    result = on_integers(_result, dtype, instruction, bits, **operands)
    return (result, on_integers(_qc, np.uint8, instruction, bits, **operands)) if qc else result


def _width(lanes: dict[str, Any]) -> int:
    """The lane width that numpy operands imply. int64, numpy's default, implies nothing."""
    types = {each.dtype for each in lanes.values() if isinstance(each, np.ndarray | np.generic)}
    names = {each.name for each in types if each.kind in "iu"} - {"int64"}
    if len(names) > 1 or names - {"int16", "int32"}:
        raise TypeError(f"operands of {' and '.join(sorted(names))} need bits=16 or bits=32")
    return 16 if "int16" in names else 32


def _result(instruction: Instruction, bits: int, *operands: int) -> int:
    return instruction(*operands, bits)


def _qc(instruction: Instruction, bits: int, *operands: int) -> int:
    if instruction in _NEVER_SATURATE:
        return 0
    # SQSHL's exact value can take all 64 bits, which would leave no room to compare it.
    return differs(instruction(*operands, bits), saturate(instruction(*operands, bits, exact), 34))
