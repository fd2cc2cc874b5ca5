"""The routes by which people work through a catalogue. Each test leaves it as it found it."""

import re
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

import pytest

from clustercar.catalogue.state.formats import CatalogueStore
from clustercar.catalogue.state.questions import Queue
from clustercar.web.wording import without_flags
from tests.support.catalogues import OFFERS, doubtful_offers, product_ids, small_catalogue
from tests.support.indices import create_index, put


class Desk:
    def __init__(self, sidecar, index):
        self.sidecar, self.index = sidecar, index

    def _path(self, route, **query):
        return f"/_clustercar/{route}?{urlencode({'index': self.index, **query})}"

    def get(self, route, **query):
        return self.sidecar.json("GET", self._path(route, **query))

    def post(self, route, **body):
        return self.sidecar.json("POST", f"/_clustercar/{route}", {"index": self.index, **body})

    def refusal(self, route, status=400, **body):
        body = {"index": self.index, **body}
        return self.sidecar.refusal("POST", f"/_clustercar/{route}", body, status=status)

    def undo(self, decision, status=200):
        return self.sidecar.json("DELETE", self._path(f"corrections/{decision}"), status=status)

    def weakest(self):
        return [each["id"] for each in self.get("products", order="weakest")["products"]]

    def claim(self, reviewer, count, **more):
        pairs = self.post("review/claim", reviewer=reviewer, count=count, **more)["pairs"]
        return [(pair["id"], pair["other_id"]) for pair in pairs]


@pytest.fixture(scope="module")
def desk(sidecar, engine, clustercar, module_name):
    return Desk(sidecar, small_catalogue(engine, clustercar, module_name()))


@pytest.fixture
def ids(engine, desk):
    yield (before := product_ids(engine, desk.index))
    assert desk.get("corrections")["corrections"] == []
    assert product_ids(engine, desk.index) == before


@pytest.fixture(scope="module")
def north(engine, desk, module_name):
    add = {"index": desk.index, "alias": module_name("north")}
    add["filter"] = {"term": {"shop": "north"}}
    engine.call("POST", "/_aliases", {"actions": [{"add": add}]})
    return Desk(desk.sidecar, add["alias"])


def test_several_products_are_merged_and_parted_as_one_correction(desk, engine, ids):
    asked = {"id": ids["small"], "other": [ids["large"], ids["t1"]], "request_id": "merge"}
    merged = desk.post("merge", **asked)
    now = product_ids(engine, desk.index)
    assert {now[each] for each in ("small", "large", "t1", "t/2")} == {ids["small"]}
    assert desk.post("merge", **asked) == merged | {"written": 0}
    assert "used for a merge" in desk.refusal("split", offers=["k1"], request_id="merge")
    assert [each["id"] for each in desk.get("products", q=ids["t1"])["products"]] == [ids["small"]]

    page = desk.get("corrections", size=5)
    assert (page["total"], page["corrections"][0]["id"]) == (1, merged["id"])
    listed = {(each["title"], each["product"]) for each in page["corrections"][0]["offers"]}
    assert len(listed) == 3 and ("Zenta M30 256GB", ids["small"]) in listed
    desk.undo(merged["id"])
    assert desk.post("merge", **asked)["undone"]


def test_a_text_that_is_too_costly_as_a_pattern_finds_nothing(desk):
    assert desk.get("products", q="a" * 30)["products"] == []


def test_nothing_is_merged_if_one_product_is_gone(desk, ids):
    assert "'gone'" in desk.refusal("merge", 404, id="small", other=["large", "gone"])


def test_nothing_is_merged_if_a_step_cannot_be_stored(desk, proxied, ids):
    def refuse_the_first_step(request):
        is_first = re.search(rb'"_id":"correction:\w+"', request.body)
        return (400, {"error": "no room", "status": 400}) if is_first else None

    proxied.proxy.intercept = refuse_the_first_step
    body = {"index": desk.index, "id": "small", "other": ["large", "t1"]}
    assert proxied.json("POST", "/_clustercar/merge", body, status=400)["error"] == "no room"


