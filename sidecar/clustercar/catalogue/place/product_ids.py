"""Ids that outlive a rebuild, and are never given to a second product."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from clustercar.catalogue.ledger.ledger import Ledger
from clustercar.jobs.changes.keys import Keys, find, stable_hash
from clustercar.jobs.changes.ragged import Places

_OFFERS_FOLLOWED = 9
Successors = dict[int, int]
"""For each id that was merged away, the id that took it over."""


def inherit_ids(ledger: Ledger, former: Keys) -> Successors:
    """Each former id follows most of its offers; of several, a product keeps the best shared.

    `former` is each row's earlier id, or 0. A product that has an id already keeps it.
    """
    may_pass = (former > 0) & ~np.isin(former, ledger.product[ledger.master != 0])
    ledger.touch(former[~may_pass])
    voters = ledger.rows.in_hash_order(np.flatnonzero(ledger.live & may_pass))
    if not len(voters):
        return {}
    ids, id_numbers = np.unique(former[voters], return_inverse=True)
    products, numbers, sizes = np.unique(ledger.product, return_inverse=True, return_counts=True)
    pairs, first, shared = np.unique(
        id_numbers * len(products) + numbers[voters], return_index=True, return_counts=True
    )
    pair_id, pair_product = np.divmod(pairs, len(products))
    best_first = np.lexsort((first, sizes[pair_product], -shared))
    claims = best_first[np.sort(np.unique(pair_id[best_first], return_index=True)[1])]
    winners = claims[np.unique(pair_product[claims], return_index=True)[1]]
    winners = winners[products[pair_product[winners]] < 0]
    products[pair_product[winners]] = ids[pair_id[winners]]
    ledger.product = products[numbers]
    ledger.touch(ids)
    losers = np.setdiff1d(claims, winners)
    return dict(
        zip(ids[pair_id[losers]].tolist(), products[pair_product[losers]].tolist(), strict=True)
    )


def some_offers_of(ledger: Ledger, rows: Places) -> dict[int, list[str]]:
    """By product, the ids of a few among these rows."""
    rows = ledger.rows.in_hash_order(rows[ledger.product[rows] > 0])
    offers = defaultdict[int, list[str]](list)
    for product, id_ in zip(ledger.product[rows].tolist(), ledger.rows.id.texts(rows), strict=True):
        offers[product].append(id_)
    return {product: ids[:_OFFERS_FOLLOWED] for product, ids in offers.items()}


def follow_successors(ledger: Ledger, successors: Successors) -> None:
    """An offer that comes back must not bring a retired id back to life."""
    products = ledger.departures[:, 1]
    for row in np.flatnonzero(np.isin(products, list(successors))).tolist():
        product = int(products[row])
        for _ in successors:
            if product not in successors:
                break
            product = successors[product]
        products[row] = product


def mint_ids(ledger: Ledger, occasion: str) -> None:
    """Name each new product after its first offer and `occasion`, which no other commit shares."""
    rows = ledger.rows.in_hash_order(np.flatnonzero(ledger.live & (ledger.product < 0)))
    products, first = np.unique(ledger.product[rows], return_index=True)
    founders = ledger.rows.identity[rows[first]].tolist()
    ids = np.array([stable_hash(f"{occasion} {each}") for each in founders], np.int64)
    while (taken := _are_taken(ledger, ids)).any():
        ids[taken] = [stable_hash(str(id_)) for id_ in ids[taken].tolist()]
    ledger.product[rows] = ids[find(products, ledger.product[rows], np.arange(len(products)))]
    ledger.touch(ids)


def _are_taken(ledger: Ledger, ids: Keys) -> NDArray[np.bool_]:
    """Ids on the offers may stem from a lost state that counted the same occasions."""
    is_repeated = np.ones(len(ids), np.bool_)
    is_repeated[np.unique(ids, return_index=True)[1]] = False
    taken = is_repeated | np.isin(ids, ledger.rows.written_id) | np.isin(ids, ledger.product)
    return np.asarray(taken | ledger.rest.holds(ids) if ledger.rest else taken)
