"""`requant signoff`: every figure of our own unit's verification, in one report."""

import secrets
import shutil
import sys

import click

from requant_tb import paths

STAGES = ("coverage", "mutants", "proofs", "icarus", "seeds", "bulk")


@click.command("signoff")
@click.option("--only", type=click.Choice(STAGES), multiple=True, help="Run just these stages.")
@click.option("--seed", type=click.IntRange(0), help="The first seed.  [default: a fresh one]")
def command(only: tuple[str, ...], seed: int | None) -> None:
    """Measure coverage, kill mutants, run seeds and proofs, and write build/signoff/report.html.

    Exits 1 if a target is missed, and 2 if none is but a stage did not run to its end.
    """
    from requant_tb.signoff import run
    from requant_tb.signoff.stage import Settings

    shutil.rmtree(paths.output("signoff"))  # a run that is cut short must not leave an older pass
    seed = 100 * secrets.randbelow(10_000_000) if seed is None else seed
    settings = Settings(paths.output("signoff"), seed)
    report = run.run(settings, only or STAGES, click.echo)
    click.echo(f"\nReport: {paths.shown(report.page)}\n{report.verdict}: {report.headline}")
    sys.exit({"PASS": 0, "FAIL": 1, "INCOMPLETE": 2}[report.verdict])
