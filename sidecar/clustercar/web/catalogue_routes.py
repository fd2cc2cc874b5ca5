"""Routes that explain a catalogue's decisions and correct them."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import BoundedSemaphore
from typing import Annotated, Literal

import msgspec
from flask import Blueprint, Response
from werkzeug.exceptions import TooManyRequests

from clustercar.catalogue import asking, correcting, inspection, judging, listing, lookup
from clustercar.engine.client import Engine
from clustercar.web.arguments import Arguments, Name, from_body, from_json, from_query, query_of
from clustercar.web.bodies import json_body
from clustercar.web.exchange import caller_engine, json_reply
from clustercar.web.openapi import in_path, operation, schema_of

blueprint = Blueprint("catalogue", __name__, url_prefix="/_clustercar")

_OPEN_PARTITIONS, _PATIENCE_SECONDS, _ATTEMPTS = 2, 5, 5
_places = BoundedSemaphore(_OPEN_PARTITIONS)

# An offer's id may be 512 bytes long, and follow its index's name.
Offer = Annotated[str, msgspec.Meta(min_length=1, max_length=768)]


class Explain(Arguments, frozen=True):
    id: Offer
    other: Offer | None = None


class NewOffer(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    title: str | list[str]
    merchant: str | None = None
    identifier: str | int | list[str | int] | None = None
    brand: str | None = None
    description: str | None = None
    price: float | None = None
    currency: str | None = None
    category: str | None = None
    attributes: dict[str, str | float | bool | list[str | float] | None] | None = None
    partition: str | bool | Annotated[int, msgspec.Meta(ge=-(2**63), le=2**63 - 1)] | None = None


class Match(NewOffer, frozen=True, kw_only=True):
    index: Name


class MatchMany(Arguments, frozen=True):
    offers: Annotated[list[NewOffer], msgspec.Meta(min_length=1, max_length=inspection.MAX_MATCHED)]


class Resolve(Arguments, frozen=True):
    id: Name


class Merge(Arguments, frozen=True):
    id: Offer
    other: Offer


class Split(Arguments, frozen=True):
    offers: Annotated[list[Offer], msgspec.Meta(min_length=1, max_length=correcting.MAX_NAMED)]


class Questions(Arguments, frozen=True):
    count: Annotated[int, msgspec.Meta(ge=1, le=asking.MAX_QUESTIONS)] = asking.DEFAULT_QUESTIONS


class GivenVerdict(msgspec.Struct, frozen=True):
    """Other keys are passed over, so that a pair can be sent back with its verdict added."""

    id: Offer
    other_id: Offer
    verdict: Literal["same", "different"]


class GivenVerdicts(Arguments, frozen=True):
    verdicts: list[GivenVerdict]


_MATCH = {"oneOf": [schema_of(Match), schema_of(MatchMany)]}
OPENAPI = {
    f"/_clustercar/{route}": {method: described}
    for method, route, described in [
        ("get", "explain", operation("Why an offer matches or not", *query_of(Explain))),
        ("post", "match", operation("The products that new offers would join", body=_MATCH)),
        ("get", "resolve", operation("The product an id stands for today", *query_of(Resolve))),
        ("post", "merge", operation("Join two products", body=schema_of(Merge))),
        ("post", "split", operation("Move offers into a new product", body=schema_of(Split))),
        ("get", "corrections", operation("The corrections in force", *query_of(Arguments))),
        ("delete", "corrections/{id}", operation("Undo one", in_path("id"), *query_of(Arguments))),
    ]
}
OPENAPI["/_clustercar/review"] = {
    "get": operation("The pairs that would teach most", *query_of(Questions)),
    "post": operation("Give verdicts on pairs", body=schema_of(GivenVerdicts)),
}


@blueprint.get("/explain")
def explain() -> Response:
    asked = from_query(Explain)
    with room_for_a_ledger() as engine:
        return json_reply(inspection.explain(engine, asked.index, asked.id, asked.other))


@blueprint.post("/match")
def match() -> Response:
    body = json_body()
    if is_batch := "offers" in body:
        asked = from_json(body, MatchMany)
        index, offers = asked.index, msgspec.to_builtins(asked.offers)
    else:
        offers = [msgspec.to_builtins(from_json(body, Match))]
        index = offers[0].pop("index")
    with room_for_a_ledger() as engine:
        found = inspection.match(engine, index, offers)
    return json_reply({"matches": found} if is_batch else found[0])


@blueprint.get("/resolve")
def resolve() -> Response:
    asked = from_query(Resolve)
    return json_reply(lookup.resolve(caller_engine(), asked.index, asked.id))


@blueprint.post("/merge")
def merge() -> Response:
    asked = from_body(Merge)
    with room_for_a_ledger(_ATTEMPTS) as engine:
        return json_reply(correcting.merge(engine, asked.index, asked.id, asked.other))


@blueprint.post("/split")
def split() -> Response:
    asked = from_body(Split)
    with room_for_a_ledger(_ATTEMPTS) as engine:
        return json_reply(correcting.split(engine, asked.index, asked.offers))


@blueprint.get("/review")
def questions() -> Response:
    asked = from_query(Questions)
    with room_for_a_ledger() as engine:
        return json_reply({"pairs": asking.pairs_to_review(engine, asked.index, asked.count)})


@blueprint.post("/review")
def verdicts() -> Response:
    asked = from_body(GivenVerdicts)
    answers = [
        judging.Answer(f"verdicts[{number}]", each.id, each.other_id, each.verdict == "same")
        for number, each in enumerate(asked.verdicts)
    ]
    with room_for_a_ledger(_ATTEMPTS) as engine:
        return json_reply(judging.judge(engine, asked.index, answers))


@blueprint.get("/corrections")
def corrections() -> Response:
    index = from_query(Arguments).index
    return json_reply({"corrections": listing.corrections(caller_engine(), index)})


@blueprint.delete("/corrections/<correction>")
def undo(correction: str) -> Response:
    index = from_query(Arguments).index
    with room_for_a_ledger(_ATTEMPTS) as engine:
        return json_reply(correcting.undo(engine, index, correction))


@contextmanager
def room_for_a_ledger(attempts: int = 1) -> Iterator[Engine]:
    """These routes hold a partition's state in memory, so only a few run at once."""
    if not _places.acquire(timeout=_PATIENCE_SECONDS):
        raise TooManyRequests(
            f"This worker is busy with {_OPEN_PARTITIONS} explanations or corrections. "
            "Try again shortly."
        )
    try:
        yield caller_engine().with_attempts(attempts)
    finally:
        _places.release()
