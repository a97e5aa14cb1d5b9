import json
import re

import pytest
from click.testing import CliRunner

from requant_tb import casefile, paths, stimulus
from requant_tb.commands import requant
from requant_tb.diagnosis import RULES

# Recorded from tflite-micro (double) and LiteRT's optimized kernels (double_up), at a scale of 1/4.
ACCS = [1, 2, -1, -2, 5, 6, -6, 10]
DOUBLE = [1, 1, 0, -1, 2, 2, -2, 3]
DOUBLE_UP = [1, 1, 0, 0, 2, 2, -1, 3]


@pytest.fixture
def identify(tmp_path):
    def identify(content, *options):
        (tmp_path / "log.csv").write_text(content)
        words = ["identify", str(tmp_path / "log.csv"), *options]
        return CliRunner().invoke(requant, words, catch_exceptions=False)

    return identify


def log(outs, shift=-1, accs=ACCS):
    rows = (f"{out},{shift},0x40000000,{acc}\n" for acc, out in zip(accs, outs, strict=True))
    return "out,shift,multiplier,acc\n" + "".join(rows)


@pytest.mark.parametrize(("style", "shift"), [("left", -1), ("right", 1), ("total", 32)])
def test_a_match(identify, style, shift):
    done = identify(log(DOUBLE, shift), "--json", "--shift-style", style)
    result = json.loads(done.stdout)
    assert done.exit_code == 0
    assert (result["cases"], result["mismatches"], result["consistent_with"]) == (8, 0, ["double"])
    assert "left shifts" in result["not_covered"]
    assert "negative ties" not in result["not_covered"]


def test_a_mismatch_shows_the_simplest_row_and_the_rule(identify):
    done = identify(log(DOUBLE_UP))
    assert done.exit_code == 1
    assert "MISMATCH: 2 of 8" in done.stdout
    assert "The simplest is line 5:\nacc -2," in done.stdout
    assert "Diagnosis: double_up." in done.stdout
    assert "On typical layer data" in done.stdout
    assert identify(log(DOUBLE_UP), "--rounding", "double_up").exit_code == 0


def test_a_log_that_cannot_separate_rules_says_what_would(identify):
    done = identify(log([1, 2], 1, accs=[4, 8]), "--shift-style", "right")
    assert done.exit_code == 0
    assert "several rules fit" in done.stdout
    assert ["-2", "0", "1073741824", "1", "0", "-128", "127", "-1", "0", "0", "0"] in [
        line.split() for line in done.stdout.splitlines()
    ]


def test_a_result_that_was_never_saturated_is_a_mismatch(identify):
    done = identify(log([200, -300], accs=[800, -1200]), "--json")
    assert done.exit_code == 1
    assert json.loads(done.stdout)["simplest"]["out"] == 200


def test_each_row_is_held_to_its_own_rounding(identify, tmp_path):
    space = stimulus.Space(roundings=("double", "single"), dtypes=("int8", "uint8"))
    (path,) = casefile.write(tmp_path / "mixed.csv", stimulus.constructed(space, 2000))
    result = json.loads(identify(path.read_text(), "--json").stdout)
    assert (result["mismatches"], result["consistent_with"]) == (0, [])
    assert result["by_rounding"]["single"]["rule"] == "single"
    assert identify(path.read_text(), "--rounding", "double").exit_code == 1
    assert "but --dtype is int8" in identify(path.read_text(), "--dtype", "int8").stderr


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (log([], accs=[]), "no cases"),
        ("acc,multiplier,shift\n1,1,1\n", "no column is named out"),
        (log([*DOUBLE[:-1], "x"]), "line 9, column 1 (out): 'x' has unknown"),
        (log([out % 256 for out in DOUBLE]), "line 5: out is 255"),
    ],
)
def test_bad_input_gives_no_verdict(identify, content, cause):
    done = identify(content, "--json")
    assert (done.exit_code, done.stdout) == (2, "")
    assert cause in done.stderr


def test_the_manual_shows_real_output_and_every_slip(identify):
    page = (paths.RTL.parent / "docs" / "vectors.md").read_text()
    content, shown = re.findall(r"^```\n((?:acc,|Diagnosis).*?)^```", page, re.M | re.S)
    assert shown in identify(content).stdout
    assert all(f"\n| {rule.family} |" in page for rule in RULES if rule.family)
