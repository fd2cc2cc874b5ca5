"""A page of products, each ranked as its best offer is, by the engine's collapse."""

from dataclasses import replace

from clustercar.engine.client import Json
from clustercar.errors import InputError
from clustercar.search.products.facets import CLUSTERED, UNCLUSTERED, unclustered_in
from clustercar.search.products.matches import (
    FIRST_ONLY,
    NO_MAPPING,
    Matches,
    add_costs,
    both,
    hits_of,
    only,
    product_of,
    these_offers,
    with_product_ids,
    without,
)
from clustercar.search.request.parameters import as_list, whole_number


def ranked(matches: Matches) -> Json:
    body = matches.body
    reply = matches.collapsed(body)
    if reply is None or NO_MAPPING in str(reply["_shards"].get("failures")):
        return _with_loose_offers(matches, body)
    # Collapse makes one row of all offers that have no id, here or on an earlier page.
    may_show = body["from"] > 0 or None in map(product_of, hits_of(reply))
    if may_show and body["size"] and unclustered_in(reply) > 1:
        page = _with_loose_offers(matches, without(body, *FIRST_ONLY))
        reply["hits"] = page["hits"]
        add_costs(reply, page)
    return reply


def rescored(matches: Matches, rescore: Json | list[Json]) -> Json:
    """OpenSearch cannot rescore what it collapses, so the best offers are searched for again."""
    body, rescorers = matches.body, as_list(rescore)
    if not all(isinstance(each, dict) for each in rescorers):
        raise InputError("rescore must be an object, or a list of objects.")
    start, end = body["from"], body["from"] + body["size"]
    windows = [whole_number("window_size", each.get("window_size", 10)) for each in rescorers]
    window = max(windows, default=0)
    lean = matches.lean | only(body, *FIRST_ONLY) | {"from": 0, "size": max(window, end)}
    reply = ranked(replace(matches, body=lean))
    rows = hits_of(reply)
    page = {"from": start, "size": min(window, end) - start}
    head = matches.fetched(reply, rows[:window], rescore=rescore, **page) if start < window else []
    reply["hits"]["hits"] = head + matches.fetched(reply, rows[max(window, start) : end])
    if head and not start:
        reply["hits"]["max_score"] = head[0]["_score"]
    return reply


def _with_loose_offers(matches: Matches, body: Json) -> Json:
    """Let the engine order each product's best offer among those that have no product."""
    post_filter, size = body.get("post_filter"), body["from"] + body["size"]
    clustered = {"size": size, "post_filter": both(post_filter, CLUSTERED)}
    best = matches.one_per_product(matches.lean | clustered)
    one_each = {"bool": {"should": [UNCLUSTERED, these_offers(hits_of(best))]}}
    reply = matches.call(with_product_ids(body) | {"post_filter": both(post_filter, one_each)})
    add_costs(reply, best)
    return reply
