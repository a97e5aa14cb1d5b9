"""The designs here are written the way hardware is, and share no code with the rules."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

from requant import DTYPES, ROUNDINGS
from requant_tb import stimulus, vectors
from requant_tb.batch import Batch
from requant_tb.diagnosis import RULES, Diagnosis, Rule, conclude, evidence, separate
from requant_tb.diagnosis.slips import SLIPS

SPACE = stimulus.RUNTIME
CASES = vectors.choose(SPACE, 6000, seed=1)


def wrap(x, bits):
    return (x + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)


def sign(x):
    return -1 if x < 0 else 1


def high_half(product):
    nudged = product + (2**30 if product >= 0 else 1 - 2**30)
    return sign(nudged) * (abs(nudged) // 2**31)


def divide(x, n, extra=0):
    mask = 2**n - 1
    return (x >> n) + ((x & mask) > (mask >> 1) + (x < 0) + extra)


def design(batch, first=high_half, last=divide, x=int, m=int, wide=int, late=False, limit=None):
    def result(c):
        left, right = max(c.shift, 0), max(-c.shift, 0)
        high = first((x(c.acc + c.bias) << left * (not late)) * m(c.multiplier))
        value = wide((last(high, right) << left * late) + c.zero_point)
        return limit(value, c) if limit else min(max(value, c.min), c.max)

    return np.array([result(case) for case in batch])


def diagnose(batch, observed, space=SPACE):
    diagnosis = Diagnosis()
    diagnosis.add(batch, observed)
    return conclude(diagnosis, space)


def floor(x, n=31):
    return x >> n


def ties_up(x, n):
    return (x + (2**n >> 1)) >> n


def toward_zero(x, n=31):
    return sign(x) * (abs(x) >> n)


DESIGNS = {
    "double": {},
    "double_up": {"last": ties_up},
    "single": {"first": int, "last": lambda x, n: ties_up(x, n + 31)},
    "single, but the last shift truncates downward": {"first": floor, "last": floor},
    "single, but the last shift truncates toward zero": {"first": toward_zero, "last": toward_zero},
    "double, but the last shift truncates downward": {"last": floor},
    "double, but the first step (the multiply) truncates downward": {"first": floor},
    "double_up, but the first step (the multiply) truncates downward": {
        "first": floor,
        "last": ties_up,
    },
    "double, but the first step (the multiply) rounds ties away from zero": {
        "first": lambda p: sign(p) * ties_up(abs(p), 31)
    },
    "double, but the first step (the multiply) adds gemmlowp's nudge, then floors": {
        "first": lambda p: (p + (2**30 if p >= 0 else 1 - 2**30)) >> 31
    },
    "double, but the last shift has its threshold one too low, even at shift 0": {
        "last": lambda x, n: divide(x, n, -1)
    },
    "double, but the last shift has its threshold one too high": {
        "last": lambda x, n: divide(x, n, 1)
    },
    "double, but the last shift rounds ties to even": {"last": lambda x, n: round(x / 2**n)},
    "double, but the left shift comes after the multiply": {"late": True},
    "double, but the multiplier is cut to the top 24 of its 31 bits": {"m": lambda m: m >> 7 << 7},
    "double, but the multiplier is rounded to the top 15 of its 31 bits": {
        "m": lambda m: min(ties_up(m, 16), 32767) << 16
    },
    "double, but acc + bias wraps at 24 bits": {"x": lambda x: wrap(x, 24)},
    "double_up, but the result wraps at 16 bits before the clamp": {
        "last": ties_up,
        "wide": lambda value: wrap(value, 16),
    },
    "double, but the clamp is ignored": {"limit": lambda value, c: min(max(value, -128), 127)},
    "double, but the result has a floor of -127 (-32767 for int16)": {
        "limit": lambda value, c: max(min(max(value, c.min), c.max), -127)
    },
}


@pytest.mark.parametrize("name", DESIGNS)
def test_each_design_is_named(name):
    finding = diagnose(CASES, design(CASES, **DESIGNS[name]))
    assert name in map(str, finding.candidates)
    if not finding.rule:  # do as a user would
        more = Batch.join([CASES, finding.inputs])
        finding = diagnose(more, design(more, **DESIGNS[name]))
    assert str(finding.rule) == name
    assert finding.evidence.consistent_with == [name] * (name in ROUNDINGS)
    assert not finding.untested or name != "double"


def test_the_first_cases_of_a_vector_file_catch_every_slip_that_many_more_do():
    many = Batch.join([stimulus.corners(SPACE), stimulus.constructed(SPACE, 1 << 16, seed=7)])
    few, lots = Diagnosis(), Diagnosis()
    few.add(CASES[:32], CASES[:32].expected())
    lots.add(many, many.expected())
    assert {rule for rule in few.rules if rule.rounding == "double"} <= set(lots.rules)


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_rule_runs_on_every_type(dtype):
    batch = stimulus.constructed(stimulus.Space(dtypes=(dtype,)), 64)
    outs = separate.distinct(RULES, batch)
    assert {rule.family for rule in outs} >= {slip.family for slip in SLIPS} - {
        "floor of -127",
        "ties away",
    }


def test_one_stray_result_leaves_no_rule():
    observed = design(CASES, last=floor)
    observed[4321] ^= 4
    finding = diagnose(CASES, observed)
    assert finding.rule is None
    assert "no known rule fits all 6,000 cases" in str(finding)


def test_no_cases_fit_nothing():
    finding = diagnose(CASES[:0], np.array([]))
    assert (finding.rule, finding.as_json()["consistent_with"]) == (None, [])


def test_results_must_pair_with_cases():
    with pytest.raises(ValueError, match="6000 cases, but 1 results"):
        Diagnosis().add(CASES, np.array([0]))


@pytest.mark.parametrize("rounding", ROUNDINGS)
def test_the_suggested_inputs_settle_what_a_short_log_cannot(rounding):
    space = replace(SPACE, shift=(-20, -1), bias=(0, 0))
    easy = Batch.of([400, -800], 1 << 30, -2)
    unsure = diagnose(easy, easy.expected(), space)
    assert unsure.rule is None
    assert "several rules" in str(unsure)
    assert space.contains(unsure.inputs).all()
    sure = Diagnosis()
    sure.add(unsure.inputs, unsure.inputs.expected(rounding))
    assert sure.consistent_with == [rounding]


def test_the_rate_on_typical_data():
    typical = stimulus.typical(SPACE, 20_000, seed=3)
    measured = (design(typical, last=floor) != design(typical)).mean()
    finding = diagnose(CASES, design(CASES, last=floor))
    assert finding.as_json()["typical_rate"] == pytest.approx(measured, abs=0.02)


def test_shards_merge_to_the_same_evidence():
    observed = design(CASES, x=lambda x: wrap(x, 20))
    whole, merged = Diagnosis(), Diagnosis()
    whole.add(CASES, observed)
    for start in (4000, 0, 2000):
        shard = merged.fork()
        shard.add(CASES[start : start + 2000], observed[start : start + 2000])
        merged.merge(pickle.loads(pickle.dumps(shard)))
    assert (merged.rules, merged.cases) == (whole.rules, 6000)
    assert merged.mismatches == whole.mismatches > 0


def test_a_clean_run_stops_trying_slips_and_then_names_none(monkeypatch):
    unclamped = CASES.replace(min=-128, max=127)
    diagnosis = Diagnosis(patience=len(CASES))
    diagnosis.add(unclamped, unclamped.expected())
    with monkeypatch.context() as patch:
        patch.setattr(evidence, "results", None)
        diagnosis.add(unclamped, unclamped.expected())
    assert conclude(diagnosis, SPACE).rule == Rule("double")

    diagnosis.add(CASES, unclamped.expected())
    finding = conclude(diagnosis, SPACE)
    assert finding.rule is None
    assert "not tried on 6,000 matching cases:\n  double, but the clamp is ignored" in str(finding)
