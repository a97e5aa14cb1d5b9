"""What a network is fed: seeded random data, or the user's .npy files."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from requant_tb.errors import RequantError

FREE_SIZE = 64  # random data's size along an axis that the network leaves open, the batch aside
MAX_INFERENCES = 10_000
MAX_ELEMENTS = 1 << 28  # in one input

Feed = list[NDArray[Any]]  # one array for each of the network's inputs


class Input(NamedTuple):
    name: str
    shape: tuple[int | None, ...]  # None where the network leaves a size open
    dtype: np.dtype[Any]
    span: tuple[float, float] | None  # what a float input's quantizer covers


class Stimulus(NamedTuple):
    files: Sequence[Path] = ()
    seed: int = 0
    inferences: int = 1  # of random data

    def describe(self) -> str:
        return ", ".join(map(str, self.files)) or f"random data, seed {self.seed}"

    def feeds(self, inputs: Sequence[Input]) -> Iterator[Feed]:
        for each in inputs:
            if each.dtype.kind not in "biuf":
                raise RequantError(f"input {each.name!r} does not take numbers")
        if not self.files:
            generator = np.random.default_rng(self.seed)
            return ([_random(each, generator) for each in inputs] for _ in range(self.inferences))
        if len(self.files) != len(inputs):
            names = ", ".join(repr(each.name) for each in inputs)
            raise RequantError(
                f"give --input once for each of the network's inputs, in this order: {names}"
            )
        stacks = [_samples(*pair) for pair in zip(self.files, inputs, strict=True)]
        if len(counts := {len(stack) for stack in stacks}) > 1:
            raise RequantError(f"the input files hold different numbers of samples: {counts}")
        return (
            [_converted(*each) for each in zip(self.files, samples, inputs, strict=True)]
            for samples in zip(*stacks, strict=True)
        )


def _random(wanted: Input, generator: np.random.Generator) -> NDArray[Any]:
    shape = [size or (FREE_SIZE if axis else 1) for axis, size in enumerate(wanted.shape)]
    _check_size(f"input {wanted.name!r}", shape)
    if wanted.dtype.kind == "f":
        low, high = wanted.span or (-1, 1)
        return generator.uniform(low, high, shape).astype(wanted.dtype)
    if wanted.dtype.name in ("int8", "uint8", "int16"):
        limits = np.iinfo(wanted.dtype)
        return generator.integers(limits.min, limits.max, shape, wanted.dtype, endpoint=True)
    return generator.integers(0, 2, shape).astype(wanted.dtype)  # safe as an index or a flag


def _samples(path: Path, wanted: Input) -> NDArray[Any]:
    """The file's array, with a first axis that counts inferences. Axes of size 1 may be missing."""
    try:
        array: NDArray[Any] = np.lib.format.open_memmap(path, mode="r")
    except Exception as error:
        raise RequantError(f"{path} is not a whole .npy file of numbers: {error}") from None
    if array.dtype.kind not in "biuf" or not array.size:
        raise RequantError(f"{path} holds no real numbers: it is {array.dtype} {array.shape}")
    for stack in (array[None], np.atleast_1d(array)):
        if (shape := _fit(stack.shape[1:], wanted.shape)) is not None:
            _check_size(str(path), shape)
            if len(stack) > MAX_INFERENCES:
                raise RequantError(f"{path} has {len(stack)} samples; the most is {MAX_INFERENCES}")
            return stack.reshape(len(stack), *shape)
    sizes = ", ".join(str(size or "any") for size in wanted.shape)
    raise RequantError(
        f"{path} has shape {array.shape}; input {wanted.name!r} takes ({sizes}), or a stack of such"
    )


def _fit(given: tuple[int, ...], wanted: tuple[int | None, ...]) -> tuple[int, ...] | None:
    for shape in (given, (1, *given)):
        if len(shape) == len(wanted) and all(
            size in (None, found) for size, found in zip(wanted, shape, strict=True)
        ):
            return shape
    least = tuple(size or 1 for size in wanted)
    same = [size for size in given if size > 1] == [size for size in least if size > 1]
    return least if same or given == (math.prod(least),) else None


def _converted(path: Path, sample: NDArray[Any], wanted: Input) -> NDArray[Any]:
    with np.errstate(all="ignore"):
        result = np.array(sample, wanted.dtype, order="C")
    if wanted.dtype.kind == "f":
        lost, allowed = ~np.isfinite(result), f"finite {wanted.dtype}"
    else:
        lost, allowed = result != sample, f"{wanted.dtype} values, already quantized"
    if lost.any():
        raise RequantError(f"{path} holds {sample[lost][0]}; input {wanted.name!r} takes {allowed}")
    return result


def _check_size(what: str, shape: Sequence[int]) -> None:
    if math.prod(shape) > MAX_ELEMENTS:
        raise RequantError(f"{what} has shape {tuple(shape)}; the most is {MAX_ELEMENTS:,} values")


def quantizer_span(dtype: np.dtype[Any], scale: float, zero_point: int) -> tuple[float, float]:
    limits = np.iinfo(dtype)
    return (limits.min - zero_point) * scale, (limits.max - zero_point) * scale
