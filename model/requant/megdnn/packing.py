"""Upstream's memory layout for 4-bit codes. The work is done on pairs of bytes, as int16."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from requant.arguments import integer
from requant.elementwise import on_integers
from requant.megdnn.dtypes import Quantized4Asymm, QuantizedS4
from requant.primitives import wrap


def pack(codes: ArrayLike, *, signed: bool) -> NDArray[np.uint8]:
    """4-bit codes, two to a byte in row-major order, the first in the low nibble.

    `signed` is True for `QuantizedS4`. An odd count leaves the last high nibble 0.
    """
    flat = np.ravel((QuantizedS4 if signed else Quantized4Asymm)(1).check("codes", codes))
    flat = flat.astype(np.uint8) if flat.itemsize > 1 else flat.view(np.uint8)
    pairs = (np.append(flat, np.uint8(0)) if flat.size % 2 else flat).view("<i2")
    packed: NDArray[np.uint8] = on_integers(_join, np.uint8, pairs=integer("codes", pairs))
    return packed


def unpack(packed: ArrayLike, *, signed: bool, count: int | None = None) -> NDArray[Any]:
    """The flat array of codes that `pack` took. An odd `count` drops the spare nibble."""
    data = integer("packed", packed, 0, 255)
    codes = np.asarray(on_integers(_separate, np.int16, signed, packed=data), "<i2").ravel()
    if count is not None:
        integer("count", count, max(2 * codes.size - 1, 0), 2 * codes.size, " for these bytes")
    unpacked: NDArray[Any] = codes.view(np.int8 if signed else np.uint8)[:count]
    return unpacked


def _join(pair: int) -> int:
    return (pair & 0x0F) | ((pair >> 4) & 0xF0)


def _separate(signed: bool, byte: int) -> int:
    pair = (byte & 0x0F) | ((byte & 0xF0) << 4)
    sign_extension = (pair & 0x0808) * 0x1E if signed else 0
    return wrap(pair | sign_extension, 16)
