"""A catalogue's products, computed from the offers that the caller may read.

The summary index would be quicker, but it also counts offers that an alias or a role hides.
"""

import math
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Literal, Protocol

from clustercar.engine.client import Engine, Json
from clustercar.engine.errors import RefusalError
from clustercar.engine.scan import scan, search
from clustercar.errors import NotFoundError
from clustercar.names import PRODUCT_ID, PRODUCT_LABEL, PRODUCT_SCORE
from clustercar.search.products import finding
from clustercar.search.products.facets import CLUSTERED, UNCLUSTERED
from clustercar.search.products.mismapping import refuse_mismapped
from clustercar.search.request.copies import preference

SAMPLE = 20_000
"""Sizes are counted for about this many products; a larger catalogue is sampled."""
DEPTH = 1_000
"""How many products can be paged through, and how many a text can select."""

_SIZE_STEPS = (1, 2, 3, 4, 6, 11, 21, 51, 101)
_RESULT_WINDOW = re.compile(r"Result window is too large\D*(\d+)")
_TOO_COSTLY = re.compile("allow_expensive_queries|too_complex_to_determinize|Determinizing")
_BACKING_INDEX = re.compile(r"^\.ds-(.+?)(?:-\d{4}\.\d\d\.\d\d)?-\d{6}$")
_LABELS: Json = {"terms": {"field": PRODUCT_LABEL, "size": 1, "execution_hint": "map"}}


def index_names(engine: Engine) -> list[str]:
    kinds = ("indices", "aliases", "data_streams")
    found = engine.call("GET", "/_resolve/index/*", allow=[403])
    names = [item["name"] for kind in kinds for item in found.get(kind, ())]
    if not names:  # A role that may only read is shown its indices here.
        readable = engine.call("GET", "/*/_field_caps", params={"fields": "_id"})["indices"]
        names = list({_BACKING_INDEX.sub(r"\1", name) for name in readable})
    return sorted(name for name in names if not name.startswith("."))[:DEPTH]


def has_products(engine: Engine, index: str) -> bool:
    body = {"query": CLUSTERED, "size": 0, "terminate_after": 1}
    return bool(search(engine, index, body)["hits"]["total"]["value"])


def overview(engine: Engine, index: str, sample: int = SAMPLE) -> Json:
    """Counts of offers and products, and how many products there are of each size."""
    engine = _on_same_copies(engine, index)
    aggs = {
        "products": {"cardinality": {"field": PRODUCT_ID, "precision_threshold": 40_000}},
        "loose": {"filter": UNCLUSTERED},
    }
    reply = _search(engine, index, {"size": 0, "track_total_hits": True, "aggs": aggs})
    estimate = reply["aggregations"]["products"]["value"]
    # The engine parts the ids by their hash, so one part is a fair sample of whole products.
    parts = max(1, math.ceil(estimate / sample))
    terms: Json = {"field": PRODUCT_ID, "size": 2 * sample}
    if parts > 1:
        terms["include"] = {"partition": 0, "num_partitions": parts}
    sizes = [bucket["doc_count"] for bucket in _terms(engine, index, CLUSTERED, terms)["buckets"]]
    counts = Counter(bisect_right(_SIZE_STEPS, size) - 1 for size in sizes)
    scale = estimate / len(sizes) if parts > 1 and sizes else 1
    ends = [*(step - 1 for step in _SIZE_STEPS[1:]), None]
    return {
        "offers": reply["hits"]["total"]["value"],
        "unclustered": reply["aggregations"]["loose"]["doc_count"],
        "products": estimate if parts > 1 else len(sizes),
        "approximate": parts > 1,
        "sizes": [
            {"from": first, "to": last, "products": round(counts[step] * scale)}
            for step, (first, last) in enumerate(zip(_SIZE_STEPS, ends, strict=True))
        ],
    }


class Marked(Protocol):
    """The products that people have found right."""

    def __len__(self) -> int: ...

    def among(self, products: Collection[str]) -> Mapping[str, str]: ...


def find_products(
    engine: Engine, index: str, text: str, fields: Sequence[str], code_fields: Sequence[str] = ()
) -> tuple[list[str], bool]:
    """Those with this id, or an offer that has it or these words; and whether there are more."""
    engine, text = _on_same_copies(engine, index, text), text.strip()
    index_name, _, id_ = text.partition("/")
    named: list[Json] = [{"term": {PRODUCT_ID: text}}, {"ids": {"values": [text]}}]
    if id_:
        both = [{"term": {"_index": index_name}}, {"ids": {"values": [id_]}}]
        named.append({"bool": {"filter": both}})
    if code_fields:
        named.append(finding.plain_query(text, code_fields))

    def found_by(*queries: Json) -> tuple[list[str], bool]:
        query, terms = (
            {"bool": {"should": [*named, *queries]}},
            {"field": PRODUCT_ID, "size": DEPTH},
        )
        found = _terms(engine, index, query, terms)
        return _keys(found), found["sum_other_doc_count"] > 0

    try:
        tries = map(found_by, finding.queries_for(text, fields))
        return next((each for each in tries if each[0]), None) or found_by()
    except RefusalError as error:
        if not _TOO_COSTLY.search(str(error.body)):
            raise
        return found_by(finding.plain_query(text, fields))


