"""The part of every check that `--count` cannot shorten."""

from dataclasses import replace

import numpy as np

from requant_tb import stimulus
from requant_tb.batch import Batch
from requant_tb.check.target import Target
from requant_tb.diagnosis import Diagnosis
from requant_tb.diagnosis.separate import witnesses
from requant_tb.drivers import bulk
from requant_tb.shards import Tally, powered_up

LONG = 140_000  # in one run with no reset: more than a 17-bit counter holds
ROUGH = 2048  # beats for each pattern of traffic
POWER_UPS = 24


def opening(target: Target, seed: int) -> tuple[Tally, str]:
    """The tally and, if the arithmetic alone was right, what it took to make the design fail."""
    design, usage, rng = target.design, target.usage, np.random.default_rng(seed)
    rounding = target.wiring.settings.rounding
    tally, calm = Tally(diagnosis=Diagnosis(rounding)), usage.traffic()

    def cases(beats: int) -> Batch:
        return usage.constructed(design, min(beats * design.lanes, 1 << 15), rng)

    # Each other rounding and each known slip fails on a witness, so every lane gets them all.
    telling = witnesses(design.space, rounding)
    telling = telling[np.arange(len(telling)).repeat(design.lanes)]
    directed = [
        telling,
        stimulus.corners(design.space),
        stimulus.constructed(design.space, 4096, rng),
    ]
    with bulk.simulator(design) as simulator:
        tally.play(simulator, *usage.one_by_one(design, Batch.join(directed)))
        tally.play(simulator, usage.constructed(design, LONG, rng), calm)
        if tally.scoreboard.failure:
            return tally, ""

        for traffic in usage.rough_traffic(seed):
            tally.play(simulator, cases(ROUGH), traffic)
            if tally.scoreboard.failure:
                return tally, f"idles{' or back-pressure' * usage.stalls}"

        for traffic in (calm, *usage.rough_traffic(seed)) if "reset" in target.wiring.pins else ():
            tally.play(simulator, cases(40), traffic._replace(abandon=True))
            tally.play(simulator, cases(40), calm)
            if tally.scoreboard.failure:
                return tally, "a reset while beats are in flight"

    all_ones = replace(design, plusargs=("+verilator+rand+reset+1",))
    program = bulk.compile_design(design)
    for number in range(POWER_UPS):
        fresh = powered_up(design, rng) if number else all_ones
        # Junk may wear off, so full rate and rough traffic take turns at going first.
        patterns = [calm, calm._replace(seed=number, idle=0.3, stall=0.5 * usage.stalls)]
        with bulk.simulator(fresh, program=program) as simulator:
            for traffic in patterns[:: -1 if number % 2 else 1]:
                tally.play(simulator, cases(256), traffic)
        if tally.scoreboard.failure:
            return tally, "a power-up state other than all zeros: it uses a bit that is never set"
    return tally, ""
