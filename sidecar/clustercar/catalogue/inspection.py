"""Why an offer is where it is, and where a new one would go. Nothing here writes."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import partial

import numpy as np

from clustercar.catalogue.ledger.segments import SegmentedLedger
from clustercar.catalogue.lookup import Located, by_partition, locate, partition_of
from clustercar.catalogue.place.binding import bind
from clustercar.catalogue.place.replay import sides_apart
from clustercar.catalogue.read.analysis import analysis_for
from clustercar.catalogue.read.scanner import as_cell, offers_of
from clustercar.catalogue.recipe import PARTITION, Recipe
from clustercar.catalogue.state.formats import CatalogueStore
from clustercar.catalogue.state.ledgers import StoredLedger
from clustercar.catalogue.state.merges import merges_holding
from clustercar.catalogue.state.views import View, view_of
from clustercar.catalogue.visible import Visible, answered
from clustercar.engine.client import Engine, Json
from clustercar.errors import InputError, NotFoundError
from clustercar.jobs.changes.keys import Keys, stable_hash
from clustercar.jobs.changes.partitions import Partition
from clustercar.offers.collection import Offers
from clustercar.offers.details import ATTRIBUTE, Cell
from clustercar.offers.explanation import Candidate
from clustercar.offers.matcher import Clustering

MAX_MATCHED = 1_000
_CANDIDATES = 3


def explain(engine: Engine, index: str, offer: str, other: str | None = None) -> Json:
    """An offer against the least likely other offer of its product, or against another offer."""
    view, names = view_of(engine, index), [name for name in (offer, other) if name is not None]
    if located := _as_stored(engine, view, names):
        # The engine still confirms them. One that is hidden or gone gets its error from a search.
        with suppress(NotFoundError):
            return _explanation(engine, view, located)
    return _explanation(engine, view, [locate(engine, view, name) for name in names])


def _as_stored(engine: Engine, view: View, names: list[str]) -> list[Located]:
    """Without a search, where the one ledger has exactly one offer with each of these ids."""
    if view.head is None or view.clustered.recipe.partition_field or "/" in "".join(names):
        return []
    store = CatalogueStore(engine, view.source)
    stored = StoredLedger.opened(store, Partition(None).name, view.head)
    keys = [stored.segments.keys_with_id(stable_hash(name)) if stored else [] for name in names]
    if any(len(each) != 1 for each in keys):
        return []
    return [
        Located(name, key, stable_hash(name), None)
        for name, (key,) in zip(names, keys, strict=True)
    ]


def _explanation(engine: Engine, view: View, located: list[Located]) -> Json:
    def concerned(ledger: SegmentedLedger) -> Keys:
        named = ledger.with_ids(np.array([each.id_hash for each in located]))
        return np.append(named.product, ledger.nearest(named.rows.every_offer))

    question = partial(_explained, located)
    return answered(engine, view, partition_of(view, located), concerned, question)


def _explained(located: list[Located], visible: Visible) -> Json:
    places = [visible.place(each.row_in(visible.ledger)) for each in located]
    explanation = asdict(visible.explainer.explain(*places))
    compared = explanation.pop("other_row")
    runners_up = visible.explainer.candidates(places[0], 1)
    return {
        "offer": visible.offer(places[0]),
        "other": None if compared is None else visible.offer(compared),
        "explanation": explanation,
        "runner_up": visible.candidate(runners_up[0]) if runners_up else None,
    }


def match(engine: Engine, index: str, offers: Sequence[Json]) -> list[Json]:
    """For each new offer the product that it would join, or None, and the nearest ones.

    An offer has its values by role, and `attributes` by field. Its `title` may be a list, with one
    text for each field of the catalogue.
    """
    view = view_of(engine, index)
    recipe, found = view.clustered.recipe, dict[int, Json]()
    analysis = analysis_for(engine, view, recipe, view.clustered.analyzer, may_create=False)
    given = [_by_role(index, recipe, offer) for offer in offers]
    for home, places in by_partition(
        engine, view, [each.get(PARTITION) for each in offers]
    ).items():
        roles = {role for place in places for role in given[place]}
        cells = {role: [given[place].get(role, ()) for place in places] for role in sorted(roles)}
        new = offers_of(engine, recipe, analysis, cells)
        concerned = partial(SegmentedLedger.nearest, offers=new)
        matches = answered(engine, view, home, concerned, partial(_matched, index, home, new))
        found.update(zip(places, matches, strict=True))
    return [found[place] for place in range(len(offers))]


def _matched(index: str, home: Partition, new: Offers, visible: Visible) -> list[Json]:
    if home.field and home.value is None and not (len(visible.rows) or visible.ledger.rest):
        raise InputError(f"{index!r} is partitioned by {home.field!r}. Name the partition.")
    best: list[list[Candidate]] = [[]] * len(new)
    if len(visible.rows):
        best = visible.explainer.match(new, _CANDIDATES, _merges_taken_apart(home, visible))
    described = [list(map(visible.candidate, ranked)) for ranked in best]
    return [
        {"product": next((one for one in each if one["joins"]), None), "candidates": each}
        for each in described
    ]


def _merges_taken_apart(home: Partition, visible: Visible) -> Clustering | None:
    ledger, stored = visible.ledger, visible.stored
    if not stored or not (merges := merges_holding(stored, ledger.rows.id_hash)):
        return None
    with sides_apart(ledger, bind(ledger, merges, home.name)):
        return ledger.clustering(visible.rows)[1]


def _by_role(index: str, recipe: Recipe, offer: Json) -> dict[str, Cell]:
    attributes = offer.get("attributes") or {}
    if unknown := sorted({*attributes} - {*recipe.named_by("attribute_field")}):
        raise InputError(f"{index!r} was not clustered with the attribute field {unknown[0]!r}.")
    given = offer | {ATTRIBUTE + name: value for name, value in attributes.items()}
    return {
        role: as_cell(list(value) if isinstance(value, list | tuple) else [value])
        for role, value in given.items()
        if value is not None and role != "attributes"
    }
