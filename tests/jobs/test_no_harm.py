"""A write changes our fields, and nothing else that is stored or that a query finds."""

import json
import random
import subprocess
from decimal import Decimal

import pytest

from clustercar.engine.client import index_path
from clustercar.names import PRODUCT_FIELDS
from tests.support.shop import TITLES, TOASTER, generated, titled

SIZE = {"size": {"type": "keyword"}}
LONG = "12345678901234567.89"


def lamp(**fields):
    return (
        "{"
        + ", ".join(['"title": "Lumo desk lamp"', *(f'"{k}": {v}' for k, v in fields.items())])
        + "}"
    )


def copy_of(shop, new_shop):
    target = new_shop("copy")
    shop.commands.json("cluster", shop.name, "--field", "title", "--into", target.name)
    return target


@pytest.mark.parametrize("into", [False, True])
def test_a_keyword_still_finds_a_number_as_it_was_spelt(new_shop, into):
    shop, spellings = (
        new_shop().create(properties=SIZE),
        ["10.50", "0.0005", "1e3", "-0", "12000000.0"],
    )
    shop.put_raw({spelling: lamp(size=spelling) for spelling in spellings})
    written = copy_of(shop, new_shop) if into else shop
    assert into or shop.cluster()["failed"] == 0
    assert all(written.ids().values())
    for spelling in spellings:
        assert written.found({"term": {"size": spelling}}) == {spelling}


def test_the_one_odd_document_among_thousands_keeps_its_digits_and_gets_one_id(new_shop):
    shop = new_shop().create(generated(3000), {"clustercar": {"properties": PRODUCT_FIELDS}})
    shop.put_raw(
        {
            "long": lamp(price=LONG, gtin=123456789012345678901234),
            "dotted": lamp(**{"clustercar.id": '"7"', "clustercar.note": '"mine"'}),
        }
    )
    assert shop.cluster()["written"] == 3002
    assert LONG in shop.raw("long")
    assert shop.sources()["long"]["gtin"] == 123456789012345678901234
    assert shop.found({"term": {"clustercar.id": "7"}}) == set()
    assert shop.sources()["dotted"]["clustercar.note"] == "mine"
    body = {"collapse": {"field": "clustercar.id"}}
    assert (
        shop.engine.call("POST", index_path(shop.name, "_search"), body)["_shards"]["failed"] == 0
    )
    assert shop.cluster()["written"] == 0


@pytest.mark.parametrize("is_secured", [False, True])
def test_many_documents_are_sent_again_unless_a_role_could_hide_fields(new_shop, proxy, is_secured):
    shop = new_shop().create(offers := generated(2500))
    who = {"/_security/_authenticate": (200, {"username": "job"}), "/_license": (403, {})}
    proxy.intercept = lambda request: who.get(request.path) if is_secured else None
    assert shop.cluster("--url", proxy.url)["written"] == 2500
    assert shop.user_fields() == offers and all(shop.ids().values())
    assert set(shop.versions().values()) == {2}
    assert any(b'"pipeline":"_none"' in each.body for each in proxy.requests) != is_secured


def test_line_breaks_half_an_emoji_and_an_emoji_in_the_id_survive(new_shop):
    shop = new_shop().create(properties=SIZE)
    text = '{\r\n "title": "Lamp \\ud83d",\n "size": 1.10, "note": "\\\\ud83d \\uD83D\\uDE00"\n}'
    shop.put_raw({"😀\n": text})
    shop.cluster()
    assert shop.user_fields()["😀\n"] == json.loads(text)
    assert shop.found({"term": {"size": "1.10"}}) == {"😀\n"}
    assert shop.ids()["😀\n"]


def test_an_id_that_resembles_an_escape_is_copied(shop, new_shop):
    shop.put(titled({"feeds\\udo\\7": TOASTER}))
    assert copy_of(shop, new_shop).user_fields() == shop.sources()


@pytest.mark.modules
def test_the_default_pipeline_does_not_run_on_a_document_that_is_sent_whole(shop, engine):
    shop.put_raw({"x": lamp(price="19.90")})
    route = f"/_ingest/pipeline/{shop.name}"
    engine.call("PUT", route, {"processors": [{"set": {"field": "brand", "value": "piped"}}]})
    shop.settings(default_pipeline=shop.name)
    try:
        shop.cluster()
    finally:
        shop.settings(default_pipeline=None)
        engine.call("DELETE", route)
    assert shop.sources()["x"].keys() == {"title", "price", "clustercar"}


