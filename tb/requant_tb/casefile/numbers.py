"""One cell of a log as an integer. A cell with two readings is refused, never guessed."""

import re
from decimal import Decimal
from typing import NamedTuple

_PREFIXED = re.compile(r"0([xb])([0-9a-f_]+)")
_VERILOG = re.compile(r"([1-9]\d?)? ?'(s?)([bodh]) ?([0-9a-f_]+)")
_UNKNOWN = re.compile(r"(0x|\d*'s?[bodh])?[0-9a-f_]*[xzu?][0-9a-fxzu?_]*")
_GROUPED = re.compile(r"[1-9]\d{0,2}(([\s'\u2019_])\d{3}(\2\d{3})*|([.,])\d{3}(\4\d{3})+)")
_REAL = re.compile(r"\d+([.,]\d*(e[-+]?\d{1,3})?|e[-+]\d{1,3})")
_BASES = {"b": 2, "o": 8, "d": 10, "h": 16, "x": 16}
_WIDTHS = (6, 8, 16, 32, 64)  # what unsized two's complement may be; a shift has 6 bits
_SAY_RADIX = 'write 0x before hex values, or put "(hex)" or "(dec)" after the name of the column'


class Format(NamedTuple):
    """What a column holds."""

    low: int
    high: int
    radix: str | None = None  # "hex" or "dec", where the user has said how to read bare digits
    sign_matters: bool = False  # a narrow port of this kind is usually signed
    commas_group: bool = False  # where commas part the cells, they are no decimal mark


def parse(cell: str, form: Format) -> int:
    """The value of a cell, which may be outside the format's range. Raises ValueError."""
    text = cell.strip().lower().replace("\u2212", "-")
    if not text:
        raise ValueError("is empty")
    if len(text) > 80:
        raise ValueError("is too long for a number")
    if text[0] in "+-":  # a sign makes the digits a magnitude, not a pattern of bits
        return int(f"{text[0]}1") * _unsigned(text[1:], form, pattern=False)
    return _unsigned(text, form, pattern=True)


def _unsigned(text: str, form: Format, pattern: bool) -> int:
    size, signed = "", ""
    if form.radix == "hex" and re.fullmatch(r"[0-9a-f_]+", text):
        base, digits = "h", text
    elif found := _PREFIXED.fullmatch(text):
        base, digits = found.groups()
    elif found := _VERILOG.fullmatch(text):
        size, signed, base, digits = found.groups()
    else:
        return _decimal(text, form)
    digits = digits.replace("_", "")
    try:
        value = int(digits, _BASES[base])
    except ValueError:
        raise ValueError("is not a number") from None
    bits = value.bit_length()
    if size and bits > int(size):
        raise ValueError(f"does not fit its own {size} bits")
    # Leading zeros show that the top bit is not a sign.
    is_top = bits == int(size) if size else bits in _WIDTHS and digits[0] != "0"
    if not pattern or not is_top or (base == "d" and not size):
        return value
    if signed and size:
        return value - (1 << bits)
    if value > form.high:
        return value - (1 << bits) if value - (1 << bits) >= form.low or bits >= 32 else value
    if size and base != "d" and form.sign_matters:
        raise ValueError(f"may be {value} or {value - (1 << bits)}; use {size}'s{base}, or decimal")
    return value


def _decimal(text: str, form: Format) -> int:
    if text.isdecimal():
        if text[0] == "0" and int(text) > 9 and not form.radix:
            raise ValueError(f"may be decimal or hex; {_SAY_RADIX}")
        return int(text)
    if _GROUPED.fullmatch(text):
        return int(re.sub(r"\D", "", text))
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text):
        if form.commas_group and "," in text:
            return int(text.replace(",", ""))
        raise ValueError("may have a decimal mark or a thousands separator; save plain digits")
    if _REAL.fullmatch(text):
        number = Decimal(text.replace(",", "."))
        if number and int(number.as_tuple().exponent) > 0:
            raise ValueError("has lost its low digits, as in a spreadsheet; save all the digits")
        if number != int(number):
            raise ValueError("is not a whole number")
        return int(number)
    if re.fullmatch(r"[0-9a-f]+", text):
        raise ValueError(f"is not decimal; {_SAY_RADIX}")
    if text != "0x" and _UNKNOWN.fullmatch(text):
        raise ValueError("has unknown (x or z) bits; log only the cycles with a valid result")
    raise ValueError("is not a number")
