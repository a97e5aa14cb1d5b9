"""`requant vectors`: constructed cases with their results, for another simulator or silicon."""

from dataclasses import replace
from pathlib import Path

import click

from requant_tb import paths
from requant_tb.commands import _options


@click.command()
@click.argument("targets", metavar="[FILE]...", nargs=-1, type=click.Path(path_type=Path))
@click.option(
    "--count",
    type=click.IntRange(1, 5_000_000),  # so that every format stays within the reader's limits
    default=20_000,
    show_default=True,
    help="How many cases.",
)
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@_options.rounding
@_options.dtype
@_options.shift_style
@_options.ranges
@click.option(
    "--beyond-runtime",
    is_flag=True,
    help="Also write what no runtime produces: any multiplier, and overflows of int32.",
)
def command(
    targets: tuple[Path, ...],
    count: int,
    seed: int,
    rounding: str,
    dtype: str,
    shift_style: str,
    ranges: _options.Ranges,
    beyond_runtime: bool,
) -> None:
    """Write constructed cases with their expected results.

    The end of each FILE picks its format: .csv, .npz, .h for C, or .v for a self-checking bench
    with its $readmemh files. A folder gets all four. The default is build/vectors.
    """
    from requant_tb import casefile, stimulus, vectors
    from requant_tb.casefile.formats import FORMATS
    from requant_tb.casefile.writer import check_name

    space = stimulus.Space() if beyond_runtime else stimulus.RUNTIME
    space = replace(space, roundings=(rounding,), dtypes=(dtype,))
    space = vectors.narrowed(space, ranges, shift_style)
    files = []
    for target in targets or [paths.output("vectors")]:
        is_folder = target.is_dir() or not target.suffix
        files += [target / f"vectors{suffix}" for suffix in FORMATS] if is_folder else [target]
    for file in files:
        check_name(file)
    batch = vectors.choose(space, count, seed)
    click.echo(
        f"Cases: {len(batch):,} ({rounding}, {dtype}, shift style {shift_style}, seed {seed})"
    )
    for file in files:
        *data, _ = casefile.write(file, batch, shift_style=shift_style)
        click.echo(f"  {file}" + f" and {len(data)} .hex files" * bool(data))
