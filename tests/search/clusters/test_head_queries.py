import pytest

from tests.support.articles import TEXT, clustered, ids
from tests.support.indices import create_index

KINDS = ("fridge freezer", "washing machine", "microwave oven")
BARE, TELLING = 130, 360
OFFERS = {f"bare-{n}": {"title": f"zenta z{n}"} for n in range(BARE)} | {
    f"kind-{n}": {"title": f"zenta k{n} {KINDS[n % 3]}"} for n in range(TELLING)
}
OFFERS |= {f"rare-{n}": {"title": f"zenta r{n} egg whisk"} for n in range(4)}
ZENTA = {"query": {"match": {"title": "zenta"}}}


@pytest.fixture(scope="module")
def shop(engine, module_name):
    return create_index(engine, module_name("shop"), {"title": TEXT}, OFFERS)


@pytest.mark.parametrize("products", [{}, {"products": {}}])
def test_the_default_window_looks_below_hits_that_say_nothing(engine, search, shop, products):
    body = clustered(ZENTA, fields="title")
    body["ext"] |= products
    reply = search(body, on=shop)
    clusters, page = reply["clusters"], ids(reply["hits"]["hits"])
    sizes = {group["label"].lower(): group["size"] for group in clusters["groups"]}
    assert sizes == dict.fromkeys(KINDS, TELLING / 3)
    assert (clusters["window"], len(clusters["ungrouped"])) == (104 + TELLING, 104)
    assert page == ids(engine.call("POST", f"/{shop}/_search", ZENTA)["hits"]["hits"])


@pytest.mark.parametrize(("note", "window"), [("", 50 + TELLING), ("and so on " * 12, 100)])
def test_half_of_the_top_hits_in_groups_is_enough_only_if_they_are_long(
    engine, own_name, search, note, window
):
    offers = {f"bare-{n}": {"title": f"zenta z{n}"} for n in range(50)}
    offers |= {id_: offer for id_, offer in OFFERS.items() if id_.startswith("kind")}
    offers = {id_: offer | {"note": note} for id_, offer in offers.items()}
    name = create_index(engine, own_name(), {"title": TEXT, "note": TEXT}, offers)
    clusters = search(clustered(ZENTA, fields=["title", "note"]), on=name)["clusters"]
    assert (clusters["window"], len(clusters["ungrouped"])) == (window, 50)


def test_a_window_that_the_caller_names_stays_exact(proxied, shop):
    reply = proxied.json("POST", f"/{shop}/_search", clustered(ZENTA, fields="title", window=100))
    assert (reply["clusters"]["window"], reply["clusters"]["groups"]) == (100, [])
    assert len(proxied.proxy.requests) == 1


def test_top_hits_that_group_well_need_no_further_search(proxied, shop):
    body = clustered({"query": {"match": {"title": "fridge washing oven"}}}, fields="title")
    assert proxied.json("POST", f"/{shop}/_search", body)["clusters"]["window"] == 100
    assert len(proxied.proxy.requests) == 1


def test_an_index_that_refuses_the_deeper_search_still_answers(engine, own_name, search):
    settings = {"max_result_window": 150}
    name = create_index(engine, own_name(), {"title": TEXT}, OFFERS, settings=settings)
    assert search(clustered(ZENTA, fields="title"), on=name)["clusters"]["window"] == 100
