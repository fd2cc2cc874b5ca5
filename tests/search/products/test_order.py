"""`ext.products.order`, its cursor and its price facet, against sorting in Python."""

import math
import random
from collections import defaultdict
from itertools import pairwise

import pytest

from clustercar.search.products import sizes
from clustercar.search.products.listing import search
from tests.support.indices import create_index

PLAIN = {
    "title": {"type": "text"},
    "price": {"type": "float"},
    "cents": {"type": "integer"},
    "currency": {"type": "text", "fields": {"keyword": {"type": "keyword"}}},
    "key": {"type": "keyword"},
}
MAPPED = PLAIN | {"clustercar": {"properties": {"id": {"type": "keyword"}}}}
WINDOW = 40
NO_KRONOR = {"bool": {"must_not": {"term": {"currency.keyword": "SEK"}}}}
BODY = {"query": {"match": {"title": "kettle"}}, "post_filter": NO_KRONOR}


def random_offer(rng, key, products):
    price = rng.choice([None, 5.5, 10, 19.99, 19.99, 50, *rng.sample(range(1, 90), 2)])
    offer = {
        "key": key,
        "title": rng.choice(["kettle", "kettle", "glass kettle", "red glass kettle", "toaster"]),
        "price": price,
        "cents": price and round(100 * price),
        "currency": price and rng.choice(["EUR", "EUR", "eur", "€", "SEK"]),
    }
    is_clustered = products and rng.random() < 0.9
    return offer | ({"clustercar": {"id": f"p{rng.randrange(products)}"}} if is_clustered else {})


@pytest.fixture(scope="module")
def shop(engine, module_name):
    """A pattern over two indices that share ids, one not clustered yet; and the products."""
    rng, products = random.Random(3), defaultdict(list)
    for name, mapping, count, choices in [("a", MAPPED, 260, 70), ("b", PLAIN, 20, 0)]:
        offers = {str(n): random_offer(rng, f"{name}{n}", choices) for n in range(count)}
        settings = {"number_of_shards": 3, "max_result_window": WINDOW}
        create_index(engine, module_name(f"shop-{name}"), mapping, offers, settings=settings)
        for offer in offers.values():
            if "kettle" in offer["title"] and offer["currency"] != "SEK":
                products[product_key(offer)].append(offer)
    assert len(products) > 2 * WINDOW
    return module_name("shop-*"), products


def product_key(offer):
    return offer.get("clustercar", {}).get("id") or offer["key"]


def lowest(offers):
    return min(offer["price"] or math.inf for offer in offers)


def pages(ask, body, size):
    hits = page = ask(body | {"size": size})["hits"]["hits"]
    while page:
        page = ask(body | {"size": size, "search_after": page[-1]["sort"]})["hits"]["hits"]
        hits = hits + page
    return hits


RANKS = {
    "price_asc": lowest,
    "price_desc": lambda offers: -price if (price := lowest(offers)) < math.inf else price,
    "offers": lambda offers: -len(offers),
}


def assert_ordered(hits, products, rank):
    keys = [product_key(hit["_source"]) for hit in hits]
    assert sorted(keys) == sorted(products)
    standings = [(rank(products[k]), not k.startswith("p"), k * k.startswith("p")) for k in keys]
    assert standings == sorted(standings)
    assert [hit["product"]["offers"] for hit in hits] == [len(products[key]) for key in keys]


@pytest.mark.parametrize(
    ("order", "field"),
    [("price_asc", "price"), ("price_desc", "price"), ("price_desc", "cents"), ("offers", "price")],
)
def test_the_cursor_gives_each_product_once_and_in_order(sidecar, shop, order, field):
    name, products = shop

    def ask(body):
        return sidecar.json("POST", f"/{name}/_search?typed_keys", body)

    body = BODY | {"ext": {"products": {"order": order, "price_field": field}}}
    hits = pages(ask, body, 9)
    assert_ordered(hits, products, RANKS[order])
    if order != "offers":
        shown = [hit["_source"] for hit in hits]
        assert [lowest([o]) for o in shown] == [lowest(products[product_key(o)]) for o in shown]
    reply = ask(body | {"from": 45, "size": 20})
    assert [hit["sort"] for hit in reply["hits"]["hits"]] == [hit["sort"] for hit in hits[45:65]]
    assert reply["hits"]["total"] == {"value": len(products), "relation": "eq"}
    assert ask(body | {"size": 0})["products"] == reply["products"]


