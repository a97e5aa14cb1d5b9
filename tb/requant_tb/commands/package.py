"""`requant package`: the golden model in SystemVerilog."""

from pathlib import Path

import click

from requant_tb import paths


@click.command("package")
@click.argument("file", required=False, type=click.Path(dir_okay=False, path_type=Path))
def command(file: Path | None) -> None:
    """Write the golden model as a SystemVerilog package.

    It is for scoreboards that cannot call Python. FILE is build/requant_pkg.sv unless given.
    """
    from requant_tb.formal import package

    file = file or paths.output() / "requant_pkg.sv"
    file.write_text(package.text(), "utf-8")
    click.echo(f"Wrote {paths.shown(file)}")
