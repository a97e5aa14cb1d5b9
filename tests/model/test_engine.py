"""The back ends agree with plain evaluation on Python ints, whatever the layout or the process."""

import operator
import os
import shutil
import subprocess
import sys
import textwrap
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import requant
from requant.engine import run
from requant.engine.operand import Operand
from requant.engine.term import variable
from requant.primitives import fl, maximum, minimum, wrap

BINARY = [getattr(operator, name) for name in ("add", "sub", "mul", "and_", "or_", "xor")]
BINARY += [minimum, maximum, lambda a, b: a >> (b & 31), lambda a, b: a << (b & 7)]
BINARY += [lambda a, b: wrap(a + b), lambda a, b: wrap(a, 8) - b, lambda a, b: fl(a) + b]
int32s = st.integers(-(2**31), 2**31 - 1) | st.integers(-130, 130)
programs = st.recursive(
    st.sampled_from("abab") | int32s,
    lambda inner: st.tuples(st.sampled_from(BINARY), inner, inner),
    max_leaves=7,
)


def interpret(program, a, b):
    if isinstance(program, tuple):
        return program[0](*(interpret(each, a, b) for each in program[1:]))
    return {"a": a, "b": b}.get(program, program)


def compare_with_ints(program, first, second):
    a, b = (each.ravel() for each in np.meshgrid(first, second))
    expected = [interpret(program, *pair) for pair in zip(a.tolist(), b.tolist(), strict=True)]
    operands = [Operand(each, int(each.min()), int(each.max())) for each in (a, b)]
    try:
        result = run.evaluate(interpret, program, *operands, dtype=np.int64)
    except OverflowError:  # it may need more than 64 bits
        return
    assert result.tolist() == expected
    scalars = [each._replace(value=int(each.value[0])) for each in operands]
    assert run.evaluate(interpret, program, *scalars, dtype=np.int64) == expected[0]


values = st.lists(int32s, min_size=2, max_size=6)


@settings(max_examples=600)
@given(programs, values, values)
def test_random_programs_on_numpy(program, first, second):
    compare_with_ints(program, first, second)


def test_every_operation_on_numba(monkeypatch):
    monkeypatch.setattr(run, "BLOCK", 1)
    monkeypatch.setattr(run, "COMPILE_AT_ONCE", 1)
    edges = [-(2**31), -(2**24) - 1, -129, -1, 0, 1, 31, 2**24 + 3, 2**31 - 1]
    for operation in BINARY:
        compare_with_ints((operation, "a", "b"), edges, edges)


def test_a_branch_or_an_overflow_is_refused():
    x = variable("x", -(2**31), 2**31 - 1)
    for branching in (lambda: 1 if x else 0, lambda: x == 0, lambda: x < 0):
        with pytest.raises(TypeError):
            branching()
    with pytest.raises(OverflowError):
        2 * x * x


LAYOUTS = {
    "flat": (lambda a: a, ()),
    "last axis": (lambda a: a.reshape(-1, 3), (3,)),
    "first axis": (lambda a: a.reshape(3, -1), (3, 1)),
    "short rows": (lambda a: a.reshape(-1, 4), (300_000, 1)),
    "middle axis": (lambda a: a.reshape(-1, 5, 400), (5, 1)),
    "middle axis, short": (lambda a: a.reshape(-1, 5, 4), (5, 1)),
    "two axes": (lambda a: a.reshape(6, -1, 10), (6, 1, 10)),
    "reversed": (lambda a: a[::-1], ()),
    "every other": (lambda a: np.repeat(a, 2).reshape(-1, 6)[:, ::2], (3,)),
    "repeated row": (lambda a: np.broadcast_to(a[:1000], (1200, 1000)), (1000,)),
    "channel-first view": (lambda a: a.reshape(-1, 50, 8).transpose(2, 0, 1), (8, 1, 1)),
    "cropped": (lambda a: a.reshape(-1, 1000)[:, :999], (999,)),
    "cropped, per tensor": (lambda a: a.reshape(-1, 1000)[::-1, 1:], ()),
    "cropped, per row": (lambda a: a.reshape(-1, 1000)[:, :999], (1200, 1)),
    "cropped twice": (lambda a: a.reshape(-1, 20, 1000)[:, :19, :999], (999,)),
    "cropped, outer": (lambda a: a.reshape(-1, 1000)[:, :999], (1200, 999)),
    "transposed": (lambda a: a.reshape(3, -1).T, (3,)),
    "big-endian": (lambda a: a.astype(">i4"), ()),
    "outer": (lambda a: a[:1200, None], (1000,)),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_large_arrays_in_any_layout(layout):
    arrange, shape = LAYOUTS[layout]
    rng = np.random.default_rng(0)
    acc = arrange(rng.integers(-30_000, 30_000, 1_200_000, np.int32))
    acc.flags.writeable = False
    multiplier = rng.integers(1 << 30, 1 << 31, shape, np.int32)
    result = requant.requantize(acc, multiplier, -8)
    assert (result == requant.trace(acc, multiplier, -8).out).all()  # trace is never compiled
    strided = np.zeros((*result.shape, 2), np.int8)[..., 0]
    assert (requant.requantize(acc, multiplier, -8, out=strided) == result).all()


def test_memory_is_the_result_and_a_constant():
    acc = np.zeros((4_000_000, 6), np.int32)
    for view in (acc, acc[:, :3]):
        multiplier = np.full(view.shape[1], 1 << 30, np.int32)
        requant.requantize(view, multiplier, -8)
        tracemalloc.start()
        requant.requantize(view, multiplier, -8)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < view.size + 5e6 * os.cpu_count()


LARGE = """
import sys, numpy as np, requant
def large():
    return int(requant.requantize(np.full(2_000_000, 1, np.int32), 1 << 30, 0)[-1])
"""


def python(script, **env):
    command = [sys.executable, "-B", "-c", LARGE + textwrap.dedent(script)]
    env = os.environ | {name: str(value) for name, value in env.items()}
    return subprocess.check_output(command, env=env, text=True, timeout=300).split()


def test_an_edit_is_never_answered_from_the_compile_cache(tmp_path):
    shutil.copytree(Path(requant.__file__).parent, tmp_path / "requant")
    env = dict(PYTHONPATH=tmp_path, XDG_CACHE_HOME=tmp_path / "cache")
    assert python("print(large())", **env) == ["1"]
    assert list((tmp_path / "cache").rglob("*.nbc"))
    source = tmp_path / "requant" / "instructions.py"
    source.write_text(source.read_text().replace("(1 << (bits - 2))", "0"))
    assert python("print(large())", **env) == ["0"]


def test_threads_fork_and_nowhere_to_write(tmp_path):
    (tmp_path / "file").touch()
    script = """
        import concurrent.futures, multiprocessing
        requant.requantize(np.zeros(1000, int), 1 << 30, 0)
        print("numba" in sys.modules)
        with concurrent.futures.ThreadPoolExecutor(4) as pool:
            print(sum(pool.map(lambda _: large(), range(8))))
        with multiprocessing.get_context("fork").Pool(2) as pool:
            print(pool.apply(large))
    """
    assert python(script, XDG_CACHE_HOME=tmp_path / "file") == ["False", "8", "1"]
