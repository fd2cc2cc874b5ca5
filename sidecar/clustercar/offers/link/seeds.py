"""The groups that need no probability: known products, one identifier, or twins."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clustercar.offers.link.grouping import Grouping
from clustercar.offers.link.passes import Numbers
from clustercar.offers.matcher import Clustering
from clustercar.offers.score.parsed import Parsed
from clustercar.offers.verdicts import Verdicts


def seeded(
    offers: Parsed,
    known: Clustering,
    identifier: Numbers,
    verdicts: Verdicts,
    joins_settled: bool = True,
) -> Grouping:
    """`joins_settled` lets a new offer start in the product that has its very title."""
    count, settled = len(identifier), known.cluster >= 0
    # Each offer points to the first of its group, which is a settled one if there is any.
    settled_first = np.argsort(~settled, kind="stable")
    lead = np.arange(count)
    lead[settled] = _first_with(known.cluster, np.flatnonzero(settled))[settled]

    # Those that a verdict has parted start alone, whatever they share.
    is_parted = np.zeros(count, np.bool_)
    is_parted[verdicts.pairs[~verdicts.same]] = True
    identifier = np.where(_contested(identifier, verdicts), 0, identifier)
    holders = settled_first[identifier[settled_first] > 0]
    lead[holders] = np.where(
        settled[holders], lead[holders], lead[_first_with(identifier, holders)[holders]]
    )

    # An identified offer draws equal titles only by probability, which weighs its whole group.
    plain = ~offers.apart & ~is_parted & (identifier == 0)
    twins = settled_first[np.where(settled, joins_settled, plain)[settled_first]]
    free = plain & ~settled
    lead[free] = lead[_first_with(offers.twin, twins)[free]]

    # A shop's own barcode joins its offers, and parts none.
    tied = np.flatnonzero((offers.in_store > 0) & ~is_parted)
    if len(tied) and joins_settled:
        tied = tied[np.lexsort((identifier[tied] == 0, ~settled[tied]))]
        moving = tied[~settled[tied] & (identifier[tied] == 0)]
        lead[moving] = lead[_first_with(offers.in_store, tied)[moving]]
    represents = np.where(settled, known.stand_ins(), True)
    return Grouping(offers, lead, represents, identifier.astype(np.int32), settled)


def _first_with(values: Numbers, rows: NDArray[Any]) -> NDArray[Any]:
    """For each offer, the first of `rows` that has its value."""
    first = np.zeros(values.max(initial=0) + 2, np.int64)
    first[values[rows[::-1]]] = rows[::-1]
    return np.asarray(first[values])


def _contested(identifier: Numbers, verdicts: Verdicts) -> NDArray[Any]:
    """The offers of which a person has said something else than their identifiers do."""
    ours, theirs = identifier[verdicts.pairs].T
    contradicts = (ours > 0) & (theirs > 0) & ((ours == theirs) != verdicts.same)
    contested = np.zeros(len(identifier), np.bool_)
    contested[verdicts.pairs[contradicts, 1]] = True
    return contested
