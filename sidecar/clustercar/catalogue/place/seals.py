"""Offers that got their product on their way in."""

import numpy as np
from numpy.typing import NDArray

from clustercar.catalogue.ledger.ledger import Ledger
from clustercar.catalogue.ledger.stamps import score_of_stamps
from clustercar.catalogue.place.absorbing import meets_another_gtin
from clustercar.jobs.changes.keys import Keys
from clustercar.jobs.changes.ragged import Places
from clustercar.offers.parse.reading import read
from clustercar.offers.parse.requirements import requirements_of
from clustercar.offers.settings import Settings


def honour_seals(ledger: Ledger, ghosts: Places, settings: Settings) -> None:
    """They stay there, unless it has ended or separate stamps rule each other out."""
    rows = np.flatnonzero(ledger.live & (ledger.product == 0) & ledger.rows.is_sealed)
    if not len(rows):
        return
    products = np.abs(ledger.rows.written_id[rows])
    present = ledger.product[np.append(ghosts, ledger.holders)]
    stays = np.isin(products, present) & ~meets_another_gtin(ledger, rows, products)
    claimed = ledger.product.copy()
    claimed[rows] = products
    stays &= ~_share_a_gtin_elsewhere(ledger, rows, claimed)
    stays &= ~np.isin(products, _at_odds(ledger, products, claimed, settings))
    rows = rows[stays]
    ledger.product[rows], ledger.representative[rows] = products[stays], True
    ledger.score[rows] = score_of_stamps(ledger.rows.written_extras[rows])


def _share_a_gtin_elsewhere(ledger: Ledger, rows: Places, claimed: Keys) -> NDArray[np.bool_]:
    gtin = ledger.rows.identifier
    holders = ledger.live & (gtin != 0) & (claimed != 0) & np.isin(gtin, gtin[rows])
    held = np.unique(np.column_stack([gtin[holders], claimed[holders]]), axis=0)
    gtins, homes = np.unique(held[:, 0], return_counts=True)
    return np.isin(gtin[rows], gtins[homes > 1])


def _at_odds(ledger: Ledger, products: Keys, claimed: Keys, settings: Settings) -> Keys:
    """Those of the products whose offers differ where they must agree."""
    members = np.flatnonzero(ledger.live & np.isin(claimed, products))
    required = requirements_of(read(ledger.rows.offers(members), settings.rules), settings.rules)
    own = claimed[members]
    return np.asarray(own[required.parting(own) != own])
