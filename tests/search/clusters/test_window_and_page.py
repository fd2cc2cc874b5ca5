import json

import pytest

from tests.support.articles import BY_TOPIC, JAGUAR, clustered, ids, members

BODIES = [
    {},
    {"size": 0},
    {"size": "3", "from": 4},
    {"size": 50},
    {"from": 22, "size": 5},
    {"from": 200},
    {"_source": False},
    {"_source": ["topic"]},
    {"_source": {"excludes": ["t*e"]}},
    {"_source": {"includes": ["title", "text"]}},
    {"stored_fields": []},
    {"stored_fields": "_none_"},
    {"fields": ["topic"], "docvalue_fields": ["rank"], "version": True},
    {"highlight": {"fields": {"title": {}}}, "size": 2},
    {"explain": True, "size": 1},
    {"sort": [{"rank": "desc"}], "size": 4},
    {"sort": ["rank"], "search_after": [11], "size": 4},
    {"aggs": {"topics": {"terms": {"field": "topic"}}}, "_source": False},
    {"suggest": {"fix": {"text": "jaguer", "term": {"field": "title"}}}, "track_total_hits": 5},
]
PARAMETERS = [
    "size=3&from=2",
    "q=jaguar&df=title&default_operator=AND&lenient",
    "sort=rank:desc,topic&track_scores",
    "_source=false&docvalue_fields=rank&seq_no_primary_term=true",
    "_source=t*&_source_excludes=text&version=true",
    "_source_includes=topic&rest_total_hits_as_int=true&preference=abc&request_cache=false",
    "_source=false&batched_reduce_size=8&timeout=5s&track_total_hits=3",
    "size=9&size=2&stored_fields=topic&search_type=dfs_query_then_fetch",
]


def engines_own(engine, index, body, parameters=""):
    reply = engine.call("POST", f"/{index}/_search?{parameters}", {"query": JAGUAR, **body})
    del reply["took"]
    return reply


def without_ours(reply):
    return {key: value for key, value in reply.items() if key not in ("took", "clusters")}


@pytest.mark.parametrize("body", BODIES, ids=json.dumps)
def test_the_page_is_the_engines_and_the_groups_are_the_windows(engine, index, proxied, body):
    reply = proxied.json("POST", f"/{index}/_search", clustered(body))
    assert without_ours(reply) == engines_own(engine, index, body)
    assert members(reply) == BY_TOPIC
    assert len(proxied.proxy.requests) == 1


@pytest.mark.parametrize("parameters", PARAMETERS)
def test_url_parameters_mean_what_they_mean_to_the_engine(engine, index, search, parameters):
    reply = search(clustered(), parameters)
    assert without_ours(reply) == engines_own(engine, index, {}, parameters)
    assert members(reply) == BY_TOPIC


def test_a_plain_page_and_its_window_are_one_search(index, proxied):
    proxied.json("POST", f"/{index}/_search", clustered({"query": {"term": {"title": "jaguar"}}}))
    (sent,) = proxied.proxy.requests
    assert sent.path.startswith(f"/{index}/_search?")
    assert json.loads(sent.body)["size"] == 100


def test_the_window_bounds_what_is_grouped(search):
    reply = search(clustered({"size": 20, "sort": ["rank"]}, window=6))
    clusters = reply["clusters"]
    listed = [hit for group in clusters["groups"] for hit in group["hits"]] + clusters["ungrouped"]
    assert (clusters["window"], len(reply["hits"]["hits"])) == (6, 20)
    assert sorted(ids(listed)) == sorted(ids(reply["hits"]["hits"][:6]))


def test_collapsed_hits_are_what_is_grouped(engine, index, search):
    body = {"collapse": {"field": "topic", "inner_hits": {"name": "more"}}, "size": 2}
    reply = search(clustered(body))
    assert without_ours(reply) == engines_own(engine, index, body)
    assert reply["clusters"]["window"] == 3


