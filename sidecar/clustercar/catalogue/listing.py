"""Corrections, marks and verdicts as a caller is shown them."""

from collections import defaultdict

from clustercar.catalogue.state.corrections import Correction
from clustercar.catalogue.state.formats import CatalogueStore
from clustercar.catalogue.state.reviews import Decisions, Review
from clustercar.catalogue.state.views import View, view_of
from clustercar.engine.client import Engine, Json
from clustercar.engine.scan import hits_with_ids
from clustercar.jobs.access import as_shown, is_restricted
from clustercar.names import PRODUCT_ID


def corrections(engine: Engine, index: str) -> list[Json]:
    """Those in force, oldest first; to a caller who sees a part, those whose offers all show."""
    return _in_force(engine, view_of(engine, index))


def latest_corrections(engine: Engine, index: str, skipped: int, size: int) -> Json:
    """A page of those, newest first, with the title and product that each offer has today."""
    view = view_of(engine, index)
    listed, titles = _in_force(engine, view), view.clustered.recipe.fields
    page = listed[::-1][skipped : skipped + size]
    today = _hits(engine, view, page, fields=[*titles, PRODUCT_ID])
    for offer in (offer for each in page for offer in each["offers"]):
        values = today.get(_address(offer), {}).get("fields", {})
        offer["title"] = " · ".join(str(x) for name in titles for x in values.get(name, ())) or None
        offer["product"] = values.get(PRODUCT_ID, [None])[0]
    return {"corrections": page, "total": len(listed)}


def _in_force(engine: Engine, view: View) -> list[Json]:
    decisions = Decisions.load(CatalogueStore(engine, view.clustered.source))
    batches = defaultdict(list)
    for step in decisions.corrections:
        batches[step.batch].append(step)
    listed = [(steps[0].sequence, described(steps)) for steps in batches.values()]
    listed += [(each.sequence, entry) for each in decisions.reviews for entry in _entries(each)]
    active = [each for _, each in sorted(listed, key=lambda each: each[0]) if not each["undone"]]
    if view.whole and not is_restricted(engine, view.name, view.indices):
        return active
    shown = _hits(engine, view, active).keys()
    return [each for each in active if shown >= set(map(_address, each["offers"]))]


def _hits(
    engine: Engine, view: View, entries: list[Json], **asked: object
) -> dict[tuple[str, str], Json]:
    ids = {offer["_id"] for each in entries for offer in each["offers"]}
    hits = hits_with_ids(as_shown(engine, view.indices), view.name, ids, **asked)
    return {_address(hit): hit for hit in hits}


def _address(offer: Json) -> tuple[str, str]:
    return offer["_index"], offer["_id"]


def described(steps: list[Correction]) -> Json:
    members = (member for step in steps for member in (*step.kept, *step.moved))
    named = dict.fromkeys((member.index, member.id) for member in members if member.named)
    return {
        "id": steps[0].batch,
        "kind": steps[0].kind,
        "created": steps[0].created,
        "offers": [{"_index": index, "_id": id_} for index, id_ in named],
        "undone": steps[0].undone_at is not None,
    }


def _entries(review: Review) -> list[Json]:
    """A mark is one entry, under the offer to which its verdicts tie the others."""
    if review.mark is None:
        return [described_verdict(review, number) for number in range(len(review.verdicts))]
    offer = review.verdicts[0].offer
    entry = {"id": review.id, "kind": review.kind, "created": review.created}
    offers = [{"_index": offer.index, "_id": offer.id}]
    return [entry | {"offers": offers, "undone": review.mark.undone}]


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
