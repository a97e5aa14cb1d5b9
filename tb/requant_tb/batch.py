"""Cases as numpy columns: what every source of stimulus makes and every driver takes."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

import requant
from requant import DTYPES, ROUNDINGS
from requant.arguments import limits
from requant.core import Bounds, checked, saturated


class Case(NamedTuple):
    acc: int
    bias: int
    multiplier: int
    shift: int
    zero_point: int
    min: int
    max: int
    rounding: str
    dtype: str

    def trace(self) -> requant.Steps:
        return requant.trace(**_arguments(self, self.rounding, self.dtype))


COLUMNS = Case._fields
OPERANDS = COLUMNS[:-2]
TYPE_LIMITS = np.array([limits(name) for name in DTYPES], np.int32).T  # [0 or 1, type code]


class Batch:
    """An int32 row of `columns` for each field of `Case`.

    `rounding` and `dtype` hold positions in `requant.ROUNDINGS` and `requant.DTYPES`.
    """

    def __init__(self, columns: NDArray[np.int32]) -> None:
        self.columns = columns
        self.acc, self.bias, self.multiplier, self.shift, self.zero_point = columns[:5]
        self.min, self.max, self.rounding, self.dtype = columns[5:]

    @classmethod
    def of(
        cls,
        acc: ArrayLike,
        multiplier: ArrayLike,
        shift: ArrayLike,
        *,
        rounding: str = "double",
        bias: ArrayLike = 0,
        zero_point: ArrayLike = 0,
        dtype: DTypeLike = np.int8,
        clamp: Bounds | None = None,
        axis: int | None = None,
    ) -> "Batch":
        """The cases of a call to `requant.requantize`, flattened. The same checks apply."""
        _, name, *operands = checked(
            acc, multiplier, shift, None, rounding, bias, zero_point, dtype, clamp, axis
        )
        codes = ROUNDINGS.index(rounding), DTYPES.index(name)
        columns = np.broadcast_arrays(*(each.value for each in operands), *codes)
        return cls(np.array(columns, np.int32).reshape(len(COLUMNS), -1))

    @classmethod
    def of_cases(cls, cases: Iterable[Case]) -> "Batch":
        rows = [(*each[:-2], ROUNDINGS.index(each[-2]), DTYPES.index(each[-1])) for each in cases]
        return cls(np.array(rows, np.int32).reshape(-1, len(COLUMNS)).T.copy())

    @classmethod
    def join(cls, batches: Iterable["Batch"]) -> "Batch":
        return cls(np.concatenate([each.columns for each in batches], axis=1))

    def __len__(self) -> int:
        return len(self.acc)

    def __getitem__(self, which: slice | ArrayLike) -> "Batch":
        """The cases picked by a slice, a mask or a list of positions."""
        return Batch(self.columns[:, which])  # type: ignore[index]

    def __iter__(self) -> Iterator[Case]:
        return map(self.case, range(len(self)))

    def __reduce__(self) -> tuple[Any, ...]:
        return Batch, (self.columns,)

    def case(self, index: int) -> Case:
        *operands, rounding, dtype = self.columns[:, index].tolist()
        return Case._make([*operands, ROUNDINGS[rounding], DTYPES[dtype]])

    def replace(self, **changes: ArrayLike) -> "Batch":
        """A copy with some columns changed. `rounding` and `dtype` may be given by name."""
        columns = self.columns.copy()
        for name, value in changes.items():
            if isinstance(value, str):
                value = (ROUNDINGS if name == "rounding" else DTYPES).index(value)
            columns[COLUMNS.index(name)] = value
        return Batch(columns)

    def expected(self, rounding: str | None = None) -> NDArray[Any]:
        """The golden model's results, under each case's own rounding or the one named."""
        out = np.empty(len(self), np.int16)
        for where, arguments in self._calls(rounding):
            out[where] = requant.requantize(**arguments)
        return out

    def saturated(self) -> NDArray[Any]:
        """The golden model's saturation flags."""
        flags = np.empty(len(self), np.int8)
        for where, arguments in self._calls(None):
            flags[where] = saturated(**arguments)
        return flags

    def trace(self, rounding: str | None = None) -> Any:
        """The golden model's `Steps`, each an array."""
        steps = np.empty((len(requant.Steps._fields), len(self)), np.int64)
        for where, arguments in self._calls(rounding):
            steps[:, where] = requant.trace(**arguments)
        return requant.Steps(*steps)

    def _calls(self, rounding: str | None) -> Iterator[tuple[Any, dict[str, Any]]]:
        """One call of the model for each pair of rounding and type that occurs."""
        if not len(self):
            return
        codes = self.rounding if rounding is None else ROUNDINGS.index(rounding)
        kinds = codes * len(DTYPES) + self.dtype
        mixed = kinds.min() != kinds.max()
        for kind in np.flatnonzero(np.bincount(kinds)) if mixed else kinds[:1]:
            where = np.flatnonzero(kinds == kind) if mixed else slice(None)
            code, dtype = divmod(kind, len(DTYPES))
            yield where, _arguments(self.columns[:, where], ROUNDINGS[code], DTYPES[dtype])


def _arguments(operands: Any, rounding: str, dtype: str) -> dict[str, Any]:
    named = dict(zip(OPERANDS, operands, strict=False))
    clamp = named.pop("min"), named.pop("max")
    return named | {"clamp": clamp, "rounding": rounding, "dtype": dtype}
