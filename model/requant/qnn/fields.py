"""Fields of a JSON entry, as exporters and people spell them."""

from typing import Any

from requant.arguments import refuse

BLOCKS = "block encodings (per-block, LPBQ, vector) are not supported"


def whole(name: str, value: Any) -> int:
    """Offsets are often written as floats, such as -102.0."""
    if type(value) is not int and not (type(value) is float and value.is_integer()):
        raise ValueError(f"{name} is {value!r:.60}; it must be a whole number")
    return int(value)


def bitwidth(name: str, value: Any) -> int:
    bits = whole(name, value)
    refuse(name, value, not 1 <= bits <= 32, "in 1..32")
    return bits


def flag(name: str, value: Any) -> bool:
    """AIMET 0.6.1 writes the strings "True" and "False"."""
    if (text := str(value).lower()) not in ("true", "false"):
        raise ValueError(f"{name} is {value!r:.60}; it must be true or false")
    return text == "true"


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def shared(name: str, values: list[Any]) -> Any:
    """The value of a field that every channel repeats."""
    if not values:
        raise ValueError("it has no channels")
    for each in values:
        if each != values[0]:
            raise ValueError(f"its channels differ in {name}: {values[0]!r} and {each!r}")
    return values[0]
