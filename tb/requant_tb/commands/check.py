"""`requant check`: does a user's requantizer match, and if not, what does it do?"""

import json
import shlex
import sys
from pathlib import Path
from typing import Any

import click

from requant_tb.commands import _design, _options


def _count(ctx: click.Context, param: click.Parameter, text: str) -> int:
    try:
        count = float(text.replace(",", ""))
    except ValueError:
        count = 0.0
    if not (1 <= count <= 1e15 and count.is_integer()):
        raise click.BadParameter(
            f"{text!r}: give a whole number from 1 to 1e15, like 500000 or 1e9"
        )
    return int(count)


@click.command()
@click.argument("files", nargs=-1, type=_design.FILE)
@_design.options
@_options.rounding
@_options.dtype
@click.option("--strict", is_flag=True, help="Also fail on inputs that no runtime produces.")
@click.option(
    "--count",
    metavar="N",
    callback=_count,
    default="2e6",
    show_default=True,
    help="Cases to run. About 200,000 always are.",
)
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@click.option("--jobs", "-j", type=click.IntRange(1, 1024), help="[default: one for each core]")
@click.option("--scheduler", metavar="ADDRESS", help="Run the shards on this Dask cluster.")
@click.option("--prove", is_flag=True, help="Then prove it for every input in the ranges.")
@click.option(
    "--prove-seconds", type=click.FloatRange(0, min_open=True), default=60, show_default=True
)
@click.option(
    "--html", type=click.Path(dir_okay=False, path_type=Path), help="Write the report as a page."
)
@_options.as_json
def command(
    files: tuple[Path, ...],
    count: int,
    seed: int,
    jobs: int | None,
    scheduler: str | None,
    prove: bool,
    prove_seconds: float,
    html: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Check your own requantizer against the golden model, with no bench to write.

    \b
    Roles: clock reset enable start in_valid in_ready out_valid out_ready done
           acc bias multiplier shift zero_point min max relu out
    """
    from requant_tb.check import connect, summary
    from requant_tb.check.verdict import Effort, judge

    target = connect(_design.settings(files, options))
    click.echo(f"{target.text()}\n", err=as_json)
    effort = Effort(count, seed, jobs, scheduler, prove_seconds if prove else None)
    verdict = judge(target, effort, replay=shlex.join(["requant", *sys.argv[1:]]))
    click.echo(summary.text(verdict), err=as_json)
    if html:
        summary.write_page(verdict, html)
    if as_json:
        click.echo(json.dumps(summary.as_json(verdict)))
    sys.exit(verdict.status)
