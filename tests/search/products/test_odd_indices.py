"""Indices whose mapping or limits are not those that we would choose, through the routes."""

import json

import pytest

from clustercar.names import PRODUCT_FIELDS
from tests.support.indices import create_index

MAPPING = {"title": {"type": "text"}, "clustercar": {"properties": PRODUCT_FIELDS}}
NO_DOC_VALUES = {"clustercar": {"properties": {"id": {"type": "keyword", "doc_values": False}}}}
ROUTES = ["catalogue?", "products?", "products?q=kettle&", "offers?product=k&"]
PRODUCTS = {"ext": {"products": {}}}


def offers(product, count):
    ours = {"id": product, "label": "Kettle"}
    return {
        f"{product}{n}": {"title": "kettle", "clustercar": ours | {"score": n // 7 / 100}}
        for n in range(count)
    }


@pytest.fixture(scope="module", params=["text", "no doc values", "one of several"])
def mismapped(request, engine, module_name):
    """The name to search, and the index at fault."""
    stem = module_name(request.param.replace(" ", "-"))
    mapping = NO_DOC_VALUES if request.param == "no doc values" else {}
    bad = create_index(engine, f"{stem}-bad", mapping, offers("k", 2))
    if request.param != "one of several":
        return bad, bad
    create_index(engine, f"{stem}-good", MAPPING, offers("j", 2))
    return f"{stem}-*", bad


def assert_explains(reason, index):
    assert "clustercar.id is mapped as text" in reason
    assert f"a clustering job on {index!r} that names a new index in `into`" in reason


@pytest.mark.parametrize("route", ROUTES)
def test_browsing_names_the_mapping_and_the_remedy(sidecar, mismapped, route):
    name, bad = mismapped
    assert_explains(sidecar.refusal("GET", f"/_clustercar/{route}index={name}"), bad)


def test_a_product_search_names_the_mapping_and_the_remedy(sidecar, mismapped):
    name, bad = mismapped
    for body in (PRODUCTS, {"size": 0, "ext": {"products": {}, "clusters": {"fields": "title"}}}):
        assert_explains(sidecar.refusal("POST", f"/{name}/_search", body), bad)
    lines = f"{{}}\n{json.dumps(PRODUCTS)}\n".encode()
    [item] = sidecar.json("POST", f"/{name}/_msearch", lines)["responses"]
    assert item["status"] == 400
    assert_explains(item["error"]["reason"], bad)


def test_a_facet_on_the_callers_own_text_field_keeps_the_engines_error(sidecar, engine, own_name):
    index = create_index(engine, own_name(), MAPPING, offers("k", 2))
    body = PRODUCTS | {"aggs": {"titles": {"terms": {"field": "title"}}}}
    reason = sidecar.refusal("POST", f"/{index}/_search", body)
    assert "[title]" in reason and "--into" not in reason


@pytest.fixture(scope="module")
def narrow(engine, module_name):
    documents = offers("k", 260) | offers("few", 3)
    for n in range(150):
        documents |= offers(f"p{n}-", 1)
    settings = {"max_result_window": 100, "number_of_shards": 3}
    return create_index(engine, module_name("narrow"), MAPPING, documents, settings=settings)


def test_products_are_browsed_past_a_small_result_window(sidecar, narrow):
    def get(route):
        return sidecar.json("GET", f"/_clustercar/{route}&index={narrow}")

    assert get("catalogue?")["products"] == 152
    assert len(get("products?q=kettle&from=90&size=200")["products"]) == 62
    assert len(get("offers?product=few&size=200")["offers"]) == 3
    assert get("offers?product=few&from=500")["offers"] == []


@pytest.mark.parametrize("size", [40, 200])
def test_offers_are_paged_past_a_small_result_window(sidecar, engine, narrow, size):
    route = f"/_clustercar/offers?index={narrow}&product=k&size={size}"
    pages = [sidecar.json("GET", f"{route}&from={start}") for start in range(0, 260, size)]
    listed = [offer for page in pages for offer in page["offers"]]
    assert sorted(offer["_id"] for offer in listed) == sorted(offers("k", 260))
    scores = [offer["score"] for offer in listed]
    assert scores == sorted(scores)
    stats = engine.call("GET", f"/{narrow}/_stats/search")["_all"]["total"]["search"]
    assert stats["scroll_current"] == 0
