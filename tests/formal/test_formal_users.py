"""`prove` on the designs of user_socket.sv: right ones are proved, and no wrong one is."""

from dataclasses import replace
from pathlib import Path

import pytest

from requant_tb.design import Design
from requant_tb.formal import prove
from requant_tb.stimulus import RUNTIME, Space
from requant_tb.usage import Usage

NEEDLE = 123456789
QUICK = replace(RUNTIME, shift=(-21, -21), min=(-128, -128), max=(127, 127), dead_channels=False)


def outcome(spelling="WIDE", pipeline="STALLING", fault="NONE", space=QUICK, seconds=300, **usage):
    flags = f"-DSPELLING={spelling}", f"-DPIPELINE={pipeline}", f"-DFAULT={fault}"
    design = Design("user", (Path(__file__).with_name("user_socket.sv"),), space, 8, flags)
    return prove(design, Usage(**usage), seconds)


@pytest.mark.parametrize(
    ("spelling", "pipeline", "space"),
    [
        ("MIXED", "STALLING", Space()),
        ("DOUBLED", "SKID", QUICK),
        ("NUDGED", "FIFO", replace(QUICK, shift=(-1, 2), dead_channels=True)),
        ("UNSIGNED", "WIRES", QUICK),
        ("SPLIT", "WIRES", QUICK),
        ("MAGNITUDES", "WIRES", replace(QUICK, multiplier=Space().multiplier)),
        ("SINGLE", "WIRES", replace(QUICK, roundings=("single",), shift=(-1, 2))),
    ],
)
def test_each_spelling_and_pipeline_is_proved(spelling, pipeline, space):
    assert outcome(spelling, pipeline, space=space).verdict == "proved"


@pytest.mark.parametrize(
    ("pipeline", "fault", "space", "wanted"),
    [
        ("WIRES", "ONE_OPERAND", RUNTIME, {"acc": NEEDLE}),
        ("WIRES", "ONE_MULTIPLIER", RUNTIME, {"multiplier": 1234567891}),
        ("WIRES", "NO_SATURATION", Space(), {"multiplier": -(1 << 31)}),
        ("SKID", "SPARE", QUICK, {"acc": NEEDLE}),
    ],
)
def test_a_fault_on_one_value_is_found(pipeline, fault, space, wanted):
    found = outcome("WIDE", pipeline, fault, space)
    assert found.verdict == "refuted" and space.contains(found.counterexample).all()
    assert wanted.items() <= found.counterexample.case(0)._asdict().items()


def test_a_fault_counts_only_inside_the_ranges_even_if_they_hold_one_case():
    assert outcome(fault="ONE_ACC", space=replace(QUICK, acc=(0, NEEDLE - 1))).verdict == "proved"
    one = dict(acc=(NEEDLE,) * 2, bias=(0, 0), multiplier=(1 << 30,) * 2, zero_point=(0, 0))
    assert outcome(fault="ONE_ACC", space=replace(QUICK, **one)).verdict == "refuted"
    assert outcome(space=replace(QUICK, zero_point=(200, 300))).reason == "the ranges leave no case"


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("CARRIED", "another beat"),
        ("UNSET", "never set"),
        ("THOUSANDTH", "another beat"),
        ("X", "an X"),
        ("UNDRIVEN", "undriven"),
        ("DROPS_ONE_ACC", "a result can come|a beat can be lost"),
        ("LATCH", "no latch"),
    ],
)
def test_state_and_unknown_values_are_never_proved(fault, reason):
    found = outcome(fault=fault)
    assert found.verdict == "gave up" and any(map(found.reason.count, reason.split("|")))


def test_an_operand_that_is_read_late_is_proved_only_if_it_is_held():
    assert outcome(fault="LATE_ZERO_POINT").verdict == "gave up"
    assert outcome(fault="LATE_ZERO_POINT", held=("zero_point",)).verdict == "proved"


def test_a_time_out_is_no_proof():
    found = outcome(seconds=0.01)
    assert (found.verdict, found.reason) == ("gave up", "the solver found no answer in 0.01 s")
