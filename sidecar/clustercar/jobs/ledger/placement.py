"""Bringing a ledger up to date: taking in changes, placing offers, naming products."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from clustercar.jobs.ledger.ledger import NO_LABEL, Ledger
from clustercar.jobs.ledger.ragged import Places
from clustercar.jobs.ledger.rows import Keys, find
from clustercar.jobs.ledger.stamps import SCORE_STEPS
from clustercar.jobs.reading.changes import Changes
from clustercar.offers.clustering import Clustering, cluster, extend
from clustercar.offers.labels import labels
from clustercar.offers.settings import Settings

_FOLLOWS_THE_DOCUMENT = ("seq_no", "primary_term", "price", "written_product", "written_extras")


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


def absorb(ledger: Ledger, changes: Changes) -> Absorbed:
    """An offer whose text changed dies and is appended again, without a product."""
    seen, rows = changes.seen, ledger.rows
    known = ledger.rows_of(seen.key)
    same = known >= 0
    same[same] = rows.fingerprint[known[same]] == seen.fingerprint[same]
    kept, prices = known[same], seen.price[same]
    repriced = ~np.isclose(rows.price[kept], prices, rtol=0, atol=0, equal_nan=True)
    for name in _FOLLOWS_THE_DOCUMENT:
        getattr(rows, name)[kept] = getattr(seen, name)[same]

    outdated = known[(known >= 0) & ~same]
    ledger.touch(ledger.product[kept[repriced]])
    arrivals = ledger.append(seen.take(np.flatnonzero(~same)))

    # The same offer in another index, as after an alias is switched, is not placed again.
    identity = ledger.rows.identity
    origins = find(identity, identity[arrivals], changes.gone)
    moved = origins[origins >= 0]
    ledger.copy_placement(moved, arrivals[origins >= 0])
    ledger.live[moved] = False
    ledger.touch(ledger.product[moved])
    removed = np.setdiff1d(changes.gone, moved)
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
    joins = (counts[numbers] > 1) | np.isin(product, ledger.product[ledger.live])
    ledger.product[rows[joins]], ledger.score[rows[joins]] = product[joins], score[joins]
    ledger.representative[rows[joins]] = representative[joins]
    ledger.touch(product[joins])
    claims = np.zeros(len(ledger.rows), np.int64)
    claims[rows[~joins]] = product[~joins]
    return claims


def place_arrivals(ledger: Ledger, ghosts: Places, settings: Settings) -> None:
    """Find a product for each offer that has none, and leave all others as they are."""
    if ledger.product[ledger.live].all():
        return
    rows = ledger.rows.in_hash_order(np.concatenate([ghosts, ledger.living]))
    offers = ledger.rows.offers(rows)
    # A shop's former offer must not count as its first offer of that product.
    offers.merchants[~ledger.live[rows]] = 0
    products, known = ledger.clustering(rows)
    result = extend(offers, settings, known)
    founded = max(0, int(result.cluster.max()) + 1 - len(products))
    products = np.append(products, ledger.new_product() - np.arange(founded))
    new = known.cluster < 0
    ledger.product[rows[new]] = products[result.cluster[new]]
    _take_scores(ledger, rows, result, new)
    ledger.touch(ledger.product[rows[new]])


def place_all(ledger: Ledger, settings: Settings) -> None:
    rows = ledger.rows.in_hash_order(ledger.living)
    if len(rows):
        result = cluster(ledger.rows.offers(rows), settings)
        ledger.product[rows] = -1 - result.cluster.astype(np.int64)
        ledger.calibration = result.calibration
        _take_scores(ledger, rows, result, slice(None))


def label_products(ledger: Ledger) -> None:
    """An offer takes its product's label; a product that has none gets one."""
    bare = np.flatnonzero(ledger.live & (ledger.label == NO_LABEL))
    donors = find(ledger.product, ledger.product[bare], np.flatnonzero(ledger.label != NO_LABEL))
    ledger.label[bare[donors >= 0]] = ledger.label[donors[donors >= 0]]
    if not len(bare := bare[donors < 0]):
        return
    rows = ledger.rows.in_hash_order(ledger.living)
    products, clustering = ledger.clustering(rows)
    numbers = find(products, ledger.product[bare], np.arange(len(products)))
    wanted, places = np.unique(numbers, return_inverse=True)
    ledger.label[bare] = len(ledger.labels) + places
    offers = ledger.rows.offers(rows)
    ledger.labels += labels(
        offers, clustering, lambda n: ledger.rows.title(int(rows[n])), wanted.tolist()
    )


def _take_scores(
    ledger: Ledger, rows: Places, result: Clustering, chosen: NDArray[np.bool_] | slice
) -> None:
    ledger.score[rows[chosen]] = np.rint(result.score[chosen].clip(0, 1) * SCORE_STEPS)
    ledger.representative[rows[chosen]] = result.representative[chosen]
