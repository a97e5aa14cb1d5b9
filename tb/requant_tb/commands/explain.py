"""`requant explain`: one case, step by step, under each rounding."""

from typing import Any

import click

import requant
from requant.arguments import limits
from requant.core import checked
from requant_tb.errors import RequantError


class Integer(click.ParamType):  # type: ignore[type-arg]
    name = "integer"

    def convert(self, value: Any, param: Any, ctx: Any) -> int:
        text = str(value).strip().lower()
        try:
            number = int(text, 16 if "x" in text else 10)
        except ValueError:
            self.fail(f"{value!r} is not a decimal or 0x integer")
        # A waveform shows an int32 as eight hex digits.
        return number - (1 << 32) if text.startswith("0x") and number >> 31 == 1 else number


@click.command("explain")
@click.option("--acc", type=Integer(), required=True, help="Numbers are decimal, or hex with 0x.")
@click.option("--multiplier", type=Integer())
@click.option("--shift", type=Integer(), help="-31 to 30; positive is left.")
@click.option("--scale", type=float, help="A real scale, in place of multiplier and shift.")
@click.option("--bias", type=Integer(), default=0)
@click.option("--zero-point", type=Integer(), default=0)
@click.option("--min", "low", type=Integer(), help="The activation's low bound.")
@click.option("--max", "high", type=Integer(), help="The activation's high bound.")
@click.option("--dtype", type=click.Choice(requant.DTYPES), default="int8", show_default=True)
def command(
    acc: int,
    multiplier: Any,
    shift: Any,
    scale: float | None,
    bias: int,
    zero_point: int,
    low: int | None,
    high: int | None,
    dtype: str,
) -> None:
    """Show every step of one case under each rounding."""
    from requant_tb import report
    from requant_tb.batch import Case

    least, most = limits(dtype)
    clamp = least if low is None else low, most if high is None else high
    cases = []
    try:
        for rounding in requant.ROUNDINGS:
            _, _, *operands = checked(
                acc, multiplier, shift, scale, rounding, bias, zero_point, dtype, clamp, None
            )
            cases.append(Case._make([*(each.value for each in operands), rounding, dtype]))
    except (TypeError, ValueError) as error:
        raise RequantError(str(error)) from None
    click.echo(f"{report.operands(cases[0], rounding=False)}\n\n{report.side_by_side(cases)}")
