"""Learning from the offers that have an identifier, for those that have none.

A rehearsal hides the identifiers of some offers, clusters, and sees which judgements were right.
"""

from dataclasses import astuple, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clustercar.offers.learn.examples import TruthWatcher
from clustercar.offers.learn.training import Examples, Schedule, trained, with_caps_learnt
from clustercar.offers.link.linker import link
from clustercar.offers.link.passes import Numbers
from clustercar.offers.matcher import NOTHING
from clustercar.offers.score.model import Model
from clustercar.offers.score.parsed import Parsed

_FEWEST_IDENTIFIED = 40
_HIDDEN_ONE_IN, _HELD_OUT_ONE_IN = 3, 5
_OFFERS_TO_REHEARSE_ON, _MOST_REHEARSALS = 50_000, 4
_MOST_CHECKED = 2_000
_MISLABELLED, _LEAST_GAIN = 0.02, 0.01
_LEAST_OF_EXPECTED = 0.2
_PRIOR = 10.0
"""Divided by the number of examples, the pull back to the shipped model."""


@dataclass(frozen=True)
class Estimate:
    """Pairs of an offer whose identifier was hidden with any other that has one."""

    offers: int = 0
    right: int = 0
    found: int = 0
    true: int = 0

    def __add__(self, other: "Estimate") -> "Estimate":
        return Estimate(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))


@dataclass(frozen=True)
class Rehearsals:
    offers: Parsed
    identifier: Numbers
    lots: NDArray[np.uint64]
    """A random number for each offer, which the order of the offers does not change."""
    held_out: NDArray[np.bool_]
    """By identifier: the products that teach nothing, and are kept for the check."""

    @classmethod
    def of(cls, offers: Parsed, identifier: Numbers) -> "Rehearsals | None":
        if np.count_nonzero(identifier) < _FEWEST_IDENTIFIED:
            return None
        lots = _scrambled(
            offers.profile.astype(np.uint64) << np.uint64(32) | identifier.astype(np.uint64)
        )
        held_out = (
            _scrambled(np.arange(identifier.max() + 1, dtype=np.uint64)) % _HELD_OUT_ONE_IN == 0
        )
        return cls(offers, identifier, lots, held_out)

    def learnt_model(self, shipped: Model, thresholds: tuple[float, float]) -> Model | None:
        """None where it does no better than the shipped one on the products that were held out."""
        count = len(self.identifier)
        watcher, model = TruthWatcher(self.identifier), shipped
        for turn in range(np.clip(_OFFERS_TO_REHEARSE_ON // count, 1, _MOST_REHEARSALS)):
            shown = np.where(
                (self.lots >> np.uint64(8 * (turn // 3))) % _HIDDEN_ONE_IN == turn % 3,
                0,
                self.identifier,
            )
            link(
                self.offers,
                NOTHING.with_room_for(count),
                shown,
                model,
                thresholds,
                observer=watcher,
            )
            examples, is_checked = watcher.examples, self.held_out[watcher.products]
            if is_checked.all() or not is_checked.any() or _show_no_matches(examples, shipped):
                return None
            lessons = examples[~is_checked]
            model = trained(with_caps_learnt(shipped, lessons), lessons, _schedule(len(lessons)))
        before, after = (examples[is_checked].loss(each, _MISLABELLED) for each in (shipped, model))
        return model if after < (1 - _LEAST_GAIN) * before else None

    def hidden_for_the_check(self) -> NDArray[np.bool_]:
        hidden = (self.identifier > 0) & self.held_out[self.identifier]
        one_in = max(_HIDDEN_ONE_IN, int(hidden.sum()) // _MOST_CHECKED)
        return np.asarray(hidden & ((self.lots >> np.uint64(32)) % np.uint64(one_in) == 0))

    def estimate(self, hidden: NDArray[np.bool_], cluster: Numbers) -> Estimate:
        known = self.identifier > 0

        def fellows(keys: NDArray[Any]) -> int:
            _, numbers, counts = np.unique(keys[known], return_inverse=True, return_counts=True)
            return int((counts[numbers] - 1)[hidden[known]].sum())

        both = cluster.astype(np.int64) << 32 | self.identifier
        return Estimate(
            int(hidden.sum()), fellows(both), fellows(cluster), fellows(self.identifier)
        )


def _show_no_matches(examples: Examples, shipped: Model) -> bool:
    """As with each shop's own stock numbers, which would teach that no two offers are one."""
    expected = shipped.probabilities(examples.evidence) @ examples.weight
    return bool(examples.same @ examples.weight < _LEAST_OF_EXPECTED * expected)


def _schedule(examples: int) -> Schedule:
    steps = int(np.clip(examples // 20, 150, 600))
    return Schedule(
        steps, 256, 0.004, _PRIOR / examples, mislabelled=_MISLABELLED, is_monotone=False
    )


def _scrambled(numbers: NDArray[np.uint64]) -> NDArray[np.uint64]:
    for _ in range(2):
        numbers = (numbers ^ numbers >> np.uint64(31)) * np.uint64(0xD6E8FEB86659FD93) + np.uint64(
            1
        )
    return numbers ^ numbers >> np.uint64(32)
