"""Time two callables side by side, and print the table."""

import time

import numpy as np
from tabulate import tabulate


def best(*functions, seconds=0.6):
    """The shortest time of each. They take turns, so that a busy moment hits all alike."""
    repeats = []
    for function in functions:
        function()
        repeats.append(max(int(2e-3 / _once(function, 1)), 1))
    times, end = [], time.perf_counter() + seconds
    while len(times) < 3 or time.perf_counter() < end:
        times.append([_once(f, n) for f, n in zip(functions, repeats, strict=True)])
    return np.min(times, axis=0).tolist()


def _once(function, repeats):
    start = time.perf_counter()
    for _ in range(repeats):
        function()
    return (time.perf_counter() - start) / repeats


def same(one, other):
    if isinstance(one, tuple):
        return all(same(a, b) for a, b in zip(one, other, strict=True))
    return np.array_equal(one, other, equal_nan=True)


def compare(name, ours, peer_name, peer, target=None):
    """A row of `show`. The two must give the same result."""
    assert same(ours(), peer()), f"{name}: {peer_name} gives another result"
    return row(name, *best(ours, peer), peer_name, target)


def row(name, ours, theirs, peer_name, target=None):
    ratio = theirs / ours
    verdict = "" if target is None else f"{target:.2f} {'met' if ratio >= target else 'MISSED'}"
    return name, duration(ours), peer_name, duration(theirs), f"{ratio:.2f}", verdict


def duration(seconds):
    unit, size = next(u for u in (("s", 1), ("ms", 1e-3), ("µs", 0)) if seconds >= u[1])
    return f"{seconds / (size or 1e-6):.3g} {unit}"


def show(title, rows, headers=("", "requant", "peer", "its time", "times as fast", "target")):
    print(f"\n{title}\n\n{tabulate(list(rows), headers, disable_numparse=True)}", flush=True)
