"""The offers that a caller's search matches, and the further searches that are made of them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from clustercar.engine.client import Engine, Json
from clustercar.engine.errors import PartialReplyError, RefusalError, describe
from clustercar.names import PRODUCT_ID
from clustercar.search.products.mismapping import refuse_mismapped
from clustercar.search.request.parameters import as_list
from clustercar.search.request.sending import Search, add_faults, send

COLLAPSE: Json = {"collapse": {"field": PRODUCT_ID}}
NO_MAPPING = f"no mapping found for `{PRODUCT_ID}`"
FIRST_ONLY = ("aggs", "aggregations", "suggest", "profile")
_MATCHING = ("query", "knn", "min_score", "post_filter", "runtime_mappings", "derived", "pit")
_RANKING = (*_MATCHING, "sort", "indices_boost", "timeout", "track_scores", "stats", "ext")


@dataclass(frozen=True)
class Matches:
    engine: Engine
    index: str | None
    body: Json
    params: Json

    @property
    def lean(self) -> Json:
        """The same hits in the same order, with nothing fetched."""
        return only(self.body, *_RANKING) | {"_source": False}

    def call(self, body: Json, params: Json | None = None) -> Json:
        search = Search(
            self.index, body | {"track_total_hits": False}, self.params | (params or {})
        )
        try:
            reply = send(self.engine, search)
        except RefusalError as error:
            refuse_mismapped(error.body, self.index)
            raise
        refuse_mismapped(reply["_shards"], self.index)
        return reply

    def collapsed(self, body: Json, params: Json | None = None) -> Json | None:
        """None where the engine refuses, since an index has no product ids yet."""
        try:
            return self.call(body | COLLAPSE, params)
        except RefusalError as error:
            if NO_MAPPING in str(error.body):
                return None
            raise

    def one_per_product(self, body: Json) -> Json | None:
        """`collapsed`, with every product there is or an error."""
        reply = self.collapsed(body, {"allow_partial_search_results": "true"})
        return reply and complete(reply) | {"_shards": {"failed": 0}}

    def fetched(self, reply: Json, offers: Sequence[Json], **asked: Any) -> list[Json]:
        """These hits with all that the caller asked of a hit. The cost goes into `reply`."""
        if not offers:
            return []
        body = without(self.body, *FIRST_ONLY) | {"from": 0, "size": len(offers)} | asked
        answer = self.call(with_product_ids(narrowed(body, these_offers(offers))))
        add_costs(reply, answer)
        return hits_of(answer)


def narrowed(body: Json, query: Json) -> Json:
    """With only some of its hits, at their scores. A kNN search keeps its neighbours."""
    body = body | {"post_filter": both(body.get("post_filter"), query)}
    if "query" in body or "knn" not in body:
        body["query"] = {"bool": {"must": both(body.get("query")), "filter": query}}
    return body


def with_fixed_neighbours(node: Any, size: int, is_knn: bool = False) -> Any:
    """Elasticsearch takes a missing `k` from `size`, which our further searches change."""
    if isinstance(node, list):
        return [with_fixed_neighbours(each, size, is_knn) for each in node]
    if not isinstance(node, dict):
        return node
    if is_knn and node.keys() & {"query_vector", "query_vector_builder"}:
        most = node.get("num_candidates")
        return {"k": min(size, most) if isinstance(most, int) else size} | node
    return {key: with_fixed_neighbours(each, size, key == "knn") for key, each in node.items()}


def these_offers(hits: Sequence[Json]) -> Json:
    ids = defaultdict(list)
    for hit in hits:
        ids[hit["_index"]].append(hit["_id"])
    each = [both({"term": {"_index": name}}, {"ids": {"values": ids[name]}}) for name in ids]
    return {"bool": {"should": each}} if each else {"match_none": {}}


def with_product_ids(body: Json) -> Json:
    """Collapse would add them itself."""
    fields = as_list(body.get("docvalue_fields"))
    return body if PRODUCT_ID in fields else body | {"docvalue_fields": [*fields, PRODUCT_ID]}


def complete(reply: Json) -> Json:
    """Shards without our mapping hold no products; any other failure would lose some."""
    for failure in reply["_shards"].get("failures", ()):
        if NO_MAPPING not in str(failure):
            cause = describe(failure.get("reason"))
            raise PartialReplyError(f"A shard failed, so products would be missing: {cause}")
    if reply["timed_out"]:
        raise PartialReplyError("The search timed out, so products would be missing.")
    return reply


def add_costs(reply: Json, other: Json | None) -> None:
    if other and other is not reply:
        reply["took"] += other["took"]
        add_faults(reply, other)


def hits_of(reply: Json | None) -> list[Json]:
    return reply["hits"]["hits"] if reply else []


def product_of(hit: Json) -> str | None:
    id_: str | None = hit.get("fields", {}).get(PRODUCT_ID, [None])[0]
    return id_


def address_of(hit: Json) -> str:
    return f"{hit['_index']}/{hit['_id']}"


def both(*queries: Json | None) -> Json:
    present = [query for query in queries if query is not None] or [{"match_all": {}}]
    return present[0] if len(present) == 1 else {"bool": {"filter": present}}


def without(mapping: Mapping[str, Any], *keys: str) -> Json:
    return {key: value for key, value in mapping.items() if key not in keys}


def only(mapping: Mapping[str, Any], *keys: str) -> Json:
    return {key: value for key, value in mapping.items() if key in keys}
