"""`clustercar topics`."""

import json
import subprocess

import pytest

from clustercar.corpus import rounds
from clustercar.corpus.indices import state_index
from tests.corpus.tickets import SOLAR, SUBJECTS, Desk, tickets
from tests.support.shop import is_offer_update, once
from tests.support.waiting import eventually

LABELS = {
    "Password Reset": {"password"},
    "Monthly Invoice": {"invoice"},
    "Parcel Delivery": {"parcel"},
    "Printer Driver": {"printer"},
}


def rewritten(desk, before):
    return {id_ for id_, version in desk.versions().items() if before.get(id_, 1) != version}


def test_documents_get_topics_and_later_runs_write_only_what_is_new(desk, clustercar):
    assert desk.cluster("--dry-run")["written"] == 80
    assert desk.own_indices() == []
    own, summary = desk.user_fields(), desk.cluster()
    assert desk.subjects() == LABELS | {None: {"odd", "empty"}}
    assert (summary["documents"], summary["without_topic"], summary["written"]) == (82, 2, 80)
    assert desk.user_fields() == own
    topic = desk.topics()["parcel-1"]
    assert desk.found({"term": {"clustercar.topic.parent_id": topic["parent_id"]}}) >= {"parcel-2"}
    record = desk.summary()[topic["id"]]
    assert record.items() > (topic | {"size": 20}).items()
    assert (
        [each["text"] for each in record["typical"]]
        == [
            own[each["id"]]["title"]
            for each in record["typical"]
            if each["id"].startswith("parcel")
        ]
        != []
    )
    assert "20    Parcel Delivery (" in clustercar.run("topics", desk.name).output
    scored = clustercar.json("evaluate", desk.name, "--truth-field", "category")
    assert (scored["ari"], scored["nmi"], scored["topics"]) == (1, pytest.approx(1), 4)

    desk.put(tickets(1, first=50) | {"parcel-1": own["parcel-1"], "parcel-2": own["invoice-2"]})
    desk.update("parcel-3", title="Nothing of the kind")
    desk.update("parcel-4", price=3)
    desk.delete("parcel-5")
    before, summary = desk.versions(), desk.cluster()
    assert [summary[key] for key in ("added", "changed", "removed", "written")] == [4, 2, 1, 7]
    assert rewritten(desk, before) == {*tickets(1, first=50), "parcel-1", "parcel-2", "parcel-3"}
    now = desk.topics()
    assert (now["parcel-1"], now["parcel-2"], now["parcel-3"]) == (topic, now["invoice-2"], None)
    assert desk.summary()[topic["id"]]["size"] == 18
    assert desk.cluster()["written"] == 0


def test_a_new_subject_founds_a_topic_once_enough_documents_share_it(desk):
    desk.cluster()
    desk.put(tickets(3, SOLAR))
    assert desk.cluster()["founded"] == 0
    desk.put(tickets(9, SOLAR, first=3) | {f"stray-{n}": {"title": f"Zq{n}x"} for n in range(9)})
    before = desk.versions()
    assert desk.cluster()["founded"] == 1
    assert desk.subjects() == LABELS | {
        "Solar Inverter": {"solar"},
        None: {"odd", "empty", "stray"},
    }
    assert rewritten(desk, before) == {*tickets(12, SOLAR)}
    ids = {id_: topic and topic["id"] for id_, topic in desk.topics().items()}
    desk.cluster("--rebuild")
    assert {id_: topic and topic["id"] for id_, topic in desk.topics().items()} == ids


