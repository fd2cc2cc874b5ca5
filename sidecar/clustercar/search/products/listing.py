"""`ext.products`: one hit per product, with counts of products."""

from collections.abc import Mapping
from itertools import islice
from typing import Any

from msgspec import structs

from clustercar.engine.client import Engine, Json
from clustercar.errors import InputError
from clustercar.names import PRODUCT_ID
from clustercar.search.products import prices
from clustercar.search.products.facets import (
    TOTALS,
    count_products,
    counters,
    subaggregations,
    take,
    take_counts,
    with_counters,
)
from clustercar.search.products.matches import (
    FIRST_ONLY,
    Matches,
    add_costs,
    address_of,
    both,
    hits_of,
    narrowed,
    only,
    product_of,
    with_fixed_neighbours,
    without,
)
from clustercar.search.products.options import ProductOptions, read_product_options
from clustercar.search.products.ranking import ranked, rescored
from clustercar.search.products.sizes import Sizes
from clustercar.search.products.walking import Place, Walk
from clustercar.search.request.parameters import as_list, whole_number

EXACT_TOTAL = 1_000
"""Up to this many products are counted one by one; a larger total is the engine's estimate."""
DEEPEST_PAGE = 10_000


def search(
    engine: Engine, index: str | None, body: Json, params: Mapping[str, Any], options: Json
) -> Json:
    """The engine's reply to `body`, with one hit per product and counts of products.

    An offer that is not clustered yet is a product of its own.
    """
    chosen = read_product_options(options, {*body, *params})
    matches = _with_counts(_matches(engine, index, body, params), chosen)
    if chosen.order:
        reply = _ordered(matches, chosen, body.get("search_after"))
        chosen = structs.replace(chosen, show=chosen.show or chosen.choice(body))
    else:
        reply = rescored(matches, body["rescore"]) if "rescore" in body else ranked(matches)
    results = reply.pop("aggregations", {})
    # With no index to search, the engine leaves out every aggregation.
    counts = take(results, TOTALS) if results else {"doc_count": 0}
    products, loose = take_counts(counts) if counts["doc_count"] else (0, 0)
    prices.require_one_currency("", counts)
    if results:
        prices.count_by_lowest(subaggregations(body), results, chosen.lowest_price_facets)
        count_products(subaggregations(body), results)
        reply["aggregations"] = results
    exact = _describe(matches, reply, chosen, count_all=products <= EXACT_TOTAL)
    total = (products if exact is None else exact) + loose
    as_int = str(params.get("rest_total_hits_as_int", "false")).lower() != "false"
    relation = "gte" if exact is None else "eq"
    reply["hits"]["total"] = total if as_int else {"value": total, "relation": relation}
    reply["products"] = {
        "total": total,
        "approximate": exact is None,
        "offers": counts["doc_count"],
        "unclustered": loose,
    }
    return reply


def _matches(engine: Engine, index: str | None, body: Json, params: Mapping[str, Any]) -> Matches:
    page = {
        name: whole_number(name, params.get(name, body.get(name, default)))
        for name, default in (("from", 0), ("size", 10))
    }
    neighbours = with_fixed_neighbours(only(body, "query", "knn"), page["size"] or 10)
    body = without(body, "track_total_hits", "rescore", "search_after") | page | neighbours
    ours = ("from", "size", "filter_path", "track_total_hits", "rest_total_hits_as_int")
    return Matches(engine, index, body, without(params, *ours))


def _with_counts(matches: Matches, options: ProductOptions) -> Matches:
    facets = with_counters(subaggregations(matches.body))
    if not isinstance(facets, dict):
        raise InputError("aggs must be an object.")
    prices.count_from_below(matches, facets, options.lowest_price_facets, options.currency_field)
    counted = counters(40_000)
    if options.is_by_price:
        currency = prices.currency_field_of(matches, options.price_field, options.currency_field)
        counted |= prices.currency_check("", currency)
    totals = {"filter": both(matches.body.get("post_filter")), "aggs": counted}
    body = without(matches.body, "aggregations") | {"aggs": facets | {TOTALS: totals}}
    return Matches(matches.engine, matches.index, body, matches.params)