def list_products(
    engine: Engine,
    index: str,
    order: Literal["size", "weakest"],
    start: int,
    size: int,
    only: Sequence[str] | None = None,
    marked: Marked | None = None,
) -> Json:
    """A page of products, or of `only` these.

    Of all products, the weakest leave out those that need no look: of one offer, or marked.
    """
    engine, end = _on_same_copies(engine, index, order), min(start + size, DEPTH)
    query = CLUSTERED if only is None else {"terms": {PRODUCT_ID: list(only)}}
    is_to_check = order == "weakest" and only is None
    spare = len(marked) if marked and is_to_check else 0
    ranked = _terms(engine, index, query, _ranking(order, end + 1 + spare, 1 + is_to_check))
    ids = _keys(ranked)
    marks = marked.among(ids if is_to_check else ids[start:end]) if marked else {}
    ids = [each for each in ids if not (is_to_check and each in marks)]
    page = _described(engine, index, ids[start:end])
    return {
        "products": [each | {"mark": marks.get(each["id"])} for each in page],
        "more": len(ids) > end and end < DEPTH,
        "approximate": order == "size" and bool(ranked["doc_count_error_upper_bound"]),
    }


def product_offers(
    engine: Engine, index: str, product: str, start: int, size: int, fields: Sequence[str]
) -> Json:
    """A product with a page of its offers, weakest first, each with the values of `fields`."""
    engine = _on_same_copies(engine, index, product)
    described = _described(engine, index, [product])
    if not described:
        raise NotFoundError(f"No offer of {index!r} belongs to a product {product!r}.")
    body = {
        "query": {"term": {PRODUCT_ID: product}},
        "sort": [{PRODUCT_SCORE: {"order": "asc", "unmapped_type": "float"}}],
        "_source": False,
        "fields": [*fields, PRODUCT_SCORE],
    }
    offers = []
    for hit in _hits(engine, index, body, start, min(start + size, described[0]["offers"])):
        values = hit.get("fields", {})
        (score, *_) = values.pop(PRODUCT_SCORE, [None])
        offers.append(
            {"_index": hit["_index"], "_id": hit["_id"], "score": score, "fields": values}
        )
    return {"product": described[0], "offers": offers}


def _on_same_copies(engine: Engine, *sought: str) -> Engine:
    params = {**engine.scanning.params, "preference": preference(*sought)}
    return engine.with_scanning(replace(engine.scanning, params=params))


def _hits(engine: Engine, index: str, body: Json, start: int, end: int) -> list[Json]:
    """Past the index's result window, a scroll reaches them."""
    if start >= end:
        return []
    try:
        reply = _search(engine, index, body | {"from": start, "size": end - start})
    except RefusalError as error:
        # Reading the setting takes a privilege that a reader may lack, but the refusal names it.
        windows = _RESULT_WINDOW.findall(str(error.body))
        if not windows:
            raise
        pages = scan(engine, index, body | {"size": min(map(int, windows))})
        return list(islice(chain.from_iterable(pages), start, end))
    return list(reply["hits"]["hits"])


def _ranking(order: str, count: int, fewest_offers: int) -> Json:
    terms: Json = {"field": PRODUCT_ID, "size": count, "shard_size": SAMPLE}
    if order == "weakest":
        terms |= {"order": [{"weakest": "asc"}, {"_key": "asc"}], "min_doc_count": fewest_offers}
    return terms


def _described(engine: Engine, index: str, ids: list[str]) -> list[Json]:
    """Exact figures for a few products, in the order given."""
    if not ids:
        return []
    terms = {"field": PRODUCT_ID, "size": len(ids), "execution_hint": "map"}
    found = _terms(engine, index, {"terms": {PRODUCT_ID: ids}}, terms, described=True)
    products = {
        bucket["key"]: {
            "id": bucket["key"],
            "label": next(iter(_keys(bucket["label"])), ""),
            "offers": bucket["doc_count"],
            "weakest_score": bucket["weakest"]["value"],
        }
        for bucket in found["buckets"]
    }
    return [products[id_] for id_ in ids if id_ in products]


def _terms(engine: Engine, index: str, query: Json, terms: Json, described: bool = False) -> Json:
    inner: Json = {"label": _LABELS} if described else {}
    if described or "order" in terms:
        inner["weakest"] = {"min": {"field": PRODUCT_SCORE}}
    body = {"size": 0, "query": query, "aggs": {"found": {"terms": terms, "aggs": inner}}}
    found: Json = _search(engine, index, body)["aggregations"]["found"]
    return found


def _keys(terms: Json) -> list[str]:
    return [bucket["key"] for bucket in terms["buckets"]]


def _search(engine: Engine, index: str, body: Json) -> Json:
    try:
        reply = search(engine, index, body)
    except RefusalError as error:
        refuse_mismapped(error.body, index)
        raise
    if "aggs" in body and "aggregations" not in reply:
        raise NotFoundError(f"{index!r} names no open index.")
    return reply
