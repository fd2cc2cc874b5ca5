from urllib.parse import urlencode

import pytest

from tests.support.catalogues import product_ids, small_catalogue, unclustered_catalogue
from tests.support.shop import TITLES


def route(name, **query):
    return f"/_clustercar/{name}?{urlencode(query)}"


@pytest.fixture(scope="module")
def shop(engine, clustercar, module_name):
    return small_catalogue(engine, clustercar, module_name(), "--price-field", "price")


@pytest.fixture(scope="module")
def north(engine, shop, module_name):
    add = {"index": shop, "alias": module_name("north"), "filter": {"term": {"shop": "north"}}}
    engine.call("POST", "/_aliases", {"actions": [{"add": add}]})
    return add["alias"]


def test_a_product_leads_to_its_offers(sidecar, shop):
    assert shop in sidecar.json("GET", route("indices"))["indices"]
    assert sidecar.json("GET", route("fields", index=shop))["settings"]["fields"] == ["title"]
    assert sidecar.json("GET", route("catalogue", index=shop))["products"] == 4
    (kettle,) = sidecar.json("GET", route("products", index=shop, q="kettle"))["products"]
    found = sidecar.json("GET", route("offers", index=shop, product=kettle["id"]))
    assert sorted(offer["fields"]["price"] for offer in found["offers"]) == [[39], [45], [49]]


def test_product_search_shows_the_cheapest_offer(sidecar, shop):
    body = {"query": {"match": {"title": "kettle"}}, "ext": {"products": {"show": "price"}}}
    (hit,) = sidecar.json("POST", f"/{shop}/_search", body)["hits"]["hits"]
    assert (hit["_id"], hit["product"]["offers"]) == ("k2", 3)


def test_a_non_match_is_explained_by_its_conflict(sidecar, shop):
    why = sidecar.json("GET", route("explain", index=shop, id="small", other="large"))[
        "explanation"
    ]
    assert not why["same_product"]
    assert [(t["term"], t["other_term"]) for t in why["conflicting"]] == [("128 gb", "256 gb")]


def test_match_names_a_product_and_writes_nothing(proxied, engine, shop):
    found = proxied.json("POST", route("match"), {"index": shop, "title": "Brasko T950"})
    assert found["product"]["id"] == product_ids(engine, shop)["t1"]
    assert not [r.path for r in proxied.proxy.requests if "_bulk" in r.path or r.method == "PUT"]


def test_corrections_take_effect_resolve_and_are_undone(sidecar, engine, clustercar, own_name):
    index = small_catalogue(engine, clustercar, own_name())
    before = product_ids(engine, index)
    merged = sidecar.json("POST", route("merge"), {"index": index, "id": "small", "other": "large"})
    split = sidecar.json("POST", route("split"), {"index": index, "offers": ["t/2"]})
    after = product_ids(engine, index)
    assert after["large"] == before["small"] and after["t/2"] != after["t1"]
    assert (
        sidecar.json("GET", route("resolve", index=index, id=before["large"]))["id"]
        == after["small"]
    )
    listed = sidecar.json("GET", route("corrections", index=index))["corrections"]
    assert [each["id"] for each in listed] == [merged["id"], split["id"]]
    for each in listed:
        sidecar.json("DELETE", route(f"corrections/{each['id']}", index=index))
    assert product_ids(engine, index) == before


def reads(index, product):
    """Every route that reads, as (method, path, body)."""
    simple = ("fields", "catalogue", "products", "corrections", "jobs", "setup")
    return [
        *(("GET", route(name, index=index), None) for name in simple),
        ("GET", route("offers", index=index, product=product), None),
        ("GET", route("resolve", index=index, id=product), None),
        ("GET", route("explain", index=index, id="k1"), None),
        ("POST", route("match"), {"index": index, "title": "Norvik K200"}),
    ]


