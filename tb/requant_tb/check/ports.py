"""A module's ports, from Verilator's own description of the design."""

import json
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from requant_tb import build, paths, tools
from requant_tb.check.settings import Settings
from requant_tb.errors import RequantError

Node = dict[str, Any]
_TWO_STATE = ("bit", "byte", "shortint", "int", "longint")
_WRAP = "Check a small wrapper that has plain ports."
_NOT_BITS = ("real", "shortreal", "realtime", "string", "chandle", "event")


class Port(NamedTuple):
    name: str
    is_input: bool
    width: int  # of all its elements together
    unpacked: int = 0  # the number of elements, if it is an unpacked array
    element: str = ""  # and then their type, which a connection has to repeat
    indices: str = ""


class Pin(NamedTuple):
    """Bits that can take a role: a whole port, a member of a packed struct, or a slice."""

    name: str
    port: Port
    lsb: int
    width: int
    signed: bool = False
    elements: int = 0  # if it is an array, whose element 0 is at `lsb` unless `reversed`
    reversed: bool = False
    first: int | None = None  # the index of the bit at `lsb`, if it can be sliced

    def slice(self, name: str, high: int, low: int) -> "Pin":
        if self.first is None or not self.first <= low <= high < self.first + self.width:
            raise RequantError(f"{name} is not a [HIGH:LOW] slice of a plain vector")
        return Pin(name, self.port, self.lsb + low - self.first, high - low + 1, first=low)


def read(settings: Settings) -> list[Pin]:
    with tempfile.TemporaryDirectory(dir=paths.cache("work")) as scratch:
        tree = Path(scratch, "tree.json")
        command = [tools.require("verilator"), "--json-only", "--Mdir", scratch, *build.LENIENT]
        command += ["--json-only-output", str(tree), "--top-module", settings.top]
        command += [f"-G{name}={value}" for name, value in settings.params.items()]
        try:
            # Of two modules with one name Verilator would take the first, perhaps the wrong one.
            build.run(command, ["-Werror-MODDUP", *settings.flags()], settings.sources())
        except RequantError as error:
            if "--top-module" in str(error):
                raise RequantError(_no_such_module(settings)) from None
            if "Interfaced port on top level" in str(error):
                raise RequantError(f"{settings.top} has an interface port. {_WRAP}") from None
            raise
        netlist = json.loads(tree.read_text(errors="replace"))
    types = _Types(netlist)
    top = next(each for each in netlist["modulesp"] if each["type"] == "MODULE")
    ports = [each for each in top.get("stmtsp", []) if each["type"] == "VAR"]
    return [pin for each in ports if each["direction"] != "NONE" for pin in types.pins(each)]


def _no_such_module(settings: Settings) -> str:
    texts = (path.read_text(errors="replace") for path in settings.sources())
    names = [name for text in texts for name in re.findall(r"(?m)^\s*module\s+(\w+)", text)]
    found = ", ".join(names[:12]) + ", ..." * (len(names) > 12) or "no module"
    return f"--top {settings.top}: there is no such module. The files define {found}"


class _Types:
    def __init__(self, netlist: Node) -> None:
        self._nodes: dict[str, Node] = {}
        pending = [netlist]
        while pending:
            node = pending.pop()
            if node["type"].endswith("DTYPE"):
                self._nodes[node["addr"]] = node
            pending += (child for each in node.values() if isinstance(each, list) for child in each)

    def pins(self, variable: Node) -> Iterator[Pin]:
        name, kind = variable["name"], self._resolved(variable["dtypep"])
        is_array = kind["type"] == "UNPACKARRAYDTYPE"
        count = _length(kind["declRange"]) if is_array else 0
        width = (
            self._width(self._resolved(kind["refDTypep"])) * count if count else self._width(kind)
        )
        if not width:
            raise RequantError(
                f"the port {name} is not a vector, a packed struct or an array of those. {_WRAP}"
            )
        # An inout is most often a supply pin. It is asked about, like any input with no role.
        is_input = variable["direction"] != "OUTPUT"
        port = Port(name, is_input, width)
        if is_array:
            element = self._resolved(kind["refDTypep"])
            base = "bit" if element.get("keyword") in _TWO_STATE else "logic"
            port = port._replace(
                unpacked=count,
                element=f"{base}{' signed' * bool(element.get('signed'))} [{width // count - 1}:0]",
                indices=f"[0:{count - 1}]" if _ascends(kind["declRange"]) else f"[{count - 1}:0]",
            )
        return self._parts(Pin(name, port, 0, width), kind)

    def _parts(self, pin: Pin, kind: Node) -> Iterator[Pin]:
        if kind["type"] == "STRUCTDTYPE":
            lsb = pin.lsb + pin.width
            for member in kind["membersp"]:
                inner = self._resolved(member["dtypep"])
                lsb -= (width := self._width(inner))
                yield from self._parts(
                    Pin(f"{pin.name}.{member['name']}", pin.port, lsb, width), inner
                )
        elif "declRange" in kind:
            element = self._resolved(kind["refDTypep"])
            yield pin._replace(
                signed=bool(kind.get("signed") or element.get("signed")),
                elements=_length(kind["declRange"]) * (self._width(element) > 1),
                reversed=kind["type"] == "PACKARRAYDTYPE" and _ascends(kind["declRange"]),
            )
        else:
            ends = kind.get("range", "0:0")
            first = None if _ascends(ends) else _ends(ends)[1]
            yield pin._replace(signed=bool(kind.get("signed")), first=first)

    def _resolved(self, address: str) -> Node:
        kind = self._nodes[address]
        if kind["type"] in ("REFDTYPE", "ENUMDTYPE", "MEMBERDTYPE", "PARAMTYPEDTYPE"):
            return self._resolved(kind.get("refDTypep") or kind["dtypep"])
        return kind

    def _width(self, kind: Node) -> int:
        """0 for anything that is not packed bits."""
        if kind["type"] == "BASICDTYPE":
            return 0 if kind["keyword"] in _NOT_BITS else _length(kind.get("range", "0:0"))
        if kind["type"] == "PACKARRAYDTYPE":
            return _length(kind["declRange"]) * self._width(self._resolved(kind["refDTypep"]))
        if not kind.get("packed"):
            return 0
        widths = [self._width(self._resolved(each["dtypep"])) for each in kind["membersp"]]
        return sum(widths) if kind["type"] == "STRUCTDTYPE" else max(widths)


def _ends(text: str) -> list[int]:
    return [int(end) for end in text.strip("[]").split(":")]


def _length(text: str) -> int:
    left, right = _ends(text)
    return abs(left - right) + 1


def _ascends(text: str) -> bool:
    left, right = _ends(text)
    return left < right
