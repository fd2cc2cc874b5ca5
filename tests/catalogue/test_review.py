"""`clustercar review`, and what a catalogue learns."""

import csv
import pickle
import random

import numpy as np
import pytest

from clustercar.catalogue.state.reviews import Judged, Review, Verdict
from clustercar.evaluation.metrics import scores
from clustercar.jobs.changes.keys import stable_hash
from tests.offers import references
from tests.offers.catalogues import fashion, gtin
from tests.support.shop import PRODUCTS, TITLES, generated, titled


@pytest.fixture
def shop(shop):
    shop.cluster()
    return shop


@pytest.fixture
def judge(clustercar, tmp_path):
    def run(shop, *rows):
        (file := tmp_path / "verdicts.csv").write_text("\n".join(["id,other_id,verdict", *rows]))
        return clustercar.json("review", shop.name, "--import", file)

    return run


def clothes(identified=False):
    return {
        f"c{row}": {
            "title": title,
            "product": product,
            "gtin": gtin(product) if identified and row % 3 == 0 else None,
        }
        for row, (title, product) in enumerate(zip(*fashion(300), strict=True))
    }


def pair_f1(shop):
    sources = shop.sources().values()
    return scores(
        [each["product"] for each in sources], [each["clustercar"]["id"] for each in sources]
    ).pair_f1


def rows_of(file):
    with file.open(encoding="utf-8", newline="") as text:
        return list(csv.DictReader(text))


def test_verdicts_take_effect_at_once_and_bind_later_runs(shop, judge):
    before = shop.ids()
    judge(shop, "p1,d1,same", "k1,k2,different")
    after = shop.ids()
    assert after["p1"] == after["p2"] == after["d1"] == before["p1"]
    assert after["k1"] != after["k2"] and before["k1"] in (after["k1"], after["k2"])
    assert shop.summary().keys() == set(after.values())
    shop.update("k2", title=TITLES["k1"])
    shop.update("d1", title=TITLES["k1"])
    for options in ((), ("--rebuild",)):
        shop.cluster(*options)
        ids = shop.ids()
        assert ids["k1"] != ids["k2"] and ids["p1"] == ids["d1"] == before["p1"] != ids["k3"]


@pytest.mark.parametrize("row", ["p1,d1,same", "k1,k2,different", "k1,k2,same"])
@pytest.mark.parametrize("by", ["id", "review"])
def test_a_verdict_is_listed_and_its_undo_restores_the_ids(shop, judge, clustercar, row, by):
    before = shop.ids()
    judge(shop, row)
    (listed,) = clustercar.json("corrections", shop.name)["corrections"]
    assert [*(offer["_id"] for offer in listed["offers"]), listed["verdict"]] == row.split(",")
    assert listed["id"] in clustercar.run("corrections", shop.name).stdout
    assert "is undone" in clustercar.run("corrections", shop.name, "--undo", listed[by]).stdout
    assert (shop.ids(), shop.summary().keys()) == (before, set(before.values()))
    assert not shop.cluster()["learning"]["from_verdicts"]
    assert "no correction" in clustercar.refusal("corrections", shop.name, "--undo", listed[by])


def test_verdicts_that_are_undone_newest_first_leave_no_trace(new_shop, judge, clustercar):
    shop, chance, steps = new_shop().create(clothes()), random.Random(0), []
    shop.cluster()
    for pair in clustercar.json("review", shop.name, "--count", "8")["pairs"]:
        row = f"{pair['id']},{pair['other_id']},{chance.choice(['same', 'different'])}"
        steps.append((shop.ids(), judge(shop, row)["id"]))
    assert shop.ids() != steps[0][0]
    for before, review in reversed(steps):
        clustercar.json("corrections", shop.name, "--undo", review)
        assert shop.ids() == before
    assert shop.summary().keys() == set(before.values())


def test_a_verdict_that_kept_an_undone_join_parts_it_with_its_own_undo(shop, judge, clustercar):
    for review in [judge(shop, "p1,d1,same"), judge(shop, "p2,d1,same")]:
        assert shop.ids()["p2"] == shop.ids()["d1"]
        clustercar.json("corrections", shop.name, "--undo", review["id"])
    assert shop.products() == PRODUCTS


def test_the_later_of_a_verdict_and_a_correction_wins(shop, judge, clustercar):
    judge(shop, "p1,d1,same")
    split = clustercar.json("split", shop.name, "d1")
    shop.cluster("--rebuild")
    assert shop.products() == PRODUCTS
    clustercar.json("corrections", shop.name, "--undo", split["id"])
    clustercar.json("merge", shop.name, "k1", "p1")
    assert judge(shop, "d1,p1,different")["overruled"] == 1
    for options in ((), ("--rebuild",)):
        shop.cluster(*options)
        ids = shop.ids()
        assert ids["k1"] == ids["p1"] != ids["d1"]


