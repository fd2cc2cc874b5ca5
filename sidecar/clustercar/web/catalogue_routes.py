"""Routes that explain a catalogue's decisions and correct them."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import BoundedSemaphore
from typing import Annotated

import msgspec
from flask import Blueprint, Response
from werkzeug.exceptions import TooManyRequests

from clustercar.catalogue import correcting, inspection, listing, lookup, marking
from clustercar.engine.client import Engine
from clustercar.errors import InputError
from clustercar.web.arguments import Arguments, Name, from_body, from_json, from_query, query_of
from clustercar.web.bodies import json_body
from clustercar.web.exchange import caller_engine, json_reply
from clustercar.web.openapi import in_path, operation, schema_of

blueprint = Blueprint("catalogue", __name__, url_prefix="/_clustercar")

WRITING_ATTEMPTS = 5
_OPEN_PARTITIONS, _PATIENCE_SECONDS = 2, 5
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


class Decision(Arguments, frozen=True, kw_only=True):
    request_id: Name | None = None
    """Sent again with the same one, it is stored once."""


Offers = Annotated[list[Offer], msgspec.Meta(min_length=1, max_length=correcting.MAX_NAMED)]


class Merge(Decision, frozen=True):
    id: Offer
    other: Offer | Offers


class Split(Decision, frozen=True):
    offers: Offers
    apart: bool = False


class MarkProduct(Arguments, frozen=True):
    product: Name
    digest: Name | None = None


class CorrectionPage(Arguments, frozen=True):
    start: Annotated[int, msgspec.Meta(ge=0)] = msgspec.field(default=0, name="from")
    size: Annotated[int, msgspec.Meta(ge=1, le=200)] | None = None


_MATCH = {"oneOf": [schema_of(Match), schema_of(MatchMany)]}
OPENAPI = {
    f"/_clustercar/{route}": {method: described}
    for method, route, described in [
        ("get", "explain", operation("Why an offer matches or not", *query_of(Explain))),
        ("post", "match", operation("The products that new offers would join", body=_MATCH)),
        ("get", "resolve", operation("The product an id stands for today", *query_of(Resolve))),
        ("post", "merge", operation("Join products, all or none", body=schema_of(Merge))),
        ("post", "split", operation("Move offers out of their product", body=schema_of(Split))),
        ("post", "mark", operation("Mark a product as right", body=schema_of(MarkProduct))),
        ("get", "corrections", operation("The corrections in force", *query_of(CorrectionPage))),
        ("delete", "corrections/{id}", operation("Undo one", in_path("id"), *query_of(Arguments))),
    ]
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
    names = [asked.id, *([asked.other] if isinstance(asked.other, str) else asked.other)]
    with room_for_a_ledger(WRITING_ATTEMPTS) as engine:
        return json_reply(
            correcting.merge(engine, asked.index, *names, request_id=asked.request_id)
        )


@blueprint.post("/split")
def split() -> Response:
    asked = from_body(Split)
    how = asked.apart, asked.request_id
    with room_for_a_ledger(WRITING_ATTEMPTS) as engine:
        return json_reply(correcting.split(engine, asked.index, asked.offers, *how))


@blueprint.post("/mark")
def mark() -> Response:
    asked = from_body(MarkProduct)
    with room_for_a_ledger(WRITING_ATTEMPTS) as engine:
        return json_reply(marking.mark(engine, asked.index, asked.product, asked.digest))


@blueprint.get("/corrections")
def corrections() -> Response:
    engine, asked = caller_engine(), from_query(CorrectionPage)
    if asked.size:
        page = listing.latest_corrections(engine, asked.index, asked.start, asked.size)
        marking.note_lapsed(engine, asked.index, page["corrections"])
        return json_reply(page)
    if asked.start:
        raise InputError("`from` pages through the corrections, so it needs `size`.")
    return json_reply({"corrections": listing.corrections(engine, asked.index)})


@blueprint.delete("/corrections/<correction>")
def undo(correction: str) -> Response:
    index = from_query(Arguments).index
    with room_for_a_ledger(WRITING_ATTEMPTS) as engine:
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
