"""A correct design passes, and each slip fails and is named."""

from pathlib import Path

import pytest

import requant

# In the order of slip_e in designs/arithmetic.sv, from 3.
SLIPS = [
    ("truncation", "the last shift truncates downward"),
    ("threshold off by one", "threshold one too high"),
    ("ties away", "the first step (the multiply) rounds ties away"),
    ("left shift after the multiply", "the left shift comes after"),
    ("multiplier too narrow", "top 30 of its 31 bits"),
    ("accumulator too narrow", "the accumulator wraps at 30 bits"),
    ("wrap before the clamp", "the result wraps at 16 bits"),
    ("clamp ignored", "the clamp is ignored"),
    ("floor of -127", "the result has a floor"),
]
DOUBLE_UP, SINGLE, TWO_SLIPS, SATURATING_BIAS, REVERSED_SHIFT, SOME_SHIFTS = 1, 2, 12, 13, 14, 15


def test_a_correct_design_passes_and_even_a_short_run_separates_the_roundings(check):
    run = check("slips", "--strict")
    assert (run.status, run.json["mismatches"]) == (0, 0)
    assert run.json["consistent_with"] == ["double"]
    assert run.json["timing"] == "combinational"
    assert run.text.splitlines()[-1].startswith("PASS: slips matches double (int8)")


@pytest.mark.parametrize(("fault", "named"), list(enumerate(SLIPS, 3)))
def test_each_slip_fails_and_is_named(check, fault, named):
    run = check("slips", fault=fault)
    assert (run.status, run.json["consistent_with"]) == (1, [])
    assert run.json["slip"] == named[0]
    assert run.json["rule"].startswith("double, but") and named[1] in run.json["rule"]
    assert run.json["typical_rate"] is not None


def test_another_rounding_is_named_with_the_simplest_input_and_waves(check):
    run = check("slips", "--html", "page.html", fault=DOUBLE_UP)
    assert (run.status, run.json["consistent_with"]) == (1, ["double_up"])
    case = run.json["simplest"]
    assert (case["acc"], case["multiplier"], case["shift"]) == (-2, 1 << 30, -1)
    assert requant.requantize(-2, 1 << 30, -1, rounding="double_up") == 0
    assert "the design gives 0, the model -1" in run.text
    assert 0.002 < run.json["typical_rate"] < 0.02
    assert "u_design" in Path(run.json["waves"], "failure.vcd").read_text()
    assert "Diagnosis: double_up" in Path("page.html").read_text()


def test_the_wanted_rounding_is_an_option(check):
    run = check("slips", "--rounding", "single", fault=SINGLE)
    assert (run.status, run.json["consistent_with"]) == (0, ["single"])


def test_no_rule_is_named_for_two_slips_at_once(check):
    run = check("slips", fault=TWO_SLIPS)
    assert (run.status, run.json["rule"], run.json["candidates"]) == (1, None, [])
    assert "no known rule" in run.text and run.json["typical_rate"] > 0.3


def test_a_difference_that_no_runtime_reaches_is_listed_and_fails_only_on_request(check):
    run = check("slips", fault=SATURATING_BIAS)
    differences = {region["name"]: region["differences"] for region in run.json["outside"]}
    assert run.status == 0
    assert differences["the bias add overflows"] > 0 == differences["the left shift overflows"]
    assert check("slips", "--strict", fault=SATURATING_BIAS).status == 1


def test_a_reversed_shift_is_a_question_and_then_a_failure_but_never_a_pass(check):
    run = check("slips", fault=REVERSED_SHIFT)
    assert run.status == 2 and "add --shift-style right" in run.text
    assert check("slips", "--shift-style", "left", fault=REVERSED_SHIFT).status == 1


def test_a_design_that_is_right_in_a_range_passes_once_that_is_declared(check):
    run = check("slips", fault=SOME_SHIFTS)
    assert run.status == 1 and "add --range shift=-12..-2" in run.text
    run = check("slips", "--range", "shift=-12..-2", fault=SOME_SHIFTS)
    assert run.status == 0 and run.text.endswith("with shift=-12..-2\n")
