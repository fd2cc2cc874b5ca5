from dataclasses import replace

import pytest

from clustercar.catalogue.state.corrections import load_corrections
from clustercar.catalogue.state.formats import CatalogueStore
from tests.support.shop import PRODUCTS, TITLES, TOASTER, titled


@pytest.fixture
def shop(shop):
    shop.cluster()
    return shop


def test_a_split_takes_effect_at_once_and_binds_later_runs(shop, clustercar):
    before = shop.ids()
    outcome = clustercar.json("split", shop.name, "k2")
    after = shop.ids()
    assert outcome["products"] == [after["k2"]]
    assert {id_ for id_ in after if after[id_] != before[id_]} == {"k2"}
    assert shop.summary()[after["k1"]]["offers"] == 2
    shop.update("k2", title=TITLES["k1"])
    for options in ((), ("--rebuild",)):
        shop.cluster(*options)
        assert shop.ids() == after


def test_a_merge_keeps_the_first_id_and_the_other_resolves_to_it(shop, clustercar):
    before = shop.ids()
    clustercar.json("merge", shop.name, "d1", before["p1"])
    for options in ((), ("--rebuild",)):
        ids = shop.ids()
        assert ids["p1"] == ids["p2"] == ids["d1"] == before["d1"]
        assert len({shop.sources()[id_]["clustercar"]["label"] for id_ in ("p1", "d1")}) == 1
        assert shop.summary().keys() == set(ids.values())
        shop.cluster(*options)
    assert shop.ids() == ids
    resolved = clustercar.json("resolve", shop.name, before["p1"])
    assert (resolved["id"], resolved["offers"], resolved["moved"]) == (before["d1"], 3, True)


def test_a_merge_lets_go_of_an_offer_that_becomes_something_else(shop, clustercar):
    clustercar.json("merge", shop.name, "d1", "p1")
    shop.update("p2", title=TITLES["k1"])
    shop.cluster()
    assert shop.ids()["p2"] == shop.ids()["k1"] != shop.ids()["p1"]


@pytest.mark.parametrize(
    "correction", [("merge", "k1", "p1"), ("split", "k2"), ("split", "k1", "k3")]
)
def test_an_undo_restores_ids_labels_and_scores(shop, clustercar, correction):
    before, summary = shop.sources(), shop.summary()
    made = clustercar.json(correction[0], shop.name, *correction[1:])
    (listed,) = clustercar.json("corrections", shop.name)["corrections"]
    assert (listed["id"], listed["kind"]) == (made["id"], correction[0])
    assert {offer["_id"] for offer in listed["offers"]} == set(correction[1:])
    assert made["id"] in clustercar.run("corrections", shop.name).stdout

    clustercar.json("corrections", shop.name, "--undo", made["id"])
    assert (shop.sources(), shop.summary()) == (before, summary)
    assert clustercar.json("corrections", shop.name) == {"corrections": []}
    shop.cluster("--rebuild")
    assert shop.sources() == before
    assert "no correction" in clustercar.refusal("corrections", shop.name, "--undo", made["id"])


def test_the_later_of_two_corrections_wins_and_newcomers_stay_put(shop, clustercar):
    clustercar.json("merge", shop.name, "k1", "d1")
    clustercar.json("split", shop.name, "d1")
    shop.put(titled({"d2": TITLES["d1"]}))
    shop.cluster()
    expected = PRODUCTS - {frozenset({"d1"})} | {frozenset({"d1", "d2"})}
    shop.put(titled({"t1": TOASTER}))
    assert shop.cluster()["written"] == 1
    shop.cluster("--rebuild")
    assert shop.products() == expected | {frozenset({"t1"})}

    clustercar.json("merge", shop.name, "k1", "d1")
    shop.cluster("--rebuild")
    assert shop.ids()["k1"] == shop.ids()["d1"]


def test_an_undone_merge_is_not_redone_by_one_that_built_on_it(shop, clustercar):
    first = clustercar.json("merge", shop.name, "k1", "p1")
    clustercar.json("merge", shop.name, "d1", "k1")
    clustercar.json("corrections", shop.name, "--undo", first["id"])
    expected = {frozenset({"k1", "k2", "k3", "d1"}), frozenset({"p1", "p2"})}
    assert shop.products() == expected
    shop.cluster("--rebuild")
    assert shop.products() == expected


def test_a_merged_offer_that_is_retitled_drags_no_other_product_along(shop, clustercar):
    clustercar.json("merge", shop.name, "k1", "d1")
    ids = shop.ids()
    shop.update("d1", title=TITLES["p1"])
    for options in ((), ("--rebuild",)):
        shop.cluster(*options)
        assert shop.ids() == ids


