"""Write a recorded function as one fused loop, and compile it with numba.

The loop walks the flat result in rows of `width` elements. Each operand has one of four layouts:
a `scalar`, a value for each `element`, one for each `column`, or one for each `row` (repeating).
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
from numpy import float32, int8, int16, int32, int64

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
_FOR_ROW = {
    "scalar": "{x}_all",
    "row": "{x}_all[row % len({x}_all)]",
    "element": "{x}_all[first:last]",
    "column": "{x}_all[first - base : last - base]",
}
_lock = threading.Lock()


def _unlock() -> None:
    global _lock
    _lock = threading.Lock()


os.register_at_fork(after_in_child=_unlock)


@functools.lru_cache(maxsize=1024)
def build(result: Term | int, dtype: str, operands: Sequence[tuple[str, str, str]]) -> Any:
    """The loop for `result`. Each operand is (name, layout, dtype)."""
    terms = {term.args[0]: term for term in ordered([result]) if term.op == "input"}
    per_row, loads, kinds = [], [], [numba.int64] * 3 + [_vector(dtype, readonly=False)]
    for name, layout, kind in operands:
        kinds.append(numba.int64 if layout == "scalar" else _vector(kind, readonly=True))
        if name in terms:
            per_row.append(f"{name}_row = {_FOR_ROW[layout].format(x=name)}")
            index = "[i]" if layout in ("element", "column") else ""
            loads.append(f"{name} = {source.lane(terms[name])}({name}_row{index})")
    lines, (answer,) = source.statements([result], lambda _: source.for_numba)
    text = _TEMPLATE.format(
        signature=kinds,
        inputs=", ".join(f"{name}_all" for name, _, _ in operands),
        per_row="\n        ".join(per_row),
        per_element="\n            ".join([*loads, *lines, f"part[i] = {answer}"]),
    )
    with _lock:
        return _compile(text, numba.void(*kinds))


def _vector(dtype: str, readonly: bool) -> Any:
    return numba.types.Array(getattr(numba, dtype), 1, "C", readonly=readonly)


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
