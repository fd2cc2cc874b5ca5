"""Corrections and verdicts as a caller is shown them."""

from clustercar.catalogue.state.corrections import Correction
from clustercar.catalogue.state.formats import CatalogueStore
from clustercar.catalogue.state.reviews import Decisions, Review
from clustercar.catalogue.state.views import view_of
from clustercar.engine.client import Engine, Json
from clustercar.engine.scan import hits_with_ids
from clustercar.jobs.access import as_shown, is_restricted


def corrections(engine: Engine, index: str) -> list[Json]:
    """Those in force, oldest first; to a caller who sees a part, those whose offers all show."""
    view = view_of(engine, index)
    decisions = Decisions.load(CatalogueStore(engine, view.clustered.source))
    listed = [(each.sequence, described(each)) for each in decisions.corrections] + [
        (review.sequence, described_verdict(review, number))
        for review in decisions.reviews
        for number in range(len(review.verdicts))
    ]
    active = [each for _, each in sorted(listed, key=lambda each: each[0]) if not each["undone"]]
    if view.whole and not is_restricted(engine, index, view.indices):
        return active
    ids = {offer["_id"] for each in active for offer in each["offers"]}
    hits = hits_with_ids(as_shown(engine, view.indices), view.name, ids)
    shown = {(hit["_index"], hit["_id"]) for hit in hits}
    return [
        each for each in active if shown >= {(one["_index"], one["_id"]) for one in each["offers"]}
    ]


def described(correction: Correction) -> Json:
    named = [member for member in (*correction.kept, *correction.moved) if member.named]
    return {
        "id": correction.id,
        "kind": correction.kind,
        "created": correction.created,
        "offers": [{"_index": member.index, "_id": member.id} for member in named],
        "undone": correction.undone_at is not None,
    }


def described_verdict(review: Review, number: int) -> Json:
    verdict = review.verdicts[number]
    return {
        "id": review.id_of(number),
        "kind": "verdict",
        "verdict": "same" if verdict.same else "different",
        "review": review.id,
        "created": review.created,
        "offers": [{"_index": one.index, "_id": one.id} for one in (verdict.offer, verdict.other)],
        "undone": verdict.undone_at is not None,
    }
