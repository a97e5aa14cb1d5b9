"""Hold the testplan against the tests that really ran."""

import fnmatch
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from requant_tb import page
from requant_tb.signoff.stage import Findings, Gate


def points() -> list[dict[str, Any]]:
    return list(tomllib.loads(Path(__file__).with_suffix(".toml").read_text())["point"])


def findings(tests: Mapping[str, bool]) -> Findings:
    rows = []
    for point in points():
        ran = {pattern: fnmatch.filter(tests, pattern) for pattern in point["tests"]}
        faults = [f"{pattern} did not run" for pattern, names in ran.items() if not names]
        faults += [f"{name} failed" for names in ran.values() for name in names if not tests[name]]
        mark = page.Mark(not faults, "; ".join(faults))
        rows.append((point["name"], point["claim"], ", ".join(ran), mark))
    met = sum(row[-1].good for row in rows)
    gate = Gate("Testplan", "every point", f"{met} of {len(rows)}", met == len(rows))
    table = page.Table(("Point", "Claim", "Tests", "Result"), rows)
    return Findings([gate], [page.Section("Testplan", [table])])