@pytest.mark.parametrize("seed", range(3))
def test_contradicting_verdicts_hold_as_the_later_say(new_shop, judge, seed):
    shop, chance, given = new_shop().create(offers := generated(60, seed)), random.Random(seed), []
    shop.cluster()
    some = chance.sample(list(offers), 12)
    for step in range(4):
        batch = [(*chance.sample(some, 2), chance.random() < 0.5) for _ in range(6)]
        judge(shop, *(f"{a},{b},{'same' if same else 'different'}" for a, b, same in batch))
        given += batch
        if step % 2:
            shop.update(chance.choice(some), title=offers[chance.choice(some)]["title"])
            shop.cluster(*["--rebuild"] * (step == 3))
        ids = shop.ids()
        for (a, b, same), holds in zip(given, references.in_force(given), strict=True):
            assert not holds or (ids[a] == ids[b]) == same
        assert shop.summary().keys() == set(ids.values())


def test_reviews_teach_and_a_dry_run_shows_what_a_rebuild_would_move(
    new_shop, judge, clustercar, tmp_path
):
    shop, file, asked = new_shop().create(offers := clothes()), tmp_path / "pairs.csv", set()
    shop.cluster()
    untaught = pair_f1(shop)
    for _ in range(3):
        clustercar.json("review", shop.name, "--export", file)
        pairs = [(row["id"], row["other_id"]) for row in rows_of(file)]
        assert len(pairs) == 40 and not asked & set(map(frozenset, pairs))
        asked |= set(map(frozenset, pairs))
        judge(shop, *(f"{a},{b},{offers[a]['product'] == offers[b]['product']}" for a, b in pairs))
    before, preview = shop.ids(), shop.cluster("--rebuild", "--dry-run")
    assert "Would join" in clustercar.run(*shop.arguments("--rebuild", "--dry-run")).stdout
    assert shop.ids() == before
    assert shop.cluster("--rebuild")["learning"]["from_verdicts"]
    assert preview["moved"] == sum(id_ != before[name] for name, id_ in shop.ids().items()) > 0
    assert pair_f1(shop) > untaught + 0.2


def test_identifiers_teach_by_themselves_and_new_offers_meet_that_model(new_shop, clustercar):
    offers = clothes(identified=True)
    late = {id_: offers.pop(id_) for id_ in list(offers)[1::12]}
    shop = new_shop().create(offers)
    learning = shop.cluster("--identifier-field", "gtin")["learning"]
    assert learning["from_identifiers"] and min(learning["precision"], learning["recall"]) > 0.8
    shop.put(late)
    assert "has learnt" in clustercar.run("cluster", shop.name).stdout
    ids, home = shop.ids(), {offer["product"]: id_ for id_, offer in offers.items()}
    joined = [ids[id_] == ids.get(home.get(offer["product"])) for id_, offer in late.items()]
    assert sum(joined) > 0.9 * len(late)


def test_a_file_as_a_spreadsheet_saves_it(new_shop, clustercar, tmp_path):
    shop = new_shop().create(titled({"007": TITLES["k1"], "=1": TITLES["p1"], "d1": TITLES["d1"]}))
    shop.cluster()
    text = "Kettles, checked\r\n\r\nVerdict;ID;Other ID;Note\r\n"
    text += " Same ;7;'=1;ü\r\n;;;\r\n;d1;7;unsure\r\n"
    (file := tmp_path / "saved.csv").write_bytes(text.encode("utf-8-sig"))
    assert clustercar.json("review", shop.name, "--import", file)["verdicts"] == 1
    assert shop.products() == {frozenset({"007", "=1"}), frozenset({"d1"})}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("k1,zz,same", "line 3: .* has no offer 'zz'"),
        ("k1,k2,maybe", "line 3: the verdict 'maybe'"),
        ("k1,,same", "lacks its other_id"),
        ("k1,k1,different", "cannot differ from itself"),
    ],
)
def test_a_file_with_a_bad_row_changes_nothing(shop, judge, clustercar, row, cause):
    with pytest.raises(AssertionError, match=cause):
        judge(shop, "p1,d1,same", row)
    assert shop.products() == PRODUCTS
    assert clustercar.json("corrections", shop.name) == {"corrections": []}


