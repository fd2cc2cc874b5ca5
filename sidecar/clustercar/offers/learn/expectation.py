"""How many pairs of a clustering the model expects to be right, and how many to be missing."""

from dataclasses import astuple, dataclass

import numpy as np
from numpy.typing import NDArray

from clustercar.offers.matcher import Clustering
from clustercar.offers.product import ProductMatcher
from clustercar.offers.verdicts import Verdicts

_PLACED_AT_ONCE = 0.25
"""At most this share of the offers is taken out together, lest too little be left to judge by."""


@dataclass(frozen=True)
class Expectation:
    """Of the pairs that some offers are in."""

    offers: int = 0
    found: float = 0
    right: float = 0
    missed: float = 0

    def __add__(self, other: "Expectation") -> "Expectation":
        return Expectation(*map(sum, zip(astuple(self), astuple(other), strict=True)))


def expected_pairs(
    matcher: ProductMatcher, known: Clustering, rows: NDArray[np.intp], verdicts: Verdicts
) -> Expectation:
    """Each offer is taken out, and weighed against its own product and the others nearby.

    Where a person or an identifier has decided, that counts in place of the model.
    """
    cluster, sizes, total = known.cluster, np.bincount(known.cluster), Expectation()
    is_sure = np.isin(np.arange(len(cluster)), verdicts.pairs[verdicts.same])
    codes, code, holders = np.unique(matcher.identifier, return_inverse=True, return_counts=True)
    is_sure |= (codes[code] != 0) & (holders[code] > 1)
    apart = {frozenset(pair) for pair in cluster[verdicts.pairs[~verdicts.same]].tolist()}
    for some in _in_rounds(cluster, rows):
        for row, chances in zip(some.tolist(), matcher.rivals(some, known), strict=True):
            own = int(cluster[row])
            fellows, chance = int(sizes[own]) - 1, chances.pop(own, 0.0)
            missed = sum(
                rival_chance * int(sizes[rival])
                for rival, rival_chance in chances.items()
                if frozenset((own, rival)) not in apart
            )
            total += Expectation(1, fellows, fellows * (1 if is_sure[row] else chance), missed)
    return total


def _in_rounds(cluster: NDArray[np.int32], rows: NDArray[np.intp]) -> list[NDArray[np.intp]]:
    """One round where that leaves each product an offer, and else rounds that do."""
    rows = rows[np.argsort(cluster[rows], kind="stable")]
    taken, sizes = np.bincount(cluster[rows]), np.bincount(cluster)
    empties = ((taken == sizes[: len(taken)]) & (taken > 1)).any()
    rounds = max(1 + int(empties), int(np.ceil(len(rows) / len(cluster) / _PLACED_AT_ONCE)))
    return [some for first in range(rounds) if len(some := rows[first::rounds])]
