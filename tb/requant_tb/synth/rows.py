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
    placement: str = "--45k"  # options for nextpnr

    @property
    def lanes(self) -> int:
        return int(self.parameters.get("LANES", 1))


def _int8_lane(name: str, most_luts: int | None, least_mhz: float) -> Row:
    return Row(name, LANE, CONFIGS[name].parameters, {"dtype_i": 0}, most_luts, least_mhz)


def _top(lanes: int, placement: str = Row.placement) -> Row:
    parameters = {**CONFIGS["integer"].parameters, "LANES": lanes, "CHANNELS": MAX_CHANNELS}
    return Row(f"axis_{lanes}", TOP, parameters, lane_row="integer", placement=placement)


ROWS = {
    row.name: row
    for row in (
        _int8_lane("double_right", 355, 130),
        _int8_lane("double", 550, 130),
        _int8_lane("integer", 620, 125),
        _int8_lane("all", None, 100),
        Row("full", LANE, CONFIGS["full"].parameters),
        _top(1),
        _top(4),
        # The 45k has barely enough multipliers, and the default placer strands some far away.
        _top(16, "--85k --placer static"),
    )
}
