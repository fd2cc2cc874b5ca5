"""How far a review has come: what was judged, and how good the products seem to be."""

from math import sqrt

from clustercar.catalogue.asking import matcher_of, partitions_in_turn, reviewable, rulings_among
from clustercar.catalogue.lookup import partition_with
from clustercar.catalogue.marking import Marks
from clustercar.catalogue.state.formats import CatalogueStore
from clustercar.catalogue.state.questions import Queue, SpotCheck
from clustercar.catalogue.state.reviews import Decisions
from clustercar.catalogue.state.views import View
from clustercar.catalogue.visible import around_a_sample
from clustercar.engine.client import Engine, Json
from clustercar.jobs.changes.partitions import Partition
from clustercar.jobs.state.snapshots import partition_notes
from clustercar.offers.learn.expectation import Expectation, expected_pairs

_SAMPLE, _MOST_PARTITIONS = 200, 8
_CHECKS_THE_MODEL_IS_WORTH = 3
"""It cannot see where it is sure and wrong, so people's spot checks soon outweigh it."""


def progress(engine: Engine, index: str) -> Json:
    """The model's sample stays the same, so that chance does not move the estimates."""
    view = reviewable(engine, index)
    store = CatalogueStore(engine, view.source)
    decisions, total = Decisions.load(store), Expectation()
    drawn = partitions_in_turn(partition_notes(store), seed=0)[:_MOST_PARTITIONS]
    offers = sum(notes["census"]["offers"] for notes in drawn)
    for notes in drawn:
        size = max(1, round(_SAMPLE * notes["census"]["offers"] / offers))
        total += _expected(engine, view, partition_with(view, notes["value"]), decisions, size)
    judged, marked = decisions.judged, {x.mark.product for x in decisions.reviews if x.mark}
    return {
        "judged": len(judged),
        "same": sum(each.same for each in judged),
        "changed": sum(not each.agreed for each in judged),
        "marked": len(Marks(engine, view).among(marked)),
        "sampled_offers": total.offers,
        "recall": _share(total.right, total.right + total.missed),
    } | _precision(total, _checked(Queue.load(store)[0].spot_checks, decisions, view))


def _checked(checks: list[SpotCheck], decisions: Decisions, view: View) -> list[tuple[float, bool]]:
    """The weight and verdict of each that was judged. Every rebuild since halves its weight."""
    verdicts, epoch = {each.keys: each.same for each in decisions.judged}, view.clustered.epoch
    found = ((each.epoch, verdicts.get(frozenset(each.keys))) for each in checks)
    return [(0.5 ** max(0, epoch - then), same) for then, same in found if same is not None]


def _precision(expected: Expectation, checked: list[tuple[float, bool]]) -> Json:
    if not expected.found:
        return {"spot_checks": len(checked), "precision": None, "precision_margin": None}
    trials = _CHECKS_THE_MODEL_IS_WORTH + sum(weight for weight, _ in checked)
    right = _CHECKS_THE_MODEL_IS_WORTH * expected.right / expected.found
    right += sum(weight for weight, same in checked if same)
    # Agresti and Coull's interval at 95%, which stays open when every check was right.
    middle = (right + 2) / (trials + 4)
    return {
        "spot_checks": len(checked),
        "precision": _share(right, trials),
        "precision_margin": round(2 * sqrt(middle * (1 - middle) / (trials + 4)), 3),
    }


def _expected(
    engine: Engine, view: View, partition: Partition, decisions: Decisions, size: int
) -> Expectation:
    visible, sample = around_a_sample(engine, view, partition, size)
    if len(visible.rows) < 2:
        return Expectation()
    ruled = rulings_among(visible, partition, decisions)
    return expected_pairs(matcher_of(view, visible), visible.clustering, sample, ruled)


def _share(part: float, whole: float) -> float | None:
    return round(part / whole, 3) if whole else None
