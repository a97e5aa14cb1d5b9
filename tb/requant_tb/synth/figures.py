"""Measure a row, and hold it against its targets."""

import statistics
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from typing import Any

from tabulate import tabulate

from requant_tb.synth import nextpnr, yosys
from requant_tb.synth.rows import DSPS_PER_LANE, ROWS, TOP_CLOCK_SHARE, Row

Figures = dict[str, Any]


def measure(row: Row, pool: Executor) -> Figures:
    folder, ecp5 = yosys.synthesize(row, "ecp5")
    seeds = pool.map(lambda seed: nextpnr.fmax_mhz(folder, row.placement, seed), nextpnr.SEEDS)
    xc7, gates = pool.map(lambda flow: yosys.synthesize(row, flow)[1], ("xc7", "gates"))
    clocks = list(seeds)

    def xilinx(prefix: str) -> int:
        return sum(count for cell, count in xc7.items() if cell.startswith(prefix))

    return {
        "name": row.name,
        "lut4_eq": yosys.lut4_equivalents(ecp5),
        "ff": ecp5["TRELLIS_FF"],
        "dsp": ecp5["MULT18X18D"],
        "bram": ecp5["DP16KD"] + ecp5["PDPW16KD"],
        "lutram": ecp5["TRELLIS_DPR16X4"],
        "fmax_mhz": statistics.median(clocks),
        "seeds_mhz": clocks,
        "placement": row.placement,
        "xc7": {
            "lut": xilinx("LUT") + xilinx("INV"),
            "carry4": xilinx("CARRY4"),
            "srl": xilinx("SRL"),
            "ff": xilinx("FD"),
            "dsp": xilinx("DSP48"),
            "bram18": xilinx("RAMB18") + 2 * xilinx("RAMB36"),
            "lutram": xilinx("RAM") - xilinx("RAMB"),
        },
        "gates": {
            "nand_nor": gates["$_NAND_"] + gates["$_NOR_"],
            "not": gates["$_NOT_"],
            "dff": gates["$_DFF_P_"],
        },
    }


def misses(results: Mapping[str, Figures]) -> Iterator[str]:
    """Each target that was missed. `results` includes the lane row of every top in it."""
    for name, figures in results.items():
        row = ROWS[name]
        least_mhz = row.least_mhz
        if row.lane_row:
            least_mhz = TOP_CLOCK_SHARE * results[row.lane_row]["fmax_mhz"]
            if not figures["bram"]:
                yield f"{name}: the channel tables are not in block RAM"
        if least_mhz and figures["fmax_mhz"] < least_mhz:
            yield f"{name}: {figures['fmax_mhz']} MHz, target at least {least_mhz:.1f}"
        if row.most_luts and figures["lut4_eq"] > row.most_luts:
            yield f"{name}: {figures['lut4_eq']} LUT4-equivalents, target at most {row.most_luts}"
        if figures["dsp"] > DSPS_PER_LANE * row.lanes:
            yield f"{name}: {figures['dsp']} multipliers, target at most {DSPS_PER_LANE} a lane"


def tables(results: Sequence[Figures]) -> str:
    parts = {
        "ECP5": [{k: v for k, v in each.items() if not isinstance(v, dict)} for each in results],
        "Xilinx 7-series": [{"name": each["name"], **each["xc7"]} for each in results],
        "Generic gates": [{"name": each["name"], **each["gates"]} for each in results],
    }
    return "\n\n".join(
        f"{title}\n{tabulate(rows, 'keys', floatfmt='.1f', intfmt=',')}"
        for title, rows in parts.items()
    )