def test_what_cannot_be_written_safely_is_reported_and_left_until_it_changes(
    new_shop, pipeline, proxy
):
    shop = new_shop().create(properties=SIZE)
    unsafe = {
        "size": lamp(size="10.50"),
        "long": lamp(price=LONG),
        "comment": lamp(size="/* l */ 1"),
    }
    shop.put_raw(unsafe | {"price": lamp(price="19.90")})
    shop.settings(final_pipeline=pipeline)
    summary = shop.failing_run()
    reasons = {failure["_id"]: failure["reason"] for failure in summary["failures"]}
    assert (summary["written"], summary["skipped"], reasons.keys()) == (7, 3, unsafe.keys())
    assert "'size'" in reasons["size"]
    assert "final pipeline" in reasons["long"]
    assert {id_: shop.raw(id_) for id_ in unsafe} == unsafe

    shop.put_raw({"t1": json.dumps({"title": TOASTER})})
    for written in (1, 0):
        again = shop.failing_run("--url", proxy.url)
        assert (again["written"], again["failures"]) == (written, summary["failures"])
    assert not any(
        b'"long"' in request.body and b'"ids"' in request.body for request in proxy.requests
    )

    shop.put_raw({"size": lamp(size='"10.50"'), "comment": lamp(size=1)})
    assert [failure["_id"] for failure in shop.failing_run()["failures"]] == ["long"]
    shop.settings(final_pipeline=None)
    assert shop.cluster()["written"] == 1
    assert LONG in shop.raw("long")


def test_a_document_that_the_engine_now_refuses_stops_no_other(new_shop, engine):
    shop = new_shop().create(titled(TITLES) | {"x": {"title": TOASTER, "odd": 1}}, dynamic=False)
    engine.call("PUT", index_path(shop.name, "_mapping"), {"dynamic": "strict"})
    summary = shop.failing_run()
    assert (summary["written"], summary["skipped"], summary["failures"][0]["_id"]) == (6, 1, "x")


def test_a_copy_that_lacks_a_document_fails_and_gets_no_alias(shop, new_shop, own_name):
    shop.put_raw({"comment": lamp(price="/* net */ 1")})
    target, live = new_shop("copy"), shop.alias(own_name("live"))
    options = ("--field", "title", "--into", target.name, "--alias", live.name)
    assert "'comment'" in shop.commands.refusal("cluster", shop.name, *options)
    assert len(target.ids()) == 6
    assert live.found({"ids": {"values": ["comment"]}})


def test_no_odd_document_ends_a_watch(shop, clustercar):
    job = clustercar.start(*shop.arguments("--watch", "--json"), stdout=subprocess.PIPE)
    try:
        assert json.loads(job.stdout.readline())["written"] == 6
        shop.put_raw({"x": lamp(price="19.989999999999998")})
        assert json.loads(job.stdout.readline())["written"] == 1
        assert "19.989999999999998" in shop.raw("x")
        shop.put(titled({"v": TOASTER}), version=1_700_000_000, version_type="external")
        assert json.loads(job.stdout.readline())["failures"][0]["_id"] == "v"
        shop.put(titled({"k4": TITLES["k1"]}))
        assert json.loads(job.stdout.readline())["written"] == 1
        assert shop.versions()["v"] == 1_700_000_000
    finally:
        job.kill()


@pytest.mark.elasticsearch
@pytest.mark.parametrize("into", [False, True])
def test_vectors_are_kept(new_shop, into):
    vector = {"type": "dense_vector", "dims": 3, "similarity": "l2_norm"}
    shop = new_shop().create({}, SIZE | {"embedding": vector})
    embedding = "[0.12345679104328156, 1e-5, 3.0]"
    shop.put_raw({"plain": lamp(embedding=embedding, size="1.5", price="19.90")})
    shop.put_raw({"spelt": lamp(embedding=embedding, size="10.50")})
    written = new_shop("copy") if into else shop
    options = ("--into", written.name) if into else ("--in-place",)
    result = shop.commands.run("cluster", shop.name, "--field", "title", "--json", *options)
    # Where the engine keeps vectors outside _source, it has respelt 10.50 there already.
    skipped = {failure["_id"] for failure in json.loads(result.stdout)["failures"]}
    assert skipped == (set() if "10.50" in shop.raw("spelt") else {"spelt"})
    assert written.ids()["plain"]
    left = {"spelt"} - skipped if into else {"spelt"}
    assert written.found({"exists": {"field": "embedding"}}) == {"plain"} | left
    assert written.found({"term": {"size": "10.50"}}) == left


