"""Find a recent enough EDA tool on PATH, or install conda-forge's build of it."""

import asyncio
import functools
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from requant_tb import paths
from requant_tb.errors import RequantError


class Tool(NamedTuple):
    oldest: tuple[int, int]  # accepted from PATH
    package: str  # installed otherwise


TOOLS = {
    "verilator": Tool((5, 36), "verilator=5.052"),  # cocotb 2.1 needs 5.036
    "iverilog": Tool((12, 0), "iverilog=13"),
    "yosys": Tool((0, 69), "yosys=0.69"),  # the area figures depend on the version
}


@functools.cache
def require(name: str) -> str:
    """The path of a tool. An installed one goes on PATH, where cocotb and make look for it."""
    tool = TOOLS[name]
    found = shutil.which(name)
    if found and _numbers(_banner(found)) >= tool.oldest:
        return found
    folder = _install(tool.package) / "bin"
    os.environ["PATH"] = f"{folder}{os.pathsep}{os.environ['PATH']}"
    return str(folder / name)


def version(name: str) -> str:
    """The first line that the tool prints about itself."""
    return _banner(require(name))


@functools.cache
def _banner(program: str) -> str:
    done = subprocess.run([program, "-V"], capture_output=True, text=True, check=False)
    return done.stdout.partition("\n")[0]


def _numbers(banner: str) -> tuple[int, ...]:
    found = re.search(r"(\d+)\.(\d+)", banner)
    return tuple(map(int, found.groups())) if found else ()


def _install(package: str) -> Path:
    prefix = paths.cache("tools") / package.replace("=", "-")
    complete = prefix / ".complete"
    with FileLock(f"{prefix}.lock"):
        if not complete.exists():
            print(f"Installing {package} from conda-forge in {prefix}", file=sys.stderr)
            shutil.rmtree(prefix, ignore_errors=True)  # what an interrupted run left
            try:
                asyncio.run(_fetch(package, prefix))
            except Exception as error:  # rattler's errors have no common base class
                raise RequantError(
                    f"could not install {package} from conda-forge: {error}\n"
                    "Check the network, or put that version on PATH."
                ) from error
            complete.touch()
    return prefix


async def _fetch(package: str, prefix: Path) -> None:
    import rattler

    downloads = paths.cache("tools", "downloads")
    records = await rattler.solve(
        ["conda-forge"],
        [package],
        gateway=rattler.Gateway(cache_dir=downloads),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=downloads, show_progress=False)


if __name__ == "__main__":
    try:
        print(*map(version, sys.argv[1:]), sep="\n")
    except RequantError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
