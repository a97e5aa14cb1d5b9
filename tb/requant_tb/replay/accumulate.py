"""The sums of products that no runtime shows, recomputed from a layer's input and weights.

Both come with their zero points removed, as float64: sums of integers are exact there up to
2^53, and the matrix product is far quicker than in int64.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Real = NDArray[np.float64]


def centred(values: NDArray[Any], zero_point: ArrayLike) -> Real:
    return values.astype(np.float64) - np.asarray(zero_point, np.float64)


def by_channel(sums: Real) -> NDArray[Any]:
    """Integers, with a column for each channel. They are int64 only where they need to be."""
    narrow = max(sums.max(), -sums.min()) < 2**31
    return sums.astype(np.int32 if narrow else np.int64).reshape(-1, sums.shape[-1])


def reach(weights: Real, dtype: np.dtype[Any], zero_point: int) -> tuple[int, int]:
    """The lowest and highest sum that any input could give. A row of `weights` is one channel's."""
    limits = np.iinfo(dtype)
    low, high = limits.min - zero_point, limits.max - zero_point
    up, down = np.maximum(weights, 0).sum(axis=-1), np.minimum(weights, 0).sum(axis=-1)
    return int((up * low + down * high).min()), int((up * high + down * low).max())


def padding(
    x: Real, weights: Real, size: Sequence[int], strides: Sequence[int], dilations: Sequence[int]
) -> list[int]:
    """How much each axis of `x` must grow, at both ends together, for a result of `size`.

    It is negative where the last stride leaves input over.
    """
    axes = zip(x.shape[1:-1], weights.shape[1:-1], size, strides, dilations, strict=True)
    return [
        (outputs - 1) * stride + (taps - 1) * dilation + 1 - inputs
        for inputs, taps, outputs, stride, dilation in axes
    ]


def convolve(
    x: Real,
    weights: Real,
    size: Sequence[int],
    strides: Sequence[int],
    dilations: Sequence[int],
    before: Sequence[int],
) -> Real:
    """[batch, *space, channels] by [outputs, *taps, group's channels] is [batch, *size, outputs].

    `before` is the padding ahead of each axis. A depthwise layer has one channel in each group.
    """
    outputs, *taps, depth = weights.shape
    groups = x.shape[-1] // depth
    after = np.maximum(np.subtract(padding(x, weights, size, strides, dilations), before), 0)
    x = np.pad(x, [(0, 0), *zip(before, after, strict=True), (0, 0)])
    sums = np.zeros((len(x) * np.prod(size), groups, outputs // groups))
    for tap in np.ndindex(*taps):
        window = (
            slice(at * dilation, at * dilation + count * stride, stride)
            for at, count, stride, dilation in zip(tap, size, strides, dilations, strict=True)
        )
        seen = x[:, *window].reshape(-1, groups, depth)
        factors = weights[:, *tap].reshape(groups, -1, depth)
        if depth == 1:
            sums += seen * factors[..., 0]
        else:
            sums += (seen.swapaxes(0, 1) @ factors.swapaxes(1, 2)).swapaxes(0, 1)
    return sums.reshape(len(x), *size, outputs)
