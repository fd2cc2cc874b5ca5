"""The pairs of offers whose verdicts would teach most. Nothing here writes."""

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
from clustercar.jobs.changes.partitions import Partition, Value
from clustercar.jobs.state.snapshots import partition_notes
from clustercar.jobs.writing import checks
from clustercar.offers.learn.questions import Question, questions
from clustercar.offers.product import ProductMatcher

DEFAULT_QUESTIONS, MAX_QUESTIONS = 40, 1_000
_PARTITIONS_ASKED, _MOST_PARTITIONS, _FELLOWS = 4, 50, 3


def pairs_to_review(engine: Engine, index: str, count: int = DEFAULT_QUESTIONS) -> list[Json]:
    """The same until a verdict is given or an offer changes."""
    view = view_of(engine, index)
    view.require_whole()
    checks.check_unrestricted(engine, view.name, view.indices)
    if (similarity := view.clustered.recipe.settings.similarity) != "product":
        raise InputError(f"{index!r} is clustered with {similarity!r}, which does not learn.")
    store = CatalogueStore(engine, view.source)
    decisions, found = Decisions.load(store), list[tuple[float, Json]]()
    for number, value in enumerate(_partitions_in_turn(store, decisions)[:_MOST_PARTITIONS]):
        if number >= _PARTITIONS_ASKED and len(found) >= count:
            break
        found += _of_partition(engine, view, partition_with(view, value), decisions, count)
    pairs = [pair for _, pair in sorted(found, key=lambda each: -each[0])[:count]]
    _add_fields(engine, view, [pair[side] for pair in pairs for side in ("offer", "other")])
    return pairs


def _partitions_in_turn(store: CatalogueStore, decisions: Decisions) -> list[Value]:
    """Drawn anew for each batch, a large one more likely early."""
    notes = [each for _, each in sorted(partition_notes(store).items())]
    notes = [each for each in notes if each["census"]["offers"] > 1]
    chance = np.random.default_rng(decisions.next_sequence)
    waits = chance.exponential(size=len(notes)) / [each["census"]["offers"] for each in notes]
    return [notes[number]["value"] for number in np.argsort(waits)]


def _of_partition(
    engine: Engine, view: View, partition: Partition, decisions: Decisions, count: int
) -> list[tuple[float, Json]]:
    visible = every_offer(engine, view, partition)
    if len(visible.rows) < 2:
        return []
    ledger, settings = visible.ledger, view.clustered.recipe.settings
    bound = bind(ledger, decisions.corrections, partition.name)
    ruled = rulings_on(ledger, bound, decisions.reviews).pairs.among(visible.rows)
    matcher = ProductMatcher(visible.offers, ledger.learnt.models.in_use, settings.rules)
    asked = questions(matcher, visible.clustering, settings.thresholds, ruled, count)
    return [(each.worth, _described(view, visible, each)) for each in asked]


def _described(view: View, visible: Visible, question: Question) -> Json:
    places, cluster = (question.row, question.other_row), visible.clustering.cluster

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
        "probability": round(question.probability, 3),
        "same_product": offer["product"]["id"] == other["product"]["id"],
        "offer": offer,
        "other": other,
    }


def _add_fields(engine: Engine, view: View, offers: list[Json]) -> None:
    """The shop, identifier and price, as the documents hold them."""
    recipe = view.clustered.recipe
    fields = [each for each in recipe.shown_fields if each not in recipe.fields]
    ids = [offer["_id"] for offer in offers if fields]
    hits = hits_with_ids(engine, view.name, ids, _source=fields)
    sources = {(hit["_index"], hit["_id"]): hit.get("_source", {}) for hit in hits}
    for offer in offers:
        source = sources.get((offer["_index"], offer["_id"]), {})
        offer["fields"] = {each: ", ".join(map(str, values_at(source, each))) for each in fields}
