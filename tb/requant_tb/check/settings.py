"""What a user says about a design. Whatever is None is found out."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from requant_tb.errors import RequantError

IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9_$]*")
_VALUE = re.compile(r"""-?\d[\d_]*(\.\d+)?|\d*'s?[bodh][0-9a-f_]+|"[^"\\`\n]*\"""", re.I | re.A)
_NOT_VERILOG = (".vhd", ".vhdl", ".f", ".c", ".cc", ".cpp", ".cxx", ".o", ".a", ".so")


@dataclass(frozen=True)
class Settings:
    files: tuple[Path, ...]
    top: str
    rounding: str = "double"
    dtype: str = "int8"
    strict: bool = False  # the verdict also covers what no runtime produces
    ports: Mapping[str, str] = field(default_factory=dict)  # by role
    ties: Mapping[str, int] = field(default_factory=dict)  # by port
    ranges: Mapping[str, tuple[int, int]] = field(default_factory=dict)  # by role
    params: Mapping[str, str] = field(default_factory=dict)
    defines: Mapping[str, str] = field(default_factory=dict)
    includes: tuple[Path, ...] = ()
    shift_style: str | None = None
    reset_active: str | None = None
    latency: int | None = None
    lanes: int | None = None
    held: tuple[str, ...] | None = None
    setup: int = 0
    shared: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        for name in (*self.params, *self.defines):
            if not IDENTIFIER.fullmatch(name):
                raise RequantError(f"{name!r} is not the name of a Verilog parameter or macro")
        for name, value in self.params.items():
            if not _VALUE.fullmatch(value):
                raise RequantError(
                    f"--param {name}={value}: give a number, a literal like 8'hff, "
                    "or a string in double quotes"
                )
        for path in self.files:
            if path.suffix.lower() in _NOT_VERILOG:
                raise RequantError(f"{path}: give Verilog or SystemVerilog source files")

    def sources(self) -> tuple[Path, ...]:
        """Each file once, and packages first, as the compiler needs them."""
        unique = dict.fromkeys(path.resolve() for path in self.files)
        package = re.compile(rb"^\s*package\s+\w+\s*;", re.MULTILINE)
        return tuple(sorted(unique, key=lambda path: not package.search(path.read_bytes())))

    def flags(self) -> tuple[str, ...]:
        folders = dict.fromkeys([*self.includes, *(path.parent for path in self.files)])
        return (
            *(f"-I{folder.resolve()}" for folder in folders),
            *(f"-D{name}={value}" for name, value in self.defines.items()),
        )
