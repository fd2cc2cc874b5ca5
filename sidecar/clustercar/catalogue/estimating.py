"""How far a review has come: what was judged, and how good the model holds the products to be."""

import numpy as np

from clustercar.catalogue.asking import matcher_of, partitions_in_turn, reviewable, rulings_among
from clustercar.catalogue.lookup import partition_with
from clustercar.catalogue.state.formats import CatalogueStore
from clustercar.catalogue.state.reviews import Decisions
from clustercar.catalogue.state.views import View
from clustercar.catalogue.visible import around_a_sample, sampled
from clustercar.engine.client import Engine, Json
from clustercar.jobs.changes.partitions import Partition
from clustercar.jobs.state.snapshots import partition_notes
from clustercar.offers.learn.expectation import Expectation, expected_pairs

_SAMPLE, _MOST_PARTITIONS = 200, 8


def progress(engine: Engine, index: str) -> Json:
    """The sample stays the same, so the estimates move only with the model and the products."""
    view = reviewable(engine, index)
    store = CatalogueStore(engine, view.source)
    decisions, total = Decisions.load(store), Expectation()
    drawn = partitions_in_turn(partition_notes(store), seed=0)[:_MOST_PARTITIONS]
    offers = sum(notes["census"]["offers"] for notes in drawn)
    for notes in drawn:
        size = max(1, round(_SAMPLE * notes["census"]["offers"] / offers))
        total += _expected(engine, view, partition_with(view, notes["value"]), decisions, size)
    judged = decisions.judged
    return {
        "judged": len(judged),
        "same": sum(each.same for each in judged),
        "changed": sum(each.same != (each.offer.product == each.other.product) for each in judged),
        "marked": sum(bool(each.mark and not each.mark.undone) for each in decisions.reviews),
        "sampled_offers": total.offers,
        "precision": _share(total.right, total.found),
        "recall": _share(total.right, total.right + total.missed),
    }


def _expected(
    engine: Engine, view: View, partition: Partition, decisions: Decisions, size: int
) -> Expectation:
    visible = around_a_sample(engine, view, partition, size)
    if len(visible.rows) < 2:
        return Expectation()
    keys, ruled = (
        visible.ledger.rows.key[visible.rows],
        rulings_among(visible, partition, decisions),
    )
    places = np.flatnonzero(np.isin(keys, sampled(keys, size)))
    return expected_pairs(matcher_of(view, visible), visible.clustering, places, ruled)


def _share(part: float, whole: float) -> float | None:
    return round(part / whole, 3) if whole else None
