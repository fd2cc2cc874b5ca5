"""Topics over HTTP, and in Kibana."""

import json

import pytest

from tests.corpus.tickets import Desk, tickets
from tests.support.waiting import eventually

TOPICS = "/_clustercar/topics"


@pytest.fixture(scope="module")
def desk(engine, clustercar, module_name, sidecar):
    """Its topics come from a job over HTTP."""
    documents = tickets()
    dates = {name: {"type": "date"} for name in ("closed", "opened")}
    for number, each in enumerate(documents.values()):
        each["opened"] = f"2020-03-{1 + number % 9:02}"
    desk = Desk(engine, clustercar, module_name()).create(documents, dates)
    order = {"index": desk.name, "job": "topics", "fields": ["title"], "in_place": True}
    job = sidecar.json("POST", "/_clustercar/jobs", order, status=202)

    def now():
        return sidecar.json("GET", f"/_clustercar/jobs/{job['id']}")

    eventually(lambda: now()["status"] != "running")
    assert (now()["result"]["written"], now()["result"]["topics"]) == (80, 4)
    return desk


def test_topics_are_listed_renamed_and_merged(desk, sidecar):
    def listed():
        return sidecar.json("GET", f"{TOPICS}?index={desk.name}")["topics"]

    def post(route, **body):
        return sidecar.json("POST", f"{TOPICS}/{route}", {"index": desk.name, **body})

    first, second, *_ = before = listed()
    assert before == sorted(desk.summary().values(), key=lambda each: each["id"])
    assert post("merge", id=first["id"], other=second["id"])["written"] == 20
    assert post("rename", id=first["id"], label="Both")["written"] == 40
    assert (listed()[0]["label"], listed()[0]["size"]) == ("Both", 40)
    post("unmerge", id=first["id"])
    post("rename", id=first["id"], label="")
    assert listed() == before
    desk.update(changed := first["typical"][0]["id"], title="Withdrawn")
    assert listed()[0]["typical"][0] == {"index": desk.name, "id": changed, "text": "Withdrawn"}


def test_a_filtered_alias_shows_only_what_its_documents_say(desk, sidecar, module_name):
    tenant = desk.alias(module_name("tenant"), filter={"term": {"category": "parcel"}})
    try:
        found = sidecar.json("GET", f"{TOPICS}?index={tenant.name}")
    finally:
        desk.engine.call("DELETE", f"/{desk.name}/_alias/{tenant.name}")
    assert [(x["label"], x["size"], x["typical"]) for x in found["topics"]] == [
        ("Parcel Delivery", 20, [])
    ]
    assert (found["documents"], found["settings"]) == (20, None)


def test_kibana_charts_topics_by_size_and_over_the_fullest_date(desk, clustercar, tmp_path):
    def exported(*options):
        clustercar.json("kibana", desk.name, "--output", file := tmp_path / "objects", *options)
        objects = list(map(json.loads, file.read_text().splitlines()))
        assert {x["id"] for each in objects for x in each["references"]} <= {
            x["id"] for x in objects
        }
        return objects, json.loads(objects[-1]["attributes"]["panelsJSON"])

    objects, panels = exported()
    assert [each["panelIndex"] for each in panels] == ["sizes", "topic-list", "over-time"]
    assert '"sourceField": "opened"' in json.dumps(panels[-1])
    assert objects[-1]["attributes"]["timeFrom"].startswith("2020-03-01")
    views = {x["id"]: x["attributes"]["title"] for x in objects if x["type"] == "index-pattern"}
    for search in (each for each in objects if each["type"] == "search"):
        index, columns = views[search["references"][0]["id"]], search["attributes"]["columns"]
        known = desk.engine.call("GET", f"/{index}/_field_caps", params={"fields": "*"})["fields"]
        assert {*columns} <= known.keys()
    assert (
        objects[3]["id"]
        in json.loads(objects[1]["attributes"]["fieldFormatMap"])["id"]["params"]["urlTemplate"]
    )
    assert len(exported("--date-field", "closed")[1]) == 2