def test_pages_by_offers_go_on_past_the_longest_list(engine, shop, monkeypatch):
    monkeypatch.setattr(sizes, "_SHORT_LIST", 20)
    monkeypatch.setattr(sizes, "_LARGEST_LIST", 30)
    hits = pages(lambda body: search(engine, shop[0], body, {}, {"order": "offers"}), BODY, 4)
    assert_ordered(hits, shop[1], RANKS["offers"])


def test_the_cursor_follows_relevance_or_the_callers_sort(engine, shop):
    name, products = shop

    def ask(body):
        return search(engine, name, body, {}, {"order": "best_offer"})

    scores = defaultdict(float)
    for offer in (offer for offers in products.values() for offer in offers):
        scores[product_key(offer)] = max(scores[product_key(offer)], len(offer["title"].split()))
    words = [{"constant_score": {"filter": {"term": {"title": w}}}} for w in ("red", "glass")]
    query = {"bool": {"must": {"constant_score": {"filter": BODY["query"]}}, "should": words}}
    hits = pages(ask, BODY | {"query": query}, 17)
    assert_ordered(hits, products, lambda offers: -scores[product_key(offers[0])])
    assert [hit["_score"] for hit in hits] == sorted(scores.values(), reverse=True)
    hits = pages(ask, BODY | {"sort": {"key": "asc"}}, 30)
    assert_ordered(hits, products, lambda offers: min(offer["key"] for offer in offers))


def test_the_cursor_holds_beside_groups_and_highlights(sidecar, shop):
    def ask(body):
        return sidecar.json("POST", f"/{shop[0]}/_search", body)

    ext = {"products": {"order": "price_asc"}, "clusters": {"fields": ["title"], "window": 35}}
    hits = pages(ask, BODY | {"ext": ext, "highlight": {"fields": {"title": {}}}}, 30)
    assert_ordered(hits, shop[1], lowest)
    assert all("<em>kettle</em>" in hit["highlight"]["title"][0] for hit in hits)


def test_a_price_facet_counts_each_product_once(engine, shop):
    name, products = shop
    spans = list(pairwise([None, 10, 19.5, 50, None]))
    ranges = [{"from": low, "to": high} for low, high in spans]
    facet = {"range": {"field": "price", "ranges": ranges}}
    aggs = {"euros": {"filter": NO_KRONOR, "aggs": {"price": facet, "any": facet}}}
    reply = search(engine, name, BODY | {"aggs": aggs}, {}, {"lowest_price_facets": ["price"]})
    found = reply["aggregations"]["euros"]
    assert found.keys() - {"approximate"} == {"doc_count", "offers", "price", "any"}
    prices = list(map(lowest, products.values()))
    expected = [sum((low or 0) <= p < (high or math.inf) for p in prices) for low, high in spans]
    once, each = (
        [bucket["doc_count"] for bucket in found[key]["buckets"]] for key in ("price", "any")
    )
    assert once == expected != each


