import pytest

from tests.support.articles import (
    BY_TOPIC,
    JAGUAR,
    TEXT,
    articles,
    clustered,
    create_kettles,
    ids,
    members,
)
from tests.support.indices import create_index, put

ALL = {"query": {"match_all": {}}}
TOPICS = {"topics": {"terms": {"field": "topic"}}}


def found_by(search, group, on):
    hits = search({"query": group["filter"], "size": 500}, on=on)["hits"]["hits"]
    return sorted((hit["_index"], hit["_id"], hit["_source"]["title"]) for hit in hits)


def test_a_filter_finds_just_its_group(search, index):
    for group in search(clustered(window=12))["clusters"]["groups"]:
        assert [id_ for _, id_, _ in found_by(search, group, index)] == sorted(ids(group["hits"]))


def test_each_sub_group_has_its_filter_and_aggregations(engine, own_name, search):
    name = create_kettles(engine, own_name())
    body = clustered(ALL, fields="title", depth=2, aggs={"most": {"max": {"field": "price"}}})
    kettles, *others = search(body, on=name)["clusters"]["groups"]
    prices = [each["aggregations"]["most"]["value"] for each in (kettles, *kettles["groups"])]
    assert (prices, [each["groups"] for each in others]) == ([12, 2, 12], [[], []])
    for part in kettles["groups"]:
        expected = [f"{part['label'].lower()}-{n}" for n in range(3)]
        assert [id_ for _, id_, _ in found_by(search, part, name)] == ids(part["hits"]) == expected


def test_filters_tell_equal_ids_apart_by_index(engine, own_name, search):
    for name, title in (("a", "glass kettle"), ("b", "steel toaster")):
        create_index(engine, own_name(name), {}, {id_: {"title": title} for id_ in "12"})
    groups = search(clustered(ALL), on=own_name("*"))["clusters"]["groups"]
    titles = [[title for *_, title in found_by(search, group, own_name("*"))] for group in groups]
    assert sorted(titles) == [["glass kettle"] * 2, ["steel toaster"] * 2]


def test_filters_tell_equal_ids_apart_by_routing(engine, own_name, search):
    name = create_index(engine, own_name(), {}, settings={"number_of_shards": 2})
    # Engines differ in which shard a value leads to.
    by_shard = {}
    for routing in "12345678":
        [[copy]] = engine.call("GET", f"/{name}/_search_shards?routing={routing}")["shards"]
        by_shard[copy["shard"]] = routing
    for routing, title in ((by_shard[0], "glass kettle"), (by_shard[1], "steel toaster")):
        put(engine, name, {id_: {"title": title} for id_ in "ab"}, routing=routing)
    groups = search(clustered(ALL), on=name)["clusters"]["groups"]
    titles = [[title for *_, title in found_by(search, group, name)] for group in groups]
    assert sorted(titles) == [["glass kettle"] * 2, ["steel toaster"] * 2]


@pytest.mark.parametrize("parameters", ["", "typed_keys"])
def test_aggregations_of_all_groups_cost_one_more_request(proxied, index, parameters):
    reply = proxied.json("POST", f"/{index}/_search?{parameters}", clustered(aggs=TOPICS))
    assert (len(proxied.proxy.requests), members(reply)) == (2, BY_TOPIC)
    for group in reply["clusters"]["groups"]:
        buckets = group["aggregations"]["sterms#topics" if parameters else "topics"]["buckets"]
        assert buckets == [{"key": group["hits"][0]["_id"].split("-")[0], "doc_count": 8}]


def test_a_bad_aggregation_is_the_engines_error(sidecar, index):
    body = clustered(aggs={"a": {"no_such_kind": {}}})
    assert "no_such_kind" in sidecar.refusal("POST", f"/{index}/_search", body)


def test_products_are_grouped_by_topic_and_stand_for_their_offers(engine, own_name, search):
    offers = {
        id_: source | {"clustercar": {"id": f"{source['topic']}-{source['rank'] // 6}"}}
        for id_, source in articles().items()
    }
    keyword = {"type": "keyword"}
    properties = {"title": TEXT, "topic": keyword, "clustercar.id": keyword}
    name = create_index(engine, own_name(), properties, offers)
    body = clustered({"size": 5, "_source": False}, aggs=TOPICS)
    body["ext"]["products"] = {}
    reply = search(body, on=name)
    assert (len(reply["hits"]["hits"]), reply["clusters"]["window"]) == (5, 12)
    for group in reply["clusters"]["groups"]:
        assert group["aggregations"]["topics"]["buckets"][0]["doc_count"] == 8
        narrowed = {"query": {"bool": {"must": JAGUAR, "filter": group["filter"]}}}
        hits = search(narrowed | {"ext": {"products": {}}}, on=name)["hits"]["hits"]
        assert [hit["product"]["offers"] for hit in hits] == [2] * group["size"] == [2] * 4
