"""Compile a simulator, or find the one that the same sources gave before."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from filelock import FileLock

from requant_tb import paths, tools
from requant_tb.errors import RequantError

# Lint is a job of its own: a user's design has to build whatever its style.
LENIENT = (
    "-Wno-fatal",
    "-Wno-lint",
    "-Wno-style",
    "-Wno-ENUMVALUE",
    "-Wno-BLKANDNBLK",
    "--no-timing",
    "--timescale",
    "1ns/1ns",
)


def verilate(
    top: str, sources: Sequence[Path], flags: Sequence[str], main: Path, make: Sequence[str] = ()
) -> Path:
    """The path of an executable named `top`. `make` holds variables for Verilator's makefile.

    Verilator runs every time, which is quick, and the cache is keyed on the C++ that it writes.
    So no change to a source, an included file or a parameter can meet a stale build.
    """
    verilator = tools.require("verilator")
    with tempfile.TemporaryDirectory(dir=paths.cache("work")) as scratch:
        work = Path(scratch)
        shutil.copy(main, work / "main.cpp")
        run(
            [verilator, "--cc", "--exe", "--Mdir", work, "--prefix", "Vtop", "-o", top],
            ["--top-module", top, "--no-MMD", "--output-split", "0", *LENIENT, *flags, *sources],
        )
        # As one translation unit, the build reads Verilator's headers once, which halves its cost.
        with (work / "Vtop.cpp").open("a") as model:
            model.write('#include "main.cpp"\n')
        generated = sorted(each for each in work.iterdir() if each.suffix in (".cpp", ".h"))
        folder = paths.cache("simulators") / _hash([top, *make, *map(Path.read_text, generated)])
        with FileLock(f"{folder}.lock"):
            if not (folder / top).exists():
                _make(work, make)
                folder.mkdir(exist_ok=True)
                (work / top).replace(folder / top)
    return folder / top


def _make(work: Path, variables: Sequence[str]) -> None:
    # Verilator's own library takes most of a small build, and depends on these switches only.
    switches = re.findall(r"^VM_\w+ = .*", (work / "Vtop_classes.mk").read_text(), re.MULTILINE)
    library = paths.cache("libraries", _hash([*switches, *variables]))
    for each in library.glob("*.o"):
        shutil.copy(each, work)
    # PYTHON3: conda-forge's Verilator brings another Python, which cannot share our sys.path.
    options = ["-j2", "-C", str(work), "-f", "Vtop.mk", f"PYTHON3='{sys.executable}'"]
    run(["make", *options, *variables])
    for each in work.glob("verilated*.o"):
        each.replace(library / each.name)


def icarus(top: str, sources: Sequence[Path], flags: Sequence[str], folder: Path) -> None:
    """Compile into `folder`. That takes no time, so nothing is cached."""
    (folder / "timescale.f").write_text("+timescale+1ns/1ns\n")
    options = ["-g2012", "-f", str(folder / "timescale.f"), "-o", str(folder / "sim.vvp")]
    run([tools.require("iverilog"), *options, "-s", top], [*flags, *sources])


def run(*parts: Iterable[str | Path]) -> str:
    """Run a compiler. If it fails, raise its first errors."""
    command = [str(word) for part in parts for word in part]
    # A caller's `make sim SEED=...` must not reach the make that builds a simulator.
    env = {name: value for name, value in os.environ.items() if name != "MAKEFLAGS"}
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", env=env)
    if done.returncode:
        lines = (done.stderr or done.stdout).splitlines()
        first = next((n for n, line in enumerate(lines) if "error" in line.lower()), 0)
        shown = [line for line in lines[first:] if "See the manual" not in line][:12]
        raise RequantError("\n".join([f"{Path(command[0]).name} failed:", *shown]))
    return done.stdout


def _hash(texts: Iterable[str]) -> str:
    whole = "\0".join([tools.require("verilator"), tools.version("verilator"), *texts])
    return hashlib.sha256(whole.encode()).hexdigest()[:24]
