"""Where the Verilog is, and where generated files go."""

import os
from pathlib import Path

import platformdirs

PACKAGE = Path(__file__).resolve().parent
# A wheel carries the Verilog inside the package; a checkout has it at the top.
CHECKOUT = None if (PACKAGE / "rtl").is_dir() else PACKAGE.parents[1]
RTL = (CHECKOUT or PACKAGE) / "rtl"


def output(*parts: str) -> Path:
    """A folder for results that people open, under `build/` in the working folder."""
    folder = Path("build", *parts).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def cache(*parts: str) -> Path:
    """A folder for tools and compiled simulators, which any later run may reuse."""
    if chosen := os.environ.get("REQUANT_CACHE"):
        root = Path(chosen).resolve()
    elif CHECKOUT and " " not in str(CHECKOUT):  # Verilator's makefiles cannot handle a space
        root = CHECKOUT / "build" / "cache"
    else:
        root = platformdirs.user_cache_path("requant")
    folder = root.joinpath(*parts)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def shown(path: Path) -> str:
    """A path as a message gives it: from the working folder, if it is in there."""
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
