"""Clusters that no master took at epsilon, judged again by what the whole run has shown.

The model does not know that a master index exists. Where most offers have found their master, the
rest probably have one too, and the question is which. So the masters near a cluster compete with
each other and with "none of them", in a conditional logit that `fitting/adoption.py` fits.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from clustercar.offers.link.grouping import Grouping
from clustercar.offers.link.linker import allowed_pairs
from clustercar.offers.link.passes import Numbers
from clustercar.offers.link.seeds import seeded
from clustercar.offers.matcher import Clustering
from clustercar.offers.score.facts import Floats
from clustercar.offers.score.model import Model
from clustercar.offers.score.parsed import Mask, Parsed
from clustercar.offers.verdicts import NO_VERDICTS, Verdicts

WEIGHTS = np.array([2.1, 1.04, 0.89, -0.48, -1.36], np.float32)
"""Of the columns of `Bids.inputs`."""
_EFFORT, _ROUNDS, _NEXT_TO_NOTHING = 6, 3, 1e-4
# As many offers count as unplaced besides, since a few that found their master prove nothing.
_DOUBT = 50


@dataclass(frozen=True)
class Bids:
    """Each is of a cluster without a master, for one that has."""

    guest: Numbers
    host: Numbers
    inputs: Floats
    """One; the model's log-odds; those of having a master; log size; the best rival without one."""
    left: Floats
    """What their conflicts leave of the probability."""

    def shares(self, weights: Floats) -> Floats:
        odds = np.exp(self.inputs @ weights)
        return np.asarray(odds / (1 + np.bincount(self.guest, odds))[self.guest])


@dataclass(frozen=True)
class Adoption:
    offers: Parsed
    model: Model
    is_master: Mask
    verdicts: Verdicts = NO_VERDICTS

    def applied_to(self, found: Clustering, epsilon: float) -> Clustering:
        """A master takes one cluster in a round, since two of them may conflict."""
        log_odds = self.log_odds_of_a_master(found)
        for _ in range(_ROUNDS):
            bids = self.bids(found, log_odds)
            chance = bids.shares(WEIGHTS) * bids.left
            due = np.flatnonzero(chance >= epsilon)
            due = due[np.argsort(-chance[due], kind="stable")]
            wanted = _first_of_each(bids.guest, due)
            taken = _first_of_each(bids.host, wanted)
            home = np.arange(found.cluster.max() + 1, dtype=np.int32)
            score = np.ones(len(home), np.float32)
            home[bids.guest[taken]], score[bids.guest[taken]] = bids.host[taken], chance[taken]
            lowered = np.minimum(found.score, score[found.cluster])
            found = Clustering(home[found.cluster], lowered, found.representative)
            if len(taken) == len(wanted):
                break
        return found

    def log_odds_of_a_master(self, found: Clustering) -> float:
        has_one = np.isin(found.cluster[~self.is_master], found.cluster[self.is_master])
        return float(np.log((has_one.sum() + 1) / ((~has_one).sum() + _DOUBT)))

    def bids(self, found: Clustering, log_odds: float) -> Bids:
        grouping = seeded(self.offers, found, self.offers.identifier, NO_VERDICTS)
        is_host = np.zeros(len(grouping.groups), np.bool_)
        is_host[grouping.group_of(self.is_master)] = True
        pairs, cosines = self._near(grouping, np.flatnonzero(~is_host).astype(np.int32))
        chance, left = grouping.judged(self.model, pairs, cosines)
        is_bid, rival = is_host[pairs[:, 1]], np.zeros(len(is_host), np.float32)
        np.maximum.at(rival, pairs[~is_bid, 0], chance[~is_bid])
        pairs, chance, left = pairs[is_bid], chance[is_bid], left[is_bid]
        uncapped = chance / left.clip(_NEXT_TO_NOTHING)
        uncapped = uncapped.clip(_NEXT_TO_NOTHING, 1 - _NEXT_TO_NOTHING)
        guest, host = found.cluster[grouping.groups["first"][pairs]].T
        columns = np.broadcast_arrays(
            1,
            np.log(uncapped / (1 - uncapped)),
            log_odds,
            np.log(np.bincount(found.cluster)[guest]),
            rival[pairs[:, 0]],
        )
        return Bids(guest, host, np.column_stack(columns).astype(np.float32), left)

    def _near(self, grouping: Grouping, guests: Numbers) -> tuple[Numbers, Floats]:
        grouping.neighbours(grouping.living)
        neighbours, cosines = grouping.neighbours(guests, _EFFORT)
        rows, places = np.nonzero(cosines > 0)
        pairs = np.column_stack([guests[rows], neighbours[rows, places]])
        allowed = allowed_pairs(grouping, pairs, self.verdicts.pairs[~self.verdicts.same])
        return pairs[allowed], cosines[rows, places][allowed]


def _first_of_each(values: Numbers, places: NDArray[np.intp]) -> NDArray[np.intp]:
    return places[np.sort(np.unique(values[places], return_index=True)[1])]
