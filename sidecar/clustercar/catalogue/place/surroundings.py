"""The part of a ledger that some changes and the decisions can bear on."""

from collections.abc import Iterator

import numpy as np

from clustercar.catalogue.ledger.rows import Rows
from clustercar.catalogue.ledger.segments import NO_KEYS
from clustercar.catalogue.ledger.stamps import product_number
from clustercar.catalogue.state.corrections import Member
from clustercar.catalogue.state.ledgers import Draft, StoredLedger
from clustercar.catalogue.state.reviews import Decisions, Judged
from clustercar.jobs.changes.finding import Changes
from clustercar.jobs.changes.keys import Keys, stable_hash


def around_changes(
    stored: StoredLedger, changes: Changes[Rows], decisions: Decisions, renews: bool = True
) -> Draft:
    """With `renews`, the whole where its statistics or its first segment are due."""
    seen, segments = changes.seen, stored.segments
    if not segments.statistics or (renews and stored.is_due(len(changes.gone), len(seen) // 2)):
        return stored.whole()
    touched = segments.with_keys(np.append(seen.key, changes.gone))
    arrivals = np.flatnonzero(~np.isin(seen.identity, touched.rows.identity))
    if renews and stored.is_due(len(touched.rows), len(arrivals)):
        return stored.whole()
    table, identities = segments.departures, seen.identity[arrivals]
    products = [
        touched.product,
        np.abs(seen.written_id[seen.is_sealed]),
        table[np.isin(table[:, 0], identities), 1],
        segments.nearest(seen.offers(arrivals)),
    ]
    ids = np.append(touched.rows.id_hash, seen.id_hash)
    return _with_decided(stored, decisions, np.concatenate(products), identities, ids)


def around_decisions(stored: StoredLedger, decisions: Decisions) -> Draft:
    if stored.is_due():
        return stored.whole()
    return _with_decided(stored, decisions, NO_KEYS, NO_KEYS, NO_KEYS)


def _with_decided(
    stored: StoredLedger, decisions: Decisions, products: Keys, identities: Keys, changed_ids: Keys
) -> Draft:
    """Every decision comes along, since an offer that a part lacks would count as gone."""
    segments, members = stored.segments, list(_members(decisions))
    ids = np.array([stable_hash(each.id) for each in members], np.int64)
    fingerprints = np.array([each.fingerprint for each in members], np.int64)
    former = [product_number(each.former_product) for each in decisions.corrections]
    former += [each.product for each in members if isinstance(each, Judged)]
    undone = (x for each in decisions.reviews for x in each.verdicts if x.undone_at is not None)
    due = (each for each in undone if (each.undone_at or 0) > stored.notes["reviewed"])
    going_back = np.array([offer.id_hash for each in due for offer in each.before], np.int64)
    decided = np.append(
        segments.with_ids(np.append(ids, going_back)).product, np.array(former, np.int64)
    )
    if _has_unseen(stored, decisions) or np.isin(ids, changed_ids).any():
        # These may be placed again, and teach the model by their neighbours.
        doubted = segments.products(decided)
        decided = np.append(decided, segments.nearest(doubted.rows.offers(doubted.living)))
    products = np.concatenate([products, decided, segments.unfinished])
    return stored.part(products, np.append(identities, ids ^ fingerprints))


def _members(decisions: Decisions) -> Iterator[Member | Judged]:
    for correction in decisions.corrections:
        yield from (*correction.kept, *correction.moved)
    for review in decisions.reviews:
        yield from (one for each in review.verdicts for one in (each.offer, each.other))


def _has_unseen(stored: StoredLedger, decisions: Decisions) -> bool:
    in_force = {each.id for each in decisions.corrections if each.undone_at is None}
    notes = stored.notes
    return bool(notes["reviewed"] < decisions.next_sequence - 1 or in_force != {*notes["applied"]})
