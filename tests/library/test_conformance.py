"""`requant conformance` passes on the kept vectors, and fails in every way that it should."""

import re
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from requant_tb.commands import requant
from requant_tb.conformance import check_file, check_folder
from requant_tb.conformance.catalogue import CATALOGUE

VECTORS = Path(__file__).parents[1] / "vectors"
CSV, SQADD = "runtimes_directed.csv", "neon_sqadd_s16.npz"
ANSWERS = re.compile(r"out|qc|.*__y")


def run(folder):
    return CliRunner().invoke(requant, ["conformance", str(folder)])


def load(name):
    with np.load(VECTORS / name) as archive:
        return dict(archive)


def test_the_kept_set_passes_and_has_every_known_file():
    result = run(VECTORS)
    assert result.exit_code == 0, result.output
    assert re.findall(r"^(\S+) .* ok$", result.output, re.M) == sorted(CATALOGUE)


def test_the_manual_counts_the_kept_cases():
    page = (VECTORS.parents[1] / "docs" / "conformance.md").read_text()
    cases = {row.file: row.cases for row in check_folder(VECTORS)}
    for count, patterns in re.findall(r"\| ([\d,]+) \| (`.*`) \|$", page, re.M):
        files = [path for each in patterns.split(", ") for path in VECTORS.glob(each.strip("`"))]
        assert f"{sum(cases.pop(path.name) for path in files):,}" == count, patterns
    assert not cases


@pytest.mark.parametrize("name", sorted(CATALOGUE.keys() - {CSV}))
def test_one_changed_bit_in_any_answer_is_found(name, tmp_path):
    arrays = {key: array[-100:].copy() for key, array in load(name).items()}
    answers = [key for key in arrays if ANSWERS.fullmatch(key)] or arrays.keys() - {"scale"}
    for case, key in enumerate(answers):
        array = arrays[key]
        array.view(f"u{array.itemsize}")[case % len(array)] ^= 1
    np.savez(tmp_path / name, **arrays)
    row = check_file(tmp_path / name)
    assert (row.mismatches, row.error) == (len(answers), "")


@pytest.mark.parametrize("column", range(5, 15))
def test_a_changed_runtime_answer_is_found(column, tmp_path):
    head, first = (VECTORS / CSV).read_text().splitlines()[:2]
    cells = first.split(",")
    cells[column] = str(int(cells[column]) + 1)
    (tmp_path / CSV).write_text(f"{head}\n{first}\n{','.join(cells)}\n")
    result = run(tmp_path)
    assert result.exit_code == 1
    assert "case 1 (" in result.output
    assert "FAIL: 1 files, 2 cases, 1 mismatches" in result.output


def test_a_case_that_the_library_refuses_is_a_mismatch(tmp_path):
    name = "acl_rounding_divide_by_pow2_scalar.npz"
    np.savez(tmp_path / name, x=[4, 0, 4], exponent=[1, 31, 2], out=[2, 0, 1])
    row = check_file(tmp_path / name)
    assert row.mismatches == 1
    assert "refuses it: exponent is 31; it must be in 0..30" in row.first_mismatch


def test_an_empty_folder_and_an_unknown_file_fail(tmp_path):
    assert run(tmp_path).exit_code == 2
    np.savez(tmp_path / SQADD, **load(SQADD))
    assert run(tmp_path).exit_code == 0
    np.savez(tmp_path / "neon_sqsub_s16.npz", **load(SQADD))
    result = run(tmp_path)
    assert result.exit_code == 2
    assert "neon_sqsub_s16.npz: is not a known vector file" in result.output
    assert "PASS" not in result.output


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        (SQADD, lambda a: {key: a[key] for key in ("a", "b", "out")}, "must have a, b, out, qc"),
        (SQADD, lambda a: a | {"extra": a["a"]}, "must have a, b, out, qc"),
        (SQADD, lambda a: a | {"out": a["out"][:1]}, "equal length"),
        (SQADD, lambda a: {key: each[:0] for key, each in a.items()}, "no cases"),
        (SQADD, lambda a: a | {"out": a["out"] + 0.25}, "must hold int16"),
        (SQADD, lambda a: a | {"qc": a["qc"].astype(str)}, "must hold numbers"),
        ("megdnn_emt_quirks.npz", lambda a: {}, "no cases"),
        ("megdnn_emt_quirks.npz", lambda a: {"QNEW__qs8__qs8__y": [1]}, "operation is 'QNEW'"),
    ],
)
def test_a_file_of_another_layout_is_an_error(name, change, message, tmp_path):
    np.savez(tmp_path / name, **change(load(name)))
    result = run(tmp_path)
    assert result.exit_code == 2
    assert message in result.output


@settings(max_examples=40)
@given(
    separator=st.sampled_from([",", ", ", ";", "\t"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    newline=st.sampled_from(["\n", "\r\n", "\n\n"]),
    title=st.sampled_from(["", "Recorded answers\n"]),
    case=st.sampled_from([str.upper, str.lower]),
)
def test_the_csv_as_people_save_it(tmp_path_factory, separator, encoding, newline, title, case):
    lines = (VECTORS / CSV).read_text().splitlines()[:9]
    path = tmp_path_factory.mktemp("csv") / CSV
    path.write_bytes((title + case(newline.join(lines)).replace(",", separator)).encode(encoding))
    assert check_file(path)[2:] == (8, 0, "", "")


@settings(max_examples=60)
@given(name=st.sampled_from([CSV, "megdnn_typecvt_lowbit_pack.npz"]), data=st.data())
def test_a_damaged_file_never_crashes_or_passes_on_nothing(tmp_path_factory, name, data):
    content = (VECTORS / name).read_bytes()[:2600]
    at = data.draw(st.integers(0, len(content)))
    path = tmp_path_factory.mktemp("damaged") / name
    path.write_bytes(content[:at] + data.draw(st.binary(max_size=4)) + content[at + 4 :])
    row = check_file(path)
    assert row.error or row.cases
