import io
import re
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from requant import DTYPES, ROUNDINGS
from requant_tb import casefile, shifts, stimulus
from requant_tb.batch import COLUMNS, Case
from requant_tb.casefile import from_csv, text
from requant_tb.errors import RequantError

HEAD = "acc,multiplier,shift,out\n"
CLEAN = HEAD + "-2,1073741824,-1,-1\n1000,1518500250,-3,88\n"
CASES = [
    Case(-2, 0, 1 << 30, -1, 0, -128, 127, "double", "int8"),
    Case(1000, 0, 1518500250, -3, 0, -128, 127, "double", "int8"),
]
MIXED = stimulus.constructed(stimulus.Space(roundings=ROUNDINGS, dtypes=DTYPES), 5000)


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("logs") / "my log.csv"

    def load(content, **options):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return casefile.load(path, **options)

    return load


def npz(**arrays):
    np.savez(data := io.BytesIO(), **arrays)
    return data.getvalue()


def with_column(name, first, second):
    return f"{name},{HEAD}{first},-2,1073741824,-1,-1\n{second},1000,1518500250,-3,88\n"


def one_cell(role, cell):
    cells = {"acc": "1", "multiplier": "5", "shift": "1", "out": "0", role: cell}
    return f"{';'.join(cells)}\n{';'.join(cells.values())}\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        *(CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32")),
        ("Pr\u00fcfung 3\n\n" + CLEAN).encode("cp1252"),
        *(CLEAN.replace(",", separator) for separator in (";", "\t", "|", "   ", " , ")),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", ",,\n", "\n\n,,,\n", "\n// hi\n")),
        re.sub(r"[^,\n]+", r'"\g<0>"', CLEAN),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "A log of acc multiplier shift and the result that came out\n" + CLEAN,
        "# " + CLEAN,
        CLEAN.replace("\n1000", '\n# 5,5,5,5\n#Second layer\n"1,000"'),
        CLEAN.replace(HEAD, "ACC_i, Mult, Shift, o_out\n"),
        CLEAN.replace("\n1000", f"\n\ufeff{HEAD}1000"),
        CLEAN.replace(HEAD, "tb.dut.acc_i[31:0],u0/multiplier[31:0],shift [5:0] (dec),out\n"),
        CLEAN + "tb.v:30: $finish called at 100 (1s)\n",
        CLEAN + '$finish called from file "tb.v", line 30.\n',
        CLEAN.replace("\n1000", "\nVCD info: dumpfile a.vcd opened for output.\n1000"),
        with_column("expected_out", -1, 88),
        CLEAN.replace(",", " | ").replace("out\n", "out\n---|---|---|---\n"),
        with_column("", 0, 1),
        with_column("time (ns)", 10, 20),
        with_column("outcome", "tie", '"big, odd"'),
        with_column("_offset", 3, 4),
        npz(acc=[-2, 1000], multiplier=[1 << 30, 1518500250], shift=[-1.0, -3.0], out=[-1, 88]),
    ],
    ids=lambda _: "",
)
def test_a_log_reads_the_same_however_it_was_saved(load, content):
    log = load(content)
    assert list(log.batch) == CASES
    assert log.out.tolist() == [-1, 88]


@pytest.mark.parametrize(
    ("role", "cell", "options", "value"),
    [
        ("acc", "0xFFFF_FFFE", {}, -2),
        ("acc", "0xfffffffffffffffe", {}, -2),
        ("acc", "0xFFFE", {}, 65534),
        ("acc", "-0x10", {}, -16),
        ("acc", "32'hfffffffe", {}, -2),
        ("acc", "24'shfffffe", {}, -2),
        ("acc", "-32'sd2147483648", {}, -(2**31)),
        ("acc", "32'd4294967295", {}, -1),
        ("acc", "\u22125", {}, -5),
        ("acc", "+5.0", {}, 5),
        ("acc", "1,234,567", {}, 1234567),
        ("acc", "1.073741825000000000e+09", {}, 1073741825),
        ("acc", "00000010", {"radix": "hex"}, 16),
        ("acc", "00000010", {"radix": "dec"}, 10),
        ("acc (hex)", "1e5", {}, 0x1E5),
        ("multiplier", "31'h7fffffff", {}, 2**31 - 1),
        ("multiplier", "16'hc000", {}, 0xC000),
        *(("shift", cell, {}, -2) for cell in ("0x3e", "0xfe", "0xfffffffe", "6'b111110")),
        ("shift", "5'h1f", {"shift_style": "right"}, -31),
        ("shift", "0x3e", {"shift_style": "total"}, -31),
        ("zero_point", "0x80", {}, -128),
        ("zero_point", "0xffffff80", {}, -128),
        ("zero_point", "0x80", {"dtype": "uint8"}, 128),
        ("zero_point", "0x80", {"dtype": "int16"}, 128),
        ("zero_point", "0x8000", {"dtype": "int16"}, -32768),
        ("out", "0xff", {}, -1),
        ("out", "0x000000ff", {}, 255),
        ("out", "300", {}, 300),
    ],
)
def test_numbers(load, role, cell, options, value):
    content = one_cell(role, cell) if role != "acc (hex)" else f"{role},mult,shift\n{cell},5,1\n"
    log = load(content, **options)
    assert (log.out if role == "out" else getattr(log.batch, role.split()[0]))[0] == value


