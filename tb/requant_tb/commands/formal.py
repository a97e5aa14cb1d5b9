"""`requant formal`: prove our unit equal to the golden model."""

import json
import os
import re
import sys
import time
from typing import Any

import click

from requant_tb import paths
from requant_tb.errors import RequantError


@click.command("formal")
@click.option("--only", metavar="REGEX", default="", help="Run the proofs whose names match.")
@click.option(
    "--jobs", type=click.IntRange(1), default=os.cpu_count(), help="Proofs to run at once."
)
@click.option(
    "--seconds",
    type=click.FloatRange(0, min_open=True),
    default=480,
    show_default=True,
    help="When to give up on one proof.",
)
def command(only: str, jobs: int, seconds: float) -> None:
    """Prove the lane and the top, and write build/formal/results.json.

    Exits 1 if a claim is false. Exits 2 if a solver gives up, a cover is not met or a planted
    fault is not caught.
    """
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    from tqdm import tqdm

    from requant_tb import tools
    from requant_tb.formal import suite

    every = [*suite.proofs()]
    try:
        names = [name for name in every if re.search(only, name)]
    except re.error as error:
        raise RequantError(f"--only {only!r} is no regular expression: {error}") from error
    if not names:
        raise RequantError(f"no proof matches {only!r}; there are {', '.join(every)}")
    file = paths.output("formal") / "results.json"
    file.unlink(missing_ok=True)  # a run that is cut short must not leave an older pass
    tools.require("yosys")
    start = time.monotonic()
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn")) as pool:
        running = pool.map(suite.run, names, [seconds] * len(names))
        rows = [*tqdm(running, total=len(names), unit="proof", disable=None)]
    rows.sort(key=lambda row: row["name"])
    results = {
        "passed": all(row["passed"] for row in rows),
        "complete": names == every,
        "seconds": round(time.monotonic() - start, 1),
        "assumptions": suite.ASSUMPTIONS,
        "proofs": rows,
    }
    file.write_text(json.dumps(results, indent=2) + "\n")
    click.echo(f"{_text(results)}\nClaims, covers and faults: {paths.shown(file)}")
    refuted = any(row["verdict"] == "refuted" for row in rows)
    sys.exit(0 if results["passed"] else 1 if refuted else 2)


def _text(results: dict[str, Any]) -> str:
    from tabulate import tabulate

    rows = results["proofs"]
    cells = [
        [
            row["name"],
            "proved" if row["verdict"] == "proved" else f"NOT PROVED ({row['verdict']})",
            "met" if row["covered"] else "NO",
            "caught" if row["fault_caught"] else "NO",
            row["seconds"],
        ]
        for row in rows
    ]
    table = tabulate(
        cells, ["proof", "verdict", "cover", "planted fault", "seconds"], floatfmt=".1f"
    )
    reasons = [f"{row['name']}: {row['reason']}" for row in rows if row["reason"]]
    verdict, passed = "PASS" if results["passed"] else "FAIL", sum(row["passed"] for row in rows)
    summary = f"{verdict}: {passed} of {len(rows)} proofs, in {results['seconds']:.0f} s"
    assumptions = [f"- {text}" for text in results["assumptions"]]
    return "\n".join([table, "", "Assumed:", *assumptions, "", *reasons, summary])
