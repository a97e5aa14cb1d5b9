"""What a port's name says about it."""

import re

from requant_tb.batch import OPERANDS
from requant_tb.check.ports import Pin

CONTROLS = ("clock", "reset", "enable", "start", "in_valid", "out_ready")
INPUTS = (*CONTROLS, *OPERANDS, "relu")
OUTPUTS = ("in_ready", "out_valid", "done", "out")
ROLES = (*INPUTS, *OUTPUTS)

_VALID = r"[ito]?(valid|vld)(in|out|i|o)?|val|dv|v|vin|vout"
_READY = r"[ito]?(ready|rdy)(in|out|i|o)?"
_ENABLE = r"en|ena|enable|ce|cke|clken|aclken"
_RELU = r"relu(en)?"
_RESET = r"(a|s|n|p|h|i|sys)?(rst|reset)(n|b|l|x|ni)?"
_DATA = r"t?data(in|out)?|din|dout|value|val|result|res|payload|bits"
# Words that say only which way a port goes, or how it is stored.
_FILLER = r"i|o|in|out|inp|input|output|io|s|axis|cfg|reg|r|d|vec|flat|int|signed|pipe|ap|n"
_FLAG = r"err|error|sat|saturated|ovf|overflow|dbg|debug|t?last|busy|idle"
_SIDEBAND = (
    r"t?(id|user|keep|strb|dest)|idx|index|tag|meta|mask|count|cnt|addr|sel|len|flags?|status|state"
    rf"|we|wr|load|{_FLAG}"
)
_OTHER_STREAM = r"cfg|config|params?|prm|bias|scale|mult|shift|weights?|wr|axil?"

# The first role with a word that matches wins: `relu_max` is a bound, `scale_shift` a shift.
_OPERANDS = {
    "min": r"(q|act|out|clamp|clip)?min(imum|val)?|lo|lower",
    "max": r"(q|act|out|clamp|clip)?max(imum|val)?|hi|upper",
    "shift": r"(q|r|l|right|left|out)?(shift|shft)(s|r|amt)?|shamt|sh|shr|rsh|exp|exponent",
    "zero_point": r"(o|q|y|out)?zp(o|out|t)?|zero(point)?|z|zo|zy|(out)?offset|off",
    "multiplier": r"q?(mult|mul|multiplier)s?|q?scales?|mantissa|mant|qm",
    "bias": r"bias(es)?",
    "acc": r"acc(s|in|um|umulator|umulators)?|p?sums?|mac",
}
_INPUT_FLAGS = {
    "reset": _RESET,
    "clock": r"[a-z]{0,3}clk(in)?|clock|ck",
    "in_valid": _VALID,
    "out_ready": _READY,
    "start": r"start|go",
}
_OUTPUT_FLAGS = {"out_valid": _VALID, "in_ready": _READY, "done": r"done|finish(ed)?"}


def words(name: str) -> list[str]:
    """`iAccData0` and `i_acc_data_0` are both i, acc, data. `RSTn` is one word."""
    found = re.findall(r"[A-Z]+Tn|[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)
    return [each.lower() for each in found]


def has(name: str, pattern: str) -> bool:
    return any(re.fullmatch(pattern, word) for word in words(name))


def _only(name: str, pattern: str) -> bool:
    """Apart from filler, the name has no other words."""
    return all(re.fullmatch(f"{pattern}|{_FILLER}", word) for word in words(name))


def role(pin: Pin) -> str | None:
    """The role that a name and a width point to."""
    name = pin.name.rpartition(".")[2]
    if not pin.port.is_input:
        if pin.width == 1:
            return None if has(name, _OTHER_STREAM) else _first(name, _OUTPUT_FLAGS)
        # Any other wide output might be the result, so two of them are a question.
        is_sideband = has(name, _SIDEBAND) and not (has(name, "sat|saturated") and has(name, _DATA))
        is_sideband |= has(name, "ch|chan|channel") and _only(name, "ch|chan|channel")
        return "out" if pin.width >= 8 and not is_sideband else None
    if has(name, _RELU) and "relu6" not in name.lower().replace("_", "") and pin.width < 8:
        return "relu" if _only(name, f"{_RELU}|{_ENABLE}|do|use|apply|has|is|on|flag|q") else None
    if pin.width == 1:
        if has(name, _ENABLE):
            return "enable" if _only(name, f"{_ENABLE}|clk|clock") else None
        return None if has(name, _OTHER_STREAM) else _first(name, _INPUT_FLAGS)
    return None if has(name, _SIDEBAND) else _operand(name, pin.width)


def _operand(name: str, width: int) -> str | None:
    found = _first(name, _OPERANDS)
    if found == "zero_point" and has(name, r"input|weights?|filter|w|x"):
        return None  # another tensor's
    if found:
        return found
    if has(name, "m") and _only(name, r"m|q|quant|requant|rq"):
        return "multiplier"
    if has(name, "n") and _only(name, "n") and width <= 8:
        return "shift"  # the M0 and n of M = M0 * 2^-n
    return "acc" if width >= 16 and _only(name, f"{_DATA}|x|conv") else None


def _first(name: str, patterns: dict[str, str]) -> str | None:
    return next((found for found, pattern in patterns.items() if has(name, pattern)), None)


def is_unknown_flag(pin: Pin) -> bool:
    return not pin.port.is_input and pin.width == 1 and not has(pin.name, _FLAG)


def is_reset(name: str) -> bool:
    return has(name, _RESET)


def is_active_low(name: str) -> bool:
    """Also true of `busy`, which is ready upside down."""
    return has(name, r"n|ni|no|b|l|busy|a?n(rst|reset)|[a-z]{0,3}(rst|reset)(n|b|l|x|ni)")


def shift_style(name: str) -> str | None:
    if has(name, "total"):
        return "total"
    if has(name, r"right|r(ight)?(shift|shft|sh)|shr|shiftr"):
        return "right"
    return "left" if has(name, r"left|l(eft)?(shift|shft)") else None
