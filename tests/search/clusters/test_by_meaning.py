"""Nearest neighbours and retrievers, whose hits follow from `size`."""

import json

import pytest

from clustercar.search.clusters.plan import read_plan
from tests.support.articles import BY_TOPIC, JAGUAR, TEXT, TOPICS, articles, clustered, members
from tests.support.indices import create_index

KNN = {"field": "v", "query_vector": [1, 0.9, 0.8]}
STANDARD = {"standard": {"query": JAGUAR}}
RESCORE = {"query": {"rescore_query": {"match": {"text": "guitar"}}}}


def searched(body, **options):
    return body | {"ext": clustered(**options)["ext"]}


@pytest.fixture(scope="module")
def embedded(engine, module_name):
    documents = {
        id_: source | {"v": [(topic == source["topic"]) + source["rank"] / 99 for topic in TOPICS]}
        for id_, source in articles().items()
    }
    vector = {"type": "dense_vector", "dims": 3, "index_options": {"type": "hnsw"}}
    properties = {"title": TEXT, "text": TEXT, "topic": {"type": "keyword"}, "v": vector}
    return create_index(engine, module_name("embedded"), properties, documents)


@pytest.mark.elasticsearch
@pytest.mark.parametrize(
    "body",
    [
        {"knn": KNN},
        {"knn": KNN | {"num_candidates": 30}, "size": 3},
        {"knn": [KNN], "query": JAGUAR, "from": 2, "size": 4},
        {"query": {"knn": KNN}, "size": 5, "aggs": {"all": {"terms": {"field": "topic"}}}},
        {"query": {"bool": {"should": [JAGUAR, {"knn": KNN}]}}, "size": 5},
        {"retriever": {"knn": KNN | {"k": 24, "num_candidates": 30}}},
        {"retriever": STANDARD},
        {"retriever": {"rescorer": {"retriever": STANDARD, "rescore": RESCORE}}, "size": 4},
        {
            "retriever": {
                "rescorer": {"retriever": STANDARD, "rescore": RESCORE | {"window_size": 24}}
            }
        },
    ],
    ids=json.dumps,
)
def test_the_page_is_the_engines_and_the_window_is_whole(engine, embedded, search, body):
    aggs = {"top": {"max": {"field": "rank"}}}
    reply = search(searched(body, vector_field="v", aggs=aggs), on=embedded)
    alone = engine.call("POST", f"/{embedded}/_search", body)
    assert (reply["hits"], reply.get("aggregations")) == (alone["hits"], alone.get("aggregations"))
    assert search(searched(body), on=embedded)["hits"] == alone["hits"]
    assert members(reply) == BY_TOPIC


@pytest.mark.elasticsearch
@pytest.mark.parametrize("body", [{"knn": KNN}, {"query": {"knn": KNN}}])
def test_products_are_counted_among_the_pages_neighbours(embedded, search, body):
    body = searched(body | {"size": 4}, aggs={"top": {"max": {"field": "rank"}}})
    body["ext"]["products"] = {}
    reply = search(body, on=embedded)
    assert (reply["products"]["total"], members(reply)) == (4, BY_TOPIC)
    assert None not in [g["aggregations"]["top"]["value"] for g in reply["clusters"]["groups"]]


def rrf(*retrievers, **options):
    return {"rrf": {"retrievers": [STANDARD, *retrievers], **options}}


def reranked(retriever, **options):
    return {"text_similarity_reranker": {"retriever": retriever, "field": "text", **options}}


def linear(**options):
    return {"linear": {"retrievers": [{"retriever": rrf(**options)}], **options}}


@pytest.mark.parametrize(
    ("asked", "sent", "size"),
    [
        (rrf(), rrf(rank_window_size=100), 100),
        (rrf(rank_window_size=50), rrf(rank_window_size=50), 50),
        (rrf(rank_window_size=500), rrf(rank_window_size=500), 100),
        (linear(), linear(rank_window_size=100), 100),
        (
            reranked(rrf(rank_window_size=40)),
            reranked(rrf(rank_window_size=40), rank_window_size=40),
            40,
        ),
    ],
)
def test_the_windows_search_stays_within_each_rank_window(asked, sent, size):
    """Elasticsearch refuses a `size` above a rank window, and a rank window above its child's.

    The builds that the tests can start have none of these retrievers.
    """
    page, window = read_plan("any", searched({"retriever": asked}), {}).searches
    assert page.body == {"retriever": asked, "from": 0}
    assert (window.body["retriever"], window.body["size"]) == (sent, size)


@pytest.mark.parametrize("query", [JAGUAR, {"semantic": {"field": "title", "query": "jaguar"}}])
def test_a_query_that_may_be_on_semantic_text_keeps_its_size(query):
    page, window = read_plan("any", searched({"query": query}), {}).searches
    assert (page.body["size"], window.body["size"]) == (10, 100)
