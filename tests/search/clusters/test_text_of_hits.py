import json
from decimal import Decimal

import pytest

from clustercar.search.request.query_text import query_text
from tests.support.articles import BY_TOPIC, TEXT, clustered, ids, members
from tests.support.indices import create_index

ALL = {"query": {"match_all": {}}}


@pytest.fixture
def grouped(engine, own_name, search):
    """Index some sources under the ids 0, 1, ... and group them all."""

    def run(sources, body=ALL, properties=None, **options):
        documents = {str(at): source for at, source in enumerate(sources)}
        name = create_index(engine, own_name(), properties or {}, documents)
        return search(clustered(body, **({"fields": ["title"]} | options)), on=name)

    return run


def titled(*titles):
    return [{"title": title} for title in titles]


def phrases(reply):
    return {phrase.lower() for group in reply["clusters"]["groups"] for phrase in group["phrases"]}


@pytest.mark.parametrize("place", ["_source.", "fields.", "highlight."])
def test_text_is_fetched_from_each_place_and_left_out_of_the_reply(search, place):
    reply = search(clustered({"_source": False}, fields=[f"{place}title"]))
    assert members(reply) == BY_TOPIC
    assert {key for hit in reply["hits"]["hits"] for key in hit} == {"_index", "_id", "_score"}


def test_doc_values_are_grouped_even_where_the_page_has_no_ids(search):
    body = {"stored_fields": "_none_", "docvalue_fields": ["topic"]}
    assert members(search(clustered(body, fields=["fields.topic"]))) == BY_TOPIC


def test_stored_fields_serve_an_index_without_source(engine, own_name, search):
    documents = dict(zip("abcd", titled(*["glass jar", "steel pan"] * 2), strict=True))
    stored = {"title": TEXT | {"store": True}}
    name = create_index(engine, own_name(), stored, documents, _source={"enabled": False})
    body = clustered(ALL | {"stored_fields": ["title"], "from": 200}, fields="fields.title")
    assert members(search(body, on=name)) == [["a", "c"], ["b", "d"]]


def test_a_sub_field_an_alias_and_a_copy_are_grouped_by_their_text(engine, own_name, search):
    properties = {
        "title": TEXT | {"fields": {"raw": {"type": "keyword"}}, "copy_to": "everything"},
        "name": {"type": "alias", "path": "title"},
        "everything": TEXT,
    }
    documents = dict(zip("abcd", titled(*["glass jar", "steel pan"] * 2), strict=True))
    index = create_index(engine, own_name(), properties, documents)
    for field in ("title.raw", "name", "everything"):
        reply = search(clustered(ALL, fields=[field]), on=index)
        assert members(reply) == [["a", "c"], ["b", "d"]]
        assert "empty_fields" not in reply["clusters"]
        assert "fields" not in reply["hits"]["hits"][0]


def test_a_sub_field_is_read_without_the_right_to_see_the_mapping(engine, own_name, proxied):
    documents = dict(zip("abcd", titled(*["glass jar", "steel pan"] * 2), strict=True))
    index = create_index(engine, own_name(), {}, documents)
    refusal = 403, {"error": {"type": "security_exception"}}
    proxied.proxy.intercept = lambda request: refusal if request.method == "GET" else None
    reply = proxied.json("POST", f"/{index}/_search", clustered(ALL, fields="title.keyword"))
    assert members(reply) == [["a", "c"], ["b", "d"]]


def test_the_language_is_detected_and_synonyms_are_joined(grouped):
    titles = [
        "Kredit der Bank",
        "Ein Darlehen bei der Bank",
        "Auf der Bank im Park",
        "Bank im Park",
    ]
    reply = grouped(titled(*titles), query="bank", synonyms={"Kredite": ["Darlehen"]})
    assert phrases(reply) == {"kredite", "bank im park"}


def test_the_callers_highlight_tags_stay_on_the_page_and_out_of_labels(search):
    highlight = {"pre_tags": ["STARTMARK "], "post_tags": [" ENDMARK"], "fields": {"title": {}}}
    reply = search(clustered({"highlight": highlight}, fields=["highlight.title"]))
    assert "STARTMARK" in reply["hits"]["hits"][0]["highlight"]["title"][0]
    assert members(reply) == BY_TOPIC
    assert not any("mark" in phrase for phrase in phrases(reply))


def test_values_of_an_array_are_all_used_and_never_run_together(grouped):
    pair = [{"name": "glass kettle"}, {"name": "steel lid"}]
    sources = [
        {"variants": pair},
        {"variants.name": ["glass kettle", "steel lid"]},
        {"variants": [{"name": None}, {"name": "kettle"}, {"name": "copper pan"}]},
        {"variants": {"name": "copper pan"}},
    ]
    reply = grouped(sources, fields=["variants.name"])
    assert members(reply) == [["0", "1"], ["2", "3"]]
    assert not any("kettle steel" in phrase for phrase in phrases(reply))


