"""The pairs of offers whose verdicts would teach most. Nothing here writes."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from clustercar.catalogue.lookup import partition_with
from clustercar.catalogue.place.binding import bind
from clustercar.catalogue.place.rulings import rulings_on
from clustercar.catalogue.state.formats import CatalogueStore
from clustercar.catalogue.state.reviews import Decisions
from clustercar.catalogue.state.views import View, view_of
from clustercar.catalogue.visible import Visible, every_offer
from clustercar.engine.client import Engine, Json
from clustercar.engine.scan import hits_with_ids
from clustercar.engine.source import values_at
from clustercar.errors import InputError
from clustercar.jobs.changes.partitions import Partition
from clustercar.jobs.changes.ragged import Places
from clustercar.jobs.state.snapshots import partition_notes
from clustercar.jobs.writing import checks
from clustercar.offers.learn.questions import questions
from clustercar.offers.product import ProductMatcher
from clustercar.offers.verdicts import Verdicts

DEFAULT_QUESTIONS, MAX_QUESTIONS = 40, 1_000
_PARTITIONS_ASKED, _MOST_PARTITIONS, _FELLOWS = 4, 50, 3


class Doubt(NamedTuple):
    worth: float
    partition: Partition
    keys: list[int]
    """Of its two offers."""
    pair: Json


def pairs_to_review(engine: Engine, index: str, count: int = DEFAULT_QUESTIONS) -> list[Json]:
    """The same until a verdict is given or an offer changes."""
    view = reviewable(engine, index)
    decisions = Decisions.load(CatalogueStore(engine, view.source))
    found = doubts(engine, view, decisions, count, decisions.next_sequence, every_offer)
    pairs = [each.pair for each in found]
    add_fields(engine, view, pairs, view.clustered.recipe.shown_fields)
    return pairs


def reviewable(engine: Engine, index: str) -> View:
    """Questions and estimates tell of every offer, so they are for a caller who sees them all."""
    view = view_of(engine, index)
    view.require_whole()
    checks.check_unrestricted(engine, view.name, view.indices)
    if (similarity := view.clustered.recipe.settings.similarity) != "product":
        raise InputError(f"{index!r} is clustered with {similarity!r}, which does not learn.")
    return view


def doubts(
    engine: Engine,
    view: View,
    decisions: Decisions,
    count: int,
    seed: int,
    look_at: Callable[[Engine, View, Partition], Visible],
) -> list[Doubt]:
    """The worthiest first, among the offers of each partition that `look_at` gives."""
    found = list[Doubt]()
    in_turn = partitions_in_turn(partition_notes(CatalogueStore(engine, view.source)), seed)
    for number, notes in enumerate(in_turn[:_MOST_PARTITIONS]):
        if number >= _PARTITIONS_ASKED and len(found) >= count:
            break
        partition = partition_with(view, notes["value"])
        found += _of_partition(view, partition, look_at(engine, view, partition), decisions, count)
    return sorted(found, key=lambda each: -each.worth)[:count]


def partitions_in_turn(partitions: dict[str, Json], seed: int) -> list[Json]:
    """The notes of those that have a pair, in a drawn order: a large one more likely early."""
    notes = [each for _, each in sorted(partitions.items()) if each["census"]["offers"] > 1]
    chance = np.random.default_rng(seed)
    waits = chance.exponential(size=len(notes)) / [each["census"]["offers"] for each in notes]
    return [notes[number] for number in np.argsort(waits)]


def matcher_of(view: View, visible: Visible) -> ProductMatcher:
    ledger, rules = visible.ledger, view.clustered.recipe.settings.rules
    return ProductMatcher(visible.offers, ledger.learnt.models.in_use, rules, ledger.fixed)


def rulings_among(visible: Visible, partition: Partition, decisions: Decisions) -> Verdicts:
    bound = bind(visible.ledger, decisions.corrections, partition.name)
    return rulings_on(visible.ledger, bound, decisions.reviews).pairs.among(visible.rows)


def _of_partition(
    view: View, partition: Partition, visible: Visible, decisions: Decisions, count: int
) -> list[Doubt]:
    if len(visible.rows) < 2:
        return []
    thresholds = view.clustered.recipe.settings.thresholds
    ruled = rulings_among(visible, partition, decisions)
    asked = questions(matcher_of(view, visible), visible.clustering, thresholds, ruled, count)
    return [
        _doubt(view, partition, visible, [each.row, each.other_row], each.probability, each.worth)
        for each in asked
    ]


def spot_checks(
    view: View, partition: Partition, visible: Visible, sample: Places, count: int, seed: int
) -> list[Doubt]:
    """Of the pairs that share a product, any is as likely as another, so verdicts on them measure
    precision. `sample` is a fair one of the offers. The worthiest of several partitions are too.
    """
    chance, cluster = np.random.default_rng(seed), visible.clustering.cluster
    fellows = np.bincount(cluster)[cluster[sample]] - 1
    sample, fellows = sample[fellows > 0], fellows[fellows > 0]
    waits, found = chance.exponential(size=len(sample)) / fellows, []
    for number in np.argsort(waits)[:count].tolist():
        place = int(sample[number])
        others = np.setdiff1d(np.flatnonzero(cluster == cluster[place]), place)
        places = [place, int(chance.choice(others))]
        found.append(_doubt(view, partition, visible, places, None, -float(waits[number])))
    return found


def _doubt(
    view: View,
    partition: Partition,
    visible: Visible,
    places: list[int],
    probability: float | None,
    worth: float,
) -> Doubt:
    keys = visible.ledger.rows.key[visible.rows[places]].tolist()
    return Doubt(worth, partition, keys, described_pair(view, visible, places, probability))


def described_pair(
    view: View, visible: Visible, places: list[int], probability: float | None
) -> Json:
    cluster = visible.clustering.cluster

    def with_fellows(place: int) -> Json:
        offer, fellows = visible.offer(place), np.flatnonzero(cluster == cluster[place]).tolist()
        rows = visible.rows[[each for each in fellows if each not in places][:_FELLOWS]]
        return offer | {"fellows": list(map(visible.ledger.rows.title, rows.tolist()))}

    def name(offer: Json) -> str:
        return f"{offer['_index']}/{offer['_id']}" if len(view.indices) > 1 else str(offer["_id"])

    offer, other = map(with_fellows, places)
    return {
        "id": name(offer),
        "other_id": name(other),
        "probability": probability and round(probability, 3),
        "same_product": offer["product"]["id"] == other["product"]["id"],
        "offer": offer,
        "other": other,
    }


def add_fields(engine: Engine, view: View, pairs: list[Json], names: Sequence[str]) -> None:
    """Such as the shop and price, as the documents hold them."""
    offers = [pair[side] for pair in pairs for side in ("offer", "other")]
    fields = [each for each in names if each not in view.clustered.recipe.fields]
    ids = [offer["_id"] for offer in offers if fields]
    hits = hits_with_ids(engine, view.name, ids, _source=fields)
    sources = {(hit["_index"], hit["_id"]): hit.get("_source", {}) for hit in hits}
    for offer in offers:
        source = sources.get((offer["_index"], offer["_id"]), {})
        offer["fields"] = {each: ", ".join(map(str, values_at(source, each))) for each in fields}
