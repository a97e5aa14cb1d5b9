"""Quantize and dequantize on a host. Nothing here is a claim about Qualcomm's hardware."""

from typing import Any, NamedTuple

import numpy as np

from requant.arguments import along, choice, integer, refuse
from requant.elementwise import on_floats, real, round_away


class Grid(NamedTuple):
    """An encoding together with a data type. Per axis, `scale` and `offset` are arrays."""

    scale: Any
    offset: Any
    axis: int | None
    container: np.dtype[Any]
    bits: int

    @property
    def limits(self) -> tuple[int, int]:
        low = -(1 << (self.bits - 1)) if self.container.kind == "i" else 0
        return low, low + (1 << self.bits) - 1

    def against(self, data: Any) -> dict[str, Any]:
        """The scale and offset, shaped to broadcast against `data`."""
        both = {"scale": self.scale, "offset": self.offset}
        if self.axis is None:
            return both
        shape = np.shape(data)
        both = {name: along(self.axis, shape, name, each) for name, each in both.items()}
        if len(self.scale) != shape[self.axis]:  # `along` lets a single value stand for all
            raise ValueError(
                f"there is 1 scale, but axis {self.axis} of shape {shape} has {shape[self.axis]}"
            )
        return both


def _round_up(x: Any) -> Any:
    below = np.floor(x)
    return below + (x - below >= 0.5)


_TIES: dict[str, Any] = {"even": np.rint, "away": round_away, "up": _round_up}


def quantize(x: Any, grid: Grid, ties: str, offset_first: bool) -> Any:
    to_integer = choice("ties", ties, _TIES)

    def formula(x: Any, scale: Any, offset: Any) -> Any:
        if np.isnan(x).any():
            refuse("an element of x", np.array(np.nan), True, "a number")
        scaled, offset = x / scale, offset.astype(np.float64)
        code = to_integer(scaled - offset) if offset_first else to_integer(scaled) - offset
        return np.clip(code, *grid.limits)

    x = real("x", x)
    return on_floats(formula, grid.container, x=x, **grid.against(x))


def dequantize(q: Any, grid: Grid, low_bits_only: bool) -> Any:
    width = 8 * grid.container.itemsize
    spare = width - grid.bits

    def formula(q: Any, scale: Any, offset: Any) -> Any:
        if low_bits_only:
            q = (q.astype(grid.container) << spare) >> spare
        return (q + offset.astype(np.float64)) * scale

    # A container's bits may come as a signed or an unsigned number.
    half = 1 << (width - 1)
    q = integer("q", q, *((-half, 2 * half - 1) if low_bits_only else grid.limits)).value
    return on_floats(formula, np.float32, q=q, **grid.against(q))
