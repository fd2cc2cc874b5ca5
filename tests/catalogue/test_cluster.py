"""A first run, on the indices that users have."""

import pytest

from clustercar.engine.client import index_path
from tests.support.indices import hits
from tests.support.shop import PRODUCTS, TITLES, TOASTER, generated, titled


def test_every_offer_gets_its_products_id_and_nothing_else_changes(shop):
    before = shop.user_fields()
    summary = shop.cluster()
    assert (summary["offers"], summary["products"], summary["written"]) == (6, 3, 6)
    assert shop.products() == PRODUCTS
    assert shop.user_fields() == before
    ours = shop.sources()["k1"]["clustercar"]
    assert "k200" in ours["label"].lower().replace("-", "")
    assert 0 < ours["score"] <= 1


def test_collapse_gives_one_hit_per_product(shop, engine):
    shop.cluster()
    body = {"collapse": {"field": "clustercar.id"}}
    assert len(engine.call("POST", index_path(shop.name, "_search"), body)["hits"]["hits"]) == 3


def test_terms_come_from_term_vectors_with_positions(shop, proxy):
    shop.cluster("--url", proxy.url)
    asked = b"".join(r.body for r in proxy.requests if f"/{shop.name}/_mtermvectors" in r.path)
    assert b'"positions":true' in asked
    assert TITLES["k1"].encode() in asked


@pytest.mark.parametrize("similarity", ["typed", "dice", "product"])
def test_one_shard_and_five_give_the_same_clusters(new_shop, similarity):
    offers = generated(400)
    one = new_shop("one").create(offers)
    five = new_shop("five").create(dict(reversed(offers.items())), settings={"number_of_shards": 5})
    for each in (one, five):
        each.cluster("--similarity", similarity, "--merchant-field", "merchant")
    assert 1 < len(one.products()) < 400
    assert one.products() == five.products()
    assert set(one.ids().values()).isdisjoint(five.ids().values())


@pytest.mark.modules
@pytest.mark.parametrize(
    "title",
    [
        {"type": "keyword"},
        {"type": "text", "analyzer": "english"},
        {"type": "text", "analyzer": "simple"},
        {"type": "text", "index": False},
    ],
)
def test_a_field_whose_analysis_damages_codes_is_read_with_our_analyzer(new_shop, title):
    titles = TITLES | {"k9": "Norvik K900 kettle 1.7L"}
    shop = new_shop().create(titled(titles), {"title": title})
    shop.cluster()
    assert shop.products() == PRODUCTS | {frozenset({"k9"})}


@pytest.mark.parametrize(
    ("field", "properties", "place"),
    [
        ("a.name", {"a": {"properties": {"name": {"type": "text"}}}}, lambda t: {"a.name": t}),
        (
            "a.name",
            {"a": {"properties": {"name": {"type": "text"}}}},
            lambda t: {"a": [{"name": t}]},
        ),
        ("name", {"name": {"type": "alias", "path": "title"}}, lambda t: {"title": t}),
        (
            "gtin.words",
            {"gtin": {"type": "keyword", "fields": {"words": {"type": "text"}}}},
            lambda t: {"gtin": t},
        ),
        ("title", {"name": {"type": "keyword", "copy_to": "title"}}, lambda t: {"name": t}),
        pytest.param(
            "a.name",
            {"a": {"type": "nested", "properties": {"name": {"type": "text"}}}},
            lambda t: {"a": [{"name": t}]},
            marks=pytest.mark.modules,
        ),
    ],
)
def test_text_is_found_wherever_the_mapping_puts_it(new_shop, clustercar, field, properties, place):
    shop = new_shop().create({id_: place(title) for id_, title in TITLES.items()}, properties)
    clustercar.json("cluster", shop.name, "--field", field, "--in-place")
    assert shop.products() == PRODUCTS


def test_a_repeated_field_adds_the_brand(new_shop, clustercar):
    offers = {
        "a": {"brand": "Norvik", "title": "K200 kettle"},
        "b": {"title": "Norvik K200 kettle"},
        "c": {"brand": "Zenta", "title": "M30 128GB"},
    }
    shop = new_shop().create(offers)
    clustercar.json("cluster", shop.name, "--field", "brand", "--field", "title", "--in-place")
    assert shop.products() == {frozenset("ab"), frozenset("c")}
    assert shop.sources()["c"]["clustercar"]["label"].startswith("Zenta M30")


def test_odd_titles_each_get_an_id_of_their_own(new_shop, engine):
    offers = {"empty": {"title": ""}, "null": {"title": None}, "none": {}, "dots": {"title": "..."}}
    offers |= {"number": {"title": 42}, "long": {"title": "many words here " * 5000}}
    shop = new_shop().create(offers)
    engine.send("PUT", index_path(shop.name, "_doc", "half"), b'{"title": "Lamp \\ud83d"}')
    shop.cluster()
    assert len(shop.products()) == 7


def test_an_empty_index_is_no_error(new_shop):
    assert new_shop().create({}).cluster()["offers"] == 0


def test_identifiers_join_and_separate_but_placeholders_do_neither(new_shop):
    offers = {
        "a": {"title": "Norvik K200 kettle", "gtin": "04006381333931"},
        "b": {"title": "Wasserkocher Edelstahl", "gtin": "4006381333931"},
        "c": {"title": TOASTER, "gtin": "5012345678900"},
        "d": {"title": TOASTER, "gtin": "5098765432100"},
        "e": {"title": "Zenta M30", "gtin": "0000000000000"},
        "f": {"title": "Orla DW450", "gtin": "0000000000000"},
    }
    shop = new_shop().create(offers)
    shop.cluster("--identifier-field", "gtin")
    assert shop.products() == {frozenset("ab"), *map(frozenset, "cdef")}