def test_excluded_labels_free_their_hits(grouped):
    titles = [f"{kind} kettle free delivery" for kind in ("glass", "steel") for _ in range(6)]
    reply = grouped(titled(*titles), query="kettle", exclude_labels=["free delivery"])
    labels = sorted(group["label"].split()[0] for group in reply["clusters"]["groups"])
    assert labels == ["Glass", "Steel"]


def test_each_hit_is_read_in_its_own_language(grouped):
    sources = [
        {"title": "Häuser", "lang": "de"},
        {"title": "Haus", "lang": "German"},
        {"title": "kettles", "lang": "no such language"},
        {"title": "kettle"},
    ]
    reply = grouped(sources, ALL | {"_source": False}, language_field="lang")
    assert members(reply) == [["0", "1"], ["2", "3"]]


@pytest.mark.parametrize(
    "properties",
    [{}, pytest.param({"v": {"type": "dense_vector", "dims": 2}}, marks=pytest.mark.elasticsearch)],
)
@pytest.mark.parametrize("field", ["v", "fields.v"])
def test_stored_vectors_join_hits_that_share_no_word(grouped, properties, field):
    titles = ["red sofa", "red sofa", "soft couch", "soft couch", "iron drill", "iron drill"] * 2
    sources = [{"title": t, "v": [0.1, 1.0] if "drill" in t else [1.0, 0.1]} for t in titles]
    reply = grouped(sources, ALL | {"_source": ["title"]}, properties, vector_field=field)
    assert sorted(map(len, members(reply))) == [4, 8]
    assert all("v" not in hit["_source"] for hit in reply["hits"]["hits"])


@pytest.mark.parametrize("count", [0, 1, 100])
def test_too_little_to_group_is_still_an_answer(grouped, count):
    clusters = grouped(titled(*["glass kettle"] * count))["clusters"]
    listed = [hit for group in clusters["groups"] for hit in group["hits"]] + clusters["ungrouped"]
    assert clusters["window"] == len(set(ids(listed))) == count


def test_a_field_that_no_hit_has_is_named(search):
    clusters = search(clustered(fields=["titel"]))["clusters"]
    assert (clusters["groups"], len(clusters["ungrouped"])) == ([], 24)
    assert clusters["empty_fields"] == ["titel"]


def test_a_long_field_is_read_around_the_query(grouped):
    filler = " ".join(f"w{n}" for n in range(10_000))
    titles = [f"{filler}. A glass kettle. {filler}", "glass kettle", "steel kettle", "steel kettle"]
    reply = grouped(titled(*titles), {"query": {"match": {"title": "kettle"}}, "size": 0})
    assert members(reply) == [["0", "1"], ["2", "3"]]


@pytest.mark.parametrize("ext", [{"clusters": {"fields": ["title"]}}, {"products": {}}, {}])
def test_sources_come_back_as_they_were_sent(engine, own_name, sidecar, ext):
    name = create_index(engine, own_name(), {"title": TEXT}, dynamic=False)
    source = (
        rb'{"title":"glass kettle \ud83d","big":123456789012345678901234567890,'
        rb'"exact":0.123456789012345678901234567890,"price":19.90,"huge":1e400}'
    )
    for id_ in "ab":
        engine.send("PUT", f"/{name}/_doc/{id_}?refresh=true", source).json()
    data = sidecar.request("POST", f"/{name}/_search", {"ext": ext}).data
    returned = [hit["_source"] for hit in json.loads(data, parse_float=Decimal)["hits"]["hits"]]
    assert returned == [json.loads(source, parse_float=Decimal)] * 2
    assert b"19.90" in data


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ({"match": {"title": {"query": "glass kettle", "operator": "and"}}}, "glass kettle"),
        ({"match": {"query": "kettle"}}, "kettle"),
        ({"function_score": {"query": {"multi_match": {"query": "kettle"}}}}, "kettle"),
        (
            {
                "bool": {
                    "should": [{"match": {"a": "kettle"}}, {"match_phrase": {"b": "kettle"}}],
                    "filter": {"match": {"shop": "north"}},
                    "must_not": {"match": {"a": "toaster"}},
                }
            },
            "kettle",
        ),
        ({"bool": {"filter": {"match": {"a": "kettle"}}}}, "kettle"),
        (
            {"query_string": {"query": 'title:"wi-fi kettle"~2 AND lid^3 -red NOT a:b n:[1 TO 5]'}},
            "wi-fi kettle lid",
        ),
        ({"semantic": {"field": "a", "query": "kettle"}}, "kettle"),
        (
            {"text_similarity_reranker": {"inference_text": "lid", "rrf": {"query": "jar"}}},
            "lid jar",
        ),
        ({"match_all": {}}, ""),
        ({"match": ["not", {"a": "query"}]}, ""),
    ],
)
def test_the_query_defaults_to_the_words_sought(query, text):
    assert query_text({"query": query}) == text
