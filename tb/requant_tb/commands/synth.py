"""`requant synth`: area and clock of the unit."""

import json
import os
import sys

import click

from requant_tb import paths
from requant_tb.errors import RequantError
from requant_tb.synth.rows import ROWS


@click.command("synth")
@click.argument("names", nargs=-1, type=click.Choice(list(ROWS)), metavar="[ROW]...")
@click.option(
    "--jobs", type=click.IntRange(1), default=os.cpu_count(), help="Tools to run at once."
)
@click.option(
    "--netlist", metavar="JOB", help="Instead, write gates for one job of `requant sim` to run on."
)
def command(names: tuple[str, ...], jobs: int, netlist: str | None) -> None:
    """Synthesize, place and route the unit, and write build/synth.json.

    The rows are double_right, double, integer, all, full, axis_1, axis_4 and axis_16; without
    names, all of them. Exits 1 if a target is missed.
    """
    if netlist:
        _write_netlist(netlist)
        return
    from concurrent.futures import ThreadPoolExecutor

    from tqdm import tqdm

    from requant_tb.synth import figures, nextpnr

    nextpnr.version()  # say at once if it is missing
    wanted = {*(names or ROWS), *(ROWS[name].lane_row for name in names)}
    rows = [row for name, row in ROWS.items() if name in wanted]
    with ThreadPoolExecutor(jobs) as pool:
        results = {
            row.name: figures.measure(row, pool) for row in tqdm(rows, unit="row", disable=None)
        }
    listed = list(results.values())
    (paths.output() / "synth.json").write_text(json.dumps(listed, indent=2) + "\n")
    missed = [f"MISSED {text}" for text in figures.misses(results)]
    click.echo(figures.tables(listed) + "\n\n" + "\n".join(missed or ["Every target is met."]))
    sys.exit(bool(missed))


def _write_netlist(name: str) -> None:
    from requant_tb import unit
    from requant_tb.regression.plan import JOBS
    from requant_tb.synth import yosys

    jobs = {job.name: job for job in JOBS}
    if not (job := jobs.get(name)):
        raise RequantError(f"there is no job {name!r}; choose from {', '.join(jobs)}")
    shape = {"LANES": job.lanes, "CHANNELS": job.channels} if job.lanes else {}
    module = unit.TOP if job.lanes else unit.LANE
    text = yosys.netlist(module, {**job.config.parameters, **shape})
    folder = paths.output("netlist", name)
    (folder / f"{module}.v").write_text(text, "utf-8")
    click.echo(f"To run it: requant sim --rtl {paths.shown(folder)} --test '^{name}\\.'")
