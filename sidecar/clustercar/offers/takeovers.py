"""Which product each newly known one is."""

import numpy as np
from numpy.typing import NDArray

from clustercar.offers.clustering import matcher_for
from clustercar.offers.collection import Offers
from clustercar.offers.matcher import Clustering
from clustercar.offers.score.model import Model
from clustercar.offers.settings import Settings

_BY_IDENTIFIER = 2.0


def takeovers(
    offers: Offers,
    settings: Settings,
    known: Clustering,
    asked: NDArray[np.intp],
    is_free: NDArray[np.bool_],
    model: Model | None,
) -> dict[int, int]:
    """A free cluster for some of the asked rows, the likeliest first, and none twice."""
    matcher, known = matcher_for(offers, settings, model), known.without(asked)
    holders = np.flatnonzero((matcher.identifier > 0) & (known.cluster >= 0))
    pairs = list(
        zip(matcher.identifier[holders].tolist(), known.cluster[holders].tolist(), strict=True)
    )
    home, identified, bids = dict(pairs), {cluster for _, cluster in pairs}, []
    for row, scores in zip(asked.tolist(), matcher.rivals(asked, known), strict=True):
        if identifier := int(matcher.identifier[row]):
            scores = {each: score for each, score in scores.items() if each not in identified}
            scores |= {home[identifier]: _BY_IDENTIFIER} if identifier in home else {}
        bids += [(-score, row, cluster) for cluster, score in scores.items()]
    taken, is_free = dict[int, int](), is_free.copy()
    for score, row, cluster in sorted(bids):
        if -score >= settings.thresholds[0] and is_free[cluster] and row not in taken:
            taken[row], is_free[cluster] = cluster, False
    return taken
