"""The stage that measures the bench with mutants."""

from collections import ChainMap
from collections.abc import Mapping, Sequence

from matplotlib.figure import Figure

from requant_tb import page, unit, workers
from requant_tb.coverage.bins import share
from requant_tb.formal.outcome import Outcome
from requant_tb.signoff import mutation
from requant_tb.signoff.mutants import Mutant
from requant_tb.signoff.mutation import Kill
from requant_tb.signoff.stage import Findings, Gate, Settings, on_all_cores

LEAST = 200
Kills = Mapping[int, Kill]


def mutants(settings: Settings) -> Findings:
    lane, top = mutation.parts(unit.sources(), settings.folder / "mutants")
    # In turns, so that the cores do not wait for the same build.
    pairs = zip(top.split(workers.cores()), lane.split(workers.cores()), strict=False)
    shares = [each for pair in pairs for each in pair]
    kills = ChainMap(*on_all_cores(mutation.simulate, shares))
    shares = lane.split(workers.cores())
    random = ChainMap(*on_all_cores(mutation.simulate, shares, [True] * len(shares)))
    alive = [(m, part) for part in (top, lane) for m in part.mutants if m.number not in kills]
    verdicts = on_all_cores(mutation.judge, [m for m, _ in alive], [part for _, part in alive])
    judged = {mutant.number: each for (mutant, _), each in zip(alive, verdicts, strict=True)}
    return findings(lane.mutants, top.mutants, kills, random, judged)


def findings(
    lane: Sequence[Mutant],
    top: Sequence[Mutant],
    kills: Kills,
    random: Kills,
    judged: Mapping[int, Outcome],
) -> Findings:
    every = sorted([*lane, *top])
    same = {number for number, outcome in judged.items() if outcome.verdict == "proved"}
    left = [mutant for mutant in every if mutant.number not in {*kills, *same}]
    measured = f"{len(every)}: {len(kills)} killed, {len(same)} equivalent, {len(left)} survive"
    target = f"at least {LEAST}, each killed or proved equivalent"
    gate = Gate("Mutants", target, measured, len(every) >= LEAST and not left)

    def listed(chosen: Sequence[Mutant], folded: str = "") -> page.Table:
        headers = ("Number", "Place", "Was", "Becomes", "Fate")
        rows = [(m.number, f"{m.source.name}:{m.line}", m.before, m.after, fate(m)) for m in chosen]
        return page.Table(headers, rows, folded)

    def fate(mutant: Mutant) -> object:
        if kill := kills.get(mutant.number):
            return kill.test
        if mutant.number in same:
            return f"equivalent: {judged[mutant.number].reason}"
        return page.Mark(False, f"SURVIVES. {judged[mutant.number].reason}")

    def counts(file: str) -> tuple[object, ...]:
        own = {mutant.number for mutant in every if mutant.source.name == file}
        randomly = len(own & {*random}) if own & {mutant.number for mutant in lane} else None
        return file, len(own), len(own & {*kills}), len(own & same), randomly

    real = [mutant.number for mutant in lane if mutant.number not in same]
    ours, plain = (share(len({*real} & {*k}), len(real), "mutants") for k in (kills, random))
    headers = ("File", "Mutants", "Killed", "Equivalent", "Killed by plain random")
    blocks: list[page.Block] = [
        "Every swapped operator, dropped operand, inversion or assignment, stuck condition and "
        f"changed constant, one at a time, against the regression at size {mutation.SIZE}. "
        "Equivalent means proved so, for legal inputs, in each configuration that the regression "
        "builds.",
        *[listed(left)] * bool(left),
        page.Table(headers, [counts(file) for file in sorted({m.source.name for m in every})]),
        f"Of the lane's mutants that are not equivalent, constructed stimulus kills {ours}. The "
        f"same tests with as many uniformly random operands kill {plain}.",
        _curves(real, {"constructed": kills, "plain random": random}),
        listed([m for m in every if m.number in same], f"The {len(same)} equivalent mutants"),
        listed([m for m in every if m.number in kills], f"The {len(kills)} killed mutants"),
    ]
    compared = Gate("Plain random, on the lane", "for comparison", f"kills {plain}", True)
    sections = [page.Section("Mutants", blocks)]
    return Findings([gate, compared], sections, {"mutants": gate.passed})


def _curves(numbers: Sequence[int], runs: Mapping[str, Kills]) -> page.Picture:
    figure = Figure(figsize=(7, 3))
    axes = figure.subplots()
    for name, kills in runs.items():
        results = sorted(kills[number].results + 1 for number in numbers if number in kills)
        axes.step(results, range(1, len(results) + 1), where="post", label=name)
    axes.axhline(len(numbers), color="grey", linestyle=":", label="all that are not equivalent")
    axes.set(xscale="log", xlabel="results checked", ylabel="mutants killed", ylim=(0, None))
    axes.legend(loc="lower right")
    return page.Picture.of(figure, "The lane's mutants killed, against the results checked")
