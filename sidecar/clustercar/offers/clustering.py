"""Offers into products: a full run, which learns, and one that only places the new offers."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clustercar.offers.collection import Offers
from clustercar.offers.learn.from_identifiers import Estimate, Rehearsals
from clustercar.offers.learn.from_verdicts import taught_model
from clustercar.offers.link.adoption import Adoption
from clustercar.offers.link.counting import statistics_of
from clustercar.offers.link.growth import following_a_fresh_clustering
from clustercar.offers.link.honouring import honouring
from clustercar.offers.link.linker import link
from clustercar.offers.matcher import NOTHING, Clustering, Matcher
from clustercar.offers.product import ProductMatcher
from clustercar.offers.published import PublishedMatcher
from clustercar.offers.score.fixed_statistics import FEWEST_TO_FIX, STALE_SHARE, Statistics
from clustercar.offers.score.model import Model, shipped_model
from clustercar.offers.score.parsed import Mask, Parsed
from clustercar.offers.settings import Settings
from clustercar.offers.verdicts import NO_VERDICTS, Verdicts

__all__ = [
    "Clustering",
    "FullRun",
    "Models",
    "cluster",
    "extend",
    "full_run",
    "matcher_for",
    "retaught",
    "statistics_to_fix",
]
_FEW = 100


@dataclass(frozen=True)
class Models:
    """What a catalogue has learnt. None stands for nothing."""

    from_identifiers: Model | None = None
    from_verdicts: Model | None = None
    """Learnt onwards from the other, so it is the one in use."""

    @property
    def in_use(self) -> Model | None:
        return self.from_verdicts or self.from_identifiers

    def arrays(self) -> dict[str, NDArray[Any]]:
        nothing = np.zeros(0, np.float32)
        return {name: each.flattened() if each else nothing for name, each in vars(self).items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "Models":
        stored = (arrays[each.name] for each in fields(cls))
        return cls(*(Model.from_flat(numbers) if len(numbers) else None for numbers in stored))


@dataclass(frozen=True)
class FullRun:
    clustering: Clustering
    models: Models = field(default_factory=Models)
    estimate: Estimate = field(default_factory=Estimate)
    parsed: Parsed | None = None


def matcher_for(
    offers: Offers, settings: Settings, model: Model | None = None, fixed: Statistics | None = None
) -> Matcher:
    """With `fixed`, the offers are a part of the catalogue that it describes."""
    if settings.similarity == "product":
        return ProductMatcher(offers, model, settings.rules, fixed)
    return PublishedMatcher(offers, typed=settings.similarity == "typed")


def cluster(offers: Offers, settings: Settings) -> Clustering:
    return full_run(offers, settings).clustering


def full_run(
    offers: Offers,
    settings: Settings,
    binding: Verdicts = NO_VERDICTS,
    teaching: Verdicts = NO_VERDICTS,
    masters: Clustering | None = None,
) -> FullRun:
    """Cluster every offer. Clusters are numbered from 0 as their first offers come.

    Those that `masters` has placed stand for known products, which never join each other.
    """
    unplaced, thresholds = masters or NOTHING.with_room_for(len(offers)), settings.thresholds
    if settings.similarity != "product" or len(offers) < 2:
        return FullRun(extend(offers, settings, unplaced, verdicts=binding).renumbered())
    matcher = ProductMatcher(offers, None, settings.rules)
    parsed, identifier = matcher.offers, matcher.identifier
    rehearsals = Rehearsals.of(parsed, identifier)
    models = Models(rehearsals.learnt_model(matcher.model, thresholds) if rehearsals else None)
    if len(teaching):
        start = models.in_use or matcher.model
        taught = taught_model(
            parsed, unplaced, identifier, (start, start), thresholds, teaching, rounds=2
        )
        models = replace(models, from_verdicts=taught)
    matcher.model = models.in_use or matcher.model

    known, estimate = unplaced, Estimate()
    if rehearsals:
        # A few offers first go without their identifiers, which shows how well the run does.
        hidden = rehearsals.hidden_for_the_check() & (unplaced.cluster < 0)
        shown = np.where(hidden, 0, identifier)
        known = link(parsed, unplaced, shown, matcher.model, thresholds, binding)
        estimate = rehearsals.estimate(hidden, known.cluster)
        known = known.without(np.flatnonzero(hidden))
    found = matcher.place(known, *thresholds, binding)
    if (is_master := unplaced.cluster >= 0).any():
        adoption = Adoption(parsed, matcher.model, is_master, binding)
        found = adoption.applied_to(found, thresholds[0])
    found = honouring(found, binding, is_master)
    return FullRun(found.renumbered(), models, estimate, parsed)


def extend(
    offers: Offers,
    settings: Settings,
    known: Clustering,
    model: Model | None = None,
    verdicts: Verdicts = NO_VERDICTS,
    fixed: Statistics | None = None,
    decided: Mask | None = None,
) -> Clustering:
    """Place the offers whose cluster is -1. New clusters get higher numbers; none is merged.

    Given the offers whose product was `decided` by more than their text, many new offers follow a
    fresh clustering.
    """
    if (known.cluster >= 0).all():
        return known
    if len(offers) == 1:
        return Clustering(np.zeros(1, np.int32), np.ones(1, np.float32), np.ones(1, np.bool_))
    matcher, is_settled = matcher_for(offers, settings, model, fixed), known.cluster >= 0
    are_many = (~is_settled).sum() > max(_FEW, STALE_SHARE * is_settled.sum())
    if decided is not None and isinstance(matcher, ProductMatcher) and are_many and not fixed:
        decided = decided | np.isin(np.arange(len(offers)), verdicts.pairs)
        known = following_a_fresh_clustering(
            matcher.offers, known, matcher.model, settings.thresholds, decided
        )
    found = matcher.place(known, *settings.thresholds, verdicts)
    is_open = np.asarray(~is_settled[verdicts.pairs].all(axis=1))
    return honouring(found, verdicts[is_open], is_settled)


def retaught(
    offers: Offers,
    settings: Settings,
    known: Clustering,
    models: Models,
    teaching: Verdicts,
    fixed: Statistics | None = None,
) -> Models:
    """After the verdicts have changed."""
    if settings.similarity != "product" or not len(teaching):
        return replace(models, from_verdicts=None)
    matcher = ProductMatcher(offers, models.in_use, settings.rules, fixed)
    both = models.from_identifiers or shipped_model(), matcher.model
    taught = taught_model(
        matcher.offers, known, matcher.identifier, both, settings.thresholds, teaching
    )
    return replace(models, from_verdicts=taught)


def statistics_to_fix(
    offers: Offers, settings: Settings, known: Clustering, parsed: Parsed | None = None
) -> Statistics | None:
    """None for a catalogue that is always judged whole. `parsed` spares reading it again."""
    if settings.similarity != "product" or len(offers) < FEWEST_TO_FIX:
        return None
    parsed = parsed or ProductMatcher(offers, None, settings.rules).offers
    return statistics_of(parsed, known, offers.merchants)
