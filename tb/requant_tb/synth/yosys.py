"""Synthesis. Each result is kept, under a hash of everything that went into it."""

import hashlib
import json
import subprocess
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from filelock import FileLock

from requant_tb import paths, tools, unit
from requant_tb.errors import RequantError
from requant_tb.synth.rows import Row

CLOCKS = ("clk_i", "aclk")
FLOWS = {
    "ecp5": "synth_ecp5 -top harness -json netlist.json",
    "xc7": "synth_xilinx -family xc7 -flatten -noiopad -noclkbuf -top harness",
    # Memories are left out of the gate count: on a chip they would be macros.
    "gates": "synth -flatten -top harness -run :fine; chtype -map $mem_v2 memory; "
    "synth -run fine:check; dfflegalize -cell $_DFF_P_ 01; abc -g cmos2; opt_clean",
}


def run_once(command: Sequence[str], folder: Path, name: str, files: Mapping[str, str]) -> None:
    """Write files and run a tool in a folder, unless a run of this name has succeeded there."""
    log, stamp = folder / f"{name}.log", folder / f"{name}.complete"
    with FileLock(folder / f"{name}.lock"):
        if stamp.exists():
            return
        for file, text in files.items():
            (folder / file).write_text(text, "utf-8")
        with log.open("w") as output:
            done = subprocess.run(command, cwd=folder, stdout=output, stderr=output, check=False)
        if done.returncode:
            raise RequantError(f"{Path(command[0]).name} failed; see {log}")
        stamp.touch()


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def yosys(script: str, extra: Mapping[str, str] | None = None) -> Path:
    """Run a script on the RTL and any extra files, and return the folder that it ran in."""
    # Yosys names cells after files, and names steer the result: so it reads copies, by bare name.
    files = {source.name: source.read_text("utf-8") for source in unit.sources()} | {
        **(extra or {})
    }
    folder = paths.cache("synth", digest(tools.version("yosys"), script, files))
    script = f"read_verilog -defer {' '.join(files)}; {script}"
    run_once([tools.require("yosys"), "-p", script], folder, "yosys", files)
    return folder


def elaborate(module: str, parameters: Mapping[str, int | str]) -> str:
    settings = " ".join(f"-chparam {name} {value}" for name, value in parameters.items())
    return f"hierarchy -check -top {module} {settings}"


def harness(row: Row) -> str:
    """The design with one register on every input and output, so that every path is timed."""
    folder = yosys(f"{elaborate(row.module, row.parameters)}; proc; write_json ports.json")
    ports = json.loads((folder / "ports.json").read_text())["modules"][row.module]["ports"]
    header, body, connections = ["input wire clock"], [], []
    for name, port in ports.items():
        bits, inner = f"[{len(port['bits']) - 1}:0]", f"inner_{name}"
        if name in CLOCKS:
            inner = "clock"
        elif name in row.ties:
            inner = f"{len(port['bits'])}'d{row.ties[name]}"
        elif port["direction"] == "input":
            header.append(f"input wire {bits} {name}")
            body.append(f"reg {bits} {inner}; always @(posedge clock) {inner} <= {name};")
        else:
            header.append(f"output reg {bits} {name}")
            body.append(f"wire {bits} {inner}; always @(posedge clock) {name} <= {inner};")
        connections.append(f".{name}({inner})")
    settings = ", ".join(f".{name}({value})" for name, value in row.parameters.items())
    instance = f"{row.module} #({settings}) u ({', '.join(connections)});"
    return "\n".join([f"module harness ({', '.join(header)});", *body, instance, "endmodule\n"])


def synthesize(row: Row, flow: str) -> tuple[Path, Counter[str]]:
    """The folder with the results, and the number of cells of each type."""
    folder = yosys(f"{FLOWS[flow]}; tee -o cells.json stat -json", {"harness.v": harness(row)})
    cells = json.loads((folder / "cells.json").read_text())["design"]["num_cells_by_type"]
    return folder, Counter(cells)


def lut4_equivalents(cells: Counter[str]) -> int:
    return cells["LUT4"] + 2 * cells["CCU2C"]  # a carry cell takes up two LUTs


def netlist(module: str, parameters: Mapping[str, int | str]) -> str:
    """One build as flat gates and memories, in Verilog that can stand in for the RTL."""
    fine = "opt -fast -full; techmap; opt -fast; abc; opt -fast"  # synth's, keeping memories
    script = f"{elaborate(module, parameters)}; synth -flatten -run :fine; {fine}"
    text = (yosys(f"{script}; write_verilog -noattr gates.v") / "gates.v").read_text("utf-8")
    # A bench sets parameters, so the netlist must have them, though they no longer do anything.
    declared = ", ".join(f"parameter {name} = {value}" for name, value in parameters.items())
    return text.replace(f"module {module}(", f"module {module} #({declared}) (", 1)
