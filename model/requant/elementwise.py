"""How the reference library runs a formula over scalars and arrays of any size."""

import functools
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from requant.arguments import INT32_MAX, INT32_MIN, common_shape, extent, refuse
from requant.engine.blocks import blocks
from requant.engine.operand import Operand
from requant.engine.run import evaluate
from requant.engine.term import bounds, variable
from requant.instructions import differs, saturate

BLOCK = 1 << 16  # float temporaries of this size stay in the processor's cache
IN_INT32 = f"in {INT32_MIN}..{INT32_MAX}"
FLOAT32_MAX = float(np.finfo(np.float32).max)


def on_integers(
    formula: Callable[..., int], dtype: DTypeLike, *constants: Any, **operands: Operand
) -> Any:
    """`formula(*constants, *operands)` through the engine. The names are for error messages."""
    if sum(type(each.value) is not int for each in operands.values()) > 1:
        common_shape(**operands)
    return evaluate(formula, *constants, *operands.values(), dtype=dtype)


def on_floats(formula: Callable[..., Any], dtype: DTypeLike, **operands: Any) -> Any:
    """`formula(*operands)` in numpy, a block at a time. Python numbers give a Python number.

    A formula may return its last step undone, as a `partial` of a ufunc, which saves a copy.
    """
    return several_on_floats(lambda *parts: [formula(*parts)], 1, dtype, **operands)[0]


def several_on_floats(
    formula: Callable[..., Any], count: int, dtype: DTypeLike, **operands: Any
) -> tuple[Any, ...]:
    """The same for a formula with `count` results."""
    values = [each.value if isinstance(each, Operand) else each for each in operands.values()]
    results = np.empty((count, *common_shape(**operands)), dtype)
    pieces = list(blocks(results, list(map(np.asarray, values)), count * BLOCK, first_axis=1))

    @np.errstate(all="ignore")  # overflow and NaN are results here, as they are in C
    def fill(share: list[tuple[Any, list[Any]]]) -> None:
        for block, parts in share:
            for row, value in enumerate(formula(*parts)):
                if callable(value):
                    value(out=block[row, ...])
                else:
                    np.copyto(block[row, ...], value, casting="unsafe")

    # numpy lets go of the interpreter inside each operation, which keeps a second core busy.
    if len(pieces) < 16:
        fill(pieces)
    else:
        with ThreadPoolExecutor(1) as pool:
            second_half = pool.submit(fill, pieces[len(pieces) // 2 :])
            fill(pieces[: len(pieces) // 2])
            second_half.result()
    plain = all(type(each) in (int, float, bool) for each in values)
    return tuple(results.tolist() if plain else results)


def real(name: str, value: Any) -> Any:
    """A Python float, or an array of real numbers in the type that it came in. NaN is allowed."""
    array = np.asarray(value)
    if array.dtype.kind not in "iuf":
        raise TypeError(f"{name} must be a real number that fits 64 bits, not {value!r:.60}")
    return float(value) if type(value) in (int, float) else array


def f32(x: Any) -> Any:
    """x rounded to float32, ties to even."""
    return np.asarray(x, np.float32)


def round_away(x: Any) -> Any:
    """C's round(). Adding a full half would carry 0.49999997 up to 1, so this adds just less."""
    half = x.dtype.type(0.5)
    return np.trunc(x + np.copysign(np.nextafter(half, 0), x))


def require_within(name: str, values: Any, low: float, high: float, allowed: str) -> None:
    """Refuse a block of floats with one outside low..high, or with a NaN."""
    if values.size and not low <= float(values.min()) <= float(values.max()) <= high:
        wide = np.asarray(values, np.float64)
        refuse(name, values[~((wide >= low) & (wide <= high))][0], True, allowed)


def require_int32(name: str, formula: Callable[..., int], **operands: Operand) -> None:
    """Refuse operands for which `formula`, a step that upstream does in C's `int`, overflows."""
    if all(type(each.value) is int for each in operands.values()):
        worst = formula(*(each.value for each in operands.values()))
        if INT32_MIN <= worst <= INT32_MAX:
            return
    elif _always_fits(formula, *map(extent, operands.values())) or not np.any(
        on_integers(_overflows, np.uint8, formula, **operands)
    ):
        return
    values = np.asarray(on_integers(formula, np.int64, **operands))
    allowed = f"{IN_INT32}, or upstream's result is undefined"
    refuse(name, values, (values < INT32_MIN) | (values > INT32_MAX), allowed)


@functools.lru_cache(maxsize=256)
def _always_fits(formula: Callable[..., int], *ranges: tuple[int, int]) -> bool:
    low, high = bounds(formula(*(variable("x", *each) for each in ranges)))
    return low >= INT32_MIN and high <= INT32_MAX


def _overflows(formula: Callable[..., int], *operands: int) -> int:
    value = formula(*operands)
    return differs(saturate(value), value)