@pytest.mark.parametrize("offers", [["k2", "k3"], ["k1", "k2", "k3"]])
def test_each_offer_is_split_apart(desk, engine, ids, offers):
    split = desk.post("split", offers=offers, apart=True)
    now = product_ids(engine, desk.index)
    assert {now["k1"], now["k2"], now["k3"]} == {ids["k1"], *split["products"]}
    assert len(split["products"]) == 2
    desk.undo(split["id"])


def test_a_mark_holds_until_the_offers_change(desk, north, engine, clustercar, ids):
    kettle = ids["k1"]
    seen = desk.get("offers", product=kettle)["product"]["digest"]
    assert "this has 1" in desk.refusal("mark", product=ids["small"])
    mark = desk.post("mark", product=kettle, digest=seen)["id"]
    assert desk.post("mark", product=kettle)["id"] == mark
    assert desk.weakest() == [ids["t1"]]
    assert desk.get("offers", product=kettle)["product"]["mark"] == mark
    assert north.get("offers", product=kettle)["product"]["mark"] is None
    assert [each["kind"] for each in desk.get("corrections")["corrections"]] == ["mark"]

    def feed(offer):
        put(engine, desk.index, {"k3": offer})
        return clustercar.json("cluster", desk.index)

    assert feed(OFFERS["k3"] | {"price": 44})["learning"]["from_verdicts"]
    assert kettle not in desk.weakest()
    feed(OFFERS["k3"] | {"title": "Norvik K200 kettle, electric"})
    assert kettle in desk.weakest()
    assert "changed since you saw" in desk.refusal("mark", product=kettle, digest=seen)
    assert desk.get("review/progress")["marked"] == 0
    assert desk.get("corrections", size=1)["corrections"][0]["lapsed"] is True
    feed(OFFERS["k3"] | {"title": "Garden hose 25 m"})
    assert product_ids(engine, desk.index)["k3"] != kettle
    desk.undo(mark)
    assert not feed(OFFERS["k3"])["learning"]["from_verdicts"]


def test_a_merge_under_a_later_mark_is_not_undone_in_silence(desk, ids):
    merge = desk.post("merge", id="small", other="large")["id"]
    mark = desk.post("mark", product=ids["small"])["id"]
    assert f"the later mark {mark}" in desk.undo(merge, 400)["error"]["reason"]
    assert desk.undo(mark)["written"] == 0
    desk.undo(merge)


@pytest.fixture(scope="module")
def doubts(sidecar, engine, clustercar, module_name):
    name = module_name("doubts")
    return Desk(sidecar, small_catalogue(engine, clustercar, name, offers=doubtful_offers()))


def test_no_two_reviewers_hold_one_pair(doubts, engine):
    with ThreadPoolExecutor() as pool:
        ann, bob = pool.map(doubts.claim, ("ann", "bob"), (3, 3))
    assert len({*ann, *bob}) == 6
    assert doubts.claim("ann", 3) == ann

    skip = [{"id": ann[0][1], "other_id": ann[0][0]}]
    assert ann[0] not in doubts.claim("ann", 3, skip=skip)
    assert ann[0] in doubts.claim("bob", 4)
    assert doubts.claim("bob", 0) == []
    assert {*bob} <= {*doubts.claim("cyd", 4)}

    queue, record = Queue.load(store := CatalogueStore(engine, doubts.index))
    for question in queue.questions:
        question.until = 0
    assert queue.replaces(store, record)
    assert {*ann, *bob} <= {*doubts.claim("dan", 8)}


