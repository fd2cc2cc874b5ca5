"""Later runs: only what changed is read and written, and ids stay."""

import json
import random
import string

import pytest

from clustercar.catalogue.indices import summary_index
from clustercar.engine.client import index_path
from clustercar.jobs.hidden_indices import state_index
from tests.support.shop import PRODUCTS, TITLES, TOASTER, generated, titled


def test_new_offers_join_or_found_products_and_no_old_one_is_rewritten(shop):
    shop.cluster()
    before = shop.versions()
    shop.put(titled({"k4": "NORVIK K200 Kettle 1.7L", "t1": TOASTER, "t2": "Toaster Brava TX-900"}))
    summary = shop.cluster()
    ids = shop.ids()
    assert (summary["added"], summary["written"]) == (3, 3)
    assert ids["k4"] == ids["k1"]
    assert ids["t1"] == ids["t2"] not in [ids[id_] for id_ in TITLES]
    assert before.items() <= shop.versions().items()
    sources = shop.sources()
    assert sources["k4"]["clustercar"]["label"] == sources["k1"]["clustercar"]["label"]
    assert shop.summary()[ids["k1"]]["offers"] == 4


def test_an_offer_with_another_products_title_moves(shop):
    shop.cluster()
    shop.update("k3", title=TITLES["p1"])
    assert shop.cluster()["changed"] == 1
    assert shop.ids()["k3"] == shop.ids()["p1"]


@pytest.mark.parametrize(
    "options", [(), ("--rebuild",), ("--rebuild", "--merchant-field", "brand")]
)
def test_a_lone_offer_keeps_its_id_when_reworded_but_not_when_replaced(shop, options):
    shop.cluster()
    dishwasher = shop.ids()["d1"]
    shop.update("d1", title="Orla DW450 dishwasher, freestanding")
    shop.cluster(*options[:1])
    assert shop.ids()["d1"] == dishwasher
    shop.update("d1", title=TOASTER)
    shop.cluster(*options)
    assert dishwasher not in shop.ids().values()
    assert shop.summary().keys() == set(shop.ids().values())


@pytest.mark.parametrize("away", [["d1"], ["k1", "p1", "p2"], list(TITLES)])
def test_offers_that_were_out_of_stock_come_back_to_their_ids(shop, away):
    shop.cluster()
    ids = shop.ids()
    shop.delete(*away)
    shop.cluster("--rebuild")
    for id_ in away:
        shop.put(titled({id_: TITLES[id_]}))
        shop.cluster()
    assert shop.ids() == ids
    assert shop.summary().keys() == set(ids.values())


def test_a_returning_offer_joins_the_product_that_another_shop_has_founded(shop, clustercar):
    shop.cluster()
    old = shop.ids()["d1"]
    shop.delete("d1")
    for id_ in (None, "d2", "d1"):
        shop.put(titled({id_: TITLES["d1"]} if id_ else {}))
        shop.cluster()
    assert shop.ids()["d1"] == shop.ids()["d2"] == clustercar.json("resolve", shop.name, old)["id"]


def test_two_aliases_may_not_each_have_a_catalogue_of_one_index(shop, new_shop, own_name, engine):
    live, other = shop.alias(own_name("live")), new_shop("next").create()
    live.cluster()
    other.alias(own_name("other")).cluster()
    engine.call("DELETE", index_path(shop.name))
    other.alias(live.name)
    assert "clustered both as" in live.refusal()


def test_an_overwritten_offer_gets_its_fields_back(shop):
    shop.cluster()
    before = shop.sources()
    shop.put(titled({"k1": TITLES["k1"], "d1": TITLES["d1"]}))
    assert shop.cluster()["written"] == 2
    assert shop.sources() == before


def test_deleted_offers_leave_the_summary(shop):
    shop.cluster()
    ids = shop.ids()
    shop.delete("d1", "k2")  # The kettles' label does not need this one's words.
    summary = shop.cluster()
    assert (summary["removed"], summary["written"], summary["products"]) == (2, 0, 2)
    offers = {id_: product["offers"] for id_, product in shop.summary().items()}
    assert offers == {ids["k1"]: 2, ids["p1"]: 2}


