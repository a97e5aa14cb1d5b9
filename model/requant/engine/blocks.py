"""Cut a large job into pieces, so that memory stays flat."""

from collections.abc import Iterator
from typing import Any

from numpy.typing import NDArray


def blocks(
    out: NDArray[Any], values: list[Any], size: int, first_axis: int = 0
) -> Iterator[tuple[NDArray[Any], list[Any]]]:
    """Views of at most `size` elements that cover `out`, each with the operands that go with it."""
    if out.size <= size:
        yield out, values
        return
    axis = next(axis for axis in range(first_axis, out.ndim) if out.shape[axis] > 1)
    step = max(size * out.shape[axis] // out.size, 1)
    behind = out.ndim - axis
    for start in range(0, out.shape[axis], step):
        index: Any = (..., slice(start, start + step), *[slice(None)] * (behind - 1))
        parts = [
            each
            if type(each) is int or each.ndim < behind or each.shape[-behind] == 1
            else each[index]
            for each in values
        ]
        yield from blocks(out[index], parts, size, first_axis)
