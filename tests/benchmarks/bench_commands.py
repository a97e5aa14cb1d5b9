"""Start-up times, and each command from the shell."""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import duration, show

from requant_tb import paths

LARGE_CALL = "requant.requantize(numpy.zeros(10**7, 'i4'), 1 << 30, -9)"
MEMORY = f"""
import numpy, requant, tracemalloc
{LARGE_CALL}
for count in (10**7, 10**8):
    acc = numpy.zeros(count, 'i4')
    tracemalloc.start()
    requant.requantize(acc, 1 << 30, -9)
    print(tracemalloc.get_traced_memory()[1] - count)
    tracemalloc.stop()
"""


def seconds(*args, runs=5, status=0, cwd=None):
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        done = subprocess.run([sys.executable, *args], cwd=cwd, capture_output=True, text=True)
        times.append(time.perf_counter() - start)
        assert done.returncode == status, done.stderr
    return min(times)


def rows(folder):
    def requant(line, **options):
        return seconds("-m", "requant_tb", *line.split(), cwd=folder, **options)

    extra = seconds("-c", "import requant", runs=15) - seconds("-c", "import numpy", runs=15)
    yield "import requant, beyond numpy", extra, 0.05
    yield (
        "a new process with one large call",
        seconds("-c", f"import numpy, requant; {LARGE_CALL}"),
        1,
    )
    yield "requant --help", requant("--help"), 0.4
    yield "requant explain", requant("explain --acc=-2 --scale=0.25"), 0.4
    for count in (1000, 1_000_000):
        yield (
            f"requant vectors, {count:,}",
            requant(f"vectors cases.csv --count={count}", runs=1),
            None,
        )
        yield f"requant identify, {count:,}", requant("identify cases.csv", runs=1), None
    yield "requant sim, once built", requant("sim", runs=2), 60

    # The number makes this edit one that no cache has seen.
    source = shutil.copytree(paths.RTL, folder / "rtl") / "requant_bias.v"
    fault = f"(acc_i == {time.time_ns() % 2**31} ? 0 : acc_i ^ 1) + bias_i"
    source.write_text(source.read_text().replace("acc_i + bias_i", fault))
    yield "edit the RTL, then a failure report", requant("sim --rtl=rtl", runs=1, status=1), 30


def main():
    with tempfile.TemporaryDirectory() as folder:
        table = [
            (
                name,
                duration(taken),
                limit and f"{duration(limit)} {'met' if taken <= limit else 'MISSED'}",
            )
            for name, taken, limit in rows(Path(folder))
        ]
    show("Commands", table, ("", "time", "at most"))
    extra = subprocess.check_output([sys.executable, "-c", MEMORY], text=True).split()
    print(f"\nMemory beyond the result: {extra[0]} bytes at 10^7 elements, {extra[1]} at 10^8")
