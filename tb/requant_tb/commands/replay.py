"""`requant replay`: a real network on a real runtime, against the model and the RTL."""

import json
import shlex
import sys
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from requant_tb import paths
from requant_tb.commands import _design, _options
from requant_tb.replay.runtimes import RUNTIMES

FORMATS = ("csv", "npz", "v", "h")


@click.command()
@click.argument("network", type=_design.FILE)
@click.argument("files", nargs=-1, type=_design.FILE)
@click.option("--runtime", type=click.Choice(list(RUNTIMES), case_sensitive=False), required=True)
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@click.option("--inferences", type=click.IntRange(1, 10_000), default=1, help="Of random data.")
@click.option(
    "--input", "inputs", type=_design.FILE, multiple=True, help="A .npy file for each input."
)
@click.option(
    "--export",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write each layer's vectors, registers and memories into this folder.",
)
@click.option(
    "--format",
    "formats",
    type=click.Choice(FORMATS, case_sensitive=False),
    multiple=True,
    default=FORMATS,
    help="Of the exported vectors.  [default: all]",
)
@_design.options
@click.option("--rounding", expose_value=False, help="No effect: the runtime decides.")
@click.option("--dtype", expose_value=False, help="No effect: each layer decides.")
@_options.as_json
def command(
    network: Path,
    files: tuple[Path, ...],
    runtime: str,
    seed: int,
    inferences: int,
    inputs: tuple[Path, ...],
    folder: Path | None,
    formats: tuple[str, ...],
    as_json: bool,
    **options: Any,
) -> None:
    """Run a .tflite or .onnx NETWORK on a runtime, and compare every requantized output.

    The outputs also go through our unit or, with FILES and --top, through your own RTL.
    """
    from requant_tb.replay import export, gaps, report
    from requant_tb.replay.hardware import Hardware
    from requant_tb.replay.inputs import Stimulus
    from requant_tb.replay.record import record
    from requant_tb.replay.verdict import Replay

    if inputs and inferences > 1:
        raise click.UsageError("--inferences is for random data; stack the samples of an --input")
    # A design that is half described must not get our unit's verdict. Exports have a style too.
    ctx = click.get_current_context()
    given = {name for name in options if ctx.get_parameter_source(name) != ParameterSource.DEFAULT}
    given |= {name for name in options if f"saved {name}" in ctx.meta}  # a settings file's tables
    settings = _design.settings(files, options) if files or given - {"shift_style"} else None
    page = paths.output("replay") / f"{network.stem}.{runtime}.html"
    page.unlink(missing_ok=True)  # an older verdict must not outlive a run that stops
    click.echo(f"Running {network} on {runtime}", err=True)
    recording = record(network, runtime, Stimulus(inputs, seed, inferences))
    replay = Replay.plan(network, runtime, recording)
    hardware = Hardware(replay, settings)
    for guess in hardware.guesses:
        click.echo(f"{guess}\n", err=as_json)
    hardware.compare()
    waves = hardware.waves(shlex.join(["requant", *sys.argv[1:]]))

    text = [*map(report.as_text, report.sections(replay)), waves]
    if folder:
        text.append(export.export(replay, folder, formats, options["shift_style"] or "left"))
    report.write_page(page, replay, with_waves=bool(waves))
    text += [f"Report: {paths.shown(page)}", f"{replay.verdict}: {report.headline(replay)}"]
    click.echo("\n\n".join(filter(None, text)), err=as_json)
    if as_json:
        more = {"not_exercised": gaps.not_exercised(replay), "report": str(page)}
        click.echo(json.dumps(replay.as_json() | more))
    sys.exit(replay.verdict != "PASS")