@pytest.mark.parametrize("sub_fields", [{}, {"spelt": {"type": "keyword"}}])
def test_a_source_that_is_rebuilt_from_doc_values(new_shop, engine, sub_fields):
    (node, *_) = engine.call("GET", "/_nodes/os")["nodes"].values()
    major = int(node["version"].partition(".")[0])
    if major >= 8:  # Elasticsearch
        settings = {"mapping.source.mode": "synthetic"}
    elif major >= 3:
        settings = {"derived_source.enabled": True}
    else:
        pytest.skip("This engine always stores _source.")
    properties = {
        "title": {"type": "text", "store": True},
        "size": {"type": "float", "fields": sub_fields},
    }
    shop = new_shop().create(properties=properties, settings=settings)
    shop.put_raw({"lamp": lamp(size='"010.50"')})
    if not sub_fields:
        assert shop.cluster()["written"] == 7
        return
    into = ("cluster", shop.name, "--field", "title", "--into", new_shop("copy").name)
    assert "respells 'size'" in shop.refusal()
    assert "respells 'size'" in shop.commands.refusal(*into)
    assert shop.found({"term": {"size.spelt": "010.50"}}) == {"lamp"}


KINDS = [
    {"type": "keyword"},
    {"type": "text", "analyzer": "whitespace"},
    {"type": "double", "ignore_malformed": True},
    {"type": "float", "ignore_malformed": True},
    {"type": "double", "ignore_malformed": True, "fields": {"spelt": {"type": "keyword"}}},
    {"type": "double", "ignore_malformed": True, "copy_to": "all"},
    {"type": "object", "enabled": False},
]


def random_number(chance):
    whole = chance.choice(
        [0, 1, 19, 9_999_999, 10**7, chance.randrange(10 ** chance.randint(1, 18))]
    )
    digits = "".join(chance.choices("0012345679", k=chance.choice([1, 1, 2, 2, 3, 8, 15, 20])))
    tail = chance.choice(["", f".{digits}", f".{digits}", f".00{digits}", f".{digits}e-3", "E2"])
    return f"{chance.choice(['', '', '-'])}{whole}{tail}"


def random_value(chance, numbers):
    kind = chance.random()
    if kind < 0.2:
        return f"[{' , '.join(random_value(chance, numbers) for _ in range(chance.randint(0, 3)))}]"
    if kind < 0.3:
        return chance.choice(["null", '"a, 1.50]"', '"\\u00e9\\/\\ud83d"', '""'])
    numbers.add(number := random_number(chance))
    return number


@pytest.mark.parametrize("way", ["in place", "behind a final pipeline", "into a copy"])
@pytest.mark.parametrize("seed", range(3))
def test_random_documents_keep_their_values_and_their_matches(new_shop, pipeline, seed, way):
    chance, numbers = random.Random(seed), set()
    kinds = {name: chance.choice(KINDS) for name in "abcdef"}
    properties = kinds | {"inner": {"properties": kinds}, "all": {"type": "keyword"}}
    shop = new_shop().create({}, properties)

    def random_document():
        fields = {name: random_value(chance, numbers) for name in chance.sample("abcdef", 2)}
        inner = f'{{"{chance.choice("abc")}": {random_value(chance, numbers)}}}'
        extra = (
            {"inner": inner}
            if chance.random() < 0.3
            else {"inner.d": random_value(chance, numbers)}
        )
        return lamp(**fields, **(extra if chance.random() < 0.5 else {}))

    documents = {str(number): random_document() for number in range(60)}
    shop.put_raw(documents)

    def values(text):
        return {k: v for k, v in json.loads(text, parse_float=Decimal).items() if k != "clustercar"}

    def matches(index):
        fields = [
            f"{inner}{name}{sub}"
            for inner in ("", "inner.")
            for name in kinds
            for sub in ("", ".spelt")
        ]
        queries = [
            {
                "multi_match": {
                    "query": number,
                    "fields": [field],
                    "lenient": True,
                    "_name": f"{field} {number}",
                }
            }
            for field in (*fields, "all")
            for number in sorted(numbers)
        ]
        found = set()
        for first in range(0, len(queries), 800):
            body = {
                "query": {"bool": {"should": queries[first : first + 800]}},
                "size": 100,
                "_source": False,
            }
            hits = shop.engine.call("POST", index_path(index.name, "_search"), body)["hits"]["hits"]
            found |= {(hit["_id"], name) for hit in hits for name in hit["matched_queries"]}
        return found

    before, skipped = matches(shop), set()
    if way == "into a copy":
        shop = copy_of(shop, new_shop)
    elif way == "in place":
        shop.cluster()
    else:
        shop.settings(final_pipeline=pipeline)
        skipped = {failure["_id"] for failure in shop.failing_run()["failures"]}
        assert 0 < len(skipped) < len(documents)
    assert {id_ for id_, product in shop.ids().items() if not product} == skipped
    assert {id_: values(shop.raw(id_)) for id_ in documents} == {
        k: values(v) for k, v in documents.items()
    }
    assert len(before) > len(documents)
    assert matches(shop) == before
