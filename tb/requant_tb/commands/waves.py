"""`requant waves`: open the last failure in a viewer."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import click

from requant_tb.errors import RequantError

FOLDER = Path("build", "failure")
VCD = str(FOLDER / "failure.vcd")
VIEWERS = (
    ["surfer", VCD, "--command-file", str(FOLDER / "failure.sucl")],
    ["gtkwave", VCD, str(FOLDER / "failure.gtkw")],
)


@click.command("waves")
def command() -> None:
    """Open the waves of the last failure, or say where they are."""
    if not Path(VCD).exists():
        raise RequantError(
            f"no failure is recorded in {FOLDER}. To record a passing run: make sim WAVES=1"
        )
    click.echo(f"Picture:  {FOLDER / 'failure.png'}\nReport:   {FOLDER / 'report.txt'}")
    for viewer in VIEWERS:
        click.echo(f"Viewer:   {' '.join(viewer)}")
    screen = sys.platform == "darwin" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
    if screen and (found := [viewer for viewer in VIEWERS if shutil.which(viewer[0])]):
        subprocess.run(found[0], check=False)
