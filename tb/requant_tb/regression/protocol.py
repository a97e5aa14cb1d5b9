"""Functional bins of the streams and the register bus, and the goal that all bins make up."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from requant_tb import registers, unit
from requant_tb.batch import Batch
from requant_tb.coverage import Bin, Coverage, Hits, arithmetic
from requant_tb.coverage.bins import cross
from requant_tb.design import space_of
from requant_tb.regression.plan import JOBS, Job, Outcome

STATES = "The lane's handshake: runs that met each state"
RESETS = "The lane's reset, by the beats in flight"
LANES = "Lane and channel boundaries, by lane"
COUNTS = "Channel counts"
BUSES = "Stalls and resets on the top's buses"
WRITES = "Register writes"
RACES = "Writes that race a packet"

# The position is {in_valid, out_valid, out_ready} in binary.
HANDSHAKES = [
    f"{offer}, {result}, {ready}"
    for offer in ("idle", "offer")
    for result in ("empty", "result")
    for ready in ("stall", "ready")
]
FILLS = ("none", "one", "several", "full")
CHANNELS = ("s_axis_t", "m_axis_t", "s_axil_aw", "s_axil_w", "s_axil_b", "s_axil_ar", "s_axil_r")
MOVES = ("moves", "waits", "reset while waiting")
BEFORE, FIRST, INSIDE, LAST = MOMENTS = (
    "just before the first beat in",
    "with the first beat in",
    "inside the packet",
    "with the last beat out",
)


def coverage(outcomes: Iterable[Outcome]) -> Coverage:
    """Against the bins of the whole regression, whichever tests ran."""
    bins = arithmetic.bins(space_of(unit.CONFIGS["full"]))
    for job in sorted(JOBS, key=lambda job: job.lanes):
        bins += _top_bins(job) if job.lanes else _lane_bins(job)
    for register in registers.REGISTERS:
        answers = {"taken": "W" in register.access, "bad strobe": True}
        answers["busy"] = answers["taken"] and register is not registers.STATUS
        answers["bad value"] = register.name not in ("STATUS", "BIAS", "MULTIPLIER")
        bins += cross(WRITES, [register.name], (name for name in answers if answers[name]))
    bins += cross(WRITES, ["unmapped", "unaligned", "past the tables"], ["bad address"])
    return Coverage(bins, sum((outcome.hits for outcome in outcomes), Hits()))


def _lane_bins(job: Job) -> list[Bin]:
    return cross(STATES, HANDSHAKES, [job.name]) + cross(RESETS, [job.name], FILLS)


def _top_bins(job: Job) -> list[Bin]:
    events = _lane_events(Batch.of_cases([]), np.ones(0, bool), 1)
    kinds = {kind for count in range(1, job.channels + 1) for kind in _count_kinds(job, count)}
    return [
        *cross(LANES, (f"{job.name}: {event}" for event in events), range(job.lanes)),
        *cross(COUNTS, [job.name], sorted(kinds)),
        *cross(BUSES, (f"{name}valid {move}" for name in CHANNELS for move in MOVES), [job.name]),
        *cross(RACES, [job.name], MOMENTS),
    ]


def lane_run(job: Job, states: int, dropped: int) -> Iterator[Bin]:
    """From a bit for each of HANDSHAKES, and the beats that the run's reset found in flight."""
    yield from ((STATES, name, job.name) for n, name in enumerate(HANDSHAKES) if states >> n & 1)
    yield RESETS, job.name, FILLS[3 if dropped >= job.config.latency else min(dropped, 2)]


def packet(job: Job, cases: Batch, kept: Any, count: int) -> Hits:
    hits = Hits((COUNTS, job.name, kind) for kind in _count_kinds(job, count) if len(cases) > count)
    for event, places in _lane_events(cases, kept, count).items():
        lanes = (np.flatnonzero(places) % job.lanes).tolist()
        hits.update((LANES, f"{job.name}: {event}", lane) for lane in lanes)
    return hits


def _lane_events(cases: Batch, kept: Any, count: int) -> dict[str, Any]:
    place, saturated = np.arange(len(cases)), cases.saturated() == 1
    return {
        "the channels start again": kept & (place % count == 0) & (place > 0) & (count > 1),
        "the packet ends": kept & (place == len(cases) - 1),
        "saturates": kept & saturated,
        "saturates, but is not kept": ~kept & saturated,
    }


def _count_kinds(job: Job, count: int) -> list[str]:
    kinds = {
        "per tensor": count == 1,
        "fewer than the lanes": 1 < count < job.lanes,
        "as many as the lanes": count == job.lanes,
        "a multiple of the lanes": count > job.lanes and count % job.lanes == 0,
        "no multiple of the lanes": count > job.lanes and count % job.lanes > 0,
        "the whole table": count == job.channels,
    }
    return [kind for kind in kinds if kinds[kind]]
