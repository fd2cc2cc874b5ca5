"""`cluster --master`."""

import pytest

from tests.support.matching import match
from tests.support.shop import TITLES, TOASTER, filed, generated, titled

KNOWN = {"KETTLE-1": "Norvik K200 Kettle, 1.7 l", "TOASTER/9": TOASTER}


@pytest.fixture
def master(new_shop):
    return new_shop("master").create(titled(KNOWN))


def test_offers_get_a_known_products_id_and_name_or_form_a_new_one(shop, master):
    before = master.versions()
    summary = shop.cluster("--master", master.name)
    assert (summary["offers"], summary["products"]) == (6, 3)
    assert {shop.ids()[id_] for id_ in ("k1", "k2", "k3")} == {"KETTLE-1"}
    assert (
        shop.labels()["k2"]
        == shop.summary()["KETTLE-1"]["clustercar"]["label"]
        == KNOWN["KETTLE-1"]
    )
    assert shop.ids()["p1"] == shop.ids()["p2"] not in KNOWN
    assert match(shop.engine, shop.name, TOASTER)["product"]["id"] == "TOASTER/9"
    assert shop.commands.json("explain", shop.name, "k2")["offer"]["product"]["id"] == "KETTLE-1"

    shop.put(titled({"t1": f"{TOASTER} steel"}))
    assert shop.cluster()["written"] == 1
    assert shop.ids()["t1"] == "TOASTER/9"
    assert shop.cluster("--rebuild")["moved"] == 0
    assert master.versions() == before


def test_known_products_never_merge(shop, master, clustercar):
    master.put(titled({"KETTLE-2": KNOWN["KETTLE-1"], "DISH": TITLES["d1"]}))
    shop.cluster("--master", master.name)
    kettle = shop.ids()["k1"]
    assert kettle in ("KETTLE-1", "KETTLE-2")
    assert "never merge" in clustercar.refusal("merge", shop.name, "k1", "d1")
    clustercar.json("merge", shop.name, "p1", "DISH")
    shop.cluster("--rebuild")
    assert [shop.ids()[id_] for id_ in ("p1", "p2", "d1")] == ["DISH"] * 3


def test_a_known_products_only_offer_can_be_split_off_and_put_back(shop, master, clustercar):
    master.put(titled({"DISH": TITLES["d1"]}))
    shop.cluster("--master", master.name)
    split = clustercar.json("split", shop.name, "d1")
    shop.cluster("--rebuild")
    assert shop.ids()["d1"] != "DISH"
    assert "DISH" not in shop.summary()
    clustercar.json("corrections", shop.name, "--undo", split["id"])
    assert shop.ids()["d1"] == "DISH"


def test_a_master_that_comes_later_takes_over_and_one_that_goes_lets_go(shop, master, clustercar):
    shop.cluster()
    ids = shop.ids()
    assert shop.cluster("--master", master.name)["written"] == 3
    assert clustercar.json("resolve", shop.name, ids["k1"])["id"] == "KETTLE-1"

    master.put(titled({"PHONE": "Zenta M30 (128 GB)", "KETTLE-1": "Norvik K200"}))
    shop.cluster()
    assert clustercar.json("resolve", shop.name, ids["p1"])["id"] == "PHONE"
    assert shop.labels()["k3"] == "Norvik K200"
    assert shop.ids()["d1"] == ids["d1"]

    master.delete("PHONE")
    shop.cluster()
    assert shop.ids()["p1"] == shop.ids()["p2"] != "PHONE"
    assert clustercar.json("resolve", shop.name, "PHONE")["id"] == shop.ids()["p1"]
    shop.cluster("--master", "")
    assert set(shop.summary()) == set(shop.ids().values())
    assert "KETTLE-1" not in shop.summary()


def test_offers_that_were_away_meet_the_masters_of_today(shop, master):
    master.put(titled({"PHONE": TITLES["p1"]}))
    shop.cluster("--master", master.name)
    for known, offers in (("KETTLE-1", ("k1", "k2", "k3")), ("PHONE", ("p1", "p2"))):
        master.delete(known)
        shop.delete(*offers)
        shop.cluster()
    shop.put(titled(TITLES))
    shop.cluster()
    assert len(shop.products()) == 3

    shop.delete("p1", "p2")
    shop.cluster()
    master.put(titled({"PHONE": TITLES["p1"]}))
    shop.cluster()
    shop.put(titled(TITLES))
    shop.cluster()
    assert shop.ids()["p2"] == "PHONE"


def test_a_known_product_that_changes_category_keeps_its_summary(new_shop):
    kettles = {id_: title for id_, title in TITLES.items() if id_[0] == "k"}
    master, shop = (
        new_shop("master").create(filed(KNOWN, "a")),
        new_shop().create(filed(TITLES, "b")),
    )
    for category in "aba":
        master.put(filed(KNOWN, category))
        shop.put(filed(kettles, category))
        shop.cluster("--partition-field", "category", "--master", master.name)
        assert shop.summary()["KETTLE-1"]["partition"] == category


def test_a_large_catalogue_finds_a_known_product_that_has_no_offer_yet(new_shop, master):
    shop = new_shop().create(generated(1100))
    shop.cluster("--master", master.name)
    for id_ in ("t1", "t2"):
        shop.put(titled({id_: TOASTER}))
        assert shop.cluster()["written"] == 1
    assert shop.summary()["TOASTER/9"]["offers"] == 2


@pytest.mark.parametrize("are_copies", [False, True])
def test_a_masters_shop_counts_unless_the_masters_are_copies_of_its_offers(new_shop, are_copies):
    def listed(pattern, shop):
        return {f"{n}": {"title": pattern.format(n), "merchant": shop} for n in range(400, 440)}

    ours = {"title": "Orla free standing dishwasher", "merchant": "north"}
    theirs = {"title": "Orla DW450 free standing dishwasher", "merchant": "south"}
    known = listed("Norvik KX{} kettle", "north")
    offers = {f"south{id_}": each for id_, each in listed("Kettle KX{}", "south").items()}
    shop = new_shop().create(offers | {"new": ours} | (known if are_copies else {}))
    master = new_shop("master").create(known | {"ours": ours, "theirs": theirs})
    shop.cluster("--merchant-field", "merchant", "--master", master.name)
    assert shop.ids()["south400"] == "400"
    assert shop.ids()["new"] == ("ours" if are_copies else "theirs")


def test_an_unfit_master_is_refused_before_any_write(shop, engine, own_name):
    assert "no index" in shop.refusal("--master", own_name("nothing"))
    assert "another index" in shop.refusal("--master", shop.name)
    engine.call(
        "PUT", f"/{own_name('bare')}", {"mappings": {"properties": {"name": {"type": "text"}}}}
    )
    assert "no such field" in shop.refusal("--master", own_name("bare"))
    assert shop.own_indices() == []
