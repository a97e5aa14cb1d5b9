"""Write the C header and the data sheet's register table from `registers`.

Run `python -m requant_tb.register_files` in a checkout after changing a register.
"""

import re
from pathlib import Path

from tabulate import tabulate

from requant_tb import paths, unit
from requant_tb.registers import REGISTERS, Field, Register

HEADER = paths.RTL / "requant_registers.h"


def header() -> str:
    lines = [
        "/* Byte offsets and fields of requant_axis. Written by requant_tb.register_files. */",
        "#ifndef REQUANT_REGISTERS_H",
        "#define REQUANT_REGISTERS_H",
    ]
    codes = {"ROUNDING": unit.ROUNDINGS, "DTYPE": unit.DTYPES}
    for register in REGISTERS:
        name, offset = f"REQUANT_{register.name}", f"0x{register.address:04x}u"
        lines += ["", f"/* {register.meaning} */"]
        if register.per_channel:
            lines.append(f"#define {name}(channel) ({offset} + 4u * (channel))")
        else:
            lines.append(f"#define {name} {offset}")
        for field in register.fields:
            lines.append(f"#define {name}_{field.name}_LSB {field.lowest_bit}")
            lines.append(f"#define {name}_{field.name}_MASK 0x{field.mask:08x}u")
        for code, choice in enumerate(codes.get(register.name, ())):
            lines.append(f"#define {name}_{choice.upper()} {code}u")
    return "\n".join([*lines, "", "#endif", ""])


def _bits(field: Field) -> str:
    highest = f"{field.lowest_bit + field.width - 1}:" if field.width > 1 else ""
    return f"`{field.name}[{highest}{field.lowest_bit}]`"


def _row(register: Register) -> list[str]:
    return [
        f"0x{register.address:04x}" + " + 4·channel" * register.per_channel,
        register.name,
        register.access,
        "" if register.reset is None else f"{register.reset:#x}",
        " ".join([*map(_bits, register.fields), register.meaning]),
    ]


def with_table(page: str) -> str:
    """The page, with its table that starts with "Offset" brought up to date."""
    headers = ["Offset", "Register", "Access", "Reset", "Contents"]
    table = tabulate(map(_row, REGISTERS), headers, "github", disable_numparse=True)
    table = re.sub("-{4,}", "---", re.sub(" +", " ", table))  # no padding, as on the other pages
    return re.sub(r"^\| Offset .*(\n\|.*)*", lambda _: table, page, flags=re.MULTILINE)


if __name__ == "__main__":
    datasheet = Path("docs/datasheet.md")
    datasheet.write_text(with_table(datasheet.read_text("utf-8")), "utf-8")
    HEADER.write_text(header(), "utf-8")
