"""Learning from people's verdicts.

The judged offers are clustered again as if nobody had judged them. Whenever two groups are weighed
that hold the two offers of a verdict, that is an example.
"""

from dataclasses import replace

import numpy as np

from clustercar.offers.learn.training import Examples, Schedule, trained, with_caps_learnt
from clustercar.offers.link.grouping import Grouping
from clustercar.offers.link.linker import link, pair_keys
from clustercar.offers.link.passes import Numbers
from clustercar.offers.matcher import Clustering
from clustercar.offers.score.columns import WIDTH
from clustercar.offers.score.facts import Floats
from clustercar.offers.score.model import Model, probability
from clustercar.offers.score.parsed import Parsed
from clustercar.offers.verdicts import Verdicts

_MISLABELLED, _ENOUGH = 0.04, 30
_LOSS_OF_A_COIN = np.log(2)
_PRIOR = 16.0
"""Divided by the number of verdicts, the pull back to the model that it learns onwards from."""
_UNJUDGED_PER_PASS = 2_000


class _VerdictWatcher:
    def __init__(self, verdicts: Verdicts) -> None:
        self._verdicts = verdicts
        self._evidence, self._numbers = [np.zeros((0, WIDTH), np.float32)], [np.zeros(0, np.intp)]
        self._unjudged = self._evidence.copy()

    def __call__(self, grouping: Grouping, pairs: Numbers, probabilities: Floats) -> None:
        spanned = grouping.group_of(self._verdicts.pairs)
        numbers = np.flatnonzero(np.isin(pair_keys(spanned), pair_keys(pairs)))
        self._evidence.append(grouping.evidence(spanned[numbers]))
        self._numbers.append(numbers)
        others = pairs[~np.isin(pair_keys(pairs), pair_keys(spanned))]
        self._unjudged.append(grouping.evidence(others[:: 1 + len(others) // _UNJUDGED_PER_PASS]))

    def as_before(self, model: Model, verdicts: float) -> Examples:
        """Pairs that nobody judged, with the model's own opinion, as heavy as the verdicts.

        Those are no fair sample: a review has the doubtful pairs, and a file every match but few
        non-matches. These keep them from changing what they do not cover.
        """
        evidence = np.concatenate(self._unjudged)
        weight = verdicts / max(len(evidence), 1)
        opinions = probability(model.log_odds(evidence))
        return Examples(evidence, opinions, np.full(len(evidence), weight, np.float32))

    @property
    def examples(self) -> Examples:
        """Each verdict weighs the same, however often its groups were weighed."""
        numbers = np.concatenate(self._numbers)
        weight = (1 / np.bincount(numbers)[numbers]).astype(np.float32)
        same = self._verdicts.same[numbers].astype(np.float32)
        return Examples(np.concatenate(self._evidence), same, weight)


def taught_model(
    offers: Parsed,
    known: Clustering,
    identifier: Numbers,
    models: tuple[Model, Model],
    thresholds: tuple[float, float],
    verdicts: Verdicts,
    rounds: int = 1,
) -> Model:
    """`models` are the one to learn onwards from, and the best so far."""
    start, model = models
    watcher = _VerdictWatcher(verdicts)
    known = known.without(np.flatnonzero(np.isin(known.cluster, known.cluster[verdicts.pairs])))
    for _ in range(rounds):
        link(offers, known, identifier, model, thresholds, observer=watcher)
        if not len(examples := watcher.examples):
            return start
        count = float(examples.weight.sum())
        steps = int(np.clip(count / 10, 120, 800))
        # A handful of verdicts are as likely exceptions as a rule.
        pull = _PRIOR / count * max(1, _ENOUGH / count) ** 2
        schedule = Schedule(steps, 256, 0.004, pull, mislabelled=_MISLABELLED)
        capped = with_caps_learnt(start, examples)
        lessons = Examples.joined([examples, watcher.as_before(start, count)])
        model = trained(capped, lessons, schedule)
        if count >= _ENOUGH and examples.loss(model, _MISLABELLED) > _LOSS_OF_A_COIN:
            # It was sure and wrong, so it has further to go.
            model = trained(capped, lessons, replace(schedule, steps=5 * steps))
    return model