def test_partitions_are_judged_in_one_file_and_never_joined(new_shop, judge):
    offers = {id_: {"title": title, "category": id_[0] == "k"} for id_, title in TITLES.items()}
    shop = new_shop().create(offers)
    shop.cluster("--partition-field", "category")
    with pytest.raises(AssertionError, match="the partition field"):
        judge(shop, "k1,p1,same")
    judge(shop, "k1,p1,different", "k1,k2,different", "p1,d1,same")
    ids = shop.ids()
    assert ids["k1"] != ids["k2"] and ids["p1"] == ids["d1"]
    assert shop.cluster("--partition-field", "category")["written"] == 0


def test_exported_titles_stay_text(new_shop, clustercar, tmp_path):
    titles = {f"0{row}": f"={title}" for row, title in enumerate(TITLES.values())}
    shop = new_shop().create(titled(titles))
    shop.cluster()
    clustercar.json("review", shop.name, "--export", file := tmp_path / "pairs.csv")
    assert (rows := rows_of(file))
    assert all(row["title"] == "'" + titles[row["id"].removeprefix("'")] for row in rows)
    assert not any(cell.startswith(("=", "0")) for row in rows for cell in list(row.values())[:-1])


def test_the_terminal_keeps_the_answers_when_the_input_ends(shop, clustercar):
    first = clustercar.json("review", shop.name)["pairs"][0]
    assert first["id"] in clustercar.run("review", shop.name, input="d\n").stdout
    (listed,) = clustercar.json("corrections", shop.name)["corrections"]
    assert [offer["_id"] for offer in listed["offers"]] == [first["id"], first["other_id"]]


def test_verdicts_go_with_a_copy(shop, judge, new_shop, clustercar):
    judge(shop, "p1,d1,same")
    clustercar.json("cluster", shop.name, "--into", (copy := new_shop("copy")).name)
    copy.cluster("--rebuild")
    assert copy.ids()["p1"] == copy.ids()["d1"]


@pytest.mark.parametrize("gone", [{"p1"}, {"p1", "k1"}])
def test_an_undo_parts_two_products_though_a_judged_offer_has_left(shop, judge, clustercar, gone):
    kettle, review = shop.ids()["k2"], judge(shop, "p1,k1,same")
    shop.delete(*gone)
    shop.cluster()
    clustercar.json("corrections", shop.name, "--undo", review["id"])
    assert shop.products() == {each - gone for each in PRODUCTS}
    assert shop.ids()["k2"] == kettle and shop.summary().keys() == set(shop.ids().values())


def test_an_offer_that_was_away_at_an_undo_does_not_return_to_the_join(shop, judge, clustercar):
    review = judge(shop, "p1,d1,same")
    shop.delete("d1")
    shop.cluster()
    clustercar.json("corrections", shop.name, "--undo", review["id"])
    shop.put(titled({"d1": TITLES["d1"]}))
    shop.cluster()
    assert shop.products() == PRODUCTS


def test_a_verdict_on_a_copy_binds_the_next_copy_after_one_on_the_origin(
    shop, judge, new_shop, clustercar
):
    clustercar.json("cluster", shop.name, "--into", (copy := new_shop("copy")).name)
    judge(shop, "k1,k2,different")
    clustercar.json("cluster", shop.name, "--into", new_shop("between").name)
    judge(copy, "p1,d1,same")
    clustercar.json("cluster", shop.name, "--into", (later := new_shop("later")).name)
    assert later.ids()["p1"] == later.ids()["d1"]


def test_the_terminal_keeps_the_answers_when_an_offer_has_left(new_shop, clustercar, monkeypatch):
    shop = new_shop().create(clothes())
    shop.cluster()
    pairs = clustercar.json("review", shop.name, "--count", "5")["pairs"]
    gone = pairs[0]["id"]

    def answer(*_, **__):
        if gone in shop.ids():
            shop.delete(gone)
        return "d"

    monkeypatch.setattr("click.prompt", answer)
    assert "Passed over pair 1" in clustercar.run("review", shop.name, "--count", "5").stdout
    kept = [each for each in pairs if gone not in (each["id"], each["other_id"])]
    assert len(clustercar.json("corrections", shop.name)["corrections"]) == len(kept)


def test_a_partition_looks_only_at_the_verdicts_on_its_own_offers():
    a, b, c = (Judged("offers", id_, "", 0, 0, product) for product, id_ in enumerate("abc", 1))
    own, undone_join = Verdict(a, b, True, ""), Verdict(a, c, True, "", undone_at=2)
    review = Review.new("batch", 1, [own, Verdict(b, c, True, ""), undone_join])
    assert review.bearing_on(np.sort([stable_hash("a"), stable_hash("b")])) == [own, undone_join]
    assert pickle.loads(pickle.dumps(review)) == review
