"""What `requant synth` measures, and the targets."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from requant_tb.unit import CONFIGS, LANE, MAX_CHANNELS, TOP

DSPS_PER_LANE = 4
TOP_CLOCK_SHARE = 0.85  # of the clock of the lane inside it


@dataclass(frozen=True)
class Row:
    name: str
    module: str
    parameters: Mapping[str, int | str]
    ties: Mapping[str, int] = field(default_factory=dict)
    most_luts: int | None = None
    least_mhz: float | None = None
    lane_row: str | None = None  # for a top: whose clock it must keep
    part: str = "45k"

    @property
    def lanes(self) -> int:
        return int(self.parameters.get("LANES", 1))


def _int8_lane(name: str, most_luts: int | None, least_mhz: float) -> Row:
    return Row(name, LANE, CONFIGS[name].parameters, {"dtype_i": 0}, most_luts, least_mhz)


def _top(lanes: int) -> Row:
    parameters = {**CONFIGS["integer"].parameters, "LANES": lanes, "CHANNELS": MAX_CHANNELS}
    return Row(
        f"axis_{lanes}", TOP, parameters, lane_row="integer", part="85k" if lanes > 8 else "45k"
    )


ROWS = {
    row.name: row
    for row in (
        _int8_lane("double_right", 355, 130),
        _int8_lane("double", 550, 130),
        _int8_lane("integer", 620, 125),
        _int8_lane("all", None, 100),
        Row("full", LANE, CONFIGS["full"].parameters),
        *map(_top, (1, 4, 16)),
    )
}