def test_names_and_merges_last_through_a_rebuild(desk, clustercar):
    desk.cluster()
    invoice, parcel = (desk.topics()[f"{each}-0"] for each in ("invoice", "parcel"))
    for _ in range(2):
        desk.edit("--merge", invoice["id"], parcel["id"], "--rename", invoice["id"], "Orders <b>")
    desk.edit("--rename", invoice["parent_id"], "Sales")
    desk.put(tickets(10, first=20))
    desk.cluster("--rebuild")
    assert desk.subjects()["Orders <b>"] == {"invoice", "parcel"}
    assert desk.topics()["parcel-25"] == invoice | {"label": "Orders <b>", "parent_label": "Sales"}
    assert desk.summary()[invoice["id"]]["merged"] == [parcel["id"]]
    assert parcel["id"] not in desk.summary()
    for options, cause in [
        (("--rename", invoice["id"], "printer driver"), "Two topics would"),
        (("--rename", "nothing", "x"), "no topic"),
        (("--merge", invoice["id"], invoice["parent_id"]), "is a parent"),
    ]:
        assert cause in clustercar.refusal("topics", desk.name, *options)
    desk.edit("--unmerge", invoice["id"], "--rename", invoice["id"], "")
    assert desk.topics()["parcel-0"] == parcel
    assert desk.subjects().items() > LABELS.items()


def test_products_and_topics_leave_each_other_alone(desk, clustercar):
    products = ("cluster", desk.name, "--field", "title", "--in-place")
    clustercar.json(*products)
    ids = desk.ids()
    desk.cluster()
    topics = desk.topics()
    assert clustercar.json(*products, "--rebuild")["written"] == desk.cluster()["written"] == 0
    assert (desk.ids(), desk.topics()) == (ids, topics)
    assert "products" in clustercar.json("evaluate", desk.name, "--truth-field", "category")
    assert "ari" in clustercar.json("evaluate", desk.name, "--truth-field", "category", "--topics")


def test_the_result_follows_neither_from_shards_nor_from_stored_vectors_nor_from_the_state(
    desk, new_desk, proxy
):
    desk.cluster()
    stored = {"title": {"type": "text", "term_vector": "yes"}}
    other = new_desk("other").create(desk.user_fields(), stored, settings={"number_of_shards": 3})
    other.cluster("--url", proxy.url)
    assert other.topics() == desk.topics()
    assert any(b'"parcel-1"' in x.body for x in proxy.requests if "_mtermvectors" in x.path)
    other.engine.call("DELETE", f"/{state_index(other.name)}")
    other.put(tickets(5, first=20))
    other.cluster()
    assert other.topics()["parcel-21"]["id"] == desk.topics()["parcel-1"]["id"]


def test_topics_are_found_on_a_sample_and_given_to_all(desk, monkeypatch):
    monkeypatch.setattr(rounds, "most_sampled", lambda _: 60)
    desk.put(tickets(40))
    desk.cluster()
    assert desk.subjects() == LABELS | {None: {"odd", "empty"}}


def test_the_fields_own_analyzer_and_the_users_lists_apply(new_desk, tmp_path):
    words = SUBJECTS["printer"].replace(":", "").replace(",", "").split()
    analysis = {"analyzer": {"own": {"type": "standard", "stopwords": [*words, "trouble"]}}}
    desk = new_desk().create(
        tickets(), {"title": {"type": "text", "analyzer": "own"}}, settings={"analysis": analysis}
    )
    (file := tmp_path / "synonyms.json").write_text(json.dumps({"Shipping": ["parcel delivery"]}))
    desk.cluster("--synonyms", file, "--label-filter", "monthly *", "--exclude-label", "password")
    subjects = desk.subjects()
    assert (subjects[None], subjects["Shipping"]) == ({"printer"}, {"parcel"})
    assert not [x for x in subjects if x and ("Monthly" in x or "Password" in x)]
    assert "granularity. Add --rebuild" in desk.refusal("--granularity", "2")


