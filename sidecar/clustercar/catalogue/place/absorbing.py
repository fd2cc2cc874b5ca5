"""Taking a partition's changes into its ledger."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from clustercar.catalogue.ledger.ledger import NO_LABEL, NOT_SKIPPED, Ledger
from clustercar.catalogue.ledger.rows import FOLLOWS_THE_DOCUMENT, Rows
from clustercar.jobs.changes.finding import Changes
from clustercar.jobs.changes.keys import Keys, find
from clustercar.jobs.changes.ragged import Places, Ragged


@dataclass(frozen=True)
class Absorbed:
    added: int
    changed: int
    removed: int
    ghosts: Places
    """Rows that have just died. They still draw offers to their product during this run, so
    that an offer which is reworded, or sent again under a new id, keeps its product."""
    previous: Keys
    """By row, the product that an offer had before it changed or went away, or 0."""
    claims: Keys
    """The same, for the offers that are back unchanged but have to be placed again."""


def absorb(ledger: Ledger, changes: Changes[Rows]) -> Absorbed:
    """An offer whose text changed dies and is appended again, without a product."""
    seen, rows = changes.seen, ledger.rows
    known, gone = np.split(ledger.rows_of(np.append(seen.key, changes.gone)), [len(seen)])
    same = known >= 0
    same[same] = rows.fingerprint[known[same]] == seen.fingerprint[same]
    kept, prices = known[same], seen.price[same]
    repriced = ~np.isclose(rows.price[kept], prices, rtol=0, atol=0, equal_nan=True)
    ledger.skip_reason[kept[rows.seq_no[kept] != seen.seq_no[same]]] = NOT_SKIPPED
    shown_anew = kept[rows.audience[kept] != seen.audience[same]]
    ledger.label[shown_anew] = NO_LABEL
    ledger.touch(ledger.product[shown_anew])
    restated = rows.facts_hash[kept] != seen.facts_hash[same]
    if restated.any():
        latest = np.arange(len(rows))
        latest[kept[restated]] = len(rows) + np.flatnonzero(same)[restated]
        ledger.rows = replace(rows, facts=Ragged.joined([rows.facts, seen.facts]).take(latest))
    for name in FOLLOWS_THE_DOCUMENT:
        getattr(rows, name)[kept] = getattr(seen, name)[same]

    outdated = known[(known >= 0) & ~same]
    ledger.touch(ledger.product[kept[repriced | restated]])
    arrivals = ledger.append(seen.take(np.flatnonzero(~same)))

    # The same offer in another index, as after an alias is switched, is not placed again.
    identity = ledger.rows.identity
    origins = find(identity, identity[arrivals], gone)
    moved = origins[origins >= 0]
    ledger.copy_placement(moved, arrivals[origins >= 0])
    is_shown_anew = ledger.rows.audience[moved] != ledger.rows.audience[arrivals[origins >= 0]]
    ledger.label[arrivals[origins >= 0][is_shown_anew]] = NO_LABEL
    ledger.live[moved] = False
    ledger.touch(ledger.product[moved])
    removed = np.setdiff1d(gone, moved)
    ghosts = np.concatenate([outdated, removed])
    ledger.live[ghosts] = False

    claims = _welcome_back(ledger, arrivals[origins < 0])
    previous = claims.copy()
    previous[arrivals[known[~same] >= 0]] = ledger.product[outdated]
    ledger.retire(ghosts)
    added = len(arrivals) - len(outdated) - len(moved)
    return Absorbed(added, len(outdated), len(removed), ghosts, previous, claims)


def _welcome_back(ledger: Ledger, arrivals: Places) -> Keys:
    """An offer that returns unchanged rejoins its product.

    One that would be alone there is placed again, since another shop may have founded the same
    product meanwhile, and only gets a claim on its old id.
    """
    table = ledger.departures
    found = find(table[:, 0], ledger.rows.identity[arrivals], np.arange(len(table))[::-1])
    rows, (identity, product, score, representative) = (
        arrivals[found >= 0],
        table[found[found >= 0]].T,
    )
    ledger.departed = table[~np.isin(table[:, 0], identity)].ravel()
    _, numbers, counts = np.unique(product, return_inverse=True, return_counts=True)
    is_present = np.isin(product, ledger.product[ledger.holders])
    is_barred = meets_another_gtin(ledger, rows, product)
    # A master may have come meanwhile, so beside masters no product returns unexamined.
    joins = (((counts[numbers] > 1) & (len(ledger.masters) == 0)) | is_present) & ~is_barred
    ledger.product[rows[joins]], ledger.score[rows[joins]] = product[joins], score[joins]
    ledger.representative[rows[joins]] = representative[joins]
    ledger.touch(product[joins])
    claims = np.zeros(len(ledger.rows), np.int64)
    claims[rows] = product * ~(joins | is_present | np.isin(product, product[joins]))
    return claims


def take_as_handed(ledger: Ledger, copy: Ledger) -> None:
    """An offer that a copy has met first keeps its product, unless that has another id here."""
    rows = ledger.living
    found = find(copy.rows.identity, ledger.rows.identity[rows], copy.living)
    rows, found = rows[found >= 0], found[found >= 0]
    ours, theirs = ledger.product[rows], copy.product[found]
    is_taken = (ours == 0) & ~np.isin(theirs, theirs[(ours != 0) & ~np.isin(theirs, ours)])
    rows, found = rows[is_taken], found[is_taken]
    is_free = ~meets_another_gtin(ledger, rows, copy.product[found])
    for name in ("product", "score", "representative"):
        getattr(ledger, name)[rows[is_free]] = getattr(copy, name)[found[is_free]]
    ledger.touch(ledger.product[rows])


def meets_another_gtin(ledger: Ledger, rows: Places, products: Keys) -> NDArray[np.bool_]:
    """Whether each of these offers would, in that product. One may have come while it was away."""
    gtin = ledger.rows.identifier
    holders = ledger.holders
    holders = holders[(gtin[holders] != 0) & np.isin(ledger.product[holders], products)]
    gtins = np.concatenate([gtin[holders], gtin[rows]])
    held = np.column_stack([np.concatenate([ledger.product[holders], products]), gtins])
    product, counts = np.unique(np.unique(held[gtins != 0], axis=0)[:, 0], return_counts=True)
    return np.asarray((gtin[rows] != 0) & np.isin(products, product[counts > 1]))


def take_new_terms(ledger: Ledger, seen: Rows) -> None:
    """After an upgrade, unchanged offers keep their products but are read as new ones would be.

    That takes the documents themselves, since a ledger holds only hashes of identifiers.
    """
    known = ledger.rows_of(seen.key)
    same = np.flatnonzero(known >= 0)
    same = same[ledger.rows.fingerprint[known[same]] == seen.fingerprint[same]]
    renewed = ledger.append(seen.take(same))
    ledger.copy_placement(known[same], renewed)
    ledger.rows.audience[renewed] = ledger.rows.audience[known[same]]  # `absorb` sees to a change.
    ledger.live[known[same]] = False
