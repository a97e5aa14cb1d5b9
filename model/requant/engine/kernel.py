"""Write a recorded function as one fused loop, and compile it with numba.

The loop walks the flat result in rows of `width` elements. An operand is a `scalar`, or has a value
for each `element` (perhaps `reversed` or `cropped`), each `column`, or each `row` (repeating).
"""

import functools
import hashlib
import os
import sys
import threading
import types
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numba
import platformdirs

from requant.engine import source
from requant.engine.term import Term, ordered

_TEMPLATE = """\
import numpy as np
from numpy import int32, int64

# {signature}
def kernel(start, stop, width, out, {inputs}):
    for row in range(start // width, (stop + width - 1) // width):
        base = row * width
        first, last = max(start, base), min(stop, base + width)
        part = out[first:last]
        {per_row}
        for i in range(last - first):
            {per_element}
"""
# What a row takes from an operand, and what an element takes from that.
_LAYOUTS = {
    "scalar": ("{x}", ""),
    "row": ("{x}[row % len({x})]", ""),
    "column": ("{x}[first - base :]", "[i]"),
    "element": ("{x}[first:]", "[i]"),
    "reversed": ("{x}[len(out) - last :]", "[np.uint64(last - first - 1 - i)]"),
    "cropped": ("np.ascontiguousarray({x}[row])[first - base :]", "[i]"),  # a view, not a copy
}
_lock = threading.Lock()


def _unlock() -> None:
    global _lock
    _lock = threading.Lock()


os.register_at_fork(after_in_child=_unlock)


@functools.lru_cache(maxsize=1024)
def build(result: Term | int, dtype: Any, operands: Sequence[tuple[str, str, Any]]) -> Any:
    """The loop for `result`. Each operand is (name, layout, dtype)."""
    terms = {term.args[0]: term for term in ordered([result]) if term.op == "input"}
    per_row, loads, kinds = [], [], [numba.int64] * 3 + [numba.from_dtype(dtype)[::1]]
    for name, layout, kind in operands:
        kinds.append(_type(layout, kind))
        if name in terms:
            row, element = _LAYOUTS[layout]
            per_row.append(f"{name}_row = " + row.format(x=f"{name}_all"))
            loads.append(f"{name} = {source.lane(terms[name])}({name}_row{element})")
    lines, (answer,) = source.statements([result], lambda _: source.for_numba)
    text = _TEMPLATE.format(
        signature=kinds,
        inputs=", ".join(f"{name}_all" for name, *_ in operands),
        per_row="\n        ".join(per_row),
        per_element="\n            ".join([*loads, *lines, f"part[i] = {answer}"]),
    )
    with _lock:
        return _compile(text, numba.void(*kinds))


def _type(layout: str, dtype: Any) -> Any:
    if layout == "scalar":
        return numba.int64
    dimensions, order = (2, "A") if layout == "cropped" else (1, "C")
    return numba.types.Array(numba.from_dtype(dtype), dimensions, order, readonly=True)


@functools.cache
def _compile(text: str, signature: Any) -> Callable[..., None]:
    # numba's disk cache goes by file name. This name is the hash of everything that the loop
    # computes, so an edit to the model can never be answered with an old loop.
    module = types.ModuleType(f"requant_kernel_{hashlib.sha256(text.encode()).hexdigest()[:32]}")
    path = platformdirs.user_cache_path("requant") / "kernels" / f"{module.__name__}.py"
    exec(compile(text, path, "exec"), vars(module))
    sys.modules[module.__name__] = module  # numba imports it by name when it loads the cache
    jit = functools.partial(numba.njit, signature, nogil=True, error_model="numpy")
    try:
        _save(path, text)
        loop: Callable[..., None] = jit(cache=True)(module.kernel)
    except (OSError, RuntimeError):  # nowhere to write
        loop = jit()(module.kernel)
    return loop


def _save(path: Path, text: str) -> None:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(f".{os.getpid()}")
        draft.write_text(text)
        draft.replace(path)
