"""Fill the template."""

import base64
import datetime
import math
import numbers
import os
import platform
import shutil
import subprocess
import urllib.parse
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

import jinja2

from requant_tb import paths
from requant_tb import tools as eda
from requant_tb.page.blocks import Section


def write(
    path: Path,
    title: str,
    verdict: str,
    headline: str,
    sections: Sequence[Section],
    tools: Sequence[str] = ("verilator",),
    packages: Sequence[str] = (),
    summary: Section | None = None,
) -> None:
    """Only the verdict "PASS" is shown as good. `summary` goes between it and the versions."""
    versions = {"requant": metadata.version("requant"), "commit": _commit()}
    versions |= {name: eda.version(name) for name in tools}
    versions |= {name: metadata.version(name) for name in (*packages, "numpy")}
    versions["Python"] = f"{platform.python_version()} on {platform.system()} {platform.machine()}"
    versions["written"] = f"{datetime.datetime.now(datetime.UTC):%Y-%m-%d %H:%M} UTC"

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.tests["numeric"] = lambda value: isinstance(value, numbers.Real)
    environment.filters |= {
        "kind": lambda value: type(value).__name__,
        "figure": lambda n: f"{n:,}" if isinstance(n, numbers.Integral) else f"{n:,.6g}",
        "shade": lambda count: min(int(math.log10(count)), 5),
        "base64": lambda data: base64.b64encode(data).decode(),
        "href": lambda target: urllib.parse.quote(os.path.relpath(target, path.parent)),
    }
    text = environment.get_template("page.html.jinja").render(
        title=title,
        verdict=verdict,
        headline=headline,
        summary=summary,
        versions={name: value for name, value in versions.items() if value},
        sections=sections,
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", errors="replace")


def _commit() -> str:
    """Of requant's own checkout, if it runs from one."""
    if not (paths.CHECKOUT and (paths.CHECKOUT / ".git").exists() and shutil.which("git")):
        return ""
    command = ["git", "describe", "--always", "--abbrev=12", "--dirty= with uncommitted changes"]
    done = subprocess.run(command, cwd=paths.CHECKOUT, capture_output=True, text=True, check=False)
    return done.stdout.strip()
