"""Pick the back end that suits the size of the operands."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from requant.engine import source
from requant.engine.blocks import blocks
from requant.engine.operand import Operand
from requant.engine.term import variable

# Loading numba takes about half a second. One large array repays that, or many smaller ones.
COMPILE_AT_ONCE = 1_000_000
COMPILE_IN_TOTAL = 20_000_000
BLOCK = 8192  # numpy's temporaries of this size stay in the processor's cache


class Plan:
    """A function recorded for one set of constants and ranges, and one choice of array operands."""

    def __init__(self, function: Callable[..., Any], signature: tuple[Any, ...]) -> None:
        self.inputs: list[str] = []
        args, arrays = [], []
        for each in signature:
            if isinstance(each, Operand):
                name = f"x{len(self.inputs)}"
                self.inputs.append(name)
                arrays += [name] * each.value
                each = variable(name, each.low, each.high)
            args.append(each)
        result = function(*args)
        self.results = result if isinstance(result, tuple) else (result,)
        self.run = source.interpreted(self.results, self.inputs, arrays)
        self.elements = 0


plan_for = functools.lru_cache(maxsize=4096)(Plan)


def _prepare(
    function: Callable[..., Any], args: tuple[Any, ...]
) -> tuple[Plan, list[Any], tuple[int, ...] | None]:
    """The plan, its operands, and the shape of the result: None if all are Python ints."""
    signature, values, shape = [], [], None
    for arg in args:
        if type(arg) is Operand:
            value, low, high = arg
            if type(value) is not int:
                if shape is None or shape == value.shape:
                    shape = value.shape
                else:
                    shape = np.broadcast_shapes(shape, value.shape)
                if not value.ndim:
                    value = int(value)
            values.append(value)
            arg = Operand(type(value) is not int, low, high)
        signature.append(arg)
    return plan_for(function, tuple(signature)), values, shape


def evaluate(
    function: Callable[..., int], *args: Any, dtype: DTypeLike, out: NDArray[Any] | None = None
) -> Any:
    """`function(*args)` for every element of the `Operand`s among `args`, which broadcast.

    Any other argument is a constant, and must be hashable. Python ints give a Python int, and
    anything else gives `dtype`, which must hold every result.
    """
    plan, values, shape = _prepare(function, args)
    if out is not None:
        shape = out.shape
        values = [np.copy(each) if np.may_share_memory(each, out) else each for each in values]
    if shape is None:
        return plan.run(*values)[0]
    result = _allocate(values, shape, dtype) if out is None else out
    if result.size <= BLOCK:
        result[...] = plan.run(*values)[0]
        return result if shape or out is not None else result[()]

    plan.elements += result.size
    if result.size >= COMPILE_AT_ONCE or plan.elements >= COMPILE_IN_TOTAL:
        from requant.engine import compiled

        plan.elements = COMPILE_IN_TOTAL
        compiled.run(plan.results[0], plan.inputs, values, result)
    else:
        for block, operands in blocks(result, values, BLOCK):
            block[...] = plan.run(*operands)[0]
    return result


def _allocate(values: list[Any], shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """As in numpy, a transposed operand gives a result that lies in memory the same way."""
    for each in values:
        if type(each) is not int and each.shape == shape and 0 not in each.strides:
            return np.empty_like(each, dtype)
    return np.empty(shape, dtype)


def evaluate_all(function: Callable[..., tuple[int, ...]], *args: Any) -> tuple[Any, ...]:
    """The same for a function with several results. Arrays come back as int64."""
    plan, values, shape = _prepare(function, args)
    if shape is None:
        return plan.run(*values)
    results = np.empty((len(plan.results), *shape), np.int64)
    for block, operands in blocks(results, values, BLOCK * len(results), first_axis=1):
        for row, value in enumerate(plan.run(*operands)):
            block[row] = value
    return tuple(results)