def test_vectors_join_what_words_do_not_and_are_kept(new_desk):
    documents = {
        f"{subject}-{n}": {
            "title": f"{subject}{n} word",
            "vector": [round(n / 97 + (at == axis), 3) for at in range(4)],
        }
        for axis, subject in enumerate(SUBJECTS)
        for n in range(12)
    }
    documents["short-0"] = {"title": "zero", "vector": [1.5]}
    without = {id_: {"title": each["title"]} for id_, each in documents.items()}
    desk = new_desk().create(
        without, {"vector": {"type": "float", "index": False, "doc_values": False}}
    )
    desk.cluster("--vector-field", "vector")
    desk.put(documents)
    assert desk.cluster()["found_afresh"]
    assert sorted(map(sorted, desk.subjects().values())) == sorted(
        [x] for x in (*SUBJECTS, "short")
    )
    assert desk.user_fields() == documents


@pytest.mark.elasticsearch
def test_dense_vectors_are_read_and_survive(new_desk):
    documents = tickets()
    for each in documents.values():
        each["vector"] = [0.125 + (each["category"] == x) for x in ("parcel", "invoice", "")]
    desk = new_desk().create(documents, {"vector": {"type": "dense_vector", "dims": 3}})
    assert desk.cluster("--vector-field", "vector")["written"] == 80
    assert len(desk.found({"exists": {"field": "vector"}})) == 80
    desk.put({"new": {"title": "x", "vector": documents["parcel-0"]["vector"]}})
    desk.cluster()
    assert desk.topics()["new"] == desk.topics()["parcel-0"]


def test_a_copy_gets_the_topics_and_the_source_stays(desk, new_desk, clustercar):
    before, copy, live = desk.versions(), new_desk("copy"), new_desk("live")
    options = "--field", "title", "--into", copy.name, "--alias", live.name
    assert clustercar.json("topics", desk.name, *options)["copied"] == 82
    assert desk.versions() == before
    assert live.subjects().items() > LABELS.items()
    assert len(copy.summary()) == 4
    live.put(tickets(1, first=30))
    assert live.cluster()["written"] == 4
    assert live.topics()["parcel-30"] == live.topics()["parcel-0"]


@pytest.mark.parametrize("job", ["cluster", "topics"])
def test_either_jobs_copy_takes_the_others_decisions_along(desk, new_desk, clustercar, job):
    live = Desk(desk.engine, clustercar, desk.alias(new_desk("live").name).name)
    desk.cluster()
    clustercar.json("cluster", desk.name, "--field", "title", "--in-place")
    desk.edit("--rename", desk.topics()["parcel-0"]["id"], "Mine")
    clustercar.json("merge", desk.name, "odd", "parcel-0")
    clustercar.json(job, desk.name, "--into", new_desk("copy").name, "--alias", live.name)
    for each in ("cluster", "topics"):
        clustercar.json(each, live.name, "--in-place", "--rebuild")
    assert live.subjects()["Mine"] == {"parcel"}
    assert live.ids()["odd"] == live.ids()["parcel-0"] == desk.ids()["odd"]


@pytest.mark.parametrize("term_vector", ["no", "yes"])
def test_neither_markup_nor_dotted_keys_make_topics(new_desk, term_vector):
    wraps = (
        '<div dir="ltr"><span style="font-family:arial">{}</span></div>',
        '<p class="MsoNormal" lang="en">{}</p>',
    )
    documents = {
        id_: {"title": wraps[number % 2].format(each["title"])}
        for number, (id_, each) in enumerate(tickets().items())
    }
    desk = new_desk().create(documents, {"title": {"type": "text", "term_vector": term_vector}})
    desk.cluster()
    desk.put({"parcel-0": documents["parcel-0"] | {"clustercar": {"topic.id": "stale"}}})
    desk.put({"parcel-1": documents["parcel-1"] | {"clustercar.topic.id": "stale"}})
    desk.cluster()
    assert desk.subjects() == LABELS
    assert not desk.found({"term": {"clustercar.topic.id": "stale"}})


