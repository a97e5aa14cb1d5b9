"""What the regression runs."""

import os
import pickle
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from requant_tb import design, unit
from requant_tb.coverage import Hits
from requant_tb.scoreboard import Scoreboard
from requant_tb.waves.align import Scene


@dataclass(frozen=True)
class Job:
    """One build: the bare lane, or with `lanes` the AXI top."""

    config: unit.Config
    lanes: int = 0
    channels: int = 0

    @property
    def name(self) -> str:
        return f"axis{self.lanes}_{self.config.name}" if self.lanes else f"lane_{self.config.name}"

    @property
    def kind(self) -> str:
        return "top" if self.lanes else "lane"

    @property
    def modules(self) -> list[str]:
        names = ("stream", "register", "reset") if self.lanes else ("lane",)
        return [f"{__package__}.{name}_tests" for name in names]


JOBS = (
    *(Job(config) for config in reversed(unit.CONFIGS.values())),
    Job(unit.CONFIGS["integer"], lanes=4, channels=2048),
    Job(unit.CONFIGS["full"], lanes=3, channels=50),
    Job(unit.CONFIGS["double"], lanes=1, channels=16),
    Job(unit.CONFIGS["double_right"], lanes=16, channels=64),
    # Builds with no `double` reset to another rounding.
    Job(unit.Config("single", False, ("single",), False), lanes=9, channels=20),
)


@dataclass(frozen=True)
class Task:
    """Some tests of one job. It travels as a file, to pytest's workers and into the simulator."""

    job: Job
    tests: tuple[str, ...]
    folder: Path
    seed: int = 1
    size: float = 1.0  # scales the number of random cases
    simulator: str = "verilator"
    waves: bool = False
    rtl: Path | None = None
    vectors: Any = None  # a Batch from the user's file
    cover: bool = True  # count functional bins
    code_coverage: bool = False  # count lines, branches and toggles too, from a state of all 0
    uniform: bool = False  # the lane gets plain random operands, for comparison
    mutant: int = 0  # which one to switch on, if `rtl` holds mutants

    @property
    def lane(self) -> design.Design:
        return design.lane(self.job.config, self.rtl)

    @property
    def power_up(self) -> int:
        """The seed of the initial state. Ten seeds in a row share it, and so can share a launch."""
        return self.seed // 10 % 0x7FFFFFFF + 1


@dataclass
class Outcome:
    """What one cocotb test found."""

    test: str
    scoreboard: Scoreboard = field(default_factory=Scoreboard)
    error: str = ""  # empty for a pass
    scene: Scene | None = None
    hits: Hits = field(default_factory=Hits)
    seconds: float = 0.0


def save(value: object, path: Path) -> None:
    path.write_bytes(pickle.dumps(value))


def load(path: Path) -> Any:
    return pickle.loads(path.read_bytes())


def handed_over() -> Any:
    """What the parent process saved for this one."""
    return load(Path(os.environ["REQUANT_TASK"]))
