"""Aggregations that count products where the engine would count offers."""

from typing import Any

from clustercar.engine.client import Json
from clustercar.names import PRODUCT_ID

CLUSTERED: Json = {"exists": {"field": PRODUCT_ID}}
UNCLUSTERED: Json = {"bool": {"must_not": CLUSTERED}}

# The engine counts hashes of ids. Up to here, two that collide are too rare to mention.
TRUSTED_COUNT = 100
TOTALS = "clustercar_products"

_DISTINCT, _LOOSE, _ROOT = "clustercar_distinct", "clustercar_loose", "clustercar_root"
_RANKED = {"terms", "multi_terms"}
_COUNTED = _RANKED | {"range", "date_range", "histogram", "date_histogram"}
_COUNTED |= {"filter", "filters", "missing", "global"}


def counters(precision: int = 3_000) -> Json:
    """The sub-aggregations that `take_counts` reads."""
    return {
        _DISTINCT: {"cardinality": {"field": PRODUCT_ID, "precision_threshold": precision}},
        _LOOSE: {"missing": {"field": PRODUCT_ID}},
    }


def take(results: Json, name: str) -> Json:
    """Remove an aggregation's result, and return it."""
    taken: Json = results.pop(key_of(results, name))
    return taken


def take_counts(bucket: Json) -> tuple[int, int]:
    """The products of a bucket, and its offers that are not clustered yet."""
    return take(bucket, _DISTINCT)["value"], take(bucket, _LOOSE)["doc_count"]


def put_counts(bucket: Json, products: int, loose: int) -> None:
    bucket |= {_DISTINCT: {"value": products}, _LOOSE: {"doc_count": loose}}


def unclustered_in(reply: Json) -> int:
    """Among the matches, from the totals of a reply."""
    results = dict(reply.get("aggregations", {}))
    return take_counts(dict(take(results, TOTALS)))[1] if results else 0


def with_counters(aggregations: Any, nested: bool = False, piped: bool = False) -> Any:
    """The caller's aggregations, with counters in every facet. The engine judges their form."""
    if not isinstance(aggregations, dict):
        return aggregations
    piped = piped or any(map(_reads_buckets, aggregations.values()))
    return {name: _with_counters(spec, nested, piped) for name, spec in aggregations.items()}


def count_products(aggregations: Json, results: Json, nested: bool = False) -> None:
    """In each facet of `results`, turn `doc_count` into products and keep the other as `offers`."""
    for name, spec in aggregations.items():
        kind, key = _kind(spec), key_of(results, name)
        result = results.get(key)
        if result is None:  # A pipeline aggregation may leave no result of its own.
            continue
        inside = _is_nested(spec, nested)
        for bucket in buckets_of(result):
            count_products(subaggregations(spec), bucket, inside)
            if kind in _COUNTED:
                _recount(bucket, inside)
        if kind in _RANKED:
            _rank(spec, result)
        if kind in _COUNTED and key != name:
            _type_additions(spec, result)


def subaggregations(holder: Json) -> Any:
    return holder.get("aggs", holder.get("aggregations", {}))


def key_of(results: Json, name: str) -> str:
    """With `typed_keys`, the engine writes `sterms#brand` for `brand`."""
    return next((key for key in results if key.partition("#")[2] == name), name)


def buckets_of(result: Json) -> list[Json]:
    buckets = result.get("buckets", [result])
    return list(buckets.values() if isinstance(buckets, dict) else buckets)


def _kind(spec: Json) -> str | None:
    return next((key for key in spec if key not in ("aggs", "aggregations", "meta")), None)


def _is_nested(spec: Json, nested: bool) -> bool:
    if "reverse_nested" in spec:
        return isinstance(spec["reverse_nested"], dict) and "path" in spec["reverse_nested"]
    return nested or "nested" in spec


def _reads_buckets(spec: Any) -> bool:
    """Whether it is a pipeline over the buckets of an aggregation beside it."""
    return isinstance(spec, dict) and any(kind.endswith("_bucket") for kind in spec)


def _by_count(spec: Json) -> bool:
    children = subaggregations(spec).values()
    if any(isinstance(child, dict) and "bucket_sort" in child for child in children):
        return False
    options, largest_first = spec[_kind(spec) or ""], {"_count": "desc"}
    return isinstance(options, dict) and options.get("order", largest_first) in (
        largest_first,
        [largest_first],
        [largest_first, {"_key": "asc"}],
    )


def _with_counters(spec: Any, nested: bool, piped: bool) -> Any:
    if not isinstance(spec, dict) or not isinstance(subaggregations(spec), dict):
        return spec
    kind, inside = _kind(spec), _is_nested(spec, nested)
    children = with_counters(subaggregations(spec), inside, piped)
    innermost = not any(isinstance(c, dict) and "aggs" in c for c in children.values())
    # The engine picks the values with the most offers, so ask for more than will be kept. Only the
    # innermost facet does, or the buckets would multiply, and none whose buckets a pipeline reads.
    widens = kind in _RANKED and _by_count(spec) and innermost and not piped
    spec = {key: value for key, value in spec.items() if key not in ("aggs", "aggregations")}
    if kind in _COUNTED:
        children |= {_ROOT: {"reverse_nested": {}, "aggs": counters()}} if inside else counters()
    if widens:
        size = str(spec[kind].get("size", 10))
        if size.isascii() and size.isdecimal() and len(size) < 4 and int(size):
            spec[kind] = spec[kind] | {"size": min(3 * int(size) + 20, 1_000)}
    return spec | {"aggs": children} if children else spec


def _recount(bucket: Json, nested: bool) -> None:
    offers = take(bucket, _ROOT) if nested else bucket
    products, loose = take_counts(offers)
    bucket["offers"] = offers["doc_count"]
    bucket["doc_count"] = min(products + loose, bucket["offers"])
    if products > TRUSTED_COUNT:
        bucket["approximate"] = True


def _rank(spec: Json, result: Json) -> None:
    options, fetched = spec[_kind(spec) or ""], result["buckets"]
    least = int(float(options.get("min_doc_count", 1)))
    kept = [bucket for bucket in fetched if bucket["doc_count"] >= least]
    if _by_count(spec):
        kept.sort(key=lambda bucket: (-bucket["doc_count"], bucket["key"]))
        kept = kept[: int(float(options.get("size", 10)))]
        # A value that was not fetched has no more products than the last one has offers.
        cut = kept and result.get("sum_other_doc_count")
        if cut and fetched[-1]["offers"] > kept[-1]["doc_count"]:
            result["approximate"] = True
    if result.get("doc_count_error_upper_bound"):
        result["approximate"] = True
    dropped = sum(b["offers"] for b in fetched) - sum(b["offers"] for b in kept)
    result["sum_other_doc_count"] = result.get("sum_other_doc_count", 0) + dropped
    result["buckets"] = kept


def _type_additions(spec: Json, result: Json) -> None:
    """Typed clients read every unknown key of a bucket as an aggregation, named `type#name`."""
    for bucket in buckets_of(result):
        for name in ("offers", "approximate"):
            value = bucket.pop(name, None)
            # They file aggregations by name alone, so ours would replace the caller's.
            if value is not None and name not in subaggregations(spec):
                bucket[f"simple_value#{name}"] = {"value": int(value)}
    # Beside the buckets, they keep only `meta`.
    if result.pop("approximate", False):
        result["meta"] = {"approximate": True} | result.get("meta", {})
