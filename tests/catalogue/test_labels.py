"""A label is made of words that the product's offers have now, and that its reader may see."""

import pytest

from tests.support.shop import TITLES, titled

SECRET = "Norvik K200 Kettle Prototype"
TENANTS = {
    "a1": {"title": SECRET, "merchant": "a"},
    "a2": {"title": SECRET, "merchant": "a"},
    "b1": {"title": "Kettle Norvik K200", "merchant": "b"},
    "b2": {"title": "Norvik K200 Kettle", "merchant": "b"},
    "a3": {"title": SECRET, "merchant": "a"},
}


def of_merchant(name):
    return {"filter": {"term": {"merchant": name}}}


def test_a_retitled_offer_loses_its_old_words(new_shop):
    shop = new_shop().create(titled({"x": "Brava TX900 Toaster blue"}))
    shop.cluster()
    shop.update("x", title="Brava TX900 Toaster Red")
    shop.cluster()
    assert shop.labels() == {"x": "Brava TX900 Toaster Red"}
    assert [each["clustercar"]["label"] for each in shop.summary().values()] == [shop.labels()["x"]]


@pytest.mark.parametrize("how", ["split", "delete"])
def test_the_offers_that_named_a_product_take_their_words_along(new_shop, clustercar, how):
    shop = new_shop().create(TENANTS)
    shop.cluster()
    assert shop.labels()["b1"] == SECRET
    if how == "split":
        clustercar.json("split", shop.name, "a1", "a2", "a3")
    else:
        shop.delete("a1", "a2", "a3")
        shop.cluster()
    assert "Prototype" not in shop.labels()["b1"] == shop.labels()["b2"]


def test_a_label_whose_words_remain_rewrites_nothing(new_shop):
    shop = new_shop().create(TENANTS)
    shop.cluster()
    shop.delete("a1", "b1")
    shop.put(titled({"k": TITLES["k3"]}))
    assert shop.cluster()["written"] == 1


@pytest.mark.parametrize("aliases_come", ["first", "later"])
def test_no_label_quotes_an_offer_that_an_alias_hides(new_shop, own_name, clustercar, aliases_come):
    shop = new_shop().create(TENANTS)
    if aliases_come == "later":
        shop.cluster()
    ours, theirs = (shop.alias(own_name(name), **of_merchant(name)) for name in "ba")
    for options in ((), ("--rebuild",)):
        shop.cluster(*options)
        assert len(shop.products()) == 1
        assert set(theirs.labels().values()) == {SECRET}
        (label,) = set(ours.labels().values())
        assert "Prototype" not in label
    assert "Prototype" not in clustercar.run("explain", ours.name, "b1").stdout

    shop.put({"b3": {"title": "Norvik K200", "merchant": "b"}})
    shop.update("a1", title="Norvik K200 Kettle", merchant="b")
    assert shop.cluster()["written"] == 2
    assert set(ours.labels().values()) == {label}


def test_an_offer_that_comes_into_an_alias_leaves_its_label_behind(new_shop, own_name):
    shop = new_shop().create(TENANTS | {"b1": TENANTS["b1"] | {"merchant": "a"}})
    ours, _ = (shop.alias(own_name(name), **of_merchant(name)) for name in "ba")
    shop.cluster()
    shop.update("b1", merchant="b")
    assert shop.cluster()["written"] == 1
    assert "Prototype" not in ours.labels()["b1"]


def test_one_alias_leaves_a_product_one_label(new_shop, own_name):
    shop = new_shop().create(TENANTS)
    shop.alias(own_name("b"), **of_merchant("b"))
    shop.cluster()
    (label,) = set(shop.labels().values())
    assert "Prototype" not in label


def test_behind_a_filter_that_moves_with_time_each_offer_has_its_own_label(new_shop, own_name):
    shop = new_shop().create(TENANTS, {"from": {"type": "date"}})
    shop.alias(own_name("live"), filter={"range": {"from": {"lte": "now"}}})
    assert shop.cluster()["own_labels"]
    assert shop.labels() == {id_: offer["title"] for id_, offer in TENANTS.items()}
    for options in (("--shared-labels",), ()):
        assert not shop.cluster(*options)["own_labels"]
        assert set(shop.labels().values()) == {SECRET}


def test_an_undo_brings_back_no_word_of_an_offer_that_has_gone(new_shop, clustercar):
    shop = new_shop().create(TENANTS)
    shop.cluster()
    made = clustercar.json("split", shop.name, "a1", "a2", "a3")
    shop.delete("a1", "a2", "a3")
    shop.cluster()
    clustercar.json("corrections", shop.name, "--undo", made["id"])
    assert not any("Prototype" in label for label in shop.labels().values())


def test_a_copy_is_labelled_for_the_filtered_alias_that_moves_to_it(new_shop, own_name, clustercar):
    shop, copy = new_shop().create(TENANTS), new_shop("copy")
    live = new_shop("earlier").create({}).alias(own_name("live"), **of_merchant("b"))
    options = ("--field", "title", "--into", copy.name, "--alias", live.name)
    clustercar.json("cluster", shop.name, *options)
    (label,) = set(live.labels().values())
    assert "Prototype" not in label
    assert "Prototype" not in clustercar.run("explain", live.name, "b1").stdout