def _ordered(matches: Matches, options: ProductOptions, after: Any) -> Json:
    start, size = matches.body["from"], matches.body["size"]
    if start + size > DEEPEST_PAGE or (start and after is not None):
        raise InputError(
            f"from + size may be up to {DEEPEST_PAGE:,}. Page further with search_after, "
            "and then leave out from."
        )
    if "_none_" in as_list(matches.body.get("stored_fields")):
        raise InputError("ext.products.order needs ids, which stored_fields=_none_ leaves out.")
    source: Sizes | Walk
    if options.order == "offers":
        rows = (source := Sizes(matches)).rows(after, start + size)
    else:
        order = options.sort(matches.body)
        place = None if after is None else Place.after(after, len(order))
        source = Walk(matches, order, options.choice(matches.body), options.is_by_price)
        rows = source.rows(place, start + size)
    # One row is read even for no hits, since the facets come with it.
    page = list(islice(rows, start + size or 1))[start : start + size]
    reply, loose = source.reply, [row for row in page if product_of(row) is None]
    fetched = {address_of(hit): hit for hit in matches.fetched(reply, loose)}
    reply["hits"]["hits"] = [
        row if product_of(row) else fetched.get(address_of(row), {}) | only(row, "_score", "sort")
        for row in page
    ]
    return reply


def _describe(
    matches: Matches, reply: Json, options: ProductOptions, count_all: bool
) -> int | None:
    """Give each hit its `product` and its offer to show; return the exact total, if asked."""
    ids = [id_ for id_ in map(product_of, hits_of(reply)) if id_ is not None]
    offers: dict[str, int] = {}
    shown: dict[str | None, Json] = {}
    total = None
    # One request serves both ends, unless it has to look beyond the matches.
    if count_all:
        show_for = ids if options.among == "matches" else []
        offers, shown = _offers(matches, reply, show_for, options, None)
        total = len(offers)
    if ids and (not count_all or options.among == "all"):
        offers, shown = _offers(matches, reply, ids, options, ids)
    hits = []
    for hit in hits_of(reply):
        if (id_ := product_of(hit)) in shown:
            hit = without(shown[id_], "sort") | only(hit, "_score", "sort")
        if "_index" in hit:  # Else its offers have gone since the first request.
            hits.append(hit | {"product": {"id": id_, "offers": offers.get(id_ or "", 1)}})
    reply["hits"]["hits"] = hits
    return total


def _offers(
    matches: Matches,
    reply: Json,
    show_for: list[str],
    options: ProductOptions,
    count_for: list[str] | None,
) -> tuple[dict[str, int], dict[str | None, Json]]:
    """Counts of offers for some products or all, and the offers to show."""
    body: Json = without(matches.body, *FIRST_ONLY, "sort") | {"from": 0, "size": 0}
    counted = None if count_for is None else {"terms": {PRODUCT_ID: count_for}}
    if counted and options.among == "all":
        # The query stays as an optional clause, so that its words are still highlighted.
        optional = [body["query"]] if "query" in body else []
        body = without(body, "knn", "min_score")
        body["query"] = {"bool": {"filter": counted, "should": optional}}
    elif counted:
        body = narrowed(body, counted)
    # A map costs by the products that match, where ordinals would cost by the whole index.
    terms = {"field": PRODUCT_ID, "size": 10_000, "execution_hint": "map"}
    body["aggs"] = {
        TOTALS: {"filter": both(body.get("post_filter")), "aggs": {"each": {"terms": terms}}}
    }
    if show_for and options.show:
        body["post_filter"] = both(body.get("post_filter"), {"terms": {PRODUCT_ID: show_for}})
        # Among equals in the caller's sort, the better match is shown.
        body |= {"size": len(show_for), "sort": [*as_list(options.show), "_score"]}
        answer = matches.one_per_product(body)
    else:
        answer = matches.call(body)
    add_costs(reply, answer)
    results = answer and answer.get("aggregations")
    buckets = take(take(results, TOTALS), "each")["buckets"] if results else []
    shown = {product_of(hit): hit for hit in hits_of(answer)}
    return {bucket["key"]: bucket["doc_count"] for bucket in buckets}, shown
