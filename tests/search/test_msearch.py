import json

from tests.support.articles import BY_TOPIC, JAGUAR, clustered, members


def ndjson(*lines):
    return b"".join(b"\n" if line is None else json.dumps(line).encode() + b"\n" for line in lines)


def send(sidecar, path, *lines, **options):
    headers = {"Content-Type": "application/x-ndjson"}
    return sidecar.json("POST", path, ndjson(*lines), headers=headers, **options)


def test_searches_with_and_without_ext_share_one_request(proxied, index):
    lines = [
        *({}, {"query": JAGUAR, "size": 1}),
        *({"index": [index], "request_cache": False}, clustered({"size": 2, "_source": False})),
        *(None, clustered({"size": 3})),
    ]
    plain, lean, whole = responses = send(proxied, f"/{index}/_msearch", *lines)["responses"]
    assert [(len(r["hits"]["hits"]), r["status"]) for r in responses] == [
        (1, 200),
        (2, 200),
        (3, 200),
    ]
    assert "clusters" not in plain
    assert members(lean) == members(whole) == BY_TOPIC
    assert len(proxied.proxy.requests) == 1


def test_a_search_that_fails_fails_alone(sidecar, index):
    lines = [
        *({"index": index}, clustered(windw=3)),
        *({"index": f"{index}-absent"}, clustered({"_source": False})),
        *({"index": index}, clustered(aggs={"top": {"max": {"field": "rank"}}})),
        *({"index": index, "request_cache": False}, {"ext": {"products": {}}}),
    ]
    wrong, absent, good, products = send(sidecar, "/_msearch", *lines)["responses"]
    assert (wrong["status"], "windw" in wrong["error"]["reason"]) == (400, True)
    assert (absent["status"], absent["error"]["type"]) == (404, "index_not_found_exception")
    assert max(g["aggregations"]["top"]["value"] for g in good["clusters"]["groups"]) == 23
    assert products["products"]["total"] == 24


def test_without_ext_the_body_is_passed_on_unchanged(proxied, index):
    lines = ({}, {"size": 0})
    assert send(proxied, f"/{index}/_msearch", *lines)["responses"][0]["status"] == 200
    assert proxied.proxy.requests[0].body == ndjson(*lines)


def test_too_much_work_is_refused_before_any_is_done(proxied, index):
    for lines in (({}, clustered()) * 101, ({}, clustered(window=5000)) * 5, (clustered(),)):
        send(proxied, f"/{index}/_msearch", *lines, status=400)
    assert proxied.proxy.requests == []
