"""Read Verilog with Yosys, and put its logic in a graph.

Yosys is not left to optimise, because it would choose values for X and for registers that have no
reset. Every X and undriven wire becomes a free input instead.
"""

import itertools
import json
import re
import shlex
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

from requant_tb import paths, tools
from requant_tb.formal.aig import FALSE, TRUE, Aig, Register, Word, extend
from requant_tb.formal.outcome import Deadline, GaveUp

HDL = Path(__file__).resolve().parent / "hdl"

_SLANG = "-j 1 --single-unit --compat vcs --timescale 1ns/1ns --ignore-timing --ignore-assertions"
_SCRIPT = """
    read_slang {slang} --top {top} -f sources.f
    delete t:$print t:$check t:$scopeinfo
    memory_collect; memory_map; bmuxmap; demuxmap
    techmap -max_iter 1 -map undefined.v
    setundef -undriven -anyseq
    async2sync; dffunmap; opt_clean
    techmap t:* t:$mul %d; aigmap t:$_XNOR_; setundef -undriven -anyseq; opt_clean
    setattr -unset src -unset hdlname w:* t:$_AND_ t:$_OR_ t:$_XOR_ t:$_NOT_ t:$_MUX_
    write_json netlist.json
"""
_GATES: dict[str, tuple[str, Callable[..., int]]] = {
    "$_NOT_": ("A", Aig.invert),
    "$_AND_": ("AB", Aig.both),
    "$_OR_": ("AB", Aig.either),
    "$_XOR_": ("AB", Aig.differ),
    "$_MUX_": ("SBA", Aig.choose),
}
_INPUTS = {kind: pins for kind, (pins, _) in _GATES.items()}
_INPUTS |= {"$mul": "AB", "$anyseq": "", "$_DFF_P_": ""}

Forced = Mapping[str, Mapping[int, int]]  # literals for bits of nets, by name and position
Bit = int | str  # Yosys's number for a wire, or "0" or "1"


class Netlist:
    def __init__(
        self, top: str, sources: Sequence[Path], flags: Sequence[str] = (), seconds: float = 600
    ) -> None:
        with tempfile.TemporaryDirectory(dir=paths.cache("work")) as scratch:
            work = Path(scratch)
            (work / "sources.f").write_text("\n".join(_arguments(sources, flags, work)), "utf-8")
            (work / "read.ys").write_text(_SCRIPT.format(slang=_SLANG, top=top))
            shutil.copy(HDL / "undefined.v", work)
            done = Deadline(seconds).run([tools.require("yosys"), "read.ys"], work)
            if done.returncode:
                errors = re.findall(r"[^/\n]*error:.*", done.stdout + done.stderr, re.IGNORECASE)
                raise GaveUp(f"Yosys cannot read the design: {''.join(errors[:1])}")
            self._module = json.loads((work / "netlist.json").read_bytes())["modules"][top]

    @property
    def logic(self) -> object:
        """Equal for two netlists that have the same cells, wired alike."""
        cells = self._module["cells"].values()
        wiring = sorted(repr((x["type"], x["parameters"], x["connections"])) for x in cells)
        return self._module["ports"], wiring, self._initial(Aig(), (), None)

    def build(
        self,
        aig: Aig,
        inputs: Mapping[str, Word],
        forced: Forced | None = None,
        power_up: dict[tuple[str, int], int] | None = None,
    ) -> dict[str, Word]:
        """Add a copy to the graph, and return its ports. Inputs that are not given are free.

        Copies that are given one `power_up` start with the same arbitrary value in registers of
        the same name.
        """
        ports, nets = self._module["ports"], self._module["netnames"]
        values: dict[Bit, int] = {"0": FALSE, "1": TRUE}
        for name, port in ports.items():
            if port["direction"] == "input":
                word = inputs.get(name) or aig.word(len(port["bits"]))
                values.update(zip(port["bits"], word, strict=True))
        drivers = _drivers(self._module["cells"].values(), ports["clk_i"]["bits"])
        if not drivers.keys().isdisjoint(values):
            raise GaveUp("the design drives one of its own inputs")
        replaced = {
            nets[name]["bits"][place]: literal
            for name, bits in (forced or {}).items()
            if name in nets  # Yosys drops a net that nothing reads
            for place, literal in bits.items()
        }
        registers = {}
        for bit in _operands_first(drivers):
            if cell := drivers.get(bit):
                values[bit] = _output(aig, cell, bit, values)
                if cell["type"] == "$_DFF_P_":
                    registers[bit] = values[bit]
            if bit in replaced and isinstance(bit, int):
                values[bit] = replaced[bit]
        initial = self._initial(aig, registers, power_up)
        for bit, literal in registers.items():
            (data,) = drivers[bit]["connections"]["D"]
            aig.registers[literal] = Register(values[data], initial.get(bit))
        return {name: tuple(values[bit] for bit in port["bits"]) for name, port in ports.items()}

    def _initial(
        self, aig: Aig, registers: Iterable[Bit], power_up: dict[tuple[str, int], int] | None
    ) -> dict[Bit, int]:
        names: dict[Bit, tuple[str, int]] = {}
        initial: dict[Bit, int] = {}
        for name, net in sorted(self._module["netnames"].items()):
            names |= {bit: (name, place) for place, bit in enumerate(net["bits"])}
            digits = zip(net["bits"], net["attributes"].get("init", "")[::-1], strict=False)
            initial |= {bit: int(digit) for bit, digit in digits if digit in "01"}
        if power_up is None:
            return initial
        return {bit: power_up.setdefault(names[bit], aig.new()) for bit in registers} | initial