@pytest.mark.parametrize(
    ("role", "cell", "cause"),
    [
        ("acc", "", "is empty"),
        ("acc", "1.07E+09", "lost its low digits"),
        ("acc", "1,07374E+09", "lost its low digits"),
        ("acc", "1.5", "not a whole number"),
        ("acc", "1.000", "thousands separator"),
        ("acc", "00000010", "decimal or hex"),
        ("acc", "fffffffe", "not decimal"),
        ("acc", "24'hfffffe", "16777214 or -2"),
        ("acc", "8'h1ff", "its own 8 bits"),
        ("acc", "4294967295", "print it as signed"),
        ("acc", "0x1ffffffff", "is outside"),
        ("acc", "9" * 5000, "too long"),
        *(("acc", cell, "not a number") for cell in ("#REF!", "#DIV/0!", "#NV", "#####")),
        ("acc", "1 2", "not a number"),
        ("acc", "- 2", "not a number"),
        *(("out", cell, "unknown") for cell in ("x", "XX", "8'hzz", "0x1x", "UU")),
        ("shift", "31", "outside -31..30"),
        ("zero_point", "128", "the range of dtype int8"),
        ("relu", "2", "outside 0..1"),
        ("rounding", "tflite", "not one of double, double_up"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_cell_is_named_with_its_line_and_column(load, role, cell, cause):
    content = one_cell(role, cell)
    column = content.partition("\n")[0].split(";").index(role) + 1
    with pytest.raises(RequantError, match=rf"line 4, column {column} \({role}\): .*{cause}"):
        load("A title\n\n" + content)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no header"),
        ("-2,1073741824,-1,-1\n", "no header"),
        (CLEAN.replace("multiplier", "scale"), "the nearest has acc, scale"),
        (HEAD, "no cases"),
        (CLEAN + "5,1073741824,-1", "line 4 has 3 cells"),
        (CLEAN + "5,1,073,-1,0\n", "line 4 has 5 cells"),
        (with_column("note", '"open', 'shut"'), "line 2: a quote is not closed"),
        (with_column("Acc", 1, 2), "both acc"),
        (with_column("zero_pont", 1, 2), "might be zero_point"),
        (with_column("offset", 1, 2), "might be bias or zero_point"),
        (
            "acc,bias,multiplier,shift,zero_point,min,max,out,fpga\n2,0,1073741824,0,0,0,9,1,5\n",
            r"column 9 \('fpga'\) might be out",
        ),
        ("5,1073741824,-1,99\n" + CLEAN, "line 1 is a case, but the header is on line 2"),
        (with_column("", 7, 7), "might be bias"),
        (with_column("mode", "single", "single"), "might be rounding"),
        (with_column("relu_en", "true", "false"), "might be relu"),
        ("acc,multiplier,shift,min,max\n1,1,1,5,4\n", "line 2, column 5 .* below the low bound"),
        (HEAD + "1" * 70_000, "line 2 is past the limit"),
        (npz(acc=[1], multiplier=[1]), "no column is named shift"),
        (npz(acc=[1, 2], multiplier=[[1], [2]], shift=0), r"multiplier has shape \(2, 1\)"),
        (npz(acc=[1, 2], multiplier=1, shift=0, out=0), "out has shape"),
        (npz(acc=[1, 2**31], multiplier=1, shift=0), r"acc\[1\] is 2147483648"),
        (npz(acc=[1], multiplier=np.float32(2**30), shift=0), "holds float32"),
        (npz(acc=[np.nan], multiplier=1, shift=0), "whole number"),
        (npz(acc=[1], multiplier=1, shift=0, biass=3), "might be bias"),
        (npz(acc=[None], multiplier=1, shift=0), "allow_pickle"),
        (npz(acc=[], multiplier=1, shift=0), "no cases"),
        (npz(acc=[1], multiplier=1, shift=0)[:-30], "not a whole npz"),
    ],
    ids=lambda value: "",
)
def test_a_bad_file_is_refused_with_its_cause(load, content, cause):
    with pytest.raises(RequantError, match=f"my log.csv: .*{cause}"):
        load(content)


def test_a_workbook_is_refused(load):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as book:
        book.writestr("xl/workbook.xml", "")
    with pytest.raises(RequantError, match="save the cases as CSV"):
        load(data.getvalue())


@pytest.mark.parametrize(("module", "limit"), [(from_csv, "MAX_CASES"), (text, "MAX_BYTES")])
def test_limits(load, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(RequantError, match="past the limit"):
        load(CLEAN)


def test_relu_raises_the_low_bound_to_the_zero_point(load):
    log = load("acc,multiplier,shift,zero_point,relu\n1,1,1,-5,1\n1,1,1,-5,FALSE\n")
    assert log.batch.min.tolist() == [-5, -128]
    assert log.out is None


def test_npz_parameters_run_along_the_last_axis(load):
    log = load(npz(acc=[[1, 2], [3, 4]], multiplier=[5, 6], shift=0, dtype="uint8"))
    assert log.batch.multiplier.tolist() == [5, 6, 5, 6]
    assert log.batch.max.tolist() == [255] * 4


def test_shift_styles():
    assert [shifts.from_model(-5, style) for style in ("left", "right", "total")] == [-5, 5, 36]
    assert [shifts.port_range(style) for style in shifts.STYLES] == [(-31, 30), (-30, 31), (1, 62)]


@pytest.mark.parametrize("style", shifts.STYLES)
@pytest.mark.parametrize("suffix", [".csv", ".npz"])
def test_what_is_written_reads_back(tmp_path, suffix, style):
    (path,) = casefile.write(tmp_path / f"cases{suffix}", MIXED, shift_style=style)
    log = casefile.load(path, shift_style=style)
    assert np.array_equal(log.batch.columns, MIXED.columns)
    assert np.array_equal(log.out, MIXED.expected())


SPELLINGS = [
    lambda value, bits: str(value),
    lambda value, bits: f"{value:+12}",
    lambda value, bits: f"{value:#x}",
    lambda value, bits: f"0X{value % 2**bits:0{bits // 4}X}",
    lambda value, bits: f"0x{value % 2**32:08x}",
    lambda value, bits: f"{bits}'h{value % 2**bits:x}",
    lambda value, bits: f"32'sb{value % 2**32:_b}",
    lambda value, bits: f"{value:.18e}",
]


@settings(max_examples=100)
@given(
    rows=st.lists(st.integers(0, len(MIXED) - 1), min_size=1, max_size=5),
    order=st.permutations(COLUMNS),
    separator=st.sampled_from(",;\t| "),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le"]),
    random=st.randoms(),
)
def test_any_spelling_gives_the_same_cases(load, rows, order, separator, encoding, random):
    def spell(case, role):
        if isinstance(value := getattr(case, role), str):
            return value.upper()
        typed = role in from_csv.TYPED
        bits = np.iinfo(case.dtype).bits if typed else 8 if role == "shift" else 32
        return random.choice(SPELLINGS)(value, bits)

    cases = list(MIXED[rows])
    table = [order, *([spell(case, role) for role in order] for case in cases)]
    assert list(load("\n".join(map(separator.join, table)).encode(encoding)).batch) == cases


@settings(max_examples=300)
@given(
    whole=st.sampled_from([CLEAN.encode(), npz(acc=[1, 2], multiplier=5, shift=0, dtype="int8")]),
    place=st.floats(0, 1),
    cut=st.integers(0, 4),
    junk=st.binary(max_size=4) | st.text("0x'h-+.,e_\"\n\r \0#", max_size=6).map(str.encode),
)
def test_damage_gives_valid_cases_or_a_message(load, whole, place, cut, junk):
    at = int(place * len(whole))
    try:
        batch = load(whole[:at] + junk + whole[at + cut :]).batch
    except RequantError as error:
        assert "my log.csv: " in str(error)
    else:
        assert len(batch.expected()) > 0
