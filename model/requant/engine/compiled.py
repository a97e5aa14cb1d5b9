"""Run the fused loop over whole arrays, sharing the work among the cores."""

import functools
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from requant.engine import kernel, layout
from requant.engine.blocks import blocks
from requant.engine.term import Term

THREADS: int = numba.config.NUMBA_NUM_THREADS  # the cores that this process may use
PER_THREAD = 1 << 18  # less work than this is not worth waking a thread for


# numba's own thread pools break after a fork or under threads. This one is made anew in a child.
@functools.cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(max(THREADS - 1, 1), "requant")


os.register_at_fork(after_in_child=_pool.cache_clear)


def run(result: Term | int, names: Sequence[str], values: list[Any], out: NDArray[Any]) -> None:
    """Fill `out` with `result`, whose inputs are called `names`."""
    threads = max(min(THREADS, out.size // PER_THREAD), 1)
    values, out = layout.in_memory_order(values, out)
    if arranged := layout.arrange(values, out):
        loop = _bind(result, names, out, *arranged)
        edges = [out.size * part // threads for part in range(threads + 1)]
        _together(lambda part: loop(edges[part], edges[part + 1]), threads)
        return

    def copy_and_run(part: int) -> None:
        for block, operands in pieces[part::threads]:
            target = block if block.flags.carray else np.empty(block.shape, block.dtype)
            arranged = layout.arrange([layout.tidy(each) for each in operands], target)
            assert arranged  # a tidy block of this size always can be
            _bind(result, names, target, *arranged)(0, block.size)
            if target is not block:
                block[...] = target

    pieces = list(blocks(out, values, layout.COPY))
    _together(copy_and_run, threads)


def _together(work: Callable[[int], None], threads: int) -> None:
    others = [_pool().submit(work, part) for part in range(1, threads)]
    work(0)
    for other in others:
        other.result()


def _bind(
    result: Term | int,
    names: Sequence[str],
    out: NDArray[Any],
    width: int,
    operands: list[layout.Laid],
) -> Callable[[int, int], None]:
    kinds = tuple(
        (name, each.layout, getattr(each.data, "dtype", None))
        for name, each in zip(names, operands, strict=True)
    )
    loop = kernel.build(result, out.dtype, kinds)
    flat, data = out.reshape(-1), [each.data for each in operands]
    return lambda start, stop: loop(start, stop, width, flat, *data)
