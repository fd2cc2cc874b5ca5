"""Routes that show a catalogue's products and their offers."""

from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Literal

import msgspec
from flask import Blueprint, Response

from clustercar.catalogue import marking
from clustercar.catalogue.guessing import guessed_recipe, guessed_texts
from clustercar.catalogue.lookup import resolve
from clustercar.catalogue.recipe import Recipe
from clustercar.catalogue.state.views import View, view_of
from clustercar.catalogue.write.summary import readable_summary
from clustercar.engine.client import Engine, Json
from clustercar.engine.errors import RefusalError, unless_forbidden
from clustercar.engine.samples import field_types, sampled_fields, text_fields
from clustercar.engine.scan import search
from clustercar.errors import MappingError, NotFoundError
from clustercar.search.products import browse
from clustercar.text.languages import known_languages
from clustercar.web.arguments import Arguments, Name, from_query, query_of
from clustercar.web.exchange import caller_engine, json_reply
from clustercar.web.openapi import operation

blueprint = Blueprint("browse", __name__, url_prefix="/_clustercar")

Size = Annotated[int, msgspec.Meta(ge=1, le=200)]


class ProductPage(Arguments, frozen=True):
    order: Literal["size", "weakest"] = "size"
    q: Annotated[str, msgspec.Meta(max_length=512)] = ""
    start: Annotated[int, msgspec.Meta(ge=0, lt=browse.DEPTH)] = msgspec.field(
        default=0, name="from"
    )
    size: Size = 20


class OfferPage(Arguments, frozen=True):
    product: Name
    start: Annotated[int, msgspec.Meta(ge=0, le=9_800)] = msgspec.field(default=0, name="from")
    size: Size = 50


OPENAPI = {
    f"/_clustercar/{route}": {"get": operation(summary, *(query_of(kind) if kind else ()))}
    for route, kind, summary in [
        ("indices", None, "The indices, aliases and data streams that the caller may list"),
        ("languages", None, "The languages that a search or a job may name"),
        ("fields", Arguments, "An index's fields, and the settings it is clustered with"),
        ("catalogue", Arguments, "Counts of offers and products, and the spread of sizes"),
        ("products", ProductPage, "Products, largest or weakest first"),
        ("offers", OfferPage, "A product's record, and its offers, weakest first"),
    ]
}


@blueprint.get("/indices")
def indices() -> Response:
    return json_reply({"indices": browse.index_names(caller_engine())})


@blueprint.get("/fields")
def fields() -> Response:
    engine, index = caller_engine(), from_query(Arguments).index
    types, view = field_types(engine, index), _view(engine, index)
    texts = {name: types[name] for name in text_fields(types)}
    return json_reply(
        {
            "text_fields": list(texts),
            "types": types,
            "suggested_fields": guessed_texts(sampled_fields(engine, index, texts)),
            "has_products": browse.has_products(engine, index),
            "only_browses": view is None,
            "settings": view.catalogue.recipe.to_json() if view and view.catalogue else None,
        }
    )


@blueprint.get("/languages")
def languages() -> Response:
    known = sorted(set(known_languages().values()))
    return json_reply({"languages": [each._asdict() for each in known]})


@blueprint.get("/catalogue")
def catalogue() -> Response:
    return json_reply(browse.overview(caller_engine(), from_query(Arguments).index))


@blueprint.get("/products")
def products() -> Response:
    engine, asked = caller_engine(), from_query(ProductPage)
    view, only, are_more = _clustered(engine, asked.index), None, False
    if text := asked.q.strip():
        recipe = _recipe_or_guess(engine, asked.index, view)
        sought = recipe.fields, recipe.named_by("identifier_field")
        only, are_more = browse.find_products(engine, asked.index, text, *sought)
        only = only or _successor(engine, view, text)
    page = asked.order, asked.start, asked.size
    found = browse.list_products(engine, asked.index, *page, only, marking.Marks(engine, view))
    return json_reply(found | {"approximate": found["approximate"] or are_more})


@blueprint.get("/offers")
def offers() -> Response:
    engine, asked = caller_engine(), from_query(OfferPage)
    view = _clustered(engine, asked.index)
    recipe = _recipe_or_guess(engine, asked.index, view)
    page = asked.product, asked.start, asked.size
    found = browse.product_offers(engine, asked.index, *page, recipe.shown_fields)
    found["product"]["mark"] = marking.Marks(engine, view).among([asked.product]).get(asked.product)
    is_markable = 1 < found["product"]["offers"] <= marking.MAX_OFFERS
    found["product"]["digest"] = (
        marking.digest_of(engine, view, asked.product) if view and is_markable else None
    )
    record = view and _record(engine, view, asked.product)
    # An offer may have left the alias's filter since the last run.
    found["record"] = record if record and record["offers"] <= found["product"]["offers"] else None
    return json_reply(found | {"title_fields": recipe.fields, "columns": recipe.shown_fields})


def _successor(engine: Engine, view: View | None, retired: str) -> list[str]:
    """The product that has taken over an id, where the caller may know."""
    with suppress(NotFoundError), unless_forbidden():
        return [resolve(engine, view.name, retired)["id"]] if view else []
    return []


def _view(engine: Engine, index: str) -> View | None:
    """None for a caller who may read only the offers, and can still browse them."""
    with unless_forbidden():
        return view_of(engine, index)
    return None


def _clustered(engine: Engine, index: str) -> View | None:
    view = _view(engine, index)
    return view if view and view.catalogue else None


def _record(engine: Engine, view: View, product: str) -> Json | None:
    """None for a caller who may not read the summary, or does not see every offer."""
    try:
        summary = readable_summary(engine, view)
        hits = search(engine, summary, {"query": {"ids": {"values": [product]}}})["hits"]["hits"]
    except MappingError:
        return None
    except RefusalError as error:
        if error.status not in (403, 404):
            raise
        return None
    return hits[0]["_source"] if hits else None


def _recipe_or_guess(engine: Engine, index: str, view: View | None) -> Recipe:
    if view:
        return view.clustered.recipe
    sampled = sampled_fields(engine, index, field_types(engine, index))
    guess = guessed_recipe(sampled)
    return replace(guess, fields=guess.fields or tuple(guessed_texts(sampled)))
