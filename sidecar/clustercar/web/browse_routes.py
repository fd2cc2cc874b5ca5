"""Routes that show a catalogue's products and their offers."""

from typing import Annotated, Literal

import msgspec
from flask import Blueprint, Response

from clustercar.catalogue.recipe import Recipe
from clustercar.catalogue.state.views import View, view_of
from clustercar.catalogue.write.summary import readable_summary
from clustercar.engine.client import Engine, Json
from clustercar.engine.errors import RefusalError
from clustercar.engine.scan import search
from clustercar.errors import MappingError
from clustercar.search.products import browse
from clustercar.web.arguments import Arguments, Name, from_query, query_of
from clustercar.web.exchange import caller_engine, json_reply
from clustercar.web.openapi import operation

blueprint = Blueprint("browse", __name__, url_prefix="/_clustercar")

Size = Annotated[int, msgspec.Meta(ge=1, le=200)]
_GUESSED_FIELDS = 3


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
        ("indices", None, "The indices and aliases that the caller may list"),
        ("fields", Arguments, "An index's text fields, and the settings it is clustered with"),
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
    texts, view = browse.text_fields(engine, index), _clustered(engine, index)
    return json_reply({"text_fields": texts, "settings": view and view.clustered.recipe.to_json()})


@blueprint.get("/catalogue")
def catalogue() -> Response:
    return json_reply(browse.overview(caller_engine(), from_query(Arguments).index))


@blueprint.get("/products")
def products() -> Response:
    engine, asked = caller_engine(), from_query(ProductPage)
    view = _clustered(engine, asked.index) if asked.q else None
    titles = _recipe_or_guess(engine, asked.index, view).fields if asked.q else ()
    page = asked.order, asked.start, asked.size
    return json_reply(browse.list_products(engine, asked.index, *page, asked.q, titles))


@blueprint.get("/offers")
def offers() -> Response:
    engine, asked = caller_engine(), from_query(OfferPage)
    view = _clustered(engine, asked.index)
    recipe = _recipe_or_guess(engine, asked.index, view)
    page = asked.product, asked.start, asked.size
    found = browse.product_offers(engine, asked.index, *page, recipe.shown_fields)
    record = view and _record(engine, view, asked.product)
    # An offer may have left the alias's filter since the last run.
    found["record"] = record if record and record["offers"] <= found["product"]["offers"] else None
    return json_reply(found | {"title_fields": recipe.fields, "columns": recipe.shown_fields})


def _clustered(engine: Engine, index: str) -> View | None:
    """A caller who may read only the offers can still browse them."""
    try:
        view = view_of(engine, index)
    except RefusalError as error:
        if error.status != 403:
            raise
        return None
    return view if view.catalogue else None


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
    texts = sorted(browse.text_fields(engine, index), key=lambda f: f not in ("title", "name"))
    return Recipe(tuple(texts[:_GUESSED_FIELDS]))
