import copy

import pytest

from clustercar.engine.client import index_path
from clustercar.search.clusters.expansion import expanded
from clustercar.topics.expansion import variants
from clustercar.topics.reranking import rerank
from tests.support.indices import create_index

QUESTION = "which glass kettle"
MATCH = {"match": {"title": QUESTION}}
DOCUMENTS = {
    "exact": {"title": "glass kettle", "shop": "a"},
    "plural": {"title": "kettles", "shop": "a"},
    "other-shop": {"title": "glass kettles", "shop": "b"},
    "stop-word": {"title": "which", "shop": "a"},
    "unrelated": {"title": "toaster", "shop": "a"},
}


@pytest.fixture(scope="module")
def ids(engine, module_name):
    properties = {
        "title": {"type": "text"},
        "shop": {"type": "keyword"},
        "price": {"type": "float"},
        "bare": {"type": "text", "index_options": "docs"},
    }
    documents = {id_: source | {"bare": "glass", "price": 1} for id_, source in DOCUMENTS.items()}
    index = create_index(engine, module_name("questions"), properties, documents)

    def search(query):
        reply = engine.call("POST", index_path(index, "_search"), {"query": query})
        return [hit["_id"] for hit in reply["hits"]["hits"]]

    return search


def test_variants_come_from_the_noun_phrases():
    found = {v.text: v for v in variants("how are heated glass kettles cleaned?", "en")}
    assert set(found) == {"heated", "glass", "kettles", "cleaned", "heated glass", "glass kettles"}
    assert found["kettles"].other_forms[0] == "kettle"
    assert found["kettles"].weight > found["cleaned"].weight > found["glass kettles"].weight
    assert [v.text for v in variants("电热水壶", "zh")] == ["电热", "水壶", "电热水壶"]


@pytest.mark.parametrize(
    "query",
    [
        MATCH,
        {"multi_match": {"query": QUESTION, "fields": ["title^2"], "type": "most_fields"}},
        {"function_score": {"query": {"bool": {"must": MATCH}}, "weight": 2}},
    ],
)
def test_other_forms_are_found_and_stop_words_count_for_little(ids, query):
    assert "plural" not in ids(query)
    found = ids(expanded(query, QUESTION, ["title"], "en"))
    assert found[0] == "exact"
    assert set(found[1:3]) == {"plural", "other-shop"}
    assert found[3:] == ["stop-word"]


def test_filters_still_hold_and_the_query_is_untouched(ids):
    query = {
        "bool": {
            "must": [MATCH],
            "filter": {"term": {"shop": "a"}},
            "must_not": {"match": {"title": "which"}},
        }
    }
    before = copy.deepcopy(query)
    assert ids(expanded(query, QUESTION, ["title"], "en")) == ["exact", "plural"]
    assert query == before


@pytest.mark.parametrize(
    "query",
    [
        {"match": {"title": {"query": "glass kettle", "operator": "and"}}},
        {"match_phrase": {"title": "glass kettle"}},
        {"bool": {"filter": {"match": {"title": "glass kettle"}}}},
        {"bool": {"must_not": {"match": {"title": "glass kettle"}}}},
        {"query_string": {"query": "glass AND kettle"}},
    ],
)
def test_a_strict_query_keeps_its_hits_whatever_the_fields(ids, query):
    fields = ["title", "shop", "price", "bare", "missing"]
    assert set(ids(expanded(query, "glass kettle", fields, "en"))) == set(ids(query))


def test_a_long_question_stays_under_the_engines_clause_limit(ids):
    text = " ".join(f"glass{number} kettle" for number in range(200))
    fields = ["title", "bare", "shop"]
    query = {"match_all": {}}
    assert len(ids(expanded(query, text, fields, "en"))) == len(DOCUMENTS)


def test_a_question_of_stop_words_is_left_alone():
    assert expanded(MATCH, "what is it", ["title"], "en") is MATCH


def test_a_hit_with_the_noun_phrase_overtakes_one_with_its_words_apart():
    texts = ["The glass and the kettle", "The glass kettle", "A toaster"]
    assert rerank(texts, "glass kettle", [2.01, 2.0, 1.0], "en").order == [1, 0, 2]


def test_a_hit_like_the_best_ones_rises():
    texts = ["kettle with limescale filter", "toaster", "blender", "limescale filter"]
    assert rerank(texts, "kettle", [3.0, 1.1, 1.1, 1.0], "en").order == [0, 3, 1, 2]


@pytest.mark.parametrize("texts", [[], [""], ["lid"] * 9, ["", "the", "?"]])
def test_with_nothing_to_go_by_the_order_stays(texts):
    order, scores = rerank(texts, "kettle", [None] * len(texts), "en")
    assert order == list(range(len(texts)))
    assert all(0 <= score <= 1 for score in scores)