def test_a_filtered_alias_gives_away_no_hidden_offer(sidecar, engine, shop, north):
    ids = product_ids(engine, shop)
    for method, path, body in reads(north, ids["k1"]):
        reply = sidecar.request(method, path, body)
        assert reply.status == 200, path
        for hidden in ('"k2"', '"k3"', "256gb", "256 gb", ids["large"]):
            assert hidden not in reply.data.decode().lower(), path
    assert {
        p["offers"] for p in sidecar.json("GET", route("products", index=north))["products"]
    } == {1}
    sidecar.refusal("GET", route("explain", index=north, id="k1", other="k2"), status=404)
    sidecar.refusal("GET", route("resolve", index=north, id=ids["large"]), status=404)
    sidecar.refusal("POST", route("merge"), {"index": north, "id": "k1", "other": "t1"})
    sidecar.refusal("POST", route("jobs"), {"index": north})


def test_a_caller_who_may_read_only_our_own_indices_learns_nothing(proxied, engine, shop):
    forbidden = (403, {"error": {"root_cause": [{"reason": "not for you"}]}, "status": 403})
    proxied.proxy.intercept = lambda r: forbidden if r.path.startswith(f"/{shop}") else None
    writes = [
        ("POST", route("merge"), {"index": shop, "id": "k1", "other": "t1"}),
        ("POST", route("split"), {"index": shop, "offers": ["k1"]}),
        ("DELETE", route("corrections/1", index=shop), None),
        ("POST", route("jobs"), {"index": shop}),
        ("GET", route(f"jobs/{shop}:1"), None),
        ("DELETE", route(f"jobs/{shop}:1"), None),
    ]
    for method, path, body in reads(shop, product_ids(engine, shop)["k1"]) + writes:
        assert proxied.refusal(method, path, body, status=403) == "not for you"


def test_a_caller_who_may_read_only_the_offers_can_browse(proxied, engine, shop):
    forbidden = (403, {"error": "forbidden", "status": 403})
    proxied.proxy.intercept = lambda r: None if r.path.startswith(f"/{shop}/") else forbidden
    assert proxied.json("GET", route("fields", index=shop))["settings"] is None
    found = proxied.json(
        "GET", route("offers", index=shop, product=product_ids(engine, shop)["large"])
    )
    assert [offer["fields"] for offer in found["offers"]] == [
        {"title": ["Zenta M30 256GB"], "shop": ["west"], "price": [259]}
    ]


def test_an_index_that_is_not_clustered_says_so(sidecar, engine, own_name):
    index = unclustered_catalogue(engine, own_name())
    assert "not been clustered" in sidecar.refusal(
        "GET", route("explain", index=index, id="k1"), status=404
    )


@pytest.mark.parametrize(
    ("path", "named"),
    [
        (route("products"), "index"),
        (route("products", index="a", order="price"), "order"),
        (route("products", index="a", size=100_000), "size"),
        (route("offers", index="a", product="p", limit=3), "limit"),
        (route("catalogue", index="_cluster"), "not an index name"),
    ],
)
def test_a_bad_argument_is_named(sidecar, path, named):
    assert named in sidecar.refusal("GET", path)


def test_a_pair_is_sent_back_with_its_verdict(sidecar, engine, clustercar, own_name):
    index = small_catalogue(engine, clustercar, own_name(), "--price-field", "price")
    (pair,) = sidecar.json("GET", route("review", index=index, count=1))["pairs"]
    assert pair["offer"]["fields"]["price"]
    verdict = "different" if pair["same_product"] else "same"
    sidecar.json(
        "POST", route("review"), {"index": index, "verdicts": [pair | {"verdict": verdict}]}
    )
    ids = product_ids(engine, index)
    assert (ids[pair["id"]] == ids[pair["other_id"]]) == (verdict == "same")
    later = sidecar.json("GET", route("review", index=index))["pairs"]
    assert {pair["id"], pair["other_id"]} not in [{each["id"], each["other_id"]} for each in later]


def test_many_offers_are_matched_at_once(sidecar, new_shop):
    (shop := new_shop().create()).cluster()
    titles = [TITLES["p1"], "Brava TX900 toaster", "Norvik K-200 kettle"]
    body = {"index": shop.name, "offers": [{"title": title} for title in titles]}
    found = sidecar.json("POST", "/_clustercar/match", body)["matches"]
    ids = shop.ids()
    assert [each["product"] and each["product"]["id"] for each in found] == [
        ids["p1"],
        None,
        ids["k1"],
    ]
    too_many = body | {"offers": [{"title": "x"}] * 1001}
    assert "1000" in sidecar.refusal("POST", "/_clustercar/match", too_many)
