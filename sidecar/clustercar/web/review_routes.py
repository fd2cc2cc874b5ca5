"""Routes for judging doubtful pairs of offers."""

from typing import Annotated, Literal

import msgspec
from flask import Blueprint, Response

from clustercar.catalogue import asking, assigning, estimating, judging
from clustercar.web.arguments import Arguments, from_body, from_query, query_of
from clustercar.web.catalogue_routes import WRITING_ATTEMPTS, Decision, Offer, room_for_a_ledger
from clustercar.web.exchange import json_reply
from clustercar.web.openapi import operation, schema_of

blueprint = Blueprint("review", __name__, url_prefix="/_clustercar/review")


class Questions(Arguments, frozen=True):
    count: Annotated[int, msgspec.Meta(ge=1, le=asking.MAX_QUESTIONS)] = asking.DEFAULT_QUESTIONS


class Pair(msgspec.Struct, frozen=True):
    """Other keys are passed over, so that a pair can be sent back as it came."""

    id: Offer
    other_id: Offer


class GivenVerdict(Pair, frozen=True):
    verdict: Literal["same", "different"]


class GivenVerdicts(Decision, frozen=True):
    verdicts: list[GivenVerdict]


class Claim(Arguments, frozen=True):
    reviewer: Annotated[str, msgspec.Meta(min_length=1, max_length=64)]
    count: Annotated[int, msgspec.Meta(ge=0, le=assigning.MAX_CLAIMED)] = 5
    skip: Annotated[tuple[Pair, ...], msgspec.Meta(max_length=assigning.MAX_CLAIMED)] = ()


OPENAPI = {
    "/_clustercar/review": {
        "get": operation("The pairs that would teach most", *query_of(Questions)),
        "post": operation("Give verdicts on pairs", body=schema_of(GivenVerdicts)),
    },
    "/_clustercar/review/claim": {
        "post": operation("Borrow pairs that no other reviewer gets", body=schema_of(Claim))
    },
    "/_clustercar/review/progress": {
        "get": operation("What was judged, and the estimated quality", *query_of(Arguments))
    },
}


@blueprint.get("")
def questions() -> Response:
    asked = from_query(Questions)
    with room_for_a_ledger() as engine:
        return json_reply({"pairs": asking.pairs_to_review(engine, asked.index, asked.count)})


@blueprint.post("")
def verdicts() -> Response:
    asked = from_body(GivenVerdicts)
    answers = [
        judging.Answer(f"verdicts[{number}]", each.id, each.other_id, each.verdict == "same")
        for number, each in enumerate(asked.verdicts)
    ]
    with room_for_a_ledger(WRITING_ATTEMPTS) as engine:
        return json_reply(judging.judge(engine, asked.index, answers, None, asked.request_id))


@blueprint.post("/claim")
def claim() -> Response:
    asked = from_body(Claim)
    skipped = {frozenset((each.id, each.other_id)) for each in asked.skip}
    with room_for_a_ledger(WRITING_ATTEMPTS) as engine:
        return json_reply(
            assigning.claim(engine, asked.index, asked.reviewer, asked.count, skipped)
        )


@blueprint.get("/progress")
def progress() -> Response:
    index = from_query(Arguments).index
    with room_for_a_ledger() as engine:
        return json_reply(estimating.progress(engine, index))