@pytest.mark.parametrize(
    ("mapping", "values"),
    [
        ({"type": "keyword"}, ("eu", "us")),
        ({"type": "text", "fields": {"raw": {"type": "keyword"}}}, ("West Europe", "West Coast")),
        ({"type": "integer"}, (0, 7)),
        ({"type": "boolean"}, (False, True)),
    ],
)
def test_partitions_stay_apart_and_offers_without_one_form_their_own(
    new_shop, clustercar, mapping, values
):
    low, high = sorted(values)
    markets = {"a": low, "b": [high, low], "c": high, "d": high, "e": None, "f": []}
    offers = {id_: {"title": TOASTER, "market": market} for id_, market in markets.items()}
    shop = new_shop().create(offers, {"market": mapping})
    assert shop.cluster("--partition-field", "market")["offers"] == 6
    assert shop.products() == {frozenset("ab"), frozenset("cd"), frozenset("ef")}
    assert shop.cluster("--partition-field", "market")["written"] == 0
    for id_ in "bce":
        assert clustercar.json("explain", shop.name, id_)["offer"]["product"]["offers"] == 2


def test_behind_an_alias_each_id_reaches_the_right_document(new_shop, own_name, engine):
    first = new_shop("a").create({"1": {"title": TITLES["k1"]}, "2": {"title": TOASTER}})
    second = new_shop("b").create({"1": {"title": TOASTER}})
    first.alias(own_name("both"))
    second.alias(own_name("both")).cluster()
    assert second.ids()["1"] == first.ids()["2"] != first.ids()["1"]


def test_custom_routing_is_kept(new_shop, engine):
    shop = new_shop().create({}, settings={"number_of_shards": 4}, _routing={"required": True})
    for number, (id_, title) in enumerate(TITLES.items()):
        shop.put({id_: {"title": title}}, routing=f"shop-{number}")
    shop.cluster()
    assert shop.products() == PRODUCTS
    assert len(hits(engine, shop.name)) == 6


def test_a_filtered_alias_leaves_other_offers_alone(new_shop, own_name):
    shop = new_shop().create(
        {id_: {"title": title, "merchant": id_[0]} for id_, title in TITLES.items()}
    )
    shop.alias(own_name("kettles"), filter={"term": {"merchant": "k"}}).cluster()
    shop.alias(own_name("phones"), filter={"term": {"merchant": "p"}}).cluster()
    assert [id_ for id_, product in shop.ids().items() if not product] == ["d1"]
    assert "are clustered as" in shop.refusal()


def test_an_index_and_its_alias_share_one_catalogue(shop, own_name):
    shop.cluster()
    alias = shop.alias(own_name("live"))
    assert alias.cluster()["written"] == shop.cluster()["written"] == 0
    assert shop.own_indices() == []
    assert alias.summary().keys() == set(shop.ids().values())


@pytest.mark.parametrize("dynamic", ["strict", False])
def test_our_fields_are_mapped_whatever_the_dynamic_setting(new_shop, engine, dynamic):
    shop = new_shop().create(dynamic=dynamic)
    shop.cluster()
    body = {"query": {"exists": {"field": "clustercar.id"}}}
    assert engine.call("POST", index_path(shop.name, "_count"), body)["count"] == 6


def test_ids_that_were_copied_in_unindexed_become_searchable(shop, new_shop, engine):
    shop.cluster()
    copy = new_shop("copy").create(shop.sources(), dynamic=False)
    copy.cluster()
    body = {"query": {"exists": {"field": "clustercar.id"}}}
    assert engine.call("POST", index_path(copy.name, "_count"), body)["count"] == 6


def test_a_wildcard_search_does_not_hit_our_indices(shop, engine):
    shop.cluster()
    assert len(shop.own_indices()) == 3
    assert {hit["_index"] for hit in hits(engine, f"*{shop.name}*")} == {shop.name}


def test_a_dry_run_writes_nothing_and_shows_what_a_run_finds(new_shop, clustercar, engine):
    shop = new_shop().create(properties={"title": {"type": "keyword"}})
    before = shop.versions(), engine.call("GET", index_path(shop.name, "_mapping"))
    summary = clustercar.json("cluster", shop.name, "--field", "title", "--dry-run")
    assert (shop.versions(), engine.call("GET", index_path(shop.name, "_mapping"))) == before
    assert shop.own_indices() == []
    assert (summary["products"], summary["written"]) == (3, 6)
    assert {band: count for band, count in summary["sizes"].items() if count} == {
        "1": 1,
        "2": 1,
        "3-5": 1,
    }
    scores = [product["score"] for product in summary["weakest"]]
    assert scores and scores == sorted(scores)
    shown = clustercar.run("cluster", shop.name, "--field", "title", "--dry-run").stdout
    assert "Weakest products" in shown


def test_a_dry_run_with_other_settings_leaves_the_catalogue_as_it_is(shop):
    shop.cluster()
    assert shop.cluster("--dry-run", "--similarity", "dice", "--epsilon", "1")["products"] == 5
    assert shop.cluster()["written"] == 0