def test_a_verdict_is_stored_once_counted_and_taken_back(doubts):
    before = doubts.get("review/progress")
    assert before["judged"] == 0 and 0 < before["precision"] <= 1 and 0 < before["recall"] <= 1
    lent = doubts.post("review/claim", reviewer="eve", count=1)
    # The run named neither field, and a person needs both.
    assert lent["columns"] == {"shop": "merchant_field", "price": "price_field"}
    (pair,) = lent["pairs"]
    asked = {"verdicts": [pair | {"verdict": "different" if pair["same_product"] else "same"}]}
    first, second = (doubts.post("review", **asked, request_id="once")["id"] for _ in range(2))
    after = doubts.get("review/progress")
    assert (first, after["judged"], after["changed"]) == (second, 1, 1)
    assert (after["precision"], after["recall"]) != (before["precision"], before["recall"])
    assert doubts.claim("eve", 1) != [(pair["id"], pair["other_id"])]
    doubts.undo(f"{first}-1")
    assert doubts.get("review/progress")["judged"] == 0
    assert (pair["id"], pair["other_id"]) in doubts.claim("eve", 2)


def test_spot_checks_correct_the_models_own_precision(doubts):
    before = doubts.get("review/progress")
    pairs = doubts.post("review/claim", reviewer="fay", count=50)["pairs"]
    checks = [pair | {"verdict": "different"} for pair in pairs if pair["probability"] is None]
    assert checks and all(pair["same_product"] for pair in checks)
    batch = doubts.post("review", verdicts=checks)["id"]
    after = doubts.get("review/progress")
    assert (before["spot_checks"], after["spot_checks"]) == (0, len(checks))
    assert after["precision"] <= 3 / (3 + len(checks)) < before["precision"]
    doubts.undo(batch)


def test_a_name_that_hides_offers_cannot_review_or_mark(north, ids):
    assert "other offers too" in north.refusal("review/claim", reviewer="ann")
    assert "other offers too" in north.refusal("mark", product=ids["k1"])
    north.sidecar.refusal("GET", f"/_clustercar/review/progress?index={north.index}")


def test_settings_are_guessed_from_names_and_values(sidecar, engine, own_name):
    offers = {
        str(number): {"id": f"a{number}", "Artikel": f"Norvik K{number}00 steel kettle"}
        | {"Seller Name": "north", "code": code, "Price": 9.5, "Added": "2 May 2020"}
        for number, code in enumerate(("4006381333931", "5901234123457", "9780306406157"))
    }
    setup = Desk(sidecar, create_index(engine, own_name(), {}, offers)).get("setup")
    assert setup["guess"] == {
        "fields": ["Artikel"],
        "merchant_field": "Seller Name",
        "identifier_field": ["code"],
        "price_field": "Price",
    }
    assert {"name": "Seller Name", "type": "text", "samples": ["north"]} in setup["fields"]
    assert (setup["stored"], setup["needs_in_place"]) == (None, True)


def test_every_setting_of_the_job_route_is_described(desk):
    start = desk.sidecar.json("GET", "/_clustercar/openapi.json")["paths"]["/_clustercar/jobs"]
    bodies = start["post"]["requestBody"]["content"]["application/json"]["schema"]["anyOf"]
    of_the_run = {"index", "job", "rebuild", "dry_run", "in_place", "into", "alias"}
    for job, body in zip(("products", "topics"), bodies, strict=True):
        described = {each["name"] for each in desk.get("setup", job=job)["settings"]}
        assert described == body["properties"].keys() - of_the_run


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ({"offers": ["k1"] * 101}, "`offers` must have at most 100 entries."),
        ({"offers": [""]}, "`offers[0]` must have at least 1 character."),
        ({"offers": ["k1"], "apart": 1}, "`apart` must be true or false."),
        ({}, "it lacks `offers`. Its keys are index, offers, apart, request_id."),
    ],
)
def test_a_bad_value_is_refused_in_plain_words(desk, body, said):
    assert desk.refusal("split", **body) == f"Cannot use the body: {said}"


def test_a_message_names_keys_and_leaves_what_the_user_wrote():
    message = "A document's '--into' is odd. Add --in-place, or run `clustercar cluster`."
    said = "A document's '--into' is odd. Add `in_place`, or run the clustering job."
    assert without_flags(message) == said
