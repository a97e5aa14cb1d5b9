"""The RTL side of a replay."""

import shlex
import sys

from requant_tb import debug, design, unit
from requant_tb.drivers import bulk
from requant_tb.replay.verdict import Replay


def run(replay: Replay, settings: None) -> str:
    """Compare every layer. Returns the report of the RTL's first failure, if it has one."""
    lane = design.lane(unit.CONFIGS["full"])
    with bulk.simulator(lane) as simulator:
        replay.compare(
            lane.name,
            lambda job: (batch := job.batch(), simulator.play(batch)) if job.in_unit else None,
        )
    failure = next((each.failure for each in replay.layers if each.failure), None)
    if not failure:
        return ""
    finding = debug.investigate(lane, failure)
    return finding.text(shlex.join(["requant", *sys.argv[1:]])) if finding else ""
