"""Bringing a ledger's known products in line with the master index."""

import numpy as np

from clustercar.catalogue.ledger.ledger import FORMER_MASTER, MASTER, Ledger
from clustercar.catalogue.ledger.rows import Rows
from clustercar.catalogue.ledger.stamps import SCORE_STEPS, product_number
from clustercar.catalogue.place.moves import Retirements, move_out
from clustercar.catalogue.place.product_ids import some_offers_of
from clustercar.jobs.changes.keys import Keys, find
from clustercar.jobs.changes.ragged import Places
from clustercar.offers.settings import Settings
from clustercar.offers.takeovers import takeovers


def take_masters(ledger: Ledger, masters: Rows, settings: Settings, outcome: Retirements) -> None:
    """One that has gone leaves its offers a product of their own. A new one takes over its like."""
    masters = masters.take(masters.in_hash_order(np.unique(masters.id_hash, return_index=True)[1]))
    earlier, before = ledger.masters, ledger.product[ledger.masters]
    products = np.array(
        list(map(product_number, masters.id.texts(np.arange(len(masters))))), np.int64
    )
    _release(ledger, earlier[~np.isin(before, products)], outcome)
    ledger.master[(ledger.master != 0) & np.isin(ledger.product, products)] = 0
    rows = append_masters(ledger, masters, products)
    _take_over(
        ledger, rows[~np.isin(products, [*before, *ledger.product[ledger.live]])], settings, outcome
    )


def append_masters(ledger: Ledger, masters: Rows, products: Keys) -> Places:
    rows = ledger.append(masters)
    ledger.live[rows], ledger.master[rows], ledger.product[rows] = False, MASTER, products
    ledger.score[rows], ledger.representative[rows] = SCORE_STEPS, True
    return rows


def _release(ledger: Ledger, gone: Places, outcome: Retirements) -> None:
    products = ledger.product[gone]
    ledger.master[gone] = FORMER_MASTER
    ledger.departed = ledger.departures[~np.isin(ledger.departures[:, 1], products)].ravel()
    members = np.flatnonzero(ledger.live & np.isin(ledger.product, products))
    outcome.emptied |= some_offers_of(ledger, members)
    move_out(
        ledger,
        members,
        ledger.new_product() - np.unique(ledger.product[members], return_inverse=True)[1],
    )


def _take_over(ledger: Ledger, new: Places, settings: Settings, outcome: Retirements) -> None:
    if not len(new) or not ledger.live.any():
        return
    rows = ledger.rows.in_hash_order(ledger.holders)
    products, known = ledger.clustering(rows)
    is_free = ~np.isin(products, ledger.product[ledger.masters])
    asked, model = np.flatnonzero(np.isin(rows, new)), ledger.learnt.models.in_use
    taken = takeovers(ledger.offers(rows), settings, known, asked, is_free, model)
    winners, losers = ledger.product[rows[list(taken)]], products[list(taken.values())]
    ledger.touch(np.append(winners, losers))
    outcome.successors |= {
        loser: winner
        for loser, winner in zip(losers.tolist(), winners.tolist(), strict=True)
        if loser > 0
    }
    places = find(losers, ledger.product, np.arange(len(losers)))
    ledger.product[places >= 0] = winners[places[places >= 0]]
