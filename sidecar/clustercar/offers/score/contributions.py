"""A probability, taken apart into what each kind of evidence adds to it."""

import numpy as np

from clustercar.offers.matcher import Contribution
from clustercar.offers.score import columns
from clustercar.offers.score.facts import Floats
from clustercar.offers.score.model import Model, forward, probability

_STEPS, _NEXT_TO_NOTHING = 64, 1e-6
_KINDS = sorted({column.evidence for column in columns.COLUMNS})
_KIND = np.array([_KINDS.index(column.evidence) for column in columns.COLUMNS])
_OF_FIELDS = ("price", "part number", "description")
_NAMES = {
    "shared": "shared terms",
    "unshared": "terms of one side",
    "words": "other words",
    "rivals": "other candidates",
}


def contributions(model: Model, evidence: Floats) -> tuple[float, list[Contribution]]:
    """The probability of a typical pair of candidates, and the steps from there, largest first.

    They are integrated gradients: the model's slopes, summed along the way from that pair to this.
    """
    is_in_play = np.bincount(_KIND, evidence[: columns.WEIGHED] != 0) > 0
    idle = {"catalogue", "size"} | {
        kind for kind in _OF_FIELDS if not is_in_play[_KINDS.index(kind)]
    }
    idle |= set() if evidence[columns.HAS_SHOPS] else {"shops"}
    is_setting = np.array([kind in idle for kind in _KINDS])[_KIND]
    left, evidence = model.left_by_conflicts(evidence[None])[0], evidence[: columns.WEIGHED]
    start = np.where(is_setting, evidence, model.typical)
    way = start + np.linspace(0, 1, _STEPS + 1, dtype=np.float32)[:, None] * (evidence - start)
    log_odds = model.log_odds(way)
    shares = _slopes(model, (way[1:] + way[:-1]) / 2).mean(axis=0) * (evidence - start)
    # What the steps miss at the model's kinks is spread over all, so that the sum is exact.
    shares += (log_odds[-1] - log_odds[0] - shares.sum()) * abs(shares) / (abs(shares).sum() + 1e-9)
    sums = zip(_KINDS, np.bincount(_KIND, shares).tolist(), strict=True)
    by_kind = {kind: total for kind, total in sums if kind not in idle}
    capped = float(log_odds[-1])
    for conflict in np.flatnonzero(left < 1):
        chance = np.clip(probability(capped) * left[conflict], _NEXT_TO_NOTHING, None)
        before, capped = capped, float(np.log(chance / (1 - chance)))
        by_kind[f"conflict in {columns.CONFLICTS[conflict]}"] = capped - before
    order = sorted(by_kind, key=lambda kind: -abs(by_kind[kind]))
    reached = probability(np.cumsum([log_odds[0], *(by_kind[kind] for kind in order)]))
    listed = [
        Contribution(_NAMES.get(kind, kind), round(by_kind[kind], 3), round(change, 4))
        for kind, change in zip(order, np.diff(reached).tolist(), strict=True)
    ]
    return round(float(reached[0]), 4), listed


def _slopes(model: Model, evidence: Floats) -> Floats:
    """How the log-odds of each row change with each of its columns."""
    first, second, _ = forward([model.first, model.second, model.last], evidence)
    inner = (second > 0) * model.last[:-1].T
    return np.asarray(((first > 0) * (inner @ model.second[:-1].T)) @ model.first[:-1].T)
