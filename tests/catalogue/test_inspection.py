"""`explain`, `evaluate` and `tune`."""

import pytest

from tests.support.matching import match
from tests.support.shop import TITLES, TOASTER, generated, titled

ADJECTIVES = ("cordless", "electric", "quiet", "rapid", "family", "classic")


def test_a_match_is_explained_by_its_shared_terms(shop, clustercar):
    shop.cluster()
    result = clustercar.json("explain", shop.name, "k2")
    explanation = result["explanation"]
    assert result["offer"]["product"]["id"] == result["other"]["product"]["id"] == shop.ids()["k2"]
    assert "k200" in [term["term"] for term in explanation["shared"]]
    assert explanation["score"] >= explanation["epsilon"]
    assert "k200" in clustercar.run("explain", shop.name, "k2").stdout


def test_a_non_match_is_explained_by_its_conflict_and_names_the_runner_up(shop, clustercar):
    shop.put(titled({"big": "Zenta M30 256GB [/bold]"}))
    shop.cluster()
    result = clustercar.json("explain", shop.name, "big", "p1")
    explanation = result["explanation"]
    assert not explanation["same_product"]
    assert explanation["score"] < explanation["epsilon"]
    assert [(t["term"], t["other_term"]) for t in explanation["conflicting"]] == [
        ("256 gb", "128 gb")
    ]
    assert result["runner_up"]["id"] == shop.ids()["p1"]
    assert "[/bold]" in clustercar.run("explain", shop.name, "big", "p1").stdout


def test_only_what_the_last_run_saw_is_explained(shop, clustercar):
    assert "has not been clustered" in clustercar.refusal("explain", shop.name, "k1")
    shop.cluster()
    assert "not UTF-8" in clustercar.refusal("explain", shop.name, "k\udcff")
    shop.update("k1", title=TOASTER)
    assert "changed since the last run" in clustercar.refusal("explain", shop.name, "k1")
    shop.delete("k2")
    assert "has no offer 'k2'" in clustercar.refusal("explain", shop.name, "k2")


def test_a_new_title_is_matched_within_its_partition(new_shop, engine):
    shop = new_shop().create(
        {id_: {"title": title, "category": id_[0]} for id_, title in TITLES.items()}
    )
    shop.cluster("--partition-field", "category")
    assert (
        match(engine, shop.name, TITLES["k1"], partition="k")["product"]["id"] == shop.ids()["k1"]
    )
    for elsewhere in ("p", "unheard of"):
        assert match(engine, shop.name, TITLES["k1"], partition=elsewhere)["product"] is None
    with pytest.raises(ValueError, match="Name the partition"):
        match(engine, shop.name, TITLES["k1"])


@pytest.mark.parametrize("others", [0, 1100])
def test_questions_follow_an_alias_to_its_next_index(
    new_shop, own_name, engine, clustercar, others
):
    offers = titled(TITLES) | (generated(others) if others else {})
    old = new_shop("old").create(offers)
    live = old.alias(own_name("live"))
    clustercar.json("cluster", live.name, "--field", "title", "--into", own_name("copy"))
    product = match(engine, live.name, TITLES["k1"])["product"]
    # Every offer has the sequence number that it had.
    new = new_shop("new").create(offers | titled({"k2": TOASTER}))
    engine.call("DELETE", f"/{old.name}")
    new.alias(live.name)
    found = match(engine, live.name, TITLES["k1"])["product"]
    assert (found["id"], found["offers"]) == (product["id"], 2)
    assert clustercar.json("explain", live.name, "k1")["offer"]["_index"] == new.name
    assert "changed since the last run" in clustercar.refusal("explain", live.name, "k2")


def test_either_side_of_a_merge_is_matched(new_shop, engine, clustercar):
    kettles = {f"k{n}": f"Norvik K200 kettle 1.7L {word}" for n, word in enumerate(ADJECTIVES)}
    shop = new_shop().create(titled(kettles | {"t1": TOASTER}))
    shop.cluster()
    clustercar.json("merge", shop.name, "k1", "t1")
    for title in ("Toaster Brava TX-900", "Norvik kettle K200"):
        found = match(engine, shop.name, title)
        assert [(x["id"], x["joins"]) for x in found["candidates"]] == [(shop.ids()["k1"], True)]


def test_a_strict_shops_second_vague_title_stays_apart_whatever_its_id(new_shop, engine):
    listed = [(f"Brello toaster BT{n}X", shop) for n in range(1000, 1100) for shop in "ab"]
    listed.append(("Washing machine", "a"))
    offers = {str(n): {"title": x, "merchant": shop} for n, (x, shop) in enumerate(listed)}
    shop = new_shop().create(offers)
    shop.cluster("--merchant-field", "merchant")
    assert match(engine, shop.name, "Washing machine", merchant="a")["product"] is None
    shop.put(dict.fromkeys("abcdefgh", offers["200"]))
    shop.commands.json("cluster", shop.name)
    assert frozenset({"200"}) in shop.products()


def test_evaluate_gives_the_papers_f_and_the_pair_scores(new_shop, clustercar):
    truth = {"k1": "0", "k2": "0", "k3": "Phone", "p1": "phone", "p2": "phone", "d1": None}
    shop = new_shop().create({id_: {"title": TITLES[id_], "product": truth[id_]} for id_ in TITLES})
    evaluate = ("evaluate", shop.name, "--truth-field", "product")
    assert "Run `clustercar cluster` first" in clustercar.refusal(*evaluate)
    shop.cluster()
    shop.put({"new": {"title": TOASTER, "product": "toaster"}})
    assert clustercar.json(*evaluate) == pytest.approx(
        {
            "offers": 6,
            "unclustered": 1,
            "true_products": 4,
            "products": 3,
            "f": (2 * 0.8 + 0.5 + 2 + 1) / 6,
            "pair_precision": 0.5,
            "pair_recall": 1,
            "pair_f1": 2 / 3,
        }
    )
    assert "0.667" in clustercar.run(*evaluate).stdout
    assert "no such field" in clustercar.refusal("evaluate", shop.name, "--truth-field", "prodcut")


@pytest.mark.parametrize("truth", [("--truth-field", "product"), ("--identifier-field", "gtin")])
def test_tune_reads_once_writes_nothing_and_improves_on_a_poor_setting(
    new_shop, clustercar, proxy, truth
):
    shop = new_shop().create(generated(1000))
    shop.cluster("--epsilon", "0.95")
    before = shop.versions()
    tuning = clustercar.json("tune", shop.name, *truth, "--url", proxy.url)
    assert shop.versions() == before
    assert sum("_search?scroll" in request.path for request in proxy.requests) == 1
    assert tuning["default"]["epsilon"] == 0.95
    assert tuning["recommended"]["held_out"]["pair_f1"] > tuning["default"]["held_out"]["pair_f1"]
    assert "Recommended" in clustercar.run("tune", shop.name, *truth).stdout
