"""Fail on any warning of Verilator, Icarus or Yosys about any shipped build of the RTL."""

import os
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from requant_tb import tools, unit
from requant_tb.errors import RequantError

Parameters = Mapping[str, int | str]

# One shape of the top for each build of the lane: the extremes, and sizes that divide nothing.
SHAPES = ((1, 1), (16, 64), (4, 2048), (3, 100), (2, 2))


def builds() -> Iterator[tuple[str, Parameters]]:
    for config, (lanes, channels) in zip(unit.CONFIGS.values(), SHAPES, strict=True):
        yield unit.LANE, config.parameters
        yield unit.TOP, {**config.parameters, "LANES": lanes, "CHANNELS": channels}


def complaints(top: str, parameters: Parameters, sources: Sequence[Path]) -> dict[str, str]:
    """What each tool that is not content says."""
    files = [str(source) for source in sources]
    items = parameters.items()
    settings = " ".join(f"-chparam {name} {value}" for name, value in items)
    arguments = {
        "verilator": [
            *("--lint-only", "-Wall", "--quiet", "--default-language", "1364-2005"),
            *("--top-module", top, *(f"-G{name}={value}" for name, value in items)),
        ],
        "iverilog": [
            *("-g2005", "-Wall", "-o", os.devnull, "-s", top),
            *(f"-P{top}.{name}={value}" for name, value in items),
        ],
        "yosys": [
            *("-q", "-f", "verilog -defer -noautowire", "-p"),
            f"hierarchy -check -top {top} {settings}; proc; flatten; check -assert",
        ],
    }
    said = {}
    for tool, options in arguments.items():
        command = [tools.require(tool), *options, *files]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if text := (done.stdout + done.stderr).strip() or done.returncode:
            said[tool] = str(text)
    return said


def main() -> int:
    failed = False
    for top, parameters in builds():
        said = complaints(top, parameters, unit.sources())
        settings = " ".join(f"{name}={value}" for name, value in parameters.items())
        print(f"{'FAIL' if said else 'ok':4} {top} {settings}")
        for tool, text in said.items():
            print(f"{tool}: {text}")
            failed = True
    return int(failed)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except RequantError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
