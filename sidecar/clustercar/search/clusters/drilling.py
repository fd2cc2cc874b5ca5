"""Going into a group: the query that finds just its hits, and aggregations over them."""

from collections import defaultdict
from dataclasses import replace

from clustercar.engine.client import Engine, Json
from clustercar.names import PRODUCT_ID
from clustercar.search.clusters.plan import Plan
from clustercar.search.request.sending import send

# A clause for each routing value is exact, but engines allow as few as 1,024 clauses.
_MOST_ROUTINGS = 50
_OF_DOCUMENTS = ("derived", "pit", "runtime_mappings", "timeout")
_OF_MATCHES = ("query", "knn", "min_score")


def hit_filter(hits: list[Json]) -> Json:
    """An id is unique only within its index and routing. A product stands for all its offers."""
    product_ids: list[str] = []
    ids: dict[str, dict[str | None, list[str]]] = defaultdict(lambda: defaultdict(list))
    for hit in hits:
        if "product" in hit and (product_id := hit["product"]["id"]):
            product_ids.append(product_id)
        else:
            ids[hit["_index"]][hit.get("_routing")].append(hit["_id"])
    choices: list[Json] = [{"terms": {PRODUCT_ID: product_ids}}] if product_ids else []
    for index, by_routing in ids.items():
        parts = [([name] if name else [], values) for name, values in by_routing.items()]
        if len(parts) > _MOST_ROUTINGS:
            routed = [id_ for names, values in parts if names for id_ in values]
            parts = [part for part in parts if not part[0]]
            parts.append((list(filter(None, by_routing)), routed))
        choices += [_ids_in(index, routings, values) for routings, values in parts]
    if len(choices) == 1:
        return choices[0]
    return {"bool": {"should": choices, "minimum_should_match": 1}}


def _ids_in(index: str, routings: list[str], ids: list[str]) -> Json:
    clauses: list[Json] = [{"term": {"_index": index}}, {"ids": {"values": ids}}]
    if routings:
        clauses.append({"terms": {"_routing": routings}})
    return {"bool": {"filter": clauses}}


def aggregate(engine: Engine, plan: Plan, aggs: Json, groups: list[Json]) -> Json:
    """Give each group its `aggregations`, from one request, whose reply is returned."""
    asked, filters = plan.asked.body, [group["filter"] for group in groups]
    body = {key: asked[key] for key in _OF_DOCUMENTS if key in asked}
    if plan.products is None:
        body["query"] = {"bool": {"filter": {"bool": {"should": filters}}}}
    else:
        # Of a product's offers, only those that the search matches count.
        matching = plan.searches[-1].body
        body |= {key: matching[key] for key in _OF_MATCHES if key in matching}
        if "post_filter" in asked:
            filters = [{"bool": {"filter": [each, asked["post_filter"]]}} for each in filters]
    body |= {"size": 0, "aggs": {"groups": {"filters": {"filters": filters}, "aggs": aggs}}}
    reply = send(engine, replace(plan.asked, body=body))
    # With typed_keys the name has a prefix, and with no shard left there is no result.
    for result in reply.get("aggregations", {}).values():
        for group, bucket in zip(groups, result["buckets"], strict=True):
            group["aggregations"] = {name: bucket[name] for name in bucket if name != "doc_count"}
    return reply
