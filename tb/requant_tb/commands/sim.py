"""`requant sim`: the cocotb regression of our own unit."""

import json
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from requant_tb import paths
from requant_tb.commands import _options
from requant_tb.errors import RequantError

if TYPE_CHECKING:
    from requant_tb.batch import Batch


@click.command("sim")
@click.option(
    "--seed", type=click.IntRange(0), default=1, envvar="COCOTB_RANDOM_SEED", show_default=True
)
@click.option(
    "--test",
    default="",
    envvar="COCOTB_TEST_FILTER",
    help="Run only the tests whose JOB.TEST matches this regular expression.",
)
@click.option("--waves", is_flag=True, envvar="WAVES", help="Record every signal of the whole run.")
@click.option("--simulator", type=click.Choice(["verilator", "icarus"]), default="verilator")
@click.option(
    "--size",
    type=click.FloatRange(0, 100, min_open=True),
    help="Scale the number of cases.  [default: 1; 0.05 on Icarus]",
)
@click.option(
    "--vectors",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Run the cases of this CSV or npz file instead. --rounding and --dtype are its defaults.",
)
@_options.rounding
@_options.dtype
@click.option(
    "--rtl",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="Take the unit's .v files from this folder.",
)
@_options.as_json
def command(
    test: str,
    size: float | None,
    vectors: Path | None,
    rounding: str,
    dtype: str,
    as_json: bool,
    **options: Any,
) -> None:
    """Run the cocotb regression of the Verilog unit."""
    from tabulate import tabulate

    from requant_tb.regression import protocol, run

    batch, disagreement = _read(vectors, rounding, dtype) if vectors else (None, (0, ""))
    size = size or (1 if options["simulator"] == "verilator" else 0.05)
    folder = paths.output("sim")
    tasks = run.select(test, folder, batch, size=size, **options)
    count = sum(len(task.tests) for task in tasks)
    click.echo(f"Running {count} tests on {len(tasks)} builds, seed {options['seed']}", err=True)
    results = run.run(tasks, folder)

    rows = [
        (
            task.job.name,
            len(outcomes),
            sum(outcome.scoreboard.cases for outcome in outcomes),
            sum(outcome.scoreboard.mismatches or bool(outcome.error) for outcome in outcomes),
        )
        for task, outcomes in results
    ]
    tests, cases, mismatches = (sum(int(row[n]) for row in rows) for n in (1, 2, 3))
    mismatches += disagreement[0]
    summary = {"cases": cases, "mismatches": mismatches, "tests": tests, "seed": options["seed"]}
    text = [tabulate(rows, ("job", "tests", "results", "mismatches"), intfmt=","), disagreement[1]]
    if failed := run.first_failure(results):
        report, summary["stage"] = run.report(*failed)
        text.append(report)
    else:
        coverage = protocol.coverage(each for _, outcomes in results for each in outcomes)
        summary |= {"bins": len(coverage.bins), "empty_bins": len(coverage.holes)}
        text.append(f"Functional coverage: {coverage}")
    if options["waves"]:
        text.append(f"Waves of the whole run: {paths.shown(folder)}/JOB/dump.*")
    verdict = "FAIL" if mismatches else "PASS"
    text.append(f"{verdict}: {cases:,} results, {mismatches:,} mismatches, seed {options['seed']}")
    click.echo("\n\n".join(filter(None, text)), err=as_json)
    if as_json:
        click.echo(json.dumps(summary))
    sys.exit(bool(mismatches))


def _read(path: Path, rounding: str, dtype: str) -> tuple["Batch", tuple[int, str]]:
    """The cases, and how many of the file's own results are not the model's, with the first."""
    from requant_tb import casefile, scoreboard
    from requant_tb.drivers import Observed

    batch, out = casefile.read(path, rounding=rounding, dtype=dtype)
    if not len(batch):
        raise RequantError(f"{path} holds no cases")
    if out is None or not (failure := scoreboard.compare(batch, Observed(out))):
        return batch, (0, "")
    text = (
        f"The `out` column of {path} (shown as the design) is not what the model gives.\n{failure}"
    )
    return batch, (
        failure.mismatches,
        f"{text}\n\nTo name its rule: requant identify {shlex.quote(str(path))}",
    )