def test_a_rebuild_leaves_corrected_products_as_they_are(shop, clustercar):
    clustercar.json("split", shop.name, "k3")
    shop.put(titled({"k4": TITLES["k3"], "k5": TITLES["k3"]}))
    shop.cluster()
    clustercar.json("merge", shop.name, "p1", "k3")
    ids = shop.ids()
    shop.cluster("--rebuild")
    assert shop.ids() == ids
    assert ids["k3"] == ids["p1"] != ids["k1"]


def test_a_split_outlives_the_offers_that_were_left(shop, clustercar):
    clustercar.json("split", shop.name, "k3")
    shop.put(titled({"k4": TITLES["k1"], "k5": TITLES["k2"]}))
    shop.cluster()
    shop.delete("k1", "k2")
    ids = shop.ids()
    shop.update("k3", title=TITLES["k1"])
    for options in ((), ("--rebuild",)):
        shop.cluster(*options)
        assert shop.ids() == ids


def test_undoing_one_split_leaves_another_and_an_offer_that_moved_on(shop, clustercar):
    shop.put(titled({"k4": TITLES["k1"]}))
    shop.cluster()
    first = clustercar.json("split", shop.name, "k3")
    clustercar.json("split", shop.name, "k2")
    shop.update("k4", title=TITLES["p1"])
    shop.cluster()
    ids = shop.ids()
    clustercar.json("corrections", shop.name, "--undo", first["id"])
    assert shop.ids() == ids | {"k3": ids["k1"]}


def test_a_merge_holds_when_its_offers_go_away_and_come_back(shop, clustercar):
    clustercar.json("merge", shop.name, "p1", "d1")
    ids = shop.ids()
    shop.delete("p1", "p2", "d1")
    shop.cluster()
    for id_ in ("d1", "p2", "p1"):
        shop.put(titled({id_: TITLES[id_]}))
        shop.cluster()
    assert shop.ids() == ids


@pytest.mark.parametrize(
    ("correction", "cause"),
    [
        (("merge", "k1", "k2"), "one product already"),
        (("merge", "k1", "nobody"), "no offer 'nobody'"),
        (("merge", "k1", "t1"), "since the last run"),
        (("split", "d1"), "whole product"),
        (("split", "k1", "p1"), "different products"),
    ],
)
def test_a_correction_that_makes_no_sense_is_refused(shop, clustercar, correction, cause):
    shop.put(titled({"t1": TOASTER}))
    assert cause in clustercar.refusal(correction[0], shop.name, *correction[1:])
    assert clustercar.json("corrections", shop.name) == {"corrections": []}


def test_partitions_are_never_merged(new_shop, clustercar):
    shop = new_shop("parts").create({id_: {"title": TOASTER, "category": id_} for id_ in "ab"})
    shop.cluster("--partition-field", "category")
    assert "partition field" in clustercar.refusal("merge", shop.name, "a", "b")


def test_an_id_that_two_indices_share_is_named_with_its_index(new_shop, own_name, clustercar):
    first, second = (new_shop(name).create(titled({"1": TOASTER})) for name in "ab")
    first.alias(own_name("both"))
    both = second.alias(own_name("both"))
    both.cluster()
    assert "with its index" in clustercar.refusal("split", both.name, "1")
    clustercar.json("split", both.name, f"{second.name}/1")
    assert first.ids() != second.ids()


@pytest.mark.parametrize(
    "steps",
    [
        [("merge", "k1", "p1"), ("split", "p2")],
        [("split", "k2"), ("split", "k3")],
        [("split", "k2", "k3"), ("split", "k3")],
        [("split", "k2"), ("merge", "d1", "k2")],
        [("split", "k2"), ("merge", "k2", "d1"), ("merge", "p1", "k1")],
    ],
)
def test_undoing_from_the_newest_passes_through_every_earlier_state(shop, clustercar, steps):
    history = [
        (shop.sources(), clustercar.json(kind, shop.name, *ids)["id"]) for kind, *ids in steps
    ]
    for before, correction in reversed(history):
        assert clustercar.json("corrections", shop.name, "--undo", correction)["written"]
        assert shop.sources() == before


def test_two_splits_can_be_undone_oldest_first(shop, clustercar):
    before = shop.ids()
    for made in [clustercar.json("split", shop.name, id_) for id_ in ("k1", "k2")]:
        clustercar.json("corrections", shop.name, "--undo", made["id"])
        assert shop.ids()["k1"] == before["k1"]
    assert shop.ids() == before


