"""`make trial`: install the last commit as a user would, far from the checkout, and use it."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
MODEL_ALONE = """
import importlib.util, numpy, requant
assert requant.requantize(numpy.full(2_000_000, -2), scale=0.25)[-1] == -1
assert requant.neon.sqrdmulh(1 << 30, 1 << 30) == 1 << 29
assert not any(map(importlib.util.find_spec, ["cocotb", "click", "scipy"]))
"""


def files(*folders):
    return {
        path: path.stat().st_mtime_ns for f in folders for path in f.rglob("*") if path.is_file()
    }


def trial(root, requirement):
    """`requirement` has {} where the extras go."""
    env_dir, work, home = root / "env", root / "my work", root / "home"
    work.mkdir(parents=True)
    home.mkdir()
    venv.create(env_dir, with_pip=True)
    tools = env_dir / "bin"
    # No Verilator on PATH, and a home of its own, so that every write shows.
    path = [p for p in os.get_exec_path() if not shutil.which("verilator", path=p)]
    env = {k: v for k, v in os.environ.items() if not k.startswith(("XDG_", "REQUANT_", "PYTHON"))}
    env |= {"HOME": str(home), "PATH": os.pathsep.join(path), "PYTHONDONTWRITEBYTECODE": "1"}

    def install(extras):
        pip = [tools / "pip", "install", "--quiet", "--constraint", CHECKOUT / "constraints.txt"]
        subprocess.run([*pip, requirement.format(extras)], check=True, cwd=work)

    def run(program, *args, status=0):
        done = subprocess.run(
            [tools / program, *args], cwd=work, env=env, capture_output=True, text=True
        )
        assert done.returncode == status and "Traceback" not in done.stderr, done.stderr
        return done

    install("")
    run("python", "-c", MODEL_ALONE)
    assert '"sim" extra' in run("requant", "sim", status=2).stderr
    install("[sim]")
    before = files(env_dir)
    assert json.loads(run("requant", "sim", "--json").stdout)["cases"] > 1_000_000
    design = shutil.copy(CHECKOUT / "docs" / "examples" / "my_requantizer.sv", work)
    check = ["check", design, "--top", "my_requantizer", "--json"]
    assert json.loads(run("requant", *check, status=1).stdout)["consistent_with"] == ["double_up"]
    run("requant", *check, "--rounding", "double_up")
    assert (work / "build" / "failure" / "failure.png").exists()
    run("requant", "vectors", "cases.v")
    assert files(env_dir) == before, "the installed package was written to"
    strays = [p for p in files(home) if p.relative_to(home).parts[0] not in (".cache", "Library")]
    assert not strays, f"written outside the cache: {strays}"


with tempfile.TemporaryDirectory() as scratch:
    root = Path(scratch)
    subprocess.run(["git", "clone", "--quiet", CHECKOUT, root / "clone"], check=True)
    build = [sys.executable, "-m", "build", "--outdir", root, root / "clone"]
    subprocess.run(build, check=True, stdout=subprocess.DEVNULL)
    url = CHECKOUT.as_uri().replace("file://", "file://localhost")  # older pip wants a host
    sources = {"wheel": next(root.glob("*.whl")).as_uri(), "git": f"git+{url}"}
    for name, address in sources.items():
        trial(root / name, f"requant{{}} @ {address}")
        print(f"{name}: passed")
