"""The summary index: one record per product."""

import csv

import pytest

from clustercar.catalogue.indices import summary_index
from clustercar.engine.client import index_path
from clustercar.engine.mapping import exists
from tests.support.shop import TITLES, Shop, generated

COLUMNS = ("merchant", "brand", "gtin", "mpn", "price", "currency", "stock", "left", "colour")
KETTLES = {
    "k1": ("a", "NORVIK", "4006381333931", "K-200/B", 40, "eur", "In Stock", 3, "red"),
    "k2": ("b", "Norvik", "04006381333931", "k-200/b", 50, "€", "in_stock", 1, "n/a"),
    "k3": ("b", "Norvik AB", None, None, 9, "EUR", "out_of_stock", 0, "n/a"),
    "k4": ("c", "Norvik", "4006381333931", "K-200/B", 460, "SEK", "preorder", 5, "crimson"),
    "k5": ("d", "n/a", None, None, None, None, "in_stock", 2, "Red"),
}
PROPERTIES = {name: {"type": "keyword"} for name in ("mpn", "currency", "stock", "colour")}
PROPERTIES["left"] = {"type": "integer"}
SETTINGS = (
    *("--merchant-field", "merchant", "--brand-field", "brand", "--category-field", "category"),
    *("--identifier-field", "gtin", "--identifier-field", "mpn", "--record-field", "colour"),
    *("--price-field", "price", "--currency-field", "currency"),
)
IN_STOCK = ("--price-if", "stock=in stock", "--price-if", "stock=preorder")


def kettle(id_, **changes):
    fields = dict(zip(COLUMNS, KETTLES[id_], strict=True))
    return {"title": TITLES["k1"], "category": ["Home", "Kettles"]} | fields | changes


@pytest.fixture(scope="module")
def clustered(engine, clustercar, module_name):
    # From 1,000 offers up, a change is made on a part of the ledger.
    offers = generated(1_100) | {"d1": {"title": TITLES["d1"]}}
    return Shop(engine, clustercar, module_name()).create(offers, PROPERTIES)


@pytest.fixture
def shop(clustered):
    clustered.put({id_: kettle(id_) for id_ in KETTLES})
    clustered.cluster(*SETTINGS, *IN_STOCK)
    return clustered


def record(shop, id_="k1"):
    return shop.summary()[shop.ids()[id_]]


def test_a_record_is_made_by_the_offers_vote(shop, sidecar, tmp_path):
    ours = [shop.sources()[id_]["clustercar"] for id_ in KETTLES]
    assert record(shop) == {
        "clustercar": {"id": ours[0]["id"], "label": ours[0]["label"]},
        "name": ours[0]["label"],
        "brand": "Norvik",
        "category": ["Home", "Kettles"],
        "gtin": "4006381333931",
        "identifiers": ["4006381333931", "K-200/B"],
        "attributes": {"colour": "Red"},
        "offers": 5,
        "merchants": 4,
        "weakest_score": min(each["score"] for each in ours),
        "currency": "EUR",
        "price_min": 40,
        "price_max": 50,
        "price_spread": 1.25,
        "prices": [
            {"currency": "EUR", "min": 40, "max": 50, "offers": 2},
            {"currency": "SEK", "min": 460, "max": 460, "offers": 1},
        ],
    }
    bare = {"clustercar", "name", "offers", "merchants", "weakest_score"}
    assert record(shop, "d1").keys() == bare

    in_kronor = {"path": "prices", "query": {"term": {"prices.currency": "SEK"}}}
    for query in (
        {"match": {"name": "k200"}},
        {"term": {"identifiers": "k-200/b"}},
        {"term": {"attributes.colour": "Red"}},
        {"nested": in_kronor},
    ):
        assert Shop(shop.engine, None, summary_index(shop.name)).found(query) == {ours[0]["id"]}

    shop.commands.json("export", shop.name, "--products", "--output", tmp_path / "products.csv")
    with (tmp_path / "products.csv").open(encoding="utf-8-sig", newline="") as file:
        (row,) = (row for row in csv.DictReader(file) if row["attributes.colour"])
    assert (row["prices.EUR.min"], row["prices.SEK.max"]) == ("40.0", "460.0")

    route = f"/_clustercar/offers?product={ours[0]['id']}&index="
    assert sidecar.json("GET", route + shop.name)["record"] == record(shop)
    tenant = shop.alias(f"{shop.name}-tenant", filter={"term": {"merchant": "a"}})
    assert sidecar.json("GET", route + tenant.name)["record"] is None
    shop.engine.call("DELETE", index_path(shop.name, "_alias", tenant.name))


def test_no_record_tells_of_offers_that_an_alias_hides(new_shop, own_name, sidecar):
    shop = new_shop().create({id_: kettle(id_) for id_ in KETTLES}, PROPERTIES)
    stocked = shop.alias(own_name("stocked"), filter={"range": {"left": {"gt": 0}}})
    stocked.cluster()
    route = f"/_clustercar/offers?product={shop.ids()['k1']}&index={stocked.name}"
    assert sidecar.json("GET", route)["record"]["offers"] == 4
    shop.update("k2", left=0)
    assert sidecar.json("GET", route)["record"] is None


def test_a_filtered_alias_that_moves_to_a_copy_does_not_name_its_records(new_shop, own_name):
    shop = new_shop().create({id_: kettle(id_) for id_ in KETTLES}, PROPERTIES)
    tenant = shop.alias(own_name("tenant"), filter={"term": {"merchant": "a"}})
    copying = "--into", own_name("copy"), "--alias", tenant.name
    shop.commands.json("cluster", shop.name, "--field", "title", *copying)
    assert not exists(shop.engine, summary_index(tenant.name))


def test_a_change_of_stock_currency_or_colour_reaches_the_record_and_moves_no_offer(shop):
    shop.update("k3", stock="in stock", colour="crimson")
    shop.update("k4", currency="NOK")
    shop.update("k5", colour="crimson")
    summary = shop.commands.json("cluster", shop.name)
    assert (summary["changed"], summary["written"]) == (0, 0)
    found = record(shop)
    assert (found["price_min"], found["attributes"]) == (9, {"colour": "crimson"})
    assert [each["currency"] for each in found["prices"]] == ["EUR", "NOK"]
    # A correction reads no offer, so it shows what the run stored.
    split = shop.commands.json("split", shop.name, "k3")
    assert (record(shop, "k3")["price_min"], record(shop)["price_min"]) == (9, 40)
    shop.commands.json("corrections", shop.name, "--undo", split["id"])


def test_other_conditions_need_no_rebuild(shop):
    def counted(*conditions):
        options = (part for each in conditions for part in ("--price-if", each))
        assert shop.commands.json("cluster", shop.name, *options)["written"] == 0
        return [(each["min"], each["offers"]) for each in record(shop).get("prices", ())]

    assert counted("left>1", "stock!=preorder") == [(40, 1)]
    assert counted("") == [(9, 3), (460, 1)]
    for condition, cause in (
        ("stock", "FIELD=VALUE"),
        ("left>=1", "FIELD>NUMBER"),
        ("left>some", "FIELD>NUMBER"),
        ("stok=yes", "no such field"),
    ):
        assert cause in shop.commands.refusal("cluster", shop.name, "--price-if", condition)