def test_a_new_price_reaches_the_summary_and_rewrites_no_offer(shop):
    shop.cluster()
    shop.update("k1", price=30)
    assert shop.cluster("--price-field", "price")["written"] == 0
    shop.update("k2", price=45)
    assert shop.cluster("--price-field", "price")["written"] == 0
    kettle = shop.summary()[shop.ids()["k1"]]
    assert (kettle["price_min"], kettle["price_max"]) == (30, 45)


def test_a_deleted_summary_index_is_made_again(shop, engine):
    shop.cluster()
    before = shop.summary()
    engine.call("DELETE", index_path(summary_index(shop.name)))
    shop.cluster()
    assert shop.summary() == before


def test_changed_settings_ask_for_a_rebuild(shop, clustercar):
    shop.cluster()
    message = shop.refusal("--merchant-field", "merchant")
    assert "merchant field was None and is now 'merchant'" in message
    assert "--rebuild" in message
    ids = shop.ids()
    shop.cluster("--merchant-field", "merchant", "--rebuild")
    assert shop.ids() == ids
    assert clustercar.json("cluster", shop.name)["written"] == 0


def test_a_product_keeps_its_id_through_a_rebuild_without_its_first_offers(shop):
    shop.cluster()
    ids = shop.ids()
    shop.delete("k1", "k2")
    shop.put(titled({"k0": TITLES["k1"]}))
    shop.cluster("--rebuild")
    assert shop.ids()["k0"] == shop.ids()["k3"] == ids["k3"]
    assert shop.cluster("--rebuild")["written"] == 0


def test_an_id_that_a_rebuild_merges_away_resolves_to_its_successor(shop, clustercar):
    shop.cluster("--similarity", "dice", "--epsilon", "1")
    former = shop.ids()
    shop.cluster("--rebuild")
    assert shop.products() == PRODUCTS
    for id_, product in shop.ids().items():
        assert product in former.values()
        assert clustercar.json("resolve", shop.name, former[id_])["id"] == product
    assert "has no product" in clustercar.refusal("resolve", shop.name, "0123456789abcdef")


def test_when_a_product_comes_apart_its_larger_part_keeps_the_id(shop):
    shop.cluster()
    kettle = shop.ids()["k1"]
    shop.cluster("--similarity", "dice", "--epsilon", "1", "--rebuild")
    assert {id_ for id_, product in shop.ids().items() if product == kettle} == {"k1", "k2"}


def test_a_new_partition_field_keeps_ids_and_gives_none_twice(new_shop):
    offers = {
        id_: {"title": title, "category": "b" if id_ == "k3" else "a"}
        for id_, title in TITLES.items()
    }
    shop = new_shop().create(offers)
    shop.cluster()
    ids = shop.ids()
    shop.put({"d1": offers["d1"]})
    shop.cluster("--partition-field", "category", "--rebuild")
    assert {id_ for id_, product in shop.ids().items() if product != ids[id_]} == {"k3"}
    assert shop.summary().keys() == set(shop.ids().values())


def test_an_offer_that_changes_partition_does_not_take_its_id_along(new_shop):
    shop = new_shop().create(
        {id_: {"title": title, "category": id_[0]} for id_, title in TITLES.items()}
    )
    shop.cluster("--partition-field", "category")
    ids = shop.ids()
    shop.update("k3", category="new")
    shop.delete("d1")
    assert shop.cluster("--partition-field", "category")["offers"] == 5
    assert shop.ids()["k3"] not in ids.values()
    assert shop.summary().keys() == set(shop.ids().values())


def test_ids_survive_the_loss_of_the_state(shop, engine):
    shop.cluster()
    ids = shop.ids()
    shop.put(titled({"a0": TITLES["k1"]}))
    engine.call("DELETE", index_path(state_index(shop.name)))
    shop.cluster()
    assert shop.ids() == ids | {"a0": ids["k1"]}


@pytest.mark.parametrize("leaver", ["k1", "k2", "k3"])
def test_after_the_loss_of_the_state_no_id_is_given_twice(new_shop, engine, leaver):
    shop = new_shop().create(titled(dict.fromkeys(("k1", "k2", "k3"), TITLES["k1"])))
    shop.cluster("--similarity", "dice")
    shop.put(
        {id_: shop.sources()[id_] | {"title": TOASTER} for id_ in {"k1", "k2", "k3"} - {leaver}}
    )
    engine.call("DELETE", index_path(state_index(shop.name)))
    shop.cluster("--similarity", "dice")
    assert len(shop.products()) == 2


