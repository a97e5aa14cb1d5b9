"""A simulator's wave file, read one clock cycle at a time."""

from pathlib import Path
from typing import Any

import pywellen


class Recording:
    """Cycle n lasts from rising edge n to the next, counting from the time `since`."""

    def __init__(self, path: Path, clock: str, since: int = 0) -> None:
        self._file = pywellen.Waveform(str(path))
        self.variables: dict[str, Any] = {each.full_name: each for each in self._file.all_vars()}
        changes = self.variables[clock].signal
        self.edges = [time for time, level in changes if level == 1 and time >= since]
        self.period = self.edges[1] - self.edges[0]
        self.cycles = len(self.edges) - 1

    def width(self, name: str) -> int:
        return int(self.variables[name].bitwidth)

    def values(self, name: str) -> list[Any]:
        """What the next edge samples in each cycle: an int, or text if any bit is X or Z."""
        signal = self.variables[name].signal
        return [signal.value_at(edge - 1) for edge in self.edges[1:]]
