"""One description of the registers: the RTL, the header, the data sheet and the C example agree."""

import ctypes
import subprocess
from pathlib import Path

import numpy as np
import pytest
from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner

from requant_tb import paths, register_files, registers, tools, unit

DOCS = Path(__file__).parents[2] / "docs"
SMALL = {"LANES": 1, "CHANNELS": 5, "LEFT_SHIFT": 0, "ROUNDINGS": 0b1010, "INT16": 0}
LARGE = {"LANES": 2, "CHANNELS": 8, "LEFT_SHIFT": 1, "ROUNDINGS": 0b0111, "INT16": 1}


@pytest.fixture
def bench(tmp_path, monkeypatch):
    """Runs the cocotb tests beside this file, and gives the number of tests and of failures."""
    tools.require("iverilog")
    monkeypatch.syspath_prepend(Path(__file__).parent)

    def run(sources, parameters):
        monkeypatch.delenv("PYTEST_CURRENT_TEST")  # or the runner exits on a failure
        runner = get_runner("icarus")
        options = {"hdl_toplevel": unit.TOP, "build_dir": tmp_path, "timescale": ("1ns", "1ns")}
        runner.build(sources=sources, parameters=parameters, **options)
        return get_results(runner.test("register_map_bench", **options))

    return run


@pytest.mark.parametrize("parameters", [SMALL, LARGE])
def test_rtl_follows_the_description(bench, parameters):
    assert bench(unit.sources(), parameters) == (2, 0)


def test_a_moved_register_is_caught(bench, changed_rtl):
    sources = changed_rtl("requant_registers.v", "CLAMP = 16'h14", "CLAMP = 16'h1c")
    assert bench(sources, SMALL) == (2, 2)


def test_generated_files_are_current():
    hint = "run python -m requant_tb.register_files"
    assert register_files.HEADER.read_text("utf-8") == register_files.header(), hint
    page = (DOCS / "datasheet.md").read_text("utf-8")
    assert register_files.with_table(page) == page, hint
    assert all(f"| {register.name} |" in page for register in registers.REGISTERS)


def test_c_example_makes_the_same_writes(tmp_path):
    (tmp_path / "bus.c").write_text("""
        #include <stdint.h>
        uint32_t writes[64][2], count;
        uint32_t unit_read(uint32_t offset) { return offset != 4 ? 2 : 0; }
        int unit_write(uint32_t offset, uint32_t word) {
            writes[count][0] = offset;
            writes[count++][1] = word;
            return 0;
        }
    """)
    flags = ["-std=c99", "-Wall", "-Wextra", "-Wconversion", "-Werror", "-shared", "-fPIC"]
    sources = [DOCS / "examples" / "configure_layer.c", tmp_path / "bus.c"]
    subprocess.run(["cc", *flags, "-I", paths.RTL, "-o", tmp_path / "c.so", *sources], check=True)
    library = ctypes.CDLL(str(tmp_path / "c.so"))

    layer = {"bias": [-7, 9], "multiplier": [1 << 30, -(1 << 31)], "shift": [-31, 2]}
    arrays = [(ctypes.c_int32 * 2)(*values) for values in layer.values()]
    assert library.configure_layer(2, *arrays, -3, -100, -2) == 0
    count = ctypes.c_uint32.in_dll(library, "count").value
    *made, last = map(tuple, (ctypes.c_uint32 * 2 * count).in_dll(library, "writes"))
    expected = registers.writes(**layer, zero_point=-3, clamp=(-100, -2))
    assert made[:5] == expected[:5] and sorted(made) == sorted(expected)
    assert last == (registers.STATUS.address, registers.SATURATED.mask)


def test_writes_broadcast_and_encode():
    words = registers.writes(
        multiplier=np.array([5, -1]), shift=-2, clamp=np.array([3, 200]), dtype=np.uint8
    )
    assert words == [
        *((0x08, 0), (0x0C, 1), (0x10, 0), (0x14, 200 << 16 | 3), (0x18, 2)),
        *((0x2000, 0), (0x2004, 0), (0x4000, 5), (0x4004, 0xFFFFFFFF)),
        *((0x6000, 0xFFFFFFFE), (0x6004, 0xFFFFFFFE)),
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"shift": 31}, "31"),
        ({"zero_point": 128}, "128"),
        ({"zero_point": [1, 2]}, "one zero_point for all channels"),
        ({"clamp": ([0, 1], 9)}, "one clamp for all channels"),
        ({"clamp": (5, 4)}, "clamp"),
        ({"bias": [0] * 2049}, "2049"),
        ({"bias": []}, "1 to 2048"),
        ({"bias": [[1, 2]]}, "1 to 2048"),
        ({"bias": [1, 2], "shift": [0, 0, 0]}, "broadcast"),
        ({"rounding": "nearest"}, "nearest"),
    ],
)
def test_writes_refuses_what_the_unit_cannot_hold(arguments, message):
    with pytest.raises(ValueError, match=message):
        registers.writes(**{"multiplier": 1, "shift": 0, **arguments})