@pytest.mark.modules
def test_topics_are_found_again_when_outgrown_or_under_another_analyzer(new_desk, clustercar):
    desk = new_desk().create({f"test-{n}": {"title": f"test ticket {n}"} for n in range(4)})
    desk.cluster()
    desk.put(tickets())
    assert desk.cluster()["found_afresh"]
    desk.edit("--rename", desk.topics()["parcel-0"]["id"], "Mine")
    desk.edit("--rename", desk.topics()["test-0"]["id"], "Trials")
    desk.engine.call("DELETE", f"/{desk.name}")
    desk.create({}, {"title": {"type": "text", "analyzer": "english"}})
    assert "is empty" in desk.refusal("--rebuild")
    fillers = "However, anyone everywhere; sometimes, because", "Nevertheless"
    desk.put(
        {
            k: {"title": f"{x['title']}. {fillers[n % 2]}"}
            for n, (k, x) in enumerate(tickets().items())
        }
    )
    assert desk.cluster()["lost_names"] == ["Trials"]
    assert desk.subjects()["Mine"] == {"parcel"}
    assert len(desk.subjects()) == 4


def test_a_run_that_dies_while_writing_is_finished_by_the_next(desk, proxy):
    once(proxy, is_offer_update, lambda _: (400, {"error": {"type": "no", "reason": "no"}}))
    desk.refusal("--url", proxy.url)
    once(proxy, is_offer_update, lambda _: desk.update("parcel-0", title="Printer driver, toner"))
    assert desk.cluster("--url", proxy.url)["waiting"] == 1
    desk.cluster()
    assert desk.topics()["parcel-0"] == desk.topics()["printer-0"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--field", "nothing"), "no such field"),
        (("--field", "price"), "of type double"),
        (("--vector-field", "title"), "of type text"),
        (("--granularity", "0"), "granularity must"),
        (("--language", "Elvish"), "Unknown language"),
    ],
)
def test_what_cannot_work_is_refused_before_any_write(desk, options, cause):
    assert cause in desk.refusal(*options)
    assert desk.own_indices() == []


def test_writing_and_shared_labels_need_consent(desk, clustercar, own_name):
    assert "--in-place" in clustercar.refusal("topics", desk.name, "--field", "title")
    tenant = desk.alias(own_name("tenant"), filter={"term": {"category": "parcel"}})
    assert "--shared-labels" in desk.refusal()
    desk.cluster("--shared-labels")
    assert "shows others too" in clustercar.refusal("topics", tenant.name)


def test_no_phrase_outlives_the_filter_that_showed_it(desk, clustercar, own_name):
    desk.put(tickets(subjects={"secret": "merger plan: due diligence, board vote, share swap"}))
    name = desk.alias(own_name("open"), filter={"match_all": {}}).name
    shown = Desk(desk.engine, clustercar, name)
    before = shown.cluster()
    desk.alias(name, filter={"bool": {"must_not": {"term": {"category": "secret"}}}})
    after = shown.cluster()
    assert "merger" in str(before["topics"]).lower()
    assert after["found_afresh"] is True
    assert {each["id"] for each in after["topics"]} < {each["id"] for each in before["topics"]}
    assert shown.cluster()["found_afresh"] is False


@pytest.mark.nodes
def test_a_watch_on_dask_places_documents_beside_a_watch_for_products(desk, clustercar):
    products = "cluster", desk.name, "--field", "title", "--in-place", "--watch"
    topics = desk.arguments("--watch", "--scheduler", "local", "--workers", "1")
    watches = [clustercar.start(*each, stdout=subprocess.DEVNULL) for each in (products, topics)]
    try:
        eventually(lambda: desk.topics()["parcel-0"])
        desk.put(tickets(1, first=40))
        eventually(lambda: desk.topics()["parcel-40"] and desk.ids()["parcel-40"])
        desk.edit("--rename", desk.topics()["parcel-0"]["id"], "Shipping")
    finally:
        for watch in watches:
            watch.terminate()
    assert [watch.wait(60) for watch in watches] == [0, 0]
    assert desk.subjects()["Shipping"] == {"parcel"}
    assert desk.topics()["parcel-40"] == desk.topics()["parcel-0"]
