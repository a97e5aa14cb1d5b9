"""`requant identify`: the diagnosis, from a log of inputs and results."""

import json
from pathlib import Path

import click
from click.core import ParameterSource

from requant_tb.commands import _options
from requant_tb.errors import RequantError


@click.command()
@click.argument("log", type=click.Path(path_type=Path))
@_options.rounding
@_options.dtype
@_options.shift_style
@click.option(
    "--radix",
    type=click.Choice(["dec", "hex"], case_sensitive=False),
    help="How to read digits with no prefix. Use hex for a log printed with %h.",
)
@_options.as_json
@click.pass_context
def command(
    ctx: click.Context,
    log: Path,
    rounding: str,
    dtype: str,
    shift_style: str,
    radix: str | None,
    as_json: bool,
) -> None:
    """Check a log of inputs and results, and name the rule behind it.

    LOG is a CSV or npz file with the columns acc, multiplier, shift and out, in any order. It may
    also have bias, zero_point, min, max, relu, rounding and dtype. Values are decimal or hex.
    """
    from requant import DTYPES
    from requant_tb import casefile
    from requant_tb.diagnosis.logs import Identification

    def is_given(option: str) -> bool:
        return ctx.get_parameter_source(option) is not ParameterSource.DEFAULT

    cases = casefile.load(log, rounding=rounding, dtype=dtype, shift_style=shift_style, radix=radix)
    if is_given("rounding"):
        cases = cases._replace(batch=cases.batch.replace(rounding=rounding))
    if is_given("dtype") and (other := cases.batch.dtype != DTYPES.index(dtype)).any():
        at = int(other.argmax())
        found = cases.batch.case(at).dtype
        raise RequantError(f"{log}: {cases.locate(at)}: dtype is {found}, but --dtype is {dtype}")
    result = Identification(log, cases, shift_style)
    click.echo(json.dumps(result.as_json()) if as_json else result)
    ctx.exit(1 if result.mismatches else 0)
