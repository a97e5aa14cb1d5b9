"""Run the real runtime, in a process of its own: they print, and some crash on a bad file."""

import importlib
import pickle
import signal
import subprocess
import sys
import tempfile
from dataclasses import replace
from importlib import metadata
from pathlib import Path

import numpy as np

from requant_tb.errors import RequantError
from requant_tb.replay.inputs import Stimulus
from requant_tb.replay.layer import Layer, Recording, Skipped
from requant_tb.replay.runtimes import ONNX, RUNTIMES

MAX_FILE_BYTES = 2**31 - 1  # the limit of both flatbuffers and protobuf
MAX_OUTPUTS = 250_000_000
MAX_SECONDS = 900


def record(network: Path, runtime: str, stimulus: Stimulus) -> Recording:
    if network.stat().st_size > MAX_FILE_BYTES:
        raise RequantError(f"{network} is larger than 2 GiB, the most that replay reads")
    with tempfile.TemporaryDirectory() as folder:
        answer = Path(folder, "recording")
        try:
            child = subprocess.run(
                [sys.executable, "-P", "-m", __name__],
                input=pickle.dumps((network, runtime, stimulus, answer)),
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                timeout=MAX_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise RequantError(f"{runtime} had not finished after {MAX_SECONDS} s") from None
        if child.returncode:
            how = signal.strsignal(-child.returncode) if child.returncode < 0 else "exit"
            result = f"crashed on {network} ({how})"
        else:
            with answer.open("rb") as file:
                result = pickle.load(file)
    if isinstance(result, Recording):
        return result
    if isinstance(result, RequantError):
        raise result
    # The reason is often only in what the runtime printed.
    printed = child.stdout.decode(errors="replace").splitlines()
    lines = [f"{runtime} {result}", *(line for line in printed if _is_news(line))]
    raise RequantError("\n  ".join(" ".join(line.split())[:400] for line in lines[:4]))


def record_here(network: Path, runtime: str, stimulus: Stimulus) -> Recording:
    """`record` without its protection."""
    package, extra, _ = RUNTIMES[runtime]
    try:
        version = metadata.version(package)
        module = "onnx_session" if runtime == ONNX else "tflite_session"
        session = importlib.import_module(f"{__package__}.{module}").Session(network, runtime)
    except ImportError as error:
        raise RequantError(
            f'{runtime} needs the "{extra}" extra: pip install ".[{extra}]" in the checkout of '
            f"requant ({error})"
        ) from None
    runs: list[list[Layer | Skipped]] = []
    outputs = 0
    for feed in stimulus.feeds(session.inputs):
        session.run(feed)
        runs.append([])
        for each in session.operators():
            runs[-1].append(each)
            outputs += each.out.size if isinstance(each, Layer) else 0
            if outputs * max(stimulus.inferences / len(runs), 1) > MAX_OUTPUTS:  # known early
                raise RequantError(f"that is over {MAX_OUTPUTS:,} outputs, the most in one replay")
    recording = Recording(version, stimulus.describe(), session.notes, [], [])
    for same in zip(*runs, strict=True):
        if layers := [each for each in same if isinstance(each, Layer)]:
            recording.layers.append(layers[0] if len(layers) == 1 else _joined(layers))
        else:
            recording.skipped.append(same[0])
    return recording


def _joined(layers: list[Layer]) -> Layer:
    acc = np.concatenate([each.acc for each in layers])
    return replace(layers[0], acc=acc, out=np.concatenate([each.out for each in layers]))


def _is_news(line: str) -> bool:
    return bool(line.strip()) and not line.startswith(("INFO:", "Interpreter has"))


def _child() -> None:
    network, runtime, stimulus, answer = pickle.load(sys.stdin.buffer)
    result: Recording | RequantError | str
    try:
        result = record_here(network, runtime, stimulus)
    except RequantError as error:
        result = error
    except Exception as error:  # each runtime has its own kinds, and a damaged file can raise any
        result = f"cannot run {network}: {error}"
    with answer.open("wb") as file:
        pickle.dump(result, file, pickle.HIGHEST_PROTOCOL)


if __name__ == "__main__":
    _child()
