"""The pairs whose verdicts would teach most: doubtful ones, between large groups."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from clustercar.offers.link.grouping import Grouping
from clustercar.offers.link.linker import link, pair_keys
from clustercar.offers.link.passes import Numbers
from clustercar.offers.matcher import Clustering
from clustercar.offers.product import ProductMatcher
from clustercar.offers.score.facts import Floats
from clustercar.offers.verdicts import Verdicts

_MOST_OFFERS = 50_000
_KEPT_PER_QUESTION, _MOST_PER_PRODUCT = 30, 1
_SIZE_POWER, _CHANCE = 0.5, 0.3


@dataclass(frozen=True)
class Question:
    row: int
    other_row: int
    probability: float
    """That the groups for which the two stand are one product."""
    worth: float


class _DoubtWatcher:
    def __init__(self, verdicts: Verdicts, count: int) -> None:
        self._verdicts, self._kept = verdicts, _KEPT_PER_QUESTION * count
        self.questions: list[Question] = []

    def __call__(self, grouping: Grouping, pairs: Numbers, probabilities: Floats) -> None:
        sizes = grouping.groups["offers"][pairs].astype(np.float64).prod(axis=1)
        worth = (4 * probabilities * (1 - probabilities)) ** 2 * sizes**_SIZE_POWER
        # Some chance, so that one kind of doubt does not fill a batch.
        worth *= np.exp(
            _CHANCE * np.random.default_rng(len(self._verdicts)).gumbel(size=len(worth))
        )
        is_open = ~np.isin(pair_keys(pairs), pair_keys(grouping.group_of(self._verdicts.pairs)))
        best = np.flatnonzero(is_open)[np.argsort(-worth[is_open], kind="stable")[: self._kept]]
        rows = grouping.groups["first"][pairs[best]].T.tolist()
        self.questions += map(
            Question, rows[0], rows[1], probabilities[best].tolist(), worth[best].tolist()
        )


def questions(
    matcher: ProductMatcher,
    known: Clustering,
    thresholds: tuple[float, float],
    verdicts: Verdicts,
    count: int,
) -> list[Question]:
    """From a trial run under the current model. A large catalogue lends it a part in turn."""
    drawn = np.random.default_rng(len(verdicts)).random(known.cluster.max(initial=0) + 1)
    trial = known.without(np.flatnonzero(drawn[known.cluster] < _MOST_OFFERS / len(known.cluster)))
    watcher, identifier = _DoubtWatcher(verdicts, count), matcher.identifier
    link(matcher.offers, trial, identifier, matcher.model, thresholds, verdicts, watcher)

    tied = verdicts.tied(len(identifier))
    judged = {frozenset(pair) for pair in tied[verdicts.pairs].tolist()}
    ranked = sorted(watcher.questions, key=lambda question: -question.worth)
    chosen: list[Question] = []
    asked: Counter[int] = Counter()
    # First one question for each product, then more where there are too few.
    for most in (_MOST_PER_PRODUCT, count):
        for question in ranked:
            rows = [question.row, question.other_row]
            pair, products = frozenset(tied[rows].tolist()), set(known.cluster[rows].tolist())
            is_known = len(pair) == 1 or pair in judged or identifier[rows].all()
            if (
                len(chosen) < count
                and not is_known
                and all(asked[each] < most for each in products)
            ):
                chosen.append(question)
                judged.add(pair)
                asked.update(products)
    return chosen
