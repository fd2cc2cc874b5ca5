"""Putting a ledger's offers to the matcher."""

from collections import Counter
from dataclasses import replace
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from clustercar.catalogue.ledger.learnt import Learnt
from clustercar.catalogue.ledger.ledger import PLACEMENT, Ledger
from clustercar.catalogue.ledger.stamps import SCORE_STEPS
from clustercar.jobs.changes.keys import Keys
from clustercar.jobs.changes.ragged import Places
from clustercar.offers.clustering import Clustering, extend, full_run, retaught, statistics_to_fix
from clustercar.offers.settings import Settings
from clustercar.offers.verdicts import NO_VERDICTS, Verdicts


def place_arrivals(
    ledger: Ledger,
    ghosts: Places,
    settings: Settings,
    verdicts: Verdicts = NO_VERDICTS,
    decided: Places | None = None,
) -> None:
    """Find a product for each offer that has none, and leave all others as they are.

    `decided` are the rows that corrections and verdicts name. Only with them is it known where a
    fresh clustering may be followed.
    """
    if ledger.product[ledger.live].all():
        return
    rows = ledger.rows.in_hash_order(np.append(ghosts, ledger.holders))
    # New offers come last, since of a shop's equal titles the first is taken for the original.
    rows = rows[np.argsort(ledger.product[rows] == 0, kind="stable")]
    offers, (products, known) = ledger.offers(rows), ledger.clustering(rows)
    model = ledger.learnt.models.in_use
    is_decided = None if decided is None else np.isin(rows, decided) | ~ledger.live[rows]
    result = extend(offers, settings, known, model, verdicts.among(rows), ledger.fixed, is_decided)
    new = known.cluster < 0
    ledger.product[rows[new]] = ledger.products_of(result, products)[new]
    _take_scores(ledger, rows, result, new)
    ledger.touch(ledger.product[rows[new]])


def place_all(ledger: Ledger, settings: Settings, binding: Verdicts, lessons: Verdicts) -> None:
    if not ledger.live.any():
        return
    # Masters come first, since of a shop's equal titles only the first draws others.
    rows = np.append(*map(ledger.rows.in_hash_order, (ledger.masters, ledger.living)))
    offers, (masters, known) = ledger.rows.offers(rows), ledger.clustering(rows)
    offers.merchants[~ledger.live[rows] & np.isin(offers.merchants, _copied_shops(ledger))] = 0
    run = full_run(offers, settings, binding.among(rows), lessons.among(rows), known)
    products = -1 - np.arange(run.clustering.cluster.max() + 1)
    products[run.clustering.cluster[known.cluster >= 0]] = masters[
        known.cluster[known.cluster >= 0]
    ]
    ledger.product[rows] = products[run.clustering.cluster]
    ledger.learnt = Learnt(run.models, run.estimate, _digest(ledger, lessons))
    ledger.statistics = statistics_to_fix(offers, settings, run.clustering, run.parsed)
    _take_scores(ledger, rows, run.clustering, slice(None))


def _copied_shops(ledger: Ledger) -> list[int]:
    """Those whose masters are mostly copies of their offers, and so no further listings."""
    shop = ledger.rows.merchant
    masters = ledger.masters[shop[ledger.masters] != 0]
    offers = ledger.living[np.isin(shop[ledger.living], shop[masters])]
    listed = {*zip(shop[offers].tolist(), ledger.rows.text.texts(offers), strict=True)}
    votes = Counter[int]()
    for listing in zip(shop[masters].tolist(), ledger.rows.text.texts(masters), strict=True):
        votes[listing[0]] += 1 if listing in listed else -1
    return list(+votes)


def count_again(ledger: Ledger, settings: Settings) -> None:
    rows = ledger.rows.in_hash_order(ledger.holders)
    ledger.statistics = statistics_to_fix(ledger.offers(rows), settings, ledger.clustering(rows)[1])


def learn_from(ledger: Ledger, lessons: Verdicts, settings: Settings) -> None:
    """Unless these are the lessons that it has learnt already."""
    if (digest := _digest(ledger, lessons)) != ledger.learnt.lessons:
        rows = ledger.rows.in_hash_order(ledger.living)
        offers, known = ledger.rows.offers(rows), ledger.clustering(rows)[1]
        models = retaught(
            offers, settings, known, ledger.learnt.models, lessons.among(rows), ledger.fixed
        )
        ledger.learnt = replace(ledger.learnt, models=models, lessons=digest)


def _digest(ledger: Ledger, lessons: Verdicts) -> int:
    if not len(lessons):
        return 0
    return crc32(np.column_stack([ledger.rows.identity[lessons.pairs], lessons.same]).tobytes()) + 1


def _take_scores(
    ledger: Ledger, rows: Places, result: Clustering, chosen: NDArray[np.bool_] | slice
) -> None:
    ledger.score[rows[chosen]] = np.rint(result.score[chosen].clip(0, 1) * SCORE_STEPS)
    ledger.representative[rows[chosen]] = result.representative[chosen]


def products_if_placed_again(ledger: Ledger, doubtful: Places, settings: Settings) -> Keys:
    """The product that each of these offers would join, or 0. The ledger stays as it is."""
    trial = replace(ledger, **{name: getattr(ledger, name).copy() for name in PLACEMENT})
    trial.product[doubtful] = 0
    place_arrivals(trial, doubtful[:0], settings)
    return np.asarray(
        np.where(np.isin(trial.product[doubtful], ledger.product), trial.product[doubtful], 0)
    )
