"""A probability, taken apart into what each kind of evidence adds to it."""

import numpy as np

from clustercar.offers.matcher import Contribution
from clustercar.offers.score import columns
from clustercar.offers.score.facts import Floats
from clustercar.offers.score.model import Model, forward, probability

_STEPS, _NEXT_TO_NOTHING = 64, 1e-6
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
    kinds = np.array([column.evidence for column in columns.COLUMNS])
    is_setting = np.isin(kinds, ["catalogue", "size"])
    is_setting |= (kinds == "shops") & (evidence[columns.HAS_SHOPS] == 0)
    for kind in ("price", "part number", "description"):
        is_setting |= (kinds == kind) & ~evidence[: columns.WEIGHED][kinds == kind].any()
    left, evidence = model.left_by_conflicts(evidence[None])[0], evidence[: columns.WEIGHED]
    start = np.where(is_setting, evidence, model.typical)
    way = start + np.linspace(0, 1, _STEPS + 1, dtype=np.float32)[:, None] * (evidence - start)
    log_odds = model.log_odds(way)
    shares = _slopes(model, (way[1:] + way[:-1]) / 2).mean(axis=0) * (evidence - start)
    # What the steps miss at the model's kinks is spread over all, so that the sum is exact.
    shares += (log_odds[-1] - log_odds[0] - shares.sum()) * abs(shares) / (abs(shares).sum() + 1e-9)
    by_kind = {
        str(kind): float(shares[kinds == kind].sum()) for kind in np.unique(kinds[~is_setting])
    }
    capped = float(log_odds[-1])
    for conflict in np.flatnonzero(left < 1):
        chance = np.clip(probability(capped) * left[conflict], _NEXT_TO_NOTHING, None)
        before, capped = capped, float(np.log(chance / (1 - chance)))
        by_kind[f"conflict in {columns.CONFLICTS[conflict]}"] = capped - before
    listed, reached = [], float(log_odds[0])
    for kind in sorted(by_kind, key=lambda kind: -abs(by_kind[kind])):
        change = probability(reached + by_kind[kind]) - probability(reached)
        listed.append(
            Contribution(_NAMES.get(kind, kind), round(by_kind[kind], 3), round(float(change), 4))
        )
        reached += by_kind[kind]
    return round(float(probability(log_odds[0])), 4), listed


def _slopes(model: Model, evidence: Floats) -> Floats:
    """How the log-odds of each row change with each of its columns."""
    first, second, _ = forward([model.first, model.second, model.last], evidence)
    inner = (second > 0) * model.last[:-1].T
    return np.asarray(((first > 0) * (inner @ model.second[:-1].T)) @ model.first[:-1].T)
