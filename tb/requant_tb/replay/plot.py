"""What each layer asks of hardware, as a picture."""

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from requant_tb.page import Picture
from requant_tb.replay.demands import ALTERNATIVES
from requant_tb.replay.verdict import Replay

WIDTHS = {
    "acc_bits": "acc",
    "acc_bits_worst": "acc, any input",
    "bias_bits": "bias",
    "multiplier_bits": "multiplier",
    "shift_bits": "shift",
}
MARKERS = "osD^v<>"


def by_layer(replay: Replay) -> Picture:
    figure = Figure(figsize=(9, 7), layout="constrained")
    bits, depth, changed = figure.subplots(3, sharex=True, height_ratios=(3, 1.2, 3))
    positions = [each.layer.operator.position for each in replay.layers]
    style = {"markersize": 4, "linewidth": 1, "fillstyle": "none"}
    for (name, label), marker in zip(WIDTHS.items(), MARKERS, strict=False):
        widths = [getattr(each.demands, name) for each in replay.layers]
        bits.plot(positions, widths, marker=marker, label=label, **style)
    depth.bar(positions, [each.demands.channels for each in replay.layers], color="0.6")
    for name, marker in zip(ALTERNATIVES, MARKERS, strict=True):
        shares = [each.changes[name] / each.cases for each in replay.layers]
        changed.plot(positions, shares, marker=marker, label=name, **style)

    bits.set(ylabel="bits needed", ylim=(0, None))
    depth.set(ylabel="channels")
    changed.set_yscale("symlog", linthresh=1e-5)
    changed.set(xlabel="layer", ylabel="outputs that would change", ylim=(-2e-6, 1))
    changed.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    changed.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    for axes in (bits, changed):
        axes.grid(axis="y", color="0.9")
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return Picture.of(figure, "Bits, channels and changed outputs of each layer")
