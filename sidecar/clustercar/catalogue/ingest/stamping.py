"""The fields of incoming offers: as the ledger has them, or as a run would now set them."""

from dataclasses import asdict, replace
from itertools import compress

import numpy as np

from clustercar.catalogue.ingest.bulk_lines import Item
from clustercar.catalogue.ingest.destination import Destination
from clustercar.catalogue.ledger.ledger import Ledger
from clustercar.catalogue.ledger.segments import NO_KEYS
from clustercar.catalogue.ledger.stamps import seal_of
from clustercar.catalogue.place.labels import is_made_of, label_products
from clustercar.catalogue.place.placing import place
from clustercar.catalogue.place.surroundings import around_changes
from clustercar.catalogue.read.analysis import analysis_for
from clustercar.catalogue.state.ledgers import StoredLedger
from clustercar.catalogue.state.reviews import Decisions
from clustercar.catalogue.write.fields import Placement, fields_of
from clustercar.engine.client import Json
from clustercar.engine.source import values_at
from clustercar.jobs.changes.audiences import Audiences
from clustercar.jobs.changes.finding import Changes
from clustercar.jobs.changes.keys import find, stable_hash
from clustercar.jobs.changes.partitions import Partition
from clustercar.jobs.changes.ragged import Places
from clustercar.names import PRODUCT_FIELDS, PRODUCT_ID, SEAL
from clustercar.offers.labels import LONGEST
from clustercar.offers.versions import CURRENT_VERSIONS

Stamps = dict[int, Json | None]
"""By an item's place. None says that it needs none."""
_NO_FIELDS: Json = dict.fromkeys(PRODUCT_FIELDS)


def of_known(
    to: Destination, stored: StoredLedger, items: list[Item], sources: list[Json]
) -> Stamps:
    """Of the offers that read as they did, in this index or in another."""
    ids = np.array([stable_hash(each.id or "") for each in items], np.int64)
    ledger, name = stored.segments.with_ids(ids), to.index.name
    fingerprints, known = to.scanner.fingerprints(sources, name), ledger.rows
    is_here = np.array([each == name for each in known.indices], np.bool_)[known.index]
    in_place = find(known.identity, ids ^ fingerprints, np.flatnonzero(ledger.live & is_here))
    rows = np.where(in_place < 0, find(known.identity, ids ^ fingerprints, ledger.living), in_place)
    places = np.flatnonzero(rows >= 0)
    placement = Placement.of(ledger, rows[places])
    if to.scanner.recipe.master:
        placement = replace(placement, masters=stored.segments.products(ledger.product).master_ids)
    fields = fields_of(placement, np.arange(len(places)))
    for at in np.flatnonzero(in_place[places] < 0).tolist():
        fields[at] |= _seal(to, ledger, rows[places[at]])
    if not to.shares_labels(stored):
        for each, row in zip(fields, rows[places].tolist(), strict=True):
            if not (
                int(ledger.product[row]) in placement.masters
                or is_made_of(each["label"], [known.text.text(row)])
            ):
                each["label"] = known.title(row)[:LONGEST]
    # Merged into a document that is there, it may hold only some fields, and keeps ours anyway.
    updates = [at for at, item in enumerate(items) if item.member == "doc"]
    updates = list(compress(updates, np.isin(ids[updates], known.id_hash[ledger.live & is_here])))
    return dict(zip(places.tolist(), fields, strict=True)) | dict.fromkeys(updates)


def of_new(to: Destination, stored: StoredLedger, items: list[Item], sources: list[Json]) -> Stamps:
    """Of the offers that join a product, by the very steps of a run on a copy of the ledger."""
    engine, view, catalogue, notes = to.engine, to.view, to.view.clustered, stored.notes
    if (notes["epoch"], notes["read_by"]) != (catalogue.epoch, asdict(CURRENT_VERSIONS)):
        return {}
    analysis = analysis_for(engine, view, catalogue.recipe, catalogue.analyzer, may_create=False)
    audiences = Audiences(are_known=to.shares_labels(stored))
    scanner = replace(to.scanner, analysis=analysis, audiences=audiences)
    hits = [
        {"_index": to.index.name, "_id": item.id or f"\0{item.line}", "_source": source}
        | {"_routing": item.routing or to.routing, "_seq_no": -1, "_primary_term": 0}
        for item, source in zip(items, sources, strict=True)
    ]
    changes, decisions = Changes(scanner.columns(engine, hits), NO_KEYS), Decisions.load(to.store)
    draft = around_changes(stored, changes, decisions, renews=False)
    partition = Partition(notes["field"], notes["value"])
    ledger = place(draft.ledger, notes, changes, catalogue, partition, decisions).ledger
    ledger.live &= ledger.product > 0
    label_products(ledger)
    known, seen = ledger.rows, changes.seen
    rows = find(known.key ^ known.fingerprint, seen.key ^ seen.fingerprint, ledger.living)
    places: Places = np.flatnonzero(rows >= 0)
    fields = fields_of(Placement.of(ledger), rows[places])
    # One that founds a product must not wait under an id that the feed has copied.
    copied = np.flatnonzero(rows < 0).tolist()
    stamps: Stamps = {at: _NO_FIELDS for at in copied if values_at(sources[at], PRODUCT_ID)}
    return stamps | {
        at: each | _seal(to, ledger, rows[at])
        for at, each in zip(places.tolist(), fields, strict=True)
    }


def _seal(to: Destination, ledger: Ledger, row: int) -> Json:
    seal = seal_of(to.view.source, int(ledger.rows.fingerprint[row]), int(ledger.product[row]))
    return {SEAL: seal} if to.takes_seals else {}
