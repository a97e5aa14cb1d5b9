"""A replay in words and tables. The terminal and the HTML page show the same sections."""

from collections import Counter
from pathlib import Path

from tabulate import tabulate

from requant import ROUNDINGS
from requant_tb import page, paths, report
from requant_tb.page import Preformatted, Section, Table
from requant_tb.replay import gaps, plot
from requant_tb.replay.compare import Checked, Difference
from requant_tb.replay.demands import ALTERNATIVES, NARROW_MULTIPLIERS, Demands
from requant_tb.replay.job import NEAREST
from requant_tb.replay.runtimes import RUNTIMES
from requant_tb.replay.verdict import Replay


def headline(replay: Replay) -> str:
    """The verdict line, after PASS or FAIL."""
    line = (
        f"{replay.total('cases'):,} outputs of {_count(len(replay.layers), 'layer')}, "
        f"{replay.total('mismatches'):,} mismatches with {replay.runtime} {replay.version}; "
        f"{replay.total('rtl_cases'):,} went through {replay.design}"
    )
    if apart := replay.model_only:
        rules = " or ".join(sorted({each.rule for each in apart}))
        line += (
            f"; {sum(each.cases for each in apart):,} were compared between runtime and model "
            f"only, as the unit has no {rules} rule (its nearest, {NEAREST}, differs on "
            f"{replay.nearest_differs:,} of them)"
        )
    if replay.skipped:
        line += f"; {_count(len(replay.skipped), 'operator')} not checked"
    return "; ".join([line, *replay.notes, *replay.untested])


def sections(replay: Replay) -> list[Section]:
    found = [_layers(replay), _widths(replay), _changes(replay)]
    if replay.skipped:
        counts = Counter((each.operator.type, each.reason) for each in replay.skipped)
        rows = [(operator, count, reason) for (operator, reason), count in counts.items()]
        found.append(Section("Not checked", [Table(("operator", "count", "why"), rows)]))
    if failed := next((each for each in replay.layers if each.first), None):
        assert failed.first
        return [*found, Section("First mismatch", [Preformatted(_mismatch(failed, failed.first))])]
    missed = Preformatted("\n".join(f"- {gap}" for gap in gaps.not_exercised(replay)))
    return [*found, Section("Not exercised", [missed, gaps.ADVICE])]


def write_page(path: Path, replay: Replay, with_waves: bool) -> None:
    shown = [
        Section("What each layer asks of hardware", [plot.by_layer(replay)]),
        *sections(replay),
    ]
    shown += [page.failure(paths.output("failure"), "Waves")] if with_waves else []
    title, package = f"{replay.network.name} on {replay.runtime}", RUNTIMES[replay.runtime].package
    page.write(path, title, replay.verdict, headline(replay), shown, packages=[package])


def as_text(section: Section) -> str:
    parts = [f"== {section.title}"]
    for block in section.blocks:
        if isinstance(block, Table):
            parts.append(tabulate(block.rows, block.headers, intfmt=",", missingval="-"))
        else:
            parts.append(block.text if isinstance(block, Preformatted) else str(block))
    # Names come from the network's file, and must not steer the terminal.
    return "".join(c if c.isprintable() or c == "\n" else "?" for c in "\n".join(parts))


def _layers(replay: Replay) -> Section:
    headers = ("layer", "operator", "types", "rule", "outputs", "model differs", "RTL differs")
    rows = [
        (
            *each.layer.operator[:2],
            each.layer.types,
            each.rule,
            each.cases,
            each.model_mismatches,
            each.rtl_mismatches if each.rtl_cases else None,
        )
        for each in replay.layers
    ]
    about = f"{replay.network} on {replay.runtime} {replay.version}. Input: {replay.stimulus}."
    return Section("Layers, against the runtime", [about, Table(headers, rows)])


def _widths(replay: Replay) -> Section:
    def row(name: object, needs: Demands) -> tuple[object, ...]:
        *widths, low, high = vars(needs).values()
        return name, *widths, needs.shift_bits, f"{low}..{high}"

    headers = ("layer", "channels", "acc", "acc, any input", "bias", "acc + bias", "multiplier")
    rows = [row(each.layer.operator.position, each.demands) for each in replay.layers]
    table = Table((*headers, "shift", "shifts"), [*rows, row("all", replay.demands)])
    return Section("Bits that hardware needs", [table])


def _changes(replay: Replay) -> Section:
    counts = [(each.layer.operator.position, each.changes) for each in replay.layers]
    rows = [
        (name, *(changes[each] for each in ALTERNATIVES))
        for name, changes in [*counts, ("all", replay.summed("changes"))]
    ]
    headers = ("layer", *ROUNDINGS, *(f"{bits} bits" for bits in NARROW_MULTIPLIERS))
    title = "Outputs that another rounding or a narrower multiplier would change"
    return Section(title, [Table(headers, rows)])


def _mismatch(checked: Checked, first: Difference) -> str:
    job, position, channel, model, rtl = first
    operator, wanted = checked.layer.operator, int(job.observed[position, channel])
    lines = [
        f"Layer {operator.position} ({operator.type} {operator.name[:80]!r}), position "
        f"{job.origin[0] + position}, channel {job.origin[1] + channel}, rule {job.rule}: "
        f"the runtime gives {wanted}, the model {model}" + f", the RTL {rtl}" * (rtl is not None)
    ]
    case = job.channels(channel, channel + 1).batch().case(position)
    if case.trace().biased == job.biased[position, channel]:
        lines += [report.operands(case, rounding=False), report.explain_command(case)]
    else:
        lines.append(f"acc + bias is {job.biased[position, channel]}, which does not fit 32 bits")
    if model != wanted:
        fitting = [name for name in ROUNDINGS if not checked.changes[name]]
        lines.append(
            "The runtime does not follow the table of rules here. "
            f"Roundings that fit this layer: {', '.join(fitting) or 'none'}."
        )
    return "\n".join(lines)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
