"""Holding a ledger to the verdicts, with as few moves as they need."""

import numpy as np
from msgspec.structs import astuple
from numpy.typing import NDArray

from clustercar.catalogue.ledger.ledger import NO_LABEL, Ledger
from clustercar.catalogue.place.matching import learn_from, place_arrivals
from clustercar.catalogue.place.moves import Retirements
from clustercar.catalogue.place.product_ids import inherit_ids
from clustercar.catalogue.place.rulings import Rulings
from clustercar.catalogue.state.reviews import Verdict
from clustercar.jobs.changes.keys import Keys, find
from clustercar.offers.link.honouring import honouring
from clustercar.offers.settings import Settings
from clustercar.offers.verdicts import Verdicts


def follow(
    ledger: Ledger,
    rulings: Rulings,
    settings: Settings,
    partition: str,
    reviewed: int,
    outcome: Retirements,
    arrived: NDArray[np.bool_] | None = None,
) -> None:
    """The ledger has seen the sequence up to `reviewed`. `arrived` offers were placed just now."""
    learn_from(ledger, rulings.lessons, settings)
    undone = [each for each in rulings.undone if (each[2].undone_at or 0) > reviewed]
    is_broken = rulings.pairs.broken_by(ledger.product)
    if not undone and not (is_broken & rulings.is_verdict).any():
        return
    binding, before = rulings.pairs[rulings.is_verdict | ~is_broken], ledger.product.copy()
    is_broken &= rulings.is_verdict
    is_new = rulings.sequence > reviewed

    # An old verdict moves only its own offers, and of those rather the one that has just come.
    defended = rulings.pairs.pairs[is_broken & ~is_new]
    has_come = np.zeros(defended.shape, np.bool_) if arrived is None else arrived[defended]
    ledger.product[defended[has_come | ~has_come.any(axis=1, keepdims=True)]] = 0
    own = [verdict for *_, verdict in undone if verdict.partition == partition]
    restored = _restore(ledger, own, before, outcome)
    undone = [each for each in undone if each[2] not in restored]
    # A product that has to part, or that a verdict no longer holds, is clustered again.
    parted = rulings.pairs.pairs[is_broken & is_new & ~rulings.pairs.same].ravel().tolist()
    doubted = before[[*parted, *(row for each in undone for row in each[:2] if row >= 0)]].tolist()
    for verdict in (each[2] for each in undone if max(each[:2]) < 0):
        doubted += [verdict.offer.product, verdict.other.product]
    ledger.product[ledger.live & np.isin(before, doubted)] = 0
    _forget_departed(ledger, doubted)
    place_arrivals(ledger, ledger.living[:0], settings, binding)

    _revive(ledger, [x for x in undone if x[2].partition == partition and min(x[:2]) >= 0], outcome)
    _join(ledger, binding, before, outcome)
    moved = ledger.live & (ledger.product != before)
    ledger.label[moved] = NO_LABEL
    ledger.touch(np.concatenate([before[moved], ledger.product[moved]]))


def _restore(
    ledger: Ledger, undone: list[Verdict], now: Keys, outcome: Retirements
) -> set[Verdict]:
    """Put back the offers that these moved. Returns those for which that could still be done."""
    restored, joined, is_back = set[Verdict](), list[int](), np.zeros(len(now), np.bool_)
    identity, living = ledger.rows.identity, ledger.living
    # Newest first, so that an offer ends where it stood before them all.
    for verdict in (each for each in reversed(undone) if each.before):
        id_hash, fingerprint, product, score = np.array(list(map(astuple, verdict.before))).T
        found = find(identity, id_hash ^ fingerprint, living)
        rows, product, score = found[found >= 0], product[found >= 0], score[found >= 0]
        homes, former = set(now[rows].tolist()), {verdict.offer.product, verdict.other.product}
        stands_as_left = len(homes) == 1 if verdict.same else bool(homes & former)
        if stands_as_left:
            ledger.product[rows], ledger.score[rows], is_back[rows] = product, score, True
            joined += homes & former if verdict.same else ()
            restored.add(verdict)
    for id_ in np.setdiff1d(ledger.product[is_back], now[is_back]).tolist():
        outcome.successors.pop(id_, None)
        outcome.revived.append(id_)
    # Offers that have come to a joined product since may belong to either side.
    ledger.product[ledger.live & np.isin(now, joined) & ~is_back] = 0
    _forget_departed(ledger, joined)
    return restored


def _forget_departed(ledger: Ledger, products: list[int]) -> None:
    """Their offers that are away are placed anew when they return."""
    ledger.departed = ledger.departures[~np.isin(ledger.departures[:, 1], products)].ravel()


def _revive(ledger: Ledger, undone: list[tuple[int, int, Verdict]], outcome: Retirements) -> None:
    """Offers that stand again as they did before a verdict get their ids of that time."""
    in_use = set(ledger.product[ledger.live | (ledger.master != 0)].tolist())
    names = dict[int, int]()
    for row, other_row, verdict in undone:
        now, then = ledger.product[[row, other_row]], (verdict.offer.product, verdict.other.product)
        if (now[0] == now[1]) != (then[0] == then[1]):
            continue
        for product, id_ in zip(now.tolist(), then, strict=True):
            if product < 0 and product not in names and id_ not in in_use:
                names[product] = id_
                in_use.add(id_)
                outcome.successors.pop(id_, None)
                outcome.revived.append(id_)
    products, numbers = np.unique(ledger.product, return_inverse=True)
    ledger.product[:] = np.array([names.get(each, each) for each in products.tolist()])[numbers]


def _join(
    ledger: Ledger, binding: Verdicts, before: NDArray[np.int64], outcome: Retirements
) -> None:
    """Join the products that verdicts make one, and let each id follow most of its offers."""
    rows = ledger.rows.in_hash_order(ledger.living)
    products, known = ledger.clustering(rows)
    is_a_masters = np.isin(ledger.product[rows], ledger.product[ledger.masters])
    found = honouring(known, binding.among(rows), is_a_masters)
    ledger.product[rows] = ledger.products_of(found, products)
    ledger.representative[rows] = found.representative
    is_lost = ~np.isin(before, ledger.product[rows])
    outcome.successors |= inherit_ids(ledger, np.where(is_lost, before, 0))