def _arguments(sources: Sequence[Path], flags: Sequence[str], work: Path) -> Iterator[str]:
    """Paths go through links, since the reader would expand a `$` or a `*` in them."""

    def link(number: int, path: Path) -> str:
        (work / f"link{number}{path.suffix}").symlink_to(path.resolve())
        return f"link{number}{path.suffix}"

    for number, flag in enumerate(flags):
        if flag.startswith("-I"):
            flag = f"-I{link(number, Path(flag[2:]))}"
        yield shlex.quote(flag)
    yield from itertools.starmap(link, enumerate(sources, len(flags)))


def _drivers(cells: Iterable[Any], clock: list[Bit]) -> dict[Bit, Any]:
    drivers: dict[Bit, Any] = {}
    for cell in cells:
        kind, pins = cell["type"], cell["connections"]
        if kind not in _INPUTS or pins.get("C", clock) != clock:
            where = cell["attributes"].get("src", "").partition("|")[0]
            raise GaveUp(
                "a proof needs plain logic and registers on the rising edge of one clock, with no "
                f"latch or black box; found a {kind} cell {where and 'at ' + Path(where).name}"
            )
        for bit in pins.get("Y") or pins["Q"]:
            if drivers.setdefault(bit, cell) is not cell:
                raise GaveUp("a wire of the design has more than one driver")
    return drivers


def _operands_first(drivers: Mapping[Bit, Any]) -> list[Bit]:
    needs = {
        bit: [each for pin in _INPUTS[cell["type"]] for each in cell["connections"][pin]]
        for bit, cell in drivers.items()
    }
    try:
        return list(TopologicalSorter(needs).static_order())
    except CycleError:
        raise GaveUp("the design has a combinational loop") from None


def _output(aig: Aig, cell: Any, bit: Bit, values: Mapping[Bit, int]) -> int:
    pins = cell["connections"]
    operands = [[values[each] for each in pins[pin]] for pin in _INPUTS[cell["type"]]]
    if cell["type"] in _GATES:
        return _GATES[cell["type"]][1](aig, *(word[0] for word in operands))
    if cell["type"] == "$mul":
        signed = all(int(cell["parameters"][f"{pin}_SIGNED"], 2) for pin in "AB")
        a, b = (extend(word, len(pins["Y"]), signed) for word in operands)
        return aig.multiply(a, b)[int(pins["Y"].index(bit))]
    literal = aig.new()
    if cell["type"] == "$anyseq":
        aig.undefined.add(literal)
    return literal
