"""Faults of the handshake, the reset and the power-up state, in designs/stream.sv."""

import pytest


def test_a_correct_pipeline_passes_with_exactly_the_cases_asked_for(check):
    run = check("stream", "--count", "3e5")
    assert (run.status, run.json["cases"]) == (0, 300_000)
    assert (run.json["timing"], run.json["held"]) == ("valid/ready", [])


@pytest.mark.parametrize(
    ("fault", "symptom"),
    [
        (1, "missing results"),
        (2, "a result came that no input asked for"),
        (3, "a hang"),
        (4, "It takes idles or back-pressure"),
        (5, "It takes a power-up state"),
        (6, "It takes a reset while beats are in flight"),
        (7, "wrong results"),  # too rare to be taken for a held shift
        (10, "the first at position 655"),
    ],
)
def test_each_fault_fails(check, fault, symptom):
    run = check("stream", fault=fault)
    assert run.status == 1 and symptom in run.text
    assert run.json["mismatches"] and not run.json["consistent_with"] and not run.json["rule"]
    assert run.json["waves"] or fault in (6, 10)


def test_a_forgotten_pipeline_register_is_not_taken_for_a_held_operand(check):
    run = check("stream", fault=12)
    assert run.status == 2 and "does not carry s_shift" in run.text and "--hold shift" in run.text
    assert check("stream", "--hold", "none", fault=12).status == 1
    assert check("stream", "--hold", "shift", fault=12).status == 0


@pytest.mark.parametrize(("fault", "message"), [(8, "$finish"), (9, "stream never answers")])
def test_a_design_that_stops_or_never_answers_gets_a_short_message(check, fault, message):
    run = check("stream", "--reset-active", "low", fault=fault)
    assert run.status == 2 and message in run.text and len(run.text.splitlines()) < 6
