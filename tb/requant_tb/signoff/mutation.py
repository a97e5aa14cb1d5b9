"""Run the regression on every mutant, and give the survivors to the solver.

The mutants of the lane share one build for each lane job, and those of the logic around it one
for each top job. A mutant goes from job to job until a test fails.
"""

import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from requant_tb import unit
from requant_tb.errors import RequantError
from requant_tb.formal import mutants as solver
from requant_tb.formal.outcome import Outcome
from requant_tb.regression import plan, run
from requant_tb.regression.launch import launch
from requant_tb.signoff import mutants
from requant_tb.signoff.mutants import Mutant

SIZE = 0.1  # of `make sim`


class Kill(NamedTuple):
    test: str
    results: int  # checked before the first wrong one


@dataclass(frozen=True)
class Part:
    """Some mutants, a folder of RTL that holds them all, and the jobs that can show them."""

    mutants: Sequence[Mutant]
    rtl: Path
    jobs: Sequence[plan.Job]

    def split(self, count: int) -> list["Part"]:
        shares = (self.mutants[start::count] for start in range(count))
        return [replace(self, mutants=share) for share in shares if share]


def parts(sources: Sequence[Path], folder: Path) -> tuple[Part, Part]:
    """The lane's, and the top's."""
    every, in_lane = mutants.every(sources), _below(unit.LANE, sources)

    def part(top: bool) -> Part:
        chosen = [mutant for mutant in every if (mutant.source not in in_lane) == top]
        rtl = folder / ("top" if top else "lane")
        rtl.mkdir(parents=True)
        (rtl / "0_selector.v").write_text(mutants.SELECTOR)  # a package must be read first
        for source in sources:
            (rtl / source.name).write_text(mutants.switchable(source, chosen))
        jobs = [job for job in plan.JOBS if bool(job.lanes) == top]
        return Part(chosen, rtl, sorted(jobs, key=lambda job: job.channels > 100))  # slow ones last

    return part(top=False), part(top=True)


def _below(module: str, sources: Sequence[Path]) -> set[Path]:
    """The file of a module, and those of everything in it."""
    files = {source.stem: source for source in sources}
    used = set(re.findall(r"^\s*(\w+)\s+(?:#|u_)", mutants.read(files[module]), re.MULTILINE))
    return {files[module]}.union(*(_below(name, sources) for name in used & files.keys()))


def simulate(part: Part, uniform: bool = False) -> dict[int, Kill]:
    """By number, the mutants that the regression kills."""
    kills: dict[int, Kill] = {}
    results = dict.fromkeys((0, *(mutant.number for mutant in part.mutants)), 0)
    folder = part.rtl.parent / f"run{part.mutants[0].number}{'_uniform' * uniform}"
    for job in part.jobs:
        if len(alive := [number for number in results if number not in kills]) == 1:
            break
        base = plan.Task(job, run.regular_tests(job), folder, size=SIZE, rtl=part.rtl, cover=False)
        tasks = [replace(base, folder=folder / str(n), mutant=n, uniform=uniform) for n in alive]
        for number, outcomes in zip(alive, launch(tasks), strict=True):
            last = outcomes[-1]
            results[number] += sum(outcome.scoreboard.cases for outcome in outcomes)
            if failure := last.scoreboard.failure:
                results[number] -= len(failure.batch) - failure.index
            if last.error:
                kills[number] = Kill(f"{job.name}.{last.test}", max(results[number], 0))
            if 0 in kills:  # then a kill would mean nothing
                raise RequantError(f"{kills[0].test} fails with no mutant on: {last.error}")
        shutil.rmtree(folder)
    return kills


def judge(mutant: Mutant, part: Part) -> Outcome:
    """Proved only if it is so in every job. Otherwise its RTL is left for `requant sim --rtl`."""
    folder = part.rtl.parent / str(mutant.number)
    write(mutant, unit.sources(), folder)
    reasons = set()
    for job in part.jobs:
        outcome = solver.judge(folder, job.config, top=bool(job.lanes))
        if outcome.verdict != "proved":
            return replace(outcome, reason=f"{job.config.name}: {outcome.reason}; see {folder}")
        reasons.add(outcome.reason)
    shutil.rmtree(folder)
    return Outcome("proved", max(reasons, key=len))


def write(mutant: Mutant, sources: Sequence[Path], folder: Path) -> None:
    """The RTL with this one change."""
    folder.mkdir(parents=True)
    for source in sources:
        text = mutants.read(source)
        (folder / source.name).write_text(mutant.apply(text) if source == mutant.source else text)
