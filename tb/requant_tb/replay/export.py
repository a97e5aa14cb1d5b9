"""Each layer as a file of vectors, with the register writes that set the unit up for it."""

import json
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from tqdm import tqdm

from requant_tb import casefile, registers
from requant_tb.errors import RequantError
from requant_tb.replay.job import NEAREST, Job
from requant_tb.replay.verdict import Replay
from requant_tb.unit import MAX_CHANNELS

INDEX = "requant_layers.json"
TABLES = (registers.BIAS, registers.MULTIPLIER, registers.SHIFT)


def export(replay: Replay, folder: Path, formats: Sequence[str], shift_style: str) -> str:
    """Write the files and say what was written. Vectors only ever hold the runtime's own bytes."""
    left_out, index = [], {}
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".") as draft:
        for name, job in tqdm(list(_parts(replay)), unit=" layers", delay=0.5):
            job = replace(job.effective(), rule=job.rule if job.in_unit else NEAREST)
            if not np.array_equal(job.model(), job.observed):
                left_out.append(name)
                continue
            batch = job.batch()
            for suffix in formats:
                casefile.write(Path(draft, f"{name}.{suffix}"), batch, shift_style=shift_style)
            _write_registers(Path(draft), name, job)
            positions, channels = job.acc.shape
            index[name] = {"positions": positions, "channels": channels, "rounding": job.rule}
        about = {"network": replay.network.name, "runtime": replay.runtime, "layers": index}
        Path(draft, INDEX).write_text(json.dumps(about | {"left_out": left_out}, indent=2) + "\n")
        for file in folder.glob("layer[0-9][0-9][0-9]*"):
            if not Path(draft, file.name).exists():  # it would pass for part of this export
                raise RequantError(f"{file} is from another export; choose an empty folder")
        for file in Path(draft).iterdir():
            file.replace(folder / file.name)
    said = f"Vectors: listed in {folder / INDEX}."
    if left_out:
        said += f" Left out, as the unit would not give the runtime's bytes: {', '.join(left_out)}."
    return said


def _parts(replay: Replay) -> Iterator[tuple[str, Job]]:
    """What the unit can do with one set-up: one rounding, and no more channels than it holds."""
    for checked in replay.layers:
        for job in checked.jobs:
            for start in range(0, len(job.bias), MAX_CHANNELS):
                part = job.channels(start, start + MAX_CHANNELS)
                first, count = part.origin[1], len(part.bias)
                name = f"layer{checked.layer.operator.position:03}"
                if count < checked.layer.channels:
                    name += f"_channels{first}to{first + count - 1}"
                yield name, part


def _write_registers(folder: Path, name: str, job: Job) -> None:
    writes = registers.writes(**job.arguments())
    lines = [f"{address:04x} {word:08x}\n" for address, word in writes]
    (folder / f"{name}_registers.hex").write_text("".join(["// address, word\n", *lines]))
    words = dict(writes)
    for table in TABLES:
        column = (f"{words[table.at(channel)]:08x}\n" for channel in range(len(job.bias)))
        (folder / f"{name}_{table.name.lower()}_memory.hex").write_text("".join(column))
