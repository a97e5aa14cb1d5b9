"""`requant conformance`."""

from pathlib import Path

import click

from requant_tb.errors import RequantError


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.pass_context
def command(ctx: click.Context, folder: Path) -> None:
    """Check the library against recorded answers.

    Every case of every file in FOLDER is run. A mismatch, an unknown file and an empty folder all
    fail.
    """
    from tabulate import tabulate

    from requant_tb.conformance import check_folder

    rows = check_folder(folder)
    table = [
        (row.file, row.upstream, row.cases, row.mismatches, verdict)
        for row in rows
        for verdict in ["ERROR" if row.error else "FAIL" if row.mismatches else "ok"]
    ]
    click.echo(tabulate(table, ["file", "recorded from", "cases", "mismatches", ""], intfmt=","))
    for row in rows:
        if row.mismatches:
            click.echo(f"\n{row.file}: {row.first_mismatch}")
    if errors := [f"{row.file}: {row.error}" for row in rows if row.error]:
        raise RequantError(
            "\n  ".join([f"{len(errors)} of {len(rows)} files were not checked", *errors])
        )
    cases, mismatches = sum(row.cases for row in rows), sum(row.mismatches for row in rows)
    verdict = "FAIL" if mismatches else "PASS"
    click.echo(f"\n{verdict}: {len(rows)} files, {cases:,} cases, {mismatches:,} mismatches")
    ctx.exit(1 if mismatches else 0)
