"""The arrays of an npz file. Parameters broadcast to the shape of `acc`."""

import contextlib
import io
import zipfile
import zlib
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import NDArray

from requant.arguments import INT32_MAX, INT32_MIN, refuse
from requant_tb.casefile import names
from requant_tb.casefile.table import MAX_BYTES, MAX_CASES, NAMED, TOO_LARGE, Table, code

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, MemoryError, RuntimeError, TokenError)


def read(file: io.BufferedReader) -> Table:
    found = arrays(file)
    head = list(found)
    places = names.assign(head, lambda place: found[head[place]].flat[:100].astype(str).tolist())
    shape = found[head[places["acc"]]].shape
    if not (count := found[head[places["acc"]]].size):
        raise ValueError("has no cases")
    if count > MAX_CASES:
        raise ValueError(TOO_LARGE)
    columns = {}
    for role, place in places.items():
        values = _int32(role, found[head[place]])
        with contextlib.suppress(ValueError):
            columns[role] = np.broadcast_to(values, shape).ravel()
        if role not in columns or (role == "out" and values.size != count):
            raise ValueError(f"{role} has shape {values.shape}, but acc has shape {shape}")
    return Table(
        columns,
        [name for place, name in enumerate(head) if place not in places.values()],
        lambda index, role: f"case {index}" + (f" ({role})" if role else ""),
    )


def arrays(file: io.BufferedReader) -> dict[str, NDArray[Any]]:
    try:
        with np.load(file, allow_pickle=False) as archive:
            members = archive.zip.infolist()
            if not all(each.filename.endswith(".npy") for each in members):
                raise ValueError("is a workbook or an archive; save the cases as CSV or npz")
            if sum(each.file_size for each in members) > MAX_BYTES:
                raise ValueError(TOO_LARGE)
            return {name: np.asarray(archive[name]) for name in archive.files}
    except _DAMAGE as error:
        raise ValueError(f"is not a whole npz file: {error}") from None


def _int32(role: str, array: NDArray[Any]) -> NDArray[np.int32]:
    if role in NAMED:
        cells, which = np.unique(array, return_inverse=True)
        codes = []
        for cell in cells.astype(str).tolist():
            try:
                codes.append(code(role, cell))
            except ValueError as error:
                raise ValueError(f"{role} {cell!r} {error}") from None
        return np.array(codes, np.int32)[which].reshape(array.shape)
    if array.dtype == np.float64:  # narrower floats have lost bits
        refuse(role, array, array != np.rint(array), "a whole number")
    elif array.dtype.kind not in "iub":
        raise ValueError(f"{role} holds {array.dtype}; it must hold integers")
    outside = (array < np.int64(INT32_MIN)) | (array > np.int64(INT32_MAX))
    refuse(role, array, outside, f"in {INT32_MIN}..{INT32_MAX}")
    return array.astype(np.int32)
