"""The requests behind one search must reach the same copy of each shard."""

import json
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.support.articles import JAGUAR, clustered

TOP = {"top": {"max": {"field": "rank"}}}
GROUPS = clustered({"_source": False}, aggs=TOP)
PRODUCTS = {"query": JAGUAR, "ext": {"products": {"among": "all"}}}
BOTH = GROUPS | {"ext": GROUPS["ext"] | PRODUCTS["ext"]}


def preferences(proxied):
    """The preference of each search that the engine got since the last call."""
    found = []
    for request in proxied.proxy.requests:
        url = urlsplit(request.path)
        if url.path.endswith("/_msearch"):
            found += [json.loads(line).get("preference") for line in request.body.splitlines()[::2]]
        elif url.path.endswith("/_search"):
            found += parse_qs(url.query).get("preference", [None])
    proxied.proxy.requests.clear()
    return found


def shared(proxied):
    first, *others = preferences(proxied)
    assert first and set(others) == {first}
    return first


def msearch(proxied, index, *lines):
    data = "".join(json.dumps(line) + "\n" for line in lines).encode()
    responses = proxied.json("POST", f"/{index}/_msearch", data)["responses"]
    assert {response["status"] for response in responses} == {200}


@pytest.mark.parametrize("body", [GROUPS, PRODUCTS, BOTH], ids=["groups", "products", "both"])
def test_the_requests_of_a_search_share_a_preference(proxied, index, body):
    proxied.json("POST", f"/{index}/_search", body)
    ours = shared(proxied)
    # A parameter that _msearch lacks sends page and window apart.
    proxied.json("POST", f"/{index}/_search?batched_reduce_size=5", body)
    assert shared(proxied) == ours
    msearch(proxied, index, {}, body)
    assert shared(proxied) == ours


@pytest.mark.parametrize("body", [GROUPS, PRODUCTS, BOTH], ids=["groups", "products", "both"])
def test_the_callers_preference_is_kept(proxied, index, body):
    proxied.json("POST", f"/{index}/_search?preference=mine", body)
    msearch(proxied, index, {"preference": "mine"}, body)
    assert shared(proxied) == "mine"


def test_the_plugins_dialect_shares_one_too(proxied, index):
    request = {
        "search_request": {"query": JAGUAR, "_source": False},
        "query_hint": "jaguar",
        "field_mapping": {"title": ["_source.title"]},
    }
    proxied.json("POST", f"/{index}/_search_with_clusters", request)
    assert shared(proxied)


@pytest.mark.parametrize("route", ["catalogue", "products"])
def test_browsing_shares_one_too(proxied, index, route):
    proxied.json("GET", f"/_clustercar/{route}?index={index}")
    first, *others = preferences(proxied)
    assert first and set(others) <= {first}


def test_pages_share_one_and_other_searches_get_others(proxied, index):
    for start in (0, 5, 200):
        proxied.json("POST", f"/{index}/_search", clustered({"from": start, "size": 5}))
    assert shared(proxied)
    for rank in range(10):
        proxied.json("POST", f"/{index}/_search", clustered({"query": {"term": {"rank": rank}}}))
    assert len(set(preferences(proxied))) == 10


def test_a_search_without_ext_is_left_to_the_engine(proxied, index):
    msearch(proxied, index, {}, {"query": JAGUAR}, {}, clustered())
    plain, page, window = preferences(proxied)
    assert plain is None and page and page == window
