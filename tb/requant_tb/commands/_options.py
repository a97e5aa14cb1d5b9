"""Options that mean the same in several commands."""

import click

from requant import DTYPES, ROUNDINGS
from requant_tb.shifts import STYLES

Ranges = dict[str, tuple[int, int]]

rounding = click.option(
    "--rounding",
    type=click.Choice(ROUNDINGS, case_sensitive=False),
    default="double",
    show_default=True,
    help="The rounding that is wanted.",
)
dtype = click.option(
    "--dtype",
    type=click.Choice(DTYPES, case_sensitive=False),
    default="int8",
    show_default=True,
    help="The type of the result.",
)
shift_style = click.option(
    "--shift-style",
    type=click.Choice(list(STYLES), case_sensitive=False),
    default="left",
    show_default=True,
    help="A positive shift goes left, goes right, or is the total right shift with the 31.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def _ranges(ctx: click.Context, param: click.Parameter, texts: tuple[str, ...]) -> Ranges:
    found = {}
    for text in texts:
        role, _, ends = text.partition("=")
        try:
            low, high = (int(end, 0) for end in ends.split(".."))
        except ValueError:
            raise click.BadParameter(f"{text!r} is not like acc=-1000..1000") from None
        found[role.strip().lower()] = low, high
    return found


ranges = click.option(
    "--range",
    "ranges",
    multiple=True,
    metavar="ROLE=LOW..HIGH",
    callback=_ranges,
    help="Keep an operand inside a range. A shift's is in its own style.",
)
