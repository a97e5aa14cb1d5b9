"""`requantize` beside gemmlowp, the TOSA reference model, Vela, apytypes and plain numpy."""

import os
import subprocess
import sys
from functools import partial

import numpy as np
import peers
from timing import best, compare, row, same, show

import requant

LARGE = 10_000_000
PARAMETERS = 1_518_500_250, -9, 3  # multiplier, shift, zero point
rng = np.random.default_rng(0)


def accumulators(*shape):
    return rng.integers(-(1 << 17), 1 << 17, shape, np.int32)


def per_channel(channels):
    multiplier = rng.integers(1 << 30, 1 << 31, channels, np.int32)
    return multiplier, rng.integers(-11, -4, channels, np.int32), PARAMETERS[2]


def ours(acc, multiplier, shift, zero_point, **options):
    return partial(requant.requantize, acc, multiplier, shift, zero_point=zero_point, **options)


def against(name, acc, parameters, peer_name, peer, target=None):
    return compare(name, ours(acc, *parameters), peer_name, partial(peer, acc, *parameters), target)


def small():
    yield against("one int", 5000, PARAMETERS, "plain Python", peers.plain_python, 1 / 5)
    yield against("one int", 5000, PARAMETERS, "Vela", peers.vela())
    for count in (16, 1000, 100_000):
        target = 1 / 1.5 if count <= 1000 else None
        acc = accumulators(count)
        yield against(f"{count:,}", acc, PARAMETERS, "numpy", peers.plain_numpy, target)
        name = f"{count:,}, 8 channels"
        yield against(name, acc.reshape(-1, 8), per_channel(8), "numpy", peers.plain_numpy, target)
    for count in (1000, 100_000, LARGE):
        acc = accumulators(count)
        yield against(f"{count:,}", acc, PARAMETERS, "TOSA", peers.tosa(count, *PARAMETERS))
        yield against(f"{count:,}", acc, PARAMETERS, "apytypes", peers.apytypes)
    yield against(f"{LARGE:,}", acc, PARAMETERS, "numpy", peers.plain_numpy)


def headline(name, march, target):
    """The row against gemmlowp, then the limit: a loop that only copies int32 to int8."""
    from requant.arguments import integer
    from requant.engine.run import evaluate
    from requant.primitives import wrap

    acc = accumulators(LARGE)
    peer = partial(peers.gemmlowp(f"-march={march}"), acc, *PARAMETERS)
    yield compare(name, ours(acc, *PARAMETERS), "gemmlowp AVX2", peer, target)
    copy = partial(evaluate, wrap, integer("acc", acc), 8, dtype=np.int8)
    yield row("  memory limit", *best(copy, peer), "gemmlowp AVX2")


def shapes():
    flat = accumulators(LARGE)
    calls = {name: (flat, PARAMETERS, dict(rounding=name)) for name in requant.ROUNDINGS[1:]}
    calls |= {name: (flat, PARAMETERS, dict(dtype=name)) for name in requant.DTYPES[1:]}
    calls["bias, left shift, clamp"] = flat, (-123456789, 1, 3), dict(bias=77, clamp=(-99, 99))
    for channels in (3, 64, 1001):
        acc = flat[: LARGE // channels * channels]
        for axis, view in ((-1, acc.reshape(-1, channels)), (0, acc.reshape(channels, -1))):
            options = dict(axis=axis, bias=accumulators(channels))
            calls[f"{channels} channels, axis {axis}"] = view, per_channel(channels), options
    for rounding in requant.ROUNDINGS[2:]:
        options = dict(rounding=rounding, bias=accumulators(64))
        calls[f"64 channels, {rounding}"] = flat.reshape(-1, 64), per_channel(64), options
    calls["transposed"] = flat.reshape(2000, -1).T, PARAMETERS, {}
    calls["cropped rows"] = accumulators(10_000, 1024)[:, :1000], PARAMETERS, {}
    calls["reversed"] = flat[::-1], PARAMETERS, {}
    calls["every other element"] = accumulators(2 * LARGE)[::2], PARAMETERS, {}
    for name, (acc, parameters, options) in calls.items():
        call = ours(acc, *parameters, **options)
        assert same(call(), requant.trace(*call.args, **call.keywords).out), name
        yield row(name, *best(call, ours(flat, *PARAMETERS)), "per tensor, double", 0.5)
    wide = ours(flat.astype(np.int64), *PARAMETERS)  # twice the bytes, and each must be checked
    yield row("int64 accumulators", *best(wide, ours(flat, *PARAMETERS)), "per tensor, double")


VARIANTS = {
    "two cores": ("native", 2.0, {"NUMBA_NUM_THREADS": "2"}),
    "one core": ("native", 1.25, {"NUMBA_NUM_THREADS": "1"}),
    "two cores, AVX2 only": (
        "haswell",
        1.0,
        {"NUMBA_NUM_THREADS": "2", "NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": ""},
    ),
}


def main():
    for name, (_, _, env) in VARIANTS.items():  # numba reads these when it is imported
        subprocess.run([sys.executable, __file__, name], env=os.environ | env, check=True)
    show(f"Other shapes and roundings, {LARGE:,} elements", shapes())
    show("Other sizes and peers", small())


if __name__ == "__main__":
    name = sys.argv[1]
    show(f"requantize, {LARGE:,} elements", headline(name, *VARIANTS[name][:2]))