def test_a_point_in_time_serves_page_window_and_aggs(engine, index, sidecar):
    opened = engine.send("POST", f"/{index}/_pit", params={"keep_alive": "10s"})
    if opened.status != 200:
        opened = engine.send("POST", f"/{index}/_search/point_in_time?keep_alive=10s")
    pit = opened.json()
    body = {"pit": {"id": pit.get("id") or pit["pit_id"]}, "_source": False}
    aggs = {"top": {"max": {"field": "rank"}}}
    reply = sidecar.json("POST", "/_search", clustered(body, aggs=aggs))
    assert members(reply) == BY_TOPIC
    tops = [group["aggregations"]["top"]["value"] for group in reply["clusters"]["groups"]]
    assert (sorted(tops), "pit_id" in reply) == ([21, 22, 23], True)


@pytest.mark.parametrize(
    "paths",
    [
        "hits.hits._id",
        "hits.total,hits.hits._source.t*",
        "**.rank,-took",
        "hits.**,-hits.hits._source",
        "hits.hits,-**.title,-hits.*._s*",
        "nothing.here",
    ],
)
def test_filter_path_keeps_what_the_engine_keeps(engine, index, search, paths):
    expected = engine.call("POST", f"/{index}/_search?filter_path={paths}", {"query": JAGUAR})
    assert search(clustered(), f"filter_path={paths}") == expected


def test_filter_path_reaches_the_groups(search):
    reply = search(clustered(), "filter_path=clusters.groups.size")
    assert reply == {"clusters": {"groups": [{"size": 8}] * 3}}


def test_pretty_indents(sidecar, index):
    reply = sidecar.request("POST", f"/{index}/_search?pretty", clustered())
    assert b'\n  "clusters": {\n' in reply.data


@pytest.mark.parametrize(
    ("body", "parameters", "named"),
    [
        (clustered(windw=5), "", "windw"),
        (clustered(window=0), "", "ext.clusters.window"),
        (clustered(window=5001), "", "5000"),
        (clustered(window="many"), "", "ext.clusters.window"),
        (clustered(fields=[]), "", "ext.clusters.fields"),
        (clustered(fields=["ti*"]), "", "ti*"),
        (clustered(depth=3), "", "ext.clusters.depth"),
        (clustered(synonyms=["sofa"]), "", "ext.clusters.synonyms"),
        (clustered(language="Klingon"), "", "Klingon"),
        (clustered(algorithm="lingo"), "", "ext.clusters.algorithm"),
        (clustered(exclude_labels="free"), "", "ext.clusters.exclude_labels"),
        (clustered(query="x" * 10_001), "", "ext.clusters.query"),
        (clustered(vector_field="title"), "", "vector_field"),
        (clustered({"sort": ["rank"]}, rerank=True), "", "sort"),
        (clustered({"size": -1}), "", "size"),
        (clustered(), "from=first", "from"),
        (clustered(), "scroll=1m", "scroll"),
        (clustered(), "format=yaml", "format"),
        (clustered(), "colour=red", "colour"),
        ({"ext": {"clusters": {}}}, "", "`fields`"),
        ({"ext": {"clusters": True}}, "", "ext.clusters"),
        ({"ext": {"products": []}}, "", "ext.products"),
    ],
)
def test_a_bad_request_is_a_400_that_names_the_cause(sidecar, index, body, parameters, named):
    assert named in sidecar.refusal("POST", f"/{index}/_search?{parameters}", body)


def test_other_plugins_keys_reach_the_engine(proxied, index):
    body = clustered({"size": 100})
    body["ext"]["ltr_log"] = {"name": "a"}
    # No such plugin is installed, so the engine refuses it.
    proxied.refusal("POST", f"/{index}/_search", body)
    assert json.loads(proxied.proxy.requests[0].body)["ext"] == {"ltr_log": {"name": "a"}}


def test_a_timeout_of_the_window_alone_shows_in_the_reply(proxied, index):
    def time_out_the_window(request):
        status, data = proxied.proxy.forward(request)
        reply = json.loads(data)
        reply["responses"][1]["timed_out"] = True
        return status, reply

    proxied.proxy.intercept = time_out_the_window
    assert proxied.json("POST", f"/{index}/_search", clustered({"_source": False}))["timed_out"]
