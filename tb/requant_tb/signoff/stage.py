"""What every stage of sign-off is given, and what it gives back."""

import multiprocessing
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from tqdm import tqdm

from requant_tb import page, workers

T = TypeVar("T")


@dataclass(frozen=True)
class Settings:
    """The sizes are the targets. Only the project's own tests make them smaller."""

    folder: Path
    seed: int  # the first of the fresh ones
    rtl: Path | None = None
    tests: str = ""  # as `requant sim --test`
    seeds: int = 100
    results: int = 1_000_000_000


class Gate(NamedTuple):
    name: str
    target: str
    measured: str
    passed: bool


@dataclass
class Findings:
    gates: list[Gate] = field(default_factory=list)
    sections: list[page.Section] = field(default_factory=list)
    tests: dict[str, bool] = field(default_factory=dict)  # by their names in the testplan

    def note(self, test: str, passed: bool) -> None:
        self.tests[test] = passed and self.tests.get(test, True)

    def merge(self, later: "Findings") -> None:
        self.gates += later.gates
        self.sections += later.sections
        for test, passed in later.tests.items():
            self.note(test, passed)


def on_all_cores(function: Callable[..., T], *arguments: Sequence[Any]) -> list[T]:
    with ProcessPoolExecutor(workers.cores(), multiprocessing.get_context("spawn")) as pool:
        results = pool.map(function, *arguments)
        return list(tqdm(results, total=len(arguments[0]), leave=False, disable=None))
