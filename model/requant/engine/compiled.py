"""Lay arrays out for the fused loop, and share the work among the cores."""

import functools
import math
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from requant.engine import kernel
from requant.engine.blocks import blocks
from requant.engine.term import Term

THREADS: int = numba.config.NUMBA_NUM_THREADS  # the cores that this process may use
PER_THREAD = 1 << 18  # less work than this is not worth waking a thread for
SHORTEST_ROW = 256  # shorter rows would spend their time outside the vector loop
TILE = 2048
COPY = 1 << 18  # the most elements copied at once


# numba's own thread pools break after a fork or under threads. This one is made anew in a child.
@functools.cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(max(THREADS - 1, 1), "requant")


os.register_at_fork(after_in_child=_pool.cache_clear)


def run(result: Term | int, names: Sequence[str], values: list[Any], out: NDArray[Any]) -> None:
    """Fill `out` with `result`, whose inputs are called `names`."""
    threads = max(min(THREADS, out.size // PER_THREAD), 1)
    if layout := _flat(values, out):
        loop = _bind(result, names, out, *layout)
        edges = [out.size * part // threads for part in range(threads + 1)]
        _together(lambda part: loop(edges[part], edges[part + 1]), threads)
        return

    def copy_and_run(part: int) -> None:
        for block, operands in pieces[part::threads]:
            target = block if block.flags.carray else np.empty(block.shape, block.dtype)
            layout = _flat([_tidy(each) for each in operands], target)
            assert layout  # a tidy block of this size always has one
            _bind(result, names, target, *layout)(0, block.size)
            if target is not block:
                block[...] = target

    pieces = list(blocks(out, values, COPY))
    _together(copy_and_run, threads)


def _together(work: Callable[[int], None], threads: int) -> None:
    others = [_pool().submit(work, part) for part in range(1, threads)]
    work(0)
    for other in others:
        other.result()


def _is_tidy(array: NDArray[Any]) -> bool:
    return array.flags.c_contiguous and array.flags.aligned and array.dtype.isnative


def _tidy(value: Any) -> Any:
    if type(value) is int or _is_tidy(value):
        return value
    return np.array(value, value.dtype.newbyteorder("="), order="C")


def _flat(values: list[Any], out: NDArray[Any]) -> tuple[int, list[tuple[str, Any]]] | None:
    """The row width and each operand's (layout, data), unless that takes a large copy."""
    shape = out.shape
    arrays = [each for each in values if type(each) is not int]
    if not all(_is_tidy(each) for each in (out, *arrays) if each.size == out.size):
        return None
    # Operands that broadcast, such as per-channel parameters, vary along axes first..last only.
    axes = [
        axis
        for each in arrays
        if each.size < out.size
        for axis, length in enumerate(each.shape, len(shape) - each.ndim)
        if length > 1
    ]
    first, last = min(axes, default=0), max(axes, default=-1)
    width = math.prod(shape[last + 1 :])
    by_row = width >= SHORTEST_ROW or math.prod(shape[first:]) > COPY
    pattern = shape[first : last + 1] + (1,) * (len(shape) - last - 1) if by_row else shape[first:]
    if math.prod(pattern) > COPY or (by_row and width == 1):
        return None
    repeats = 1 if by_row else -(-TILE // math.prod(pattern))

    def arrange(value: Any) -> tuple[str, Any]:
        if type(value) is int or value.size == 1:
            return "scalar", value if type(value) is int else value.item()
        if value.size == out.size:
            return "element", value.reshape(-1)
        data = np.empty((repeats, *[1] * first, *pattern), value.dtype.newbyteorder("="))
        data[...] = value
        return "row" if by_row else "column", data.reshape(-1)

    return width if by_row else repeats * math.prod(pattern), [arrange(each) for each in values]


def _bind(
    result: Term | int,
    names: Sequence[str],
    out: NDArray[Any],
    width: int,
    operands: list[tuple[str, Any]],
) -> Callable[[int, int], None]:
    kinds = tuple(
        (name, layout, "int64" if layout == "scalar" else data.dtype.name)
        for name, (layout, data) in zip(names, operands, strict=True)
    )
    loop = kernel.build(result, out.dtype.name, kinds)
    data = [each for _, each in operands]
    return lambda start, stop: loop(start, stop, width, out.reshape(-1), *data)
