"""`requant check` beside a cocotbext-axi bench and a hand-written C++ loop, on one design.

Stimulus and checking are included, and compiling is not. `requant check` is timed as a whole
command. The C++ loop needs gemmlowp's headers (Debian: libgemmlowp-dev).
"""

import os
import subprocess
import sys
import time
from pathlib import Path

from cocotb_tools.runner import get_runner
from tabulate import tabulate

from requant_tb import build, paths, tools, unit, workers

HERE = Path(__file__).resolve().parent / "sim"
TOP = "stream_lane"
SOURCES = [HERE / f"{TOP}.v", *unit.sources()]
FIELDS = dict(acc="31:0", bias="63:32", multiplier="95:64", shift="101:96")
FIELDS |= dict(zero_point="111:104", min="119:112", max="127:120")


def timed(command):
    """Seconds on the clock, and seconds of CPU in all its processes."""
    start, used = time.perf_counter(), sum(os.times()[2:4])
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start, sum(os.times()[2:4]) - used


def check(count):
    command = [sys.executable, "-m", "requant_tb", "check", *SOURCES, "--top", TOP]
    command += [f"--port={role}=s_axis_tdata[{bits}]" for role, bits in FIELDS.items()]
    command += ["--tie=s_axis_tdata[103:102]=0", "--shift-style=left"]
    timed([*command, "--count=1"])
    return timed([*command, f"--count={count}"])


def plain_loop(count):
    flags = ["-O3", f"-I{paths.RTL}", "-CFLAGS", "-I/usr/include/gemmlowp"]
    program = build.verilate(TOP, SOURCES, flags, HERE / "plain_loop.cpp", ["OPT_FAST=-O2"])
    return timed([program, str(count)])


def axi_bench(count):
    tools.require("verilator")
    os.environ["MAKEFLAGS"] = f"PYTHON3={sys.executable}"
    sys.path.append(str(HERE))  # the runner passes the path on
    runner, folder = get_runner("verilator"), paths.cache("benchmarks", "axi")
    options = dict(hdl_toplevel=TOP, build_dir=folder, log_file=folder / "log")
    runner.build(sources=SOURCES, includes=[paths.RTL], build_args=build.LENIENT, **options)
    (folder / "seconds").unlink(missing_ok=True)
    quiet = {"COUNT": str(count), "COCOTB_LOG_LEVEL": "WARNING"}
    runner.test("axi_bench", extra_env=quiet, **options)
    return (float((folder / "seconds").read_text()),) * 2


def main():
    benches = [
        (f"requant check, {workers.cores()} cores", check, 500_000_000, None),
        ("C++ loop with gemmlowp", plain_loop, 100_000_000, 1.5),
        ("cocotbext-axi", axi_bench, 100_000, 300),
    ]
    rows, ours = [], None
    for name, bench, count, target in benches:
        seconds, cpu = bench(count)
        ours = ours or count / seconds
        rows.append((name, count, count / seconds, count / cpu, ours * seconds / count, target))
    headers = ("bench", "results", "a second", "a CPU second", "check is faster by", "target")
    print(tabulate(rows, headers, intfmt=",", floatfmt=("", "", ",.0f", ",.0f", ",.2f", "g")))


if __name__ == "__main__":
    main()