def test_ids_follow_an_alias_to_a_freshly_loaded_index(shop, new_shop, own_name, engine):
    shop.cluster()
    live = shop.alias(own_name("live"))
    live.cluster()
    ids = live.ids()
    engine.call("DELETE", index_path(shop.name))
    new_shop("next").create(titled(TITLES | {"t1": TOASTER})).alias(live.name)
    summary = live.cluster()
    assert (summary["added"], summary["removed"]) == (1, 0)
    assert ids.items() < live.ids().items()


def test_an_index_made_anew_under_its_name_is_read_whole(new_shop, engine):
    offers = generated(400)
    shop = new_shop().create(offers)
    shop.cluster()
    engine.call("DELETE", index_path(shop.name))
    others = dict(zip(offers, generated(400, seed=1).values(), strict=True))
    shop.create(others).cluster()
    fresh = new_shop("fresh").create(others)
    fresh.cluster()
    assert shop.products() == fresh.products()


@pytest.mark.parametrize("shards", [1, 3])
def test_in_a_larger_index_every_change_is_found_by_reading_a_small_part(new_shop, proxy, shards):
    offers = generated(4000)
    ids = list(offers)
    arrivals = {id_: offers.pop(id_) for id_ in ids[-15:]}
    shop = new_shop().create(offers, settings={"number_of_shards": shards})
    shop.cluster()
    hits_read = []

    def count_hits(request):
        if request.path.startswith(f"/{shop.name}/_search?scroll"):
            status, body = proxy.forward(request)
            hits_read.append(json.loads(body)["hits"]["total"]["value"])
            return status, body
        return None

    proxy.intercept = count_hits
    chance = random.Random(shards)
    for step in range(3):
        deleted, retitled, *overwritten = chance.sample(sorted(offers), 12)
        shop.delete(deleted)
        del offers[deleted]
        shop.update(retitled, title=f"Quill Q{step}77 fountain pen")
        offers.pop(retitled)
        shop.put({id_: offers[id_] for id_ in overwritten})
        shop.put(dict(arrivals.popitem() for _ in range(5)))
        hits_read.clear()
        summary = shop.cluster("--url", proxy.url)
        counts = [summary[key] for key in ("added", "changed", "removed", "written")]
        assert counts == [5, 1, 1, 16]
        assert 16 <= sum(hits_read) < 500
    hits_read.clear()
    assert shop.cluster("--url", proxy.url)["written"] == sum(hits_read) == 0
    assert sum(product["offers"] for product in shop.summary().values()) == len(shop.ids())


def test_a_ledger_sheds_dead_rows_and_stays_right(new_shop):
    offers = generated(600)
    shop = new_shop().create(offers)
    shop.cluster()
    ids, labels = shop.ids(), shop.labels()
    gone, kept = list(offers)[:400], list(offers)[400:]
    shop.delete(*gone)

    def words(text):
        return {word.strip(string.punctuation + "–—") for word in text.casefold().split()} - {""}

    def has_lost_a_word(id_):
        left = " ".join(offers[other]["title"] for other in kept if ids[other] == ids[id_])
        return not words(labels[id_]) <= words(left)

    assert shop.cluster()["written"] == sum(map(has_lost_a_word, kept))
    before = shop.sources()
    assert shop.ids() == {id_: ids[id_] for id_ in kept}
    shop.put({id_: offers[id_] for id_ in kept} | {"twin": offers[kept[0]]})
    shop.cluster()
    after = shop.sources()
    assert after.pop("twin")["clustercar"]["id"] == before[kept[0]]["clustercar"]["id"]
    assert after == {id_: before[id_] for id_ in kept}


def test_prices_stay_in_the_summary_until_they_are_taken_away(shop):
    shop.update("d1", price=399)
    shop.cluster("--price-field", "price")
    for options in ((), ("--rebuild",)):
        shop.cluster(*options)
        assert shop.summary()[shop.ids()["d1"]]["price_min"] == 399
    shop.cluster("--price-field", "")
    assert "price_min" not in shop.summary()[shop.ids()["d1"]]
