"""ArteCM's pass, repeated under a bar that sinks to epsilon, so the surest joins come first."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clustercar.offers.identifiers import joined_by_identifier
from clustercar.offers.link.grouping import Grouping
from clustercar.offers.link.passes import Numbers, one_pass, roots
from clustercar.offers.link.seeds import seeded
from clustercar.offers.matcher import Clustering
from clustercar.offers.score.facts import Floats
from clustercar.offers.score.model import Model
from clustercar.offers.score.parsed import Parsed
from clustercar.offers.verdicts import NO_VERDICTS, Verdicts

Observer = Callable[[Grouping, Numbers, Floats], None]
"""Is shown the pairs of groups that were judged, and their probabilities."""

_BARS = (0.9, 0.8, 0.7, 0.6, 0.5)
_MOST_PASSES = 30
_SEARCH_ALL_AGAIN_AT = 0.62
_LEAST_COSINE, _LEAST_OF_BEST = 0.15, 0.62
_WORTH_KEEPING = 0.15
CAPPED, _ALIKE_BUT_FOR_IT, _FEW_CROSSINGS = 0.2, 0.1, 6
NO_PAIRS = np.zeros((0, 2), np.int32)


@dataclass
class Linker:
    grouping: Grouping
    model: Model
    epsilon: float
    eta: float
    verdicts: Verdicts
    """None contradicts another."""
    observer: Observer | None = None

    def __post_init__(self) -> None:
        self.scores = np.ones(len(self.grouping.members), np.float32)
        """For each offer, the least probability at which it joined others."""
        self._different = self.verdicts.pairs[~self.verdicts.same]
        self._pairs, self._probabilities = NO_PAIRS, np.zeros(0, np.float32)
        self._variants = NO_PAIRS
        self._searched = np.zeros(len(self.grouping.groups), np.bool_)

    def link(self) -> None:
        grouping, bars = self.grouping, [bar for bar in _BARS if bar > self.epsilon]
        changed, open_at_last_search = grouping.living, np.inf
        for number in range(_MOST_PASSES):
            unsettled = grouping.living[~grouping.groups["settled"][grouping.living]]
            if len(unsettled) < _SEARCH_ALL_AGAIN_AT * open_at_last_search:
                changed, open_at_last_search = unsettled, len(unsettled)
            self._judge(changed)
            changed = self._join(bars[number] if number < len(bars) else self.epsilon)
            if len(changed):
                grouping.renew(changed)
            elif number >= len(bars):
                return

    def _judge(self, changed: Numbers) -> None:
        """Find and judge the pairs of these groups. Those of other groups stand."""
        grouping, groups = self.grouping, self.grouping.groups
        if not len(changed):
            return
        is_changed = np.zeros(len(groups), np.bool_)
        is_changed[changed] = True
        earlier = roots(groups, self._pairs.ravel()).reshape(-1, 2)
        stands = ~is_changed[earlier].any(axis=1) & (earlier == self._pairs).all(axis=1)

        neighbours, cosines = grouping.neighbours(changed)
        self._searched[changed] = True
        rows, places = np.nonzero(
            cosines >= np.maximum(_LEAST_COSINE, _LEAST_OF_BEST * cosines[:, :1])
        )
        pairs = np.vstack(
            [np.column_stack([changed[rows], neighbours[rows, places]]), earlier[~stands]]
        )
        cosines = np.append(cosines[rows, places], np.full((~stands).sum(), np.nan, np.float32))
        chosen = self._distinct_and_allowed(pairs)
        pairs, cosines = np.sort(pairs[chosen], axis=1), cosines[chosen]
        if len(unsearched := np.unique(pairs[~self._searched[pairs]])):
            grouping.neighbours(unsearched)
            self._searched[unsearched] = True

        found, left = grouping.judged(self.model, pairs, cosines)
        is_variant = (left < CAPPED) & (found > _ALIKE_BUT_FOR_IT * left)
        found[self._span_variants(pairs) & (left > CAPPED)] *= CAPPED
        self._remember_variants(pairs[is_variant])
        if self.observer:
            self.observer(grouping, pairs, found)
        kept = found >= min(_WORTH_KEEPING, self.epsilon)
        self._pairs = np.vstack([self._pairs[stands], pairs[kept]])
        self._probabilities = np.append(self._probabilities[stands], found[kept])

    def _remember_variants(self, pairs: Numbers) -> None:
        """Two titles that only a conflict parts, lest a vaguer wording of one of them bridge it."""
        are_titles = (self.grouping.groups["titles"][pairs] == 1).all(axis=1)
        self._variants = np.vstack([self._variants, pairs[are_titles]])

    def _span_variants(self, pairs: Numbers) -> NDArray[np.bool_]:
        """Only for small groups. In large ones, one odd title proves nothing."""
        groups = self.grouping.groups
        spanned = roots(groups, self._variants.ravel()).reshape(-1, 2)
        crossings = groups["titles"][spanned].prod(axis=1, dtype=np.int64)
        spanned = spanned[(crossings > 1) & (crossings <= _FEW_CROSSINGS)]
        return np.isin(pair_keys(pairs), pair_keys(spanned))

    def _distinct_and_allowed(self, pairs: Numbers) -> NDArray[Any]:
        _, first = np.unique(pair_keys(pairs), return_index=True)
        pairs = pairs[first]
        settled = self.grouping.groups["settled"][pairs]
        allowed = (pairs[:, 0] != pairs[:, 1]) & ~(settled[:, 0] & settled[:, 1])
        return np.asarray(first[allowed & allowed_pairs(self.grouping, pairs, self._different)])

    def _join(self, bar: float) -> Numbers:
        if not len(due := np.flatnonzero(self._probabilities >= bar)):
            return due.astype(np.int32)
        due = due[np.lexsort((pair_keys(self._pairs[due]), -self._probabilities[due]))]
        wary = np.zeros(len(self.grouping.groups), np.bool_)
        wary[self.grouping.group_of(self._different)] = True
        pairs, probabilities = self._pairs[due], self._probabilities[due]
        facts, members = self.grouping.facts, self.grouping.members
        return one_pass(facts, members, pairs, probabilities, self.eta, wary, self.scores)


def allowed_pairs(grouping: Grouping, pairs: Numbers, different: Numbers) -> NDArray[np.bool_]:
    """Those that neither identifiers part, nor a pair of offers that are `different`."""
    ours, theirs = grouping.groups["identifier"][pairs].T
    allowed: NDArray[np.bool_] = (ours == theirs) | (ours == 0) | (theirs == 0)
    if len(different):
        allowed &= ~np.isin(pair_keys(pairs), pair_keys(grouping.group_of(different)))
    return allowed


def pair_keys(pairs: Numbers) -> NDArray[Any]:
    a, b = pairs[:, 0].astype(np.int64), pairs[:, 1].astype(np.int64)
    return np.asarray(np.minimum(a, b) << 32 | np.maximum(a, b))


def link(
    offers: Parsed,
    known: Clustering,
    identifier: Numbers,
    model: Model,
    thresholds: tuple[float, float],
    verdicts: Verdicts = NO_VERDICTS,
    observer: Observer | None = None,
) -> Clustering:
    """Give each unplaced offer a cluster, and leave the others as they are."""
    grouping = seeded(offers, known, identifier, verdicts)
    linker = Linker(grouping, model, *thresholds, verdicts, observer)
    linker.link()
    is_new, group = known.cluster < 0, grouping.group_of()
    numbers = np.full(len(grouping.groups), -1, np.int32)
    numbers[group[~is_new]] = known.cluster[~is_new]
    founders = np.flatnonzero(numbers[group] < 0)
    first = np.sort(np.unique(group[founders], return_index=True)[1])
    numbers[group[founders[first]]] = known.cluster.max(initial=-1) + 1 + np.arange(len(first))
    cluster = numbers[group]
    score = np.where(joined_by_identifier(identifier, cluster), 1, linker.scores)
    return Clustering(
        cluster,
        np.where(is_new, score, known.score).astype(np.float32),
        np.where(is_new, grouping.members["represents"], known.representative),
    )
