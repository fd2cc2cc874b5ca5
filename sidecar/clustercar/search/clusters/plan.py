"""Which searches the engine must run for one request."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from clustercar.engine.client import Json
from clustercar.errors import InputError
from clustercar.search.clusters.expansion import expanded
from clustercar.search.clusters.hit_fields import fetching
from clustercar.search.clusters.options import MAX_WINDOW, GroupRequest, read_group_request
from clustercar.search.clusters.reach import may_follow_size, reaching
from clustercar.search.products.matches import without
from clustercar.search.request.copies import on_same_copies
from clustercar.search.request.parameters import as_list, folded
from clustercar.search.request.sending import Search

_OURS = ("clusters", "products")
# Their cost is per hit, or their result depends on `size`, so a page with one is not widened.
_OF_PAGE_SIZE = ("collapse", "explain", "highlight", "rescore", "script_fields")
_OF_PAGE_ONLY = (
    "aggregations",
    "aggs",
    "docvalue_fields",
    "explain",
    "fields",
    "highlight",
    "profile",
    "script_fields",
    "seq_no_primary_term",
    "stored_fields",
    "suggest",
    "version",
)
_BY_SCORE: tuple[Any, ...] = ("_score", {"_score": "desc"}, {"_score": {"order": "desc"}})


@dataclass(frozen=True)
class Plan:
    asked: Search
    """The caller's search, without our blocks of `ext`."""
    searches: tuple[Search, ...]
    """The first holds the page. The last holds the window's text, and may be the same."""
    grouping: GroupRequest | None = None
    products: Json | None = None
    window: int = 0
    reorders_page: bool = False


def mentions_extension(data: bytes) -> bool:
    """False for most plain searches, which are then passed on without being parsed."""
    return b'"ext"' in data and any(f'"{name}"'.encode() in data for name in _OURS)


def has_extension(body: Json) -> bool:
    return isinstance(body.get("ext"), dict) and any(name in body["ext"] for name in _OURS)


def read_plan(index: str | None, body: Json, params: Mapping[str, str]) -> Plan:
    """The plan of a search for which `has_extension` holds."""
    ext = body["ext"]
    others = {name: block for name, block in ext.items() if name not in _OURS}
    body = {key: value for key, value in body.items() if key != "ext"}
    search = folded(index, (body | {"ext": others}) if others else body, params)
    if not isinstance(ext.get("products", {}), dict):
        raise InputError("ext.products must be an object, such as {}.")
    if "clusters" not in ext:
        search = on_same_copies(search)
        return Plan(search, (search,), products=ext["products"])
    grouping = read_group_request(ext["clusters"], search.body, "products" in ext)
    planned = plan(search, grouping, ext.get("products"))
    if "retriever" in body and "size" not in {*body, *params} and not planned.reorders_page:
        # The engine's own default is then the retriever's rank window, if it has one.
        page = replace(planned.asked, body=without(planned.asked.body, "size"))
        window = window_search(planned.asked, grouping, planned.window)
        return replace(planned, asked=page, searches=(page, window))
    return planned


def plan(search: Search, grouping: GroupRequest, products: Json | None = None) -> Plan:
    """One search where it can serve both page and window; else the page and a lean window."""
    search = on_same_copies(search)
    if grouping.rerank:
        _check_rerank(search.body)
    if grouping.expand:
        search = _expanded(search, grouping)
    body = search.body
    start, size = body["from"], body["size"]
    is_returned = all(need.is_returned_by(body) for need in grouping.needs)
    if grouping.window is None:
        if size > MAX_WINDOW:
            raise InputError(f"At most {MAX_WINDOW:,} hits are grouped, but size is {size:,}.")
        searches = (search,) if is_returned else (search, window_search(search, grouping, size))
        return Plan(search, searches, grouping, products, size)

    window = grouping.window
    at_top = start < window and "search_after" not in body
    reorders = grouping.rerank and at_top and size > 0
    # A search of the window's own size is the same for both.
    is_stable = (start, size) == (0, window) or not may_follow_size(body)
    covers = start == 0 and size >= window
    widens = reorders or (is_stable and (covers or body.keys().isdisjoint(_OF_PAGE_SIZE)))
    # Newer engines return vectors only when they are asked for by name.
    alone = at_top and widens and is_returned and not grouping.vector_field
    page = search
    if reorders or (alone and not covers):
        page = replace(search, body=reaching(body | {"from": 0}, max(window, start + size)))
    searches = (page,) if alone else (page, window_search(search, grouping, window))
    return Plan(search, searches, grouping, products, window, reorders)


def window_search(search: Search, grouping: GroupRequest, size: int) -> Search:
    """For just the text of the top `size` hits, or of the page where that is what is grouped."""
    body = without(search.body, *_OF_PAGE_ONLY) | fetching(grouping.needs, search.body)
    if isinstance(body.get("collapse"), dict):
        body["collapse"] = without(body["collapse"], "inner_hits")
    if grouping.window is not None:
        body = reaching(without(body, "search_after") | {"from": 0}, size)
    return replace(search, body=body | {"track_total_hits": False})


def _check_rerank(body: Json) -> None:
    if "search_after" in body or any(key not in _BY_SCORE for key in as_list(body.get("sort"))):
        raise InputError(
            "ext.clusters.rerank sets the order of the hits, so it cannot be combined with sort "
            "or search_after. Page with from and size."
        )
    if "_none_" in as_list(body.get("stored_fields")):
        raise InputError("ext.clusters.rerank needs ids, which stored_fields=_none_ leaves out.")


def _expanded(search: Search, grouping: GroupRequest) -> Search:
    query = search.body.get("query")
    if not grouping.query:
        return search
    if not isinstance(query, dict):
        raise InputError("ext.clusters.expand needs a search with a top-level query.")
    names = list(dict.fromkeys(field.name for field in grouping.fields))
    query = expanded(query, grouping.query, names, grouping.osfc.languages([grouping.query])[0])
    return replace(search, body=search.body | {"query": query})
