"""The stages that simulate the unit as it is: coverage, fresh seeds, Icarus and the long run."""

import itertools
import shutil
from collections import Counter
from dataclasses import replace

from requant_tb import debug, design, page, paths, shards
from requant_tb.coverage.bins import share
from requant_tb.regression import protocol, run
from requant_tb.regression.launch import launch
from requant_tb.signoff import code_coverage
from requant_tb.signoff.stage import Findings, Gate, Settings, on_all_cores

SEED_SIZE, ICARUS_SIZE = 0.03, 0.1  # of `make sim`


def coverage(settings: Settings) -> Findings:
    """`make sim` itself, with Verilator's counters."""
    folder = settings.folder / "coverage"
    folder.mkdir()
    tasks = run.select(settings.tests, folder, rtl=settings.rtl, code_coverage=True)
    results = run.run(tasks, folder)
    found = _judged("Regression", results, settings)
    if run.first_failure(results):
        return found
    bins = protocol.coverage(each for _, outcomes in results for each in outcomes)
    found.gates.append(Gate("Functional coverage", "100% of all bins", str(bins), not bins.holes))
    legend = "A darker cell has ten times the hits, a red one has none, and a grey one is no bin."
    found.sections.append(page.Section("Functional coverage", [legend, *bins.heat_maps()]))
    files = [task.folder / "coverage.dat" for task, _ in results]
    found.merge(_code(code_coverage.read(files, design.unit_sources(settings.rtl))))
    return found


def _code(counts: Counter[code_coverage.Point]) -> Findings:
    waivers, kinds = code_coverage.waivers(), code_coverage.KINDS
    missed = {
        point: next((waiver for waiver in waivers if waiver.covers(point)), None)
        for point in sorted(counts)
        if not counts[point]
    }
    holes = [point for point, waiver in missed.items() if not waiver]
    found = Findings()
    for kind in kinds:
        every, unmet, left = (sum(p.kind == kind for p in each) for each in (counts, missed, holes))
        measured = f"{share(every - unmet, every - unmet + left, 'points')}, {unmet - left} waived"
        found.gates.append(Gate(f"{kind.title()} coverage", "100%", measured, left == 0 < every))
        found.note(f"coverage.{kind}", found.gates[-1].passed)

    def rarest(file: str, kind: str) -> int | None:
        own = (p for p in counts if (p.file, p.kind) == (file, kind) and not missed.get(p))
        return min((counts[point] for point in own), default=None)

    files, used = sorted({point.file for point in counts}), Counter(missed.values())
    grid = [[rarest(file, kind) for kind in kinds] for file in files]
    blocks: list[page.Block] = [
        "Merged over every build and instance of a module. Each bit must both rise and fall.",
        page.HeatMap("Hits of the rarest point", files, kinds, grid),
        page.Table(("File", "Waived", "Reason", "Points"), [(*w, used[w]) for w in waivers]),
    ]
    if holes:
        blocks.append(
            page.Table(("Not covered", ""), [(p, page.Mark(False, p.kind)) for p in holes])
        )
    found.sections.append(page.Section("Code coverage", blocks))
    return found


def seeds(settings: Settings) -> Findings:
    folder = settings.folder / "seeds"
    launches = []
    for job in run.select(settings.tests, folder, rtl=settings.rtl, size=SEED_SIZE, cover=False):
        chosen = range(settings.seed, settings.seed + settings.seeds)
        tasks = [replace(job, seed=seed, folder=job.folder / str(seed)) for seed in chosen]
        launches += [list(each) for _, each in itertools.groupby(tasks, lambda t: t.power_up)]
    # One launch of each job comes first, so that the cores do not wait for the same build.
    launches.sort(key=lambda tasks: tasks[0].seed)
    outcomes = itertools.chain(*on_all_cores(launch, launches))
    results = list(zip(itertools.chain(*launches), outcomes, strict=True))
    name = f"{settings.seeds} fresh seeds from {settings.seed}, at size {SEED_SIZE}"
    found = _judged(name, results, settings)
    states, passed = len({task.power_up for task, _ in results}), found.gates[0].passed
    measured = f"those seeds began in {states} random states of each build"
    found.gates.append(Gate("Random initial state", "no failure", measured, passed))
    if passed:
        shutil.rmtree(folder)
    return found


def icarus(settings: Settings) -> Findings:
    folder = settings.folder / "icarus"
    folder.mkdir()
    tasks = run.select(
        settings.tests, folder, rtl=settings.rtl, simulator="icarus", size=ICARUS_SIZE
    )
    name = f"Icarus at size {ICARUS_SIZE}, with no X on an output"
    found = _judged(name, run.run(tasks, folder), settings)
    found.note("icarus", found.gates[0].passed)
    return found


def _judged(name: str, results: run.Results, settings: Settings) -> Findings:
    found = Findings()
    ran = [(task, outcome) for task, outcomes in results for outcome in outcomes]
    for task, outcome in ran:
        found.note(f"{task.job.kind}.{outcome.test}", not outcome.error)
    cases, failures = sum(o.scoreboard.cases for _, o in ran), sum(bool(o.error) for _, o in ran)
    measured = f"{len(ran):,} tests, {cases:,} results, {failures} failed"
    found.gates.append(Gate(name, "no failure", measured, failures == 0 < cases))
    if failed := run.first_failure(results):
        found.sections.append(_failure(name, run.report(*failed)[0], settings))
    return found


def bulk(settings: Settings) -> Findings:
    """An equal share for each build of the lane. Every shard begins in its own random state."""
    found, rows, total = Findings(), [], 0
    jobs = [task.job for task in run.select(settings.tests, settings.folder) if not task.job.lanes]
    for job in jobs:
        lane = design.lane(job.config, settings.rtl)
        tally = shards.run(lane, -(-settings.results // len(jobs)), settings.seed)
        board = tally.scoreboard
        rows.append((job.name, board.cases, page.Mark(not board.failure, f"{board.mismatches:,}")))
        total += board.cases
        found.note("bulk", not board.failure)
        if board.failure:
            text = str(board.failure)
            debug.fresh_folder()
            if finding := debug.investigate(replace(lane, plusargs=tally.plusargs), board.failure):
                text = finding.text(f"requant signoff --only bulk --seed {settings.seed}")
            found.sections.append(_failure(job.name, text, settings))
            break
    passed = found.tests.get("bulk", False) and total >= settings.results
    target = f"{settings.results:,} results, none wrong"
    found.gates.append(Gate("Bulk driver", target, f"{total:,} results", passed))
    table = page.Table(("Build", "Results", "Mismatches"), rows)
    found.sections.append(page.Section("Bulk driver", [table]))
    return found


def _failure(name: str, report: str, settings: Settings) -> page.Section:
    """The next failure empties the usual folder, so this one gets a copy."""
    kept = settings.folder / f"failure{len(list(settings.folder.glob('failure*'))) + 1}"
    shutil.copytree(paths.output("failure"), kept)
    (kept / "report.txt").write_text(report)
    return page.failure(kept, f"Failure: {name}")
