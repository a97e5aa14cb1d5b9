"""The ways that hardware writes a shift, and their relation to the model's."""

from typing import Any

# name: (origin, direction), so that a design's value is origin + direction * the model's shift
STYLES = {
    "left": (0, 1),  # positive means left, as in TFLite and the model
    "right": (0, -1),  # positive means right, as in Compute Library
    "total": (31, -1),  # the whole right shift of the product, as in TOSA
}


def from_model(shift: Any, style: str) -> Any:
    """The value that a design of this style takes for the model's `shift`: an int or an array."""
    origin, direction = STYLES[style]
    return origin + direction * shift


def to_model(value: Any, style: str) -> Any:
    origin, direction = STYLES[style]
    return (value - origin) * direction


def port_range(style: str) -> tuple[int, int]:
    """The values that stand for the model's shifts."""
    from requant.arguments import SHIFT_MAX, SHIFT_MIN  # not above: `--help` needs only STYLES

    low, high = sorted(from_model(end, style) for end in (SHIFT_MIN, SHIFT_MAX))
    return low, high
