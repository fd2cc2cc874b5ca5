"""Many new offers are placed as a fresh clustering of all offers would have them.

The earlier products were made on less evidence. Judged against those, new offers would repeat each
early mistake: a product that is really two would go on growing, and so would both halves of one.
"""

import numpy as np

from clustercar.offers.link.linker import CAPPED, allowed_pairs, link
from clustercar.offers.link.passes import Numbers
from clustercar.offers.link.seeds import seeded
from clustercar.offers.matcher import NOTHING, UNPLACED, Clustering
from clustercar.offers.score.model import Model
from clustercar.offers.score.parsed import Mask, Parsed
from clustercar.offers.verdicts import NO_VERDICTS


def following_a_fresh_clustering(
    offers: Parsed, known: Clustering, model: Model, thresholds: tuple[float, float], decided: Mask
) -> Clustering:
    """No placed offer moves. Some new ones stay unplaced, for the usual pass to judge.

    Those are the ones near a `decided` offer, whose product a fresh clustering cannot know; with
    the identifier or the very title of a placed offer; or in conflict with their product.
    """
    is_old, identifier = known.cluster >= 0, offers.identifier
    fresh = link(offers, NOTHING.with_room_for(len(is_old)), identifier, model, thresholds)
    seeds = seeded(offers, known, identifier, NO_VERDICTS)
    follows = ~seeds.groups["settled"][seeds.group_of()]
    follows &= ~np.isin(fresh.cluster, fresh.cluster[decided])
    del seeds
    own = np.where(follows, known.cluster.max() + 1 + fresh.cluster, known.cluster)
    apart = Clustering(
        own.astype(np.int32),
        np.where(follows, fresh.score, known.score),
        np.where(follows, fresh.representative, known.representative),
    )
    heir = _heirs(known.cluster[is_old], fresh.cluster[is_old], int(fresh.cluster.max()) + 1)
    joining = np.flatnonzero(follows & (heir[fresh.cluster] >= 0))
    homes = heir[fresh.cluster[joining]]

    grouping = seeded(offers, apart, identifier, NO_VERDICTS)
    group_of = np.zeros(own.max() + 1, np.int32)
    group_of[own[own >= 0]] = grouping.group_of(own >= 0)
    pairs = np.column_stack([group_of[own[joining]], group_of[homes]])
    _, left = grouping.judged(model, pairs, np.full(len(pairs), np.nan, np.float32))
    fits = (left > CAPPED) & allowed_pairs(grouping, pairs, NO_VERDICTS.pairs)
    apart.cluster[joining] = np.where(fits, homes, UNPLACED)
    return apart


def _heirs(old: Numbers, fresh: Numbers, count: int) -> Numbers:
    """For each fresh cluster the old one that it continues, or -1. None is continued twice."""
    pairs, shared = np.unique(np.column_stack([fresh, old]), axis=0, return_counts=True)
    heir, taken = np.full(count, UNPLACED, np.int32), set[int]()
    order = np.lexsort((np.bincount(old)[pairs[:, 1]], -shared))
    for cluster, product in pairs[order].tolist():
        if heir[cluster] < 0 and product not in taken:
            heir[cluster] = product
            taken.add(product)
    return heir
