"""Holding a ledger to the corrections.

A correction, and its undo, is applied once. After that it only has to be defended: against an
offer that is placed again, and against a rebuild.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

from clustercar.catalogue.ledger.ledger import Ledger
from clustercar.catalogue.ledger.stamps import SCORE_STEPS, product_number
from clustercar.catalogue.place.binding import Bound
from clustercar.catalogue.place.moves import Retirements, absorb_product, commonest, move_out
from clustercar.catalogue.place.undoing import obstacle_to_undoing, undo_correction
from clustercar.jobs.changes.keys import Keys
from clustercar.jobs.changes.ragged import Places
from clustercar.offers.settings import Settings


def apply_new(
    ledger: Ledger, bound: list[Bound], applied: Collection[str], settings: Settings
) -> Retirements:
    """Carry out, in their order, the corrections and undos that the ledger has not seen."""
    outcome = Retirements()
    due = [each for each in bound if each.in_force != (each.correction.id in applied)]
    for each in sorted(due, key=lambda each: each.correction.undone_at or each.correction.sequence):
        if each.in_force and each.is_merge:
            _merge(ledger, each, outcome)
        elif each.in_force:
            _split(ledger, each)
        elif not obstacle_to_undoing(ledger, each, bound):
            undo_correction(ledger, each, bound, settings, outcome)
    return outcome


@contextmanager
def sides_apart(ledger: Ledger, bound: list[Bound]) -> Iterator[None]:
    """Meanwhile each side of a merge is a product, since an offer need resemble only one."""
    first, wholes = ledger.new_product(), list[int]()
    merges = [each for each in bound if each.in_force and each.is_merge]
    for side in (side for each in merges for side in (each.kept, each.moved)):
        products = ledger.product[side]
        for product in np.unique(products[products != 0]).tolist():
            ledger.product[side[products == product]] = first - len(wholes)
            wholes.append(wholes[first - product] if product <= first else product)
    yield
    parted = (ledger.product <= first) & (ledger.product > first - len(wholes))
    ledger.product[parted] = np.array(wholes, np.int64)[first - ledger.product[parted]]


def defend(
    ledger: Ledger, bound: list[Bound], placed_again: NDArray[np.bool_], previous: Keys
) -> None:
    """An offer that was just placed against a correction goes back, and takes no other along.

    `previous` is the product that each such offer had, or 0.
    """

    def send_back(rows: Places, fellows: Places) -> None:
        settled = ledger.product[fellows[~placed_again[fellows]]]
        home = commonest(settled) if len(settled) else ledger.new_product()
        ledger.product[rows] = np.where(previous[rows] != 0, previous[rows], home)
        ledger.touch(ledger.product[rows])

    for each in bound:
        if not each.in_force or not placed_again[np.concatenate([each.kept, each.moved])].any():
            continue
        if each.is_merge:
            send_back(each.hand_made[placed_again[each.hand_made]], each.hand_made)
            continue
        left = [product_number(each.correction.former_product)]
        for ours, theirs, also in ((each.moved, each.kept, left), (each.kept, each.moved, [])):
            clash = np.isin(ledger.product[ours], [*ledger.product[theirs], *also])
            send_back(ours[clash & placed_again[ours]], ours)


def keep_hand_made(ledger: Ledger, bound: list[Bound], former: Keys) -> Keys:
    """In a rebuild, give corrected products their offers back; return the ids still to hand out."""
    in_force = [each for each in bound if each.in_force]
    products = former[
        np.concatenate([np.empty(0, np.intp), *(each.hand_made for each in in_force)])
    ]
    kept = np.isin(former, products[products != 0])
    ledger.product[kept] = np.where(former > 0, former, former + ledger.new_product())[kept]
    for each in in_force:
        if not each.is_merge:
            ledger.score[each.moved], ledger.representative[each.moved] = SCORE_STEPS, True
    return np.where(kept, 0, former)


def _merge(ledger: Ledger, each: Bound, outcome: Retirements) -> None:
    if not len(each.kept) or not len(each.moved):
        return
    winner, loser = (commonest(ledger.product[side]) for side in (each.kept, each.moved))
    if winner < 0 < loser:  # An id that is in use outranks a product founded a moment ago.
        winner, loser = loser, winner
    absorb_product(ledger, winner, loser, outcome)


def _split(ledger: Ledger, each: Bound) -> None:
    left = ledger.product[each.kept]
    if not each.correction.kept:  # Only a master has stayed.
        left = np.array([product_number(each.correction.former_product)])
    moved = each.moved[np.isin(ledger.product[each.moved], left)]
    move_out(ledger, moved, ledger.new_product())
    ledger.score[moved] = SCORE_STEPS