def test_rescoring_reorders_the_first_products_and_pages_past_them(engine, shop):
    name, products = shop
    by_price = {"function_score": {"field_value_factor": {"field": "price", "missing": 0}}}
    rescore = {"window_size": 12, "query": {"rescore_query": by_price, "query_weight": 0}}

    def listed(body):
        replies = (search(engine, name, body | {"from": n, "size": 8}, {}, {}) for n in (0, 8, 16))
        return [hit for reply in replies for hit in reply["hits"]["hits"]]

    by_chance = {
        "query": {
            "function_score": {
                "query": BODY["query"],
                "random_score": {"seed": 1, "field": "_seq_no"},
            }
        }
    }
    before, after = listed(BODY | by_chance), listed(BODY | by_chance | {"rescore": rescore})
    prices = [float(hit["_source"]["price"] or 0) for hit in before[:12]]
    assert [float(hit["_score"]) for hit in after[:12]] == pytest.approx(sorted(prices)[::-1])
    assert {hit["_source"]["key"] for hit in after[:12]} == {
        h["_source"]["key"] for h in before[:12]
    }
    assert [hit["_source"] for hit in after[12:]] == [hit["_source"] for hit in before[12:]]
    for hit in after:
        assert hit["product"]["offers"] == len(products[product_key(hit["_source"])])


@pytest.mark.elasticsearch
@pytest.mark.parametrize("is_a_query", [False, True])
def test_the_matches_of_a_knn_search_are_its_nearest_offers(engine, own_name, is_a_query):
    vector = {"type": "dense_vector", "dims": 2, "index": True, "similarity": "l2_norm"}
    offers = {
        str(n): {"vector": [n, 0], "price": 50 - n * n % 11, "clustercar": {"id": f"p{n % 4}"}}
        for n in range(30)
    }
    index = create_index(engine, own_name(), MAPPED | {"vector": vector}, offers)
    knn = {"knn": {"field": "vector", "query_vector": [0, 0], "num_candidates": 30}}
    body = ({"query": knn} if is_a_query else knn) | {"size": 6}  # The engine takes that for k.
    products = {f"p{n}": [offers[str(m)] for m in range(n, 6, 4)] for n in range(4)}
    for order, rank in RANKS.items():
        hits = search(engine, index, body, {}, {"order": order})["hits"]["hits"]
        assert_ordered(hits, products, rank)
        later = search(
            engine, index, body | {"search_after": hits[1]["sort"]}, {}, {"order": order}
        )
        assert [hit["_id"] for hit in later["hits"]["hits"]] == [hit["_id"] for hit in hits[2:]]
    hits = search(engine, index, body, {}, {})["hits"]["hits"]
    assert [(h["_id"], h["product"]["offers"]) for h in hits] == [
        ("0", 2),
        ("1", 2),
        ("2", 1),
        ("3", 1),
    ]


PRICES = {"aggs": {"p": {"range": {"field": "price", "ranges": [{"to": 10}]}}}}


@pytest.mark.parametrize(
    ("body", "options", "named"),
    [
        ({}, {"order": "price_asc"}, "prices in EUR, SEK"),
        (BODY | PRICES, {"lowest_price_facets": ["p"]}, "'p' would compare prices in EUR, SEK"),
        (BODY, {"order": "price_asc", "price_field": "cost"}, "no such field"),
        (BODY, {"order": "price_asc", "price_field": "title"}, "of type text"),
        (BODY, {"order": "price_asc", "currency_field": "title"}, "not a keyword"),
        (PRICES, {"lowest_price_facets": ["q"]}, "no aggregation 'q'"),
        ({"aggs": {"p": {"max": {"field": "price"}}}}, {"lowest_price_facets": ["p"]}, "`range`"),
        ({"sort": "key"}, {"order": "offers"}, "replaces sort"),
        ({"rescore": {}}, {"order": "offers"}, "rescore"),
        ({"search_after": [3, "p1"]}, {"order": "offers"}, "the `sort` of a hit"),
        ({"search_after": [3, "p1", 7]}, {"order": "price_asc"}, "the `sort` of a hit"),
        ({"search_after": [3, "p1"], "from": 5}, {"order": "price_asc"}, "leave out from"),
        ({"from": 9_995}, {"order": "offers"}, "10,000"),
    ],
)
def test_a_bad_request_names_its_cause(sidecar, shop, body, options, named):
    asked = body | {"ext": {"products": options}}
    assert named in sidecar.refusal("POST", f"/{shop[0]}/_search", asked)
