"""Examples for the model: the pairs of groups that a run judged, beside what is known of them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clustercar.compiled import kernel
from clustercar.offers.learn.training import Examples
from clustercar.offers.link.grouping import Grouping
from clustercar.offers.link.passes import Numbers
from clustercar.offers.score.columns import WIDTH
from clustercar.offers.score.facts import Floats

_EASY, _EASY_KEPT = 0.03, 4


class TruthWatcher:
    """An observer of a run. `truth` has a number for each offer's product, or 0."""

    def __init__(self, truth: NDArray[Any]) -> None:
        self._known = np.flatnonzero(truth)
        self._truth = truth[self._known].astype(np.int64)
        nothing = np.zeros(0, np.float32)
        self._parts = [Examples(np.zeros((0, WIDTH), np.float32), nothing, nothing)]
        self._products = [np.zeros(0, np.int64)]

    @property
    def examples(self) -> Examples:
        return Examples.joined(self._parts)

    @property
    def products(self) -> NDArray[np.int64]:
        """For each example, the first true product of its smaller group."""
        return np.concatenate(self._products)

    def __call__(self, grouping: Grouping, pairs: Numbers, probabilities: Floats) -> None:
        cells, counts = np.unique(
            grouping.group_of(self._known).astype(np.int64) << 32 | self._truth, return_counts=True
        )
        starts = np.searchsorted(cells, np.arange(len(grouping.groups) + 1, dtype=np.int64) << 32)
        is_known = (np.diff(starts) > 0)[pairs].all(axis=1)
        pairs, probabilities = pairs[is_known], probabilities[is_known]
        same = _share_of_true_pairs(cells & 0xFFFFFFFF, counts, starts, pairs)
        # Most pairs are plainly apart, and a few of them can stand for all.
        is_easy = (probabilities < _EASY) & (same == 0)
        kept = ~is_easy | (np.arange(len(same)) % _EASY_KEPT == 0)
        pairs = pairs[kept]
        offers = grouping.groups["offers"][pairs].astype(np.float32)
        weight = (
            np.where(is_easy[kept], _EASY_KEPT, 1)
            * offers.min(axis=1) ** 0.4
            * offers.max(axis=1) ** 0.15
        )
        self._parts.append(
            Examples(grouping.evidence(pairs), same[kept], weight.astype(np.float32))
        )
        smaller = pairs[np.arange(len(pairs)), offers.argmin(axis=1)]
        self._products.append(cells[starts[smaller]] & 0xFFFFFFFF)


@kernel
def _share_of_true_pairs(
    products: NDArray[np.int64],
    counts: NDArray[np.int64],
    starts: NDArray[np.int64],
    pairs: Numbers,
) -> Floats:
    same = np.empty(len(pairs), np.float32)
    for at in range(len(pairs)):
        a, b = pairs[at, 0], pairs[at, 1]
        i, j, true = starts[a], starts[b], 0
        while i < starts[a + 1] and j < starts[b + 1]:
            true += counts[i] * counts[j] * (products[i] == products[j])
            i, j = i + (products[i] <= products[j]), j + (products[i] >= products[j])
        same[at] = true / (
            counts[starts[a] : starts[a + 1]].sum() * counts[starts[b] : starts[b + 1]].sum()
        )
    return same
