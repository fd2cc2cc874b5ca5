"""The merges that hold some offers, found without reading all corrections for each question."""

from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import msgspec
import numpy as np

from clustercar.catalogue.ledger.segments import SegmentedLedger
from clustercar.catalogue.state.corrections import CORRECTION, Correction
from clustercar.catalogue.state.ledgers import StoredLedger
from clustercar.jobs.changes.keys import Keys, stable_hash
from clustercar.jobs.state.store import Store
from clustercar.offers.lookups import Lookup


class _MergedOffers(NamedTuple):
    applied: list[str]
    by_id: Lookup
    merge: Keys
    """Of each offer, as a place in `applied`."""


# It lives as long as the cached ledger. A correction's offers never change.
_KEPT = WeakKeyDictionary[SegmentedLedger, _MergedOffers]()


def merges_holding(stored: StoredLedger, id_hashes: Keys) -> list[Correction]:
    """Of those that the ledger has applied, oldest first."""
    store, applied = stored.snapshot.store, stored.notes["applied"]
    if not applied:
        return []
    offers = _KEPT.get(stored.segments)
    if offers is None or offers.applied != applied:
        offers = _KEPT[stored.segments] = _merged_offers(store, applied)
    places = np.unique(offers.merge[offers.by_id.rows_with(id_hashes)]).tolist()
    return _corrections(store, [applied[at] for at in places])


def _merged_offers(store: Store, applied: list[str]) -> _MergedOffers:
    place = {id_: at for at, id_ in enumerate(applied)}
    merges = (each for each in _corrections(store, applied) if each.kind == "merge")
    held = [(stable_hash(x.id), place[each.id]) for each in merges for x in each.kept + each.moved]
    offers, merge = np.array(held, np.int64).reshape(-1, 2).T
    return _MergedOffers(applied, Lookup.of(offers), merge)


def _corrections(store: Store, ids: Sequence[str]) -> list[Correction]:
    records = filter(None, store.get_many(CORRECTION, ids))
    return [msgspec.convert(record.body, Correction) for record in records]
