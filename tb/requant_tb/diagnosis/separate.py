"""Find simple inputs on which rules disagree."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from requant_tb import stimulus
from requant_tb.batch import TYPE_LIMITS, Batch
from requant_tb.diagnosis.rule import RULES, Rule, results
from requant_tb.shrink import cost

PROBES = 1 << 15


def probes(space: stimulus.Space) -> Batch:
    """Hard cases of the space, the plainest first."""
    hard = stimulus.constructed(space, PROBES)
    low, high = TYPE_LIMITS[:, hard.dtype]
    plain = hard.replace(acc=hard.acc + hard.bias, bias=0, zero_point=0, min=low, max=high)
    corners = stimulus.corners(space)
    pool = Batch.join([corners[abs(corners.acc // 8) < 2], plain[: PROBES // 2], hard])
    pool = pool[space.contains(pool)]
    return pool[np.argsort(cost(pool), kind="stable")]


def distinct(rules: Sequence[Rule], pool: Batch) -> dict[Rule, NDArray[Any]]:
    """The rules whose results differ from those of every earlier one, with those results."""
    by_results: dict[bytes, Rule] = {}
    for rule, out in results(rules, pool):
        by_results.setdefault(out.astype(np.int32).tobytes(), rule)
    return {rule: np.frombuffer(out, np.int32) for out, rule in by_results.items()}


def separating(outs: Sequence[NDArray[Any]]) -> list[int]:
    """Places at which, taken together, no two of `outs` agree. They must all be different."""
    places: list[int] = []
    while True:
        seen: dict[bytes, NDArray[Any]] = {}
        for out in outs:
            if (twin := seen.setdefault(out[places].tobytes(), out)) is not out:
                places.append(int((twin != out).argmax()))
                break
        else:
            return sorted(places)


def against(wanted: NDArray[Any], outs: Sequence[NDArray[Any]]) -> list[int]:
    """A few places at which, taken together, each of `outs` differs from `wanted`."""
    places: list[int] = []
    differ = np.array([out != wanted for out in outs])
    while len(differ):
        places.append(int(differ.sum(0).argmax()))
        differ = differ[~differ[:, places[-1]]]
    return places


def witnesses(space: stimulus.Space, rounding: str) -> Batch:
    """A handful of cases that expose each rounding, and each slip of this one, that `probes` do."""
    pool = probes(space).replace(rounding=rounding)
    rules = [rule for rule in RULES if rule.slip is None or rule.rounding == rounding]
    outs = distinct([Rule(rounding), *rules], pool)
    return pool[np.array(against(outs.pop(Rule(rounding)), list(outs.values())), int)]
