"""A design as the drivers see it: Verilog behind a socket with fixed ports."""

from dataclasses import dataclass
from pathlib import Path

from requant_tb import paths, unit
from requant_tb.errors import RequantError
from requant_tb.stimulus import Space

HDL = paths.PACKAGE / "hdl"
BENCH = (HDL / "requant_player.v", HDL / "requant_bench.v")


@dataclass(frozen=True)
class Design:
    """`sources` define `requant_socket` (see hdl/requant_bench.v), which holds `u_design`."""

    name: str
    sources: tuple[Path, ...]
    space: Space  # the cases that it accepts
    out_bits: int  # of one lane's result, up to 32
    flags: tuple[str, ...] = ()  # for the compiler: -D, -I
    lanes: int = 1
    has_flag: bool = False  # it reports saturation
    ports: tuple[str, ...] = ()  # of `u_design`, to show in waves
    probes: tuple[unit.Probe, ...] = ()
    plusargs: tuple[str, ...] = ()  # for the bulk simulator: its power-up state


def space_of(config: unit.Config) -> Space:
    return Space(config.roundings, config.dtypes, shift=(config.shifts[0], config.shifts[-1]))


def unit_sources(rtl: Path | None = None) -> tuple[Path, ...]:
    """Our Verilog, or what stands in for it in another folder: a changed copy, or a netlist."""
    sources = unit.sources() if rtl is None else sorted(rtl.resolve().glob("*.v"))
    if not sources:
        raise RequantError(f"{rtl} holds no .v files")
    return tuple(sources)


def lane(config: unit.Config, rtl: Path | None = None) -> Design:
    """Our own lane."""
    widths = dict(acc=32, bias=32, multiplier=32, shift=6)
    widths |= dict.fromkeys(("zero_point", "min", "max"), config.width)
    widths |= dict(rounding=2, dtype=2)
    inputs = [
        unit.Probe(name, f"{name}_i", 0, n, 0, config.roundings) for name, n in widths.items()
    ]
    flag = unit.Probe("saturated", "saturated_o", 0, 1, config.latency, config.roundings)
    return Design(
        name=f"{unit.LANE} ({config.name})",
        sources=(HDL / "lane_socket.v", *unit_sources(rtl)),
        space=space_of(config),
        out_bits=config.width,
        flags=tuple(f"-D{name}={value}" for name, value in config.parameters.items()),
        has_flag=True,
        probes=(*inputs, *config.probes, flag),
    )
