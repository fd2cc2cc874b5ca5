"""Ids through the ways in which shops replace and rearrange their indices."""

from clustercar.engine.client import index_path
from tests.support.shop import TITLES, TOASTER, filed, generated, titled

LAMP = "Lumo L77 desk lamp"


def swap(engine, alias, old, new):
    actions = [{"remove": {"index": old, "alias": alias}}, {"add": {"index": new, "alias": alias}}]
    engine.call("POST", "/_aliases", {"actions": actions})


def test_a_numbered_successor_has_the_ids_before_the_alias_is_swapped(new_shop, own_name, engine):
    today = new_shop("offers-2031-01-31").create()
    live = today.alias(own_name("live"))
    live.cluster()
    live.commands.json("merge", live.name, "p1", "d1")
    ids = live.ids()
    tomorrow = new_shop("offers-2031-02-01").create(titled(TITLES | {"t1": TOASTER}))
    tomorrow.cluster()
    assert ids.items() < (ids := tomorrow.ids()).items()
    swap(engine, live.name, today.name, tomorrow.name)
    assert live.commands.json("cluster", live.name)["written"] == 0
    assert live.ids() == ids
    assert tomorrow.own_indices() == []
    assert len(live.commands.json("corrections", live.name)["corrections"]) == 1


def test_a_namesake_with_other_offers_shares_no_id(new_shop, own_name):
    first = new_shop("shop1").create()
    first.alias(own_name("live")).cluster()
    second = new_shop("shop2").create(titled(dict.fromkeys(TITLES, LAMP) | {"k1": TITLES["k1"]}))
    second.cluster()
    assert set(first.ids().values()).isdisjoint(second.ids().values())


def test_an_index_of_any_name_takes_the_aliass_ids_and_brings_its_corrections(
    shop, new_shop, own_name, engine
):
    live = shop.alias(own_name("live"))
    live.cluster()
    ids = live.ids()
    news = {"k4": TITLES["k1"], "t1": TOASTER, "l1": LAMP}
    fresh = new_shop("fresh").create(titled(TITLES | news))
    fresh.cluster()
    fresh.commands.json("merge", fresh.name, "t1", "l1")
    own = fresh.ids()["t1"]
    swap(engine, live.name, shop.name, fresh.name)
    live.commands.json("cluster", live.name)
    assert live.ids() == ids | {"k4": ids["k1"], "t1": own, "l1": own}
    assert len(live.commands.json("corrections", live.name)["corrections"]) == 1
    assert fresh.cluster()["written"] == 0


def test_an_offer_that_a_copy_met_first_keeps_its_id_in_the_next(shop, new_shop, own_name, engine):
    live = new_shop("live")

    def copy_into(name):
        into = ("--into", own_name(name), "--alias", live.name)
        shop.commands.json("cluster", shop.name, "--field", "title", *into)

    copy_into("live1")
    for each in (live, shop):
        each.put(titled({"t1": TOASTER}))
    live.cluster()
    ids = live.ids()
    copy_into("live2")
    engine.call("DELETE", index_path(own_name("live1")))
    assert live.ids() == ids
    assert {hit["_id"] for hit in summary_hits(live)} == set(ids.values())
    assert all(own_name("live2") in hit["_index"] for hit in summary_hits(live))
    shop.commands.json("cluster", shop.name, "--into", own_name("live3"))
    swap(engine, live.name, own_name("live2"), own_name("live3"))
    live.cluster()
    assert all(own_name("live3") in hit["_index"] for hit in summary_hits(live))
    # Where the alias gets a catalogue of its own, so does the name.
    swap(engine, live.name, own_name("live3"), new_shop("other").create().name)
    live.cluster()
    assert {hit["_index"] for hit in summary_hits(live)} == {f"clustercar-products-{live.name}"}


def test_a_copy_hands_on_no_id_that_the_source_has_merged_away(new_shop, own_name):
    shop, live = new_shop().create(titled(TITLES) | generated(600)), new_shop("live")
    into = ("cluster", shop.name, "--field", "title", "--alias", live.name, "--into")
    shop.commands.json(*into, own_name("live1"))
    shop.commands.json("merge", shop.name, "k1", "p1")
    for each in (live, shop):
        each.put(titled({"p3": TITLES["p1"]}))
    live.cluster()
    shop.commands.json(*into, own_name("live2"))
    assert live.ids()["p3"] == live.ids()["p1"]


def summary_hits(shop):
    route = index_path(f"clustercar-products-{shop.name}", "_search")
    return shop.engine.call("POST", route, {})["hits"]["hits"]


def test_the_ids_of_a_renamed_category_resolve(new_shop, clustercar):
    shop = new_shop().create(filed(TITLES, "Home"))
    shop.cluster("--partition-field", "category")
    before = shop.ids()
    shop.put(filed(TITLES, "Home & Garden"))
    shop.cluster("--partition-field", "category")
    for id_, product in before.items():
        assert clustercar.json("resolve", shop.name, product)["id"] == shop.ids()[id_]


def test_an_ended_product_does_not_resolve_to_what_reuses_its_offers_id(new_shop, clustercar):
    shop = new_shop().create(filed(TITLES, "Home"))
    shop.cluster("--partition-field", "category")
    before = shop.ids()
    shop.delete("p1", "p2")
    for id_ in ("d1", "p1"):
        shop.put(filed({id_: TITLES["k1"]}, "Home"))
        shop.cluster("--partition-field", "category")
        assert "none that took it over" in clustercar.refusal("resolve", shop.name, before[id_])
