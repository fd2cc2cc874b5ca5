"""A product's lowest price: the field that holds it, its currency, and the facet by it."""

from collections.abc import Iterator
from typing import Any

from clustercar.engine.client import Json
from clustercar.errors import InputError, MappingError
from clustercar.names import currency_field
from clustercar.search.products.facets import (
    TRUSTED_COUNT,
    buckets_of,
    counters,
    key_of,
    put_counts,
    subaggregations,
    take,
    take_counts,
)
from clustercar.search.products.matches import Matches, only, without
from clustercar.search.request.sending import api_path
from clustercar.text.amounts import currency_code

MAX_RANGES = 50
_NUMBERS = {"long", "integer", "short", "byte", "double", "float", "half_float", "scaled_float"}
_BELOW, _CURRENCIES = "clustercar_below_", "clustercar_currencies_"


def currency_field_of(matches: Matches, price: str, named: str | None) -> str | None:
    """The keyword that has the currency of `price`, which must be a number, if there is one."""
    stems = [named] if named else [currency_field(price), "currency"] if named is None else []
    candidates = [name for stem in stems for name in (stem, f"{stem}.keyword")]
    params = only(matches.params, "allow_no_indices", "expand_wildcards", "ignore_unavailable")
    params["fields"] = ",".join([price, *candidates])
    found = matches.engine.call("GET", api_path(matches.index, "_field_caps"), params=params)
    types = found["fields"].get(price, {}).keys()
    is_computed = any(
        price in str(matches.body.get(key)) for key in ("runtime_mappings", "derived")
    )
    if found["indices"] and not is_computed and not types & _NUMBERS:
        cause = f"it is of type {min(types)}" if types else "there is no such field"
        raise MappingError(
            f"Cannot read prices from {price!r}: {cause}. Name a numeric field, for an order "
            "in ext.products.price_field."
        )
    currency = next((n for n in candidates if [*found["fields"].get(n, ())] == ["keyword"]), None)
    if named and found["indices"] and not currency:
        raise MappingError(f"ext.products.currency_field: {named!r} is not a keyword field.")
    return currency


def currency_check(name: str, field: str | None) -> Json:
    """The aggregation that `require_one_currency` reads."""
    return {_CURRENCIES + name: {"terms": {"field": field}}} if field else {}


def require_one_currency(name: str, results: Json) -> None:
    if key_of(results, _CURRENCIES + name) not in results:
        return
    found = {currency_code(each["key"]) for each in take(results, _CURRENCIES + name)["buckets"]}
    if len(found := found - {""}) > 1:
        what = f"The facet {name!r}" if name else "The order"
        raise InputError(
            f"{what} would compare prices in {', '.join(sorted(found))}. Filter the offers to one "
            "currency, or set ext.products.currency_field to '' if the amounts are converted."
        )


def count_from_below(
    matches: Matches, facets: Json, names: list[str], currency: str | None
) -> None:
    """The products whose lowest price lies in a range are those with a price below its end, less
    those with one below its start. This adds those counts to `facets`, for `count_by_lowest`."""
    found = list(_named(facets, names))
    for name in set(names).difference(name for name, _ in found):
        raise InputError(
            f"ext.products.lowest_price_facets: there is no aggregation {name!r}, at the top or "
            "within `filter` or `global`."
        )
    for name, beside in found:
        match beside[name]:
            case {"range": {"field": str(field), "ranges": list(ranges)} as options} if len(
                ranges
            ) <= MAX_RANGES and all(isinstance(each, dict) for each in ranges):
                edges = {str(e): e for each in ranges for e in only(each, "from", "to").values()}
            case _:
                raise InputError(
                    f"{name!r} must be a `range` aggregation on a field, with up to {MAX_RANGES} "
                    "ranges, to count products by their lowest price."
                )
        below = [{"key": "all"}, *({"to": edge} for edge in edges.values() if edge is not None)]
        cumulative = without(options, "keyed") | {"ranges": below}
        beside[name]["aggs"] = without(beside[name]["aggs"], *counters())
        beside[_BELOW + name] = {"range": cumulative, "aggs": counters(40_000)}
        beside |= currency_check(name, currency_field_of(matches, field, currency))


def count_by_lowest(facets: Json, results: Json, names: list[str]) -> None:
    for name, spec in facets.items():
        result = results.get(key_of(results, name), {})
        if name in names:
            require_one_currency(name, results)
            cumulative = take(results, _BELOW + name)["buckets"]
            below = {each.get("to"): take_counts(each) for each in cumulative}
            for bucket in buckets_of(result):
                products, loose = below[bucket.get("to")]
                cheaper, cheaper_loose = below[bucket["from"]] if "from" in bucket else (0, 0)
                put_counts(bucket, max(0, products - cheaper), max(0, loose - cheaper_loose))
                if products > TRUSTED_COUNT:
                    bucket["approximate"] = True
        elif _holds_facets(spec):
            count_by_lowest(subaggregations(spec), result, names)


def _named(facets: Json, names: list[str]) -> Iterator[tuple[str, Json]]:
    for name, spec in facets.items():
        if name in names:
            yield name, facets
        elif _holds_facets(spec):
            yield from _named(subaggregations(spec), names)


def _holds_facets(spec: Any) -> bool:
    is_one_bucket = isinstance(spec, dict) and ("filter" in spec or "global" in spec)
    return is_one_bucket and isinstance(subaggregations(spec), dict)