@pytest.mark.parametrize(
    "steps",
    [
        [("split", "k2"), ("merge", "d1", "k2")],
        [("merge", "k1", "d1"), ("split", "d1")],
        [("merge", "d1", "p1"), ("split", "d1")],
        [("merge", "k1", "p1"), ("merge", "d1", "p1")],
    ],
)
def test_an_undo_that_a_later_correction_prevents_is_refused_and_stays_listed(
    shop, clustercar, steps
):
    first, later = (clustercar.json(kind, shop.name, *ids)["id"] for kind, *ids in steps)
    before = shop.sources()
    assert later in clustercar.refusal("corrections", shop.name, "--undo", first)
    listed = clustercar.json("corrections", shop.name)["corrections"]
    assert ([each["id"] for each in listed], shop.sources()) == ([first, later], before)


def test_an_offer_whose_title_has_just_changed_is_split_off_at_once(shop, clustercar):
    shop.update("k2", title="Norvik K200 kettle")
    assert clustercar.json("split", shop.name, "k2")["written"]
    ids = shop.ids()
    assert ids["k2"] != ids["k1"]
    assert shop.cluster()["changed"] == 1
    assert shop.ids() == ids
    assert shop.labels()["k2"] == "Norvik K200 Kettle"


def test_undoing_a_merge_takes_along_the_offers_that_came_since(shop, clustercar):
    made = clustercar.json("merge", shop.name, "k1", "p1")
    shop.put(titled({"p3": TITLES["p1"], "k4": TITLES["k1"]}))
    shop.cluster()
    clustercar.json("corrections", shop.name, "--undo", made["id"])
    ids = shop.ids()
    assert ids["p3"] == ids["p1"] != ids["k1"] == ids["k4"]


def test_undoing_a_split_drags_no_other_product_along(shop, clustercar):
    made = clustercar.json("split", shop.name, "k2")
    shop.update("k2", title=TITLES["p1"])
    shop.cluster()
    before = shop.ids()
    clustercar.json("corrections", shop.name, "--undo", made["id"])
    assert shop.ids() == before


def test_an_undo_reaches_offers_that_are_out_of_stock(shop, clustercar):
    before, made = shop.ids(), clustercar.json("merge", shop.name, "k1", "p1")
    shop.delete("p1", "p2")
    shop.cluster()
    clustercar.json("corrections", shop.name, "--undo", made["id"])
    shop.put(titled({id_: TITLES[id_] for id_ in ("p1", "p2")}))
    shop.cluster()
    assert shop.ids() == before


def test_an_offer_that_was_away_throughout_a_merge_returns_to_its_own_product(shop, clustercar):
    before = shop.ids()
    shop.delete("p2")
    shop.cluster()
    made = clustercar.json("merge", shop.name, "k1", "p1")
    clustercar.json("corrections", shop.name, "--undo", made["id"])
    shop.put(titled({"p2": TITLES["p2"]}))
    shop.cluster()
    assert shop.ids() == before


@pytest.mark.parametrize("correction", [("merge", "d1", "k2"), ("split", "k2")])
def test_an_offer_that_gets_an_earlier_title_back_stays_corrected(shop, clustercar, correction):
    shop.update("k2", title=TITLES["k1"] if correction[0] == "split" else TOASTER)
    shop.cluster()
    clustercar.json(correction[0], shop.name, *correction[1:])
    corrected = shop.ids()
    shop.update("k2", title=TITLES["k2"])
    shop.cluster()
    assert shop.ids() == corrected


def test_an_offer_that_matches_one_side_of_a_merge_joins_the_product(shop, clustercar):
    clustercar.json("merge", shop.name, "k1", "p1")
    clustercar.json("merge", shop.name, "k1", "d1")
    shop.put(titled({"p2": "Zenta M30 128GB boxed", "d2": "Orla DW450 dishwasher sealed"}))
    shop.cluster()
    assert len(shop.products()) == 1


def test_over_ten_thousand_corrected_offers_are_listed(shop, own_name, clustercar, engine):
    clustercar.json("split", shop.name, "k2")
    store = CatalogueStore(engine, shop.name)
    (real,) = load_corrections(store)
    for number in range(110):
        moved = [replace(real.moved[0], id=f"{number}-{offer}") for offer in range(100)]
        replace(real, id=str(number), sequence=2 + number, moved=moved).save(store)
    kettles = shop.alias(own_name("kettles"), filter={"match": {"title": "kettle"}})
    assert len(clustercar.json("corrections", shop.name)["corrections"]) == 111
    assert len(clustercar.json("corrections", kettles.name)["corrections"]) == 1
