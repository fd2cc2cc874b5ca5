"""Attributes, further fields, rules and a field's own analyzer, through the commands."""

import pytest

from tests.offers.kinds import KINDS
from tests.support.matching import match

WASHER, GTIN = "Norvik W240 washing machine", "4006381333931"
KEYWORDS = {name: {"type": "keyword"} for name in ("mpn", "size", "currency", "case")}
RULES = """
[[rule]]
name = "seating"
synonyms = ["settee", "day bed"]

[[rule]]
name = "phone colours"
category = "Phones"
must_agree = ["colour"]

[[rule]]
category = "Cameras"
need_not_agree = ["colour"]
"""


def sets(*products):
    return {frozenset(each.split()) for each in products}


def test_no_kind_of_case_is_lost_to_the_standard_analyzer(new_shop):
    documents = {
        f"{name}/{product}/{number}": {"title": title, "case": name}
        for name, products in KINDS.items()
        for product, titles in enumerate(products)
        for number, title in enumerate(titles)
    }
    shop = new_shop().create(documents, KEYWORDS | {"title": {"type": "text"}})
    shop.cluster("--partition-field", "case")
    truth = {id_: id_.rpartition("/")[0] for id_ in documents}
    assert shop.products() == {frozenset(i for i in truth if truth[i] == t) for t in truth.values()}


def test_every_field_is_evidence_in_a_run_a_later_run_and_a_match(new_shop, engine):
    documents = {
        "w1": {"title": WASHER, "price": 399, "currency": "EUR"},
        "w2": {"title": f"{WASHER} white", "price": 52_000, "currency": "JPY"},
        "drawer": {"title": f"{WASHER} drawer", "price": 12.99, "currency": "eur"},
        "d1": {"title": "Cordless drill 18V", "brand": "Torvekk", "text": "A drill."},
        "d2": {"title": "Cordless drill 18V", "brand": "Makorra"},
        "k1": {"title": "Norvik kettle", "gtin": f"{GTIN}, 036000291452", "mpn": "NK-88421"},
        "k2": {"title": "Bouilloire", "gtin": ["0036000291452"]},
        "k3": {"title": "Norvik Wasserkocher", "mpn": "nk88421"},
        "s1": {"title": "Dorran wool socks", "size": "XL"},
        "s2": {"title": "Dorran wool socks", "size": "M"},
    }
    shop = new_shop().create(documents, KEYWORDS | {"text": {"type": "text"}})
    named = {"price": "price", "currency": "currency", "brand": "brand", "description": "text"}
    options = [each for role, field in named.items() for each in (f"--{role}-field", field)]
    options += [
        "--identifier-field",
        "gtin",
        "--identifier-field",
        "mpn",
        "--attribute-field",
        "size",
    ]
    shop.cluster(*options)
    assert shop.products() == sets("w1 w2", "drawer", "d1", "d2", "k1 k2 k3", "s1", "s2")
    for id_, other, reason in (("w1", "drawer", "conflict in price"), ("s1", "s2", "field size")):
        assert (
            reason in shop.commands.json("explain", shop.name, id_, other)["explanation"]["reason"]
        )
    found = match(engine, shop.name, "Dorran wool socks", attributes={"size": "m"})
    assert found["product"]["id"] == shop.ids()["s2"]

    shop.update("d2", brand="Torvekk")
    shop.put({"s3": {"title": "Dorran socks, wool", "size": "xl"}})
    shop.commands.json("cluster", shop.name)
    assert shop.products() >= sets("s1 s3", "s2")
    assert shop.commands.json("cluster", shop.name, "--rebuild")["products"] == 6
    shop.commands.json("cluster", shop.name, "--attribute-field", "", "--rebuild")
    assert shop.commands.json("cluster", shop.name)["products"] == 5


def test_rules_are_stored_and_named_by_explain(new_shop, tmp_path):
    titles = ["Hemlund settee 200 cm", "Hemlund day bed 200 cm"]
    titles += [
        f"Zenta {code} {colour}" for code in ("M30", "C770") for colour in ("black", "white")
    ]
    categories = ["Sofas", "Sofas", "Phones", "Phones", "Cameras", "Cameras"]
    shop = new_shop().create(
        {
            i: {"title": t, "category": c}
            for i, t, c in zip("abcdef", titles, categories, strict=True)
        }
    )
    (file := tmp_path / "rules.toml").write_text(RULES)
    assert "--category-field" in shop.refusal("--rules", file)
    shop.cluster("--rules", file, "--category-field", "category")
    assert shop.products() == sets("a b", "c", "d", "e f")
    assert (
        "Under seating, 'day bed' means 'settee'"
        in shop.commands.run("explain", shop.name, "a").stdout
    )
    assert (
        "phone colours"
        in shop.commands.json("explain", shop.name, "c", "d")["explanation"]["reason"]
    )

    file.write_text("")
    assert "the rules were others" in shop.commands.refusal("cluster", shop.name, "--rules", file)
    shop.put({"g": {"title": "Zenta M30 red", "category": "Phones"}})
    assert shop.commands.json("cluster", shop.name)["products"] == 5
    shop.commands.json("cluster", shop.name, "--rules", file, "--rebuild")
    assert shop.commands.json("explain", shop.name, "c", "d")["explanation"]["rules"] == []


@pytest.mark.modules
def test_a_fields_own_analyzer_gives_the_terms_and_loses_no_attribute(new_shop):
    synonyms = {"type": "synonym", "synonyms": ["settee => sofa"]}
    analyzer = {"tokenizer": "standard", "filter": ["lowercase", "ours", "porter_stem"]}
    analysis = {"filter": {"ours": synonyms}, "analyzer": {"shop": analyzer}}
    titles = ["Hemlund settee 200 cm", "Hemlund sofa 200 cm", "Hemlund sofa 200 cm refurbished"]
    titles += ["Zenta Nova S9 64GB", "Zenta Nova S9+ 64GB", "men's Alpi coat", "women's Alpi coat"]
    shop = new_shop().create(
        {id_: {"title": title, "brand": "x"} for id_, title in zip("abcdefg", titles, strict=True)},
        {"title": {"type": "text", "analyzer": "shop"}},
        settings={"analysis": analysis},
    )
    assert shop.cluster()["products"] == 7
    shop.cluster("--own-analyzer", "--rebuild")
    assert shop.products() == sets("a b", *"cdefg")
    assert match(shop.engine, shop.name, "hemlund settees 200cm")["candidates"]
    wrong = ("cluster", shop.name, "--field", "brand", "--own-analyzer", "--dry-run")
    assert "needs a text field" in shop.commands.refusal(*wrong)


def test_an_offer_that_returns_brings_no_second_gtin_into_a_product(new_shop):
    away = {"a": {"title": WASHER, "gtin": GTIN}}
    shop = new_shop().create(away | {"b": {"title": f"{WASHER} white"}})
    shop.cluster("--identifier-field", "gtin")
    shop.delete("a")
    shop.cluster("--identifier-field", "gtin")
    for documents in ({"c": {"title": WASHER, "gtin": "036000291452"}}, away):
        shop.put(documents)
        shop.cluster("--identifier-field", "gtin")
    assert shop.products() == sets("a", "b c")
