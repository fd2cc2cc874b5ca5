"""`serve --ingest`, and `load --append`, which stamps in the same way."""

import gzip
import json
import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import psutil
import pytest
import urllib3
from elasticsearch import Elasticsearch, helpers

from clustercar.engine.client import index_path
from tests.support.fault_proxy import DropConnection
from tests.support.matching import match
from tests.support.shop import TITLES, TOASTER, filed, generated, titled
from tests.support.sidecar import behind_a_proxy, running_sidecar
from tests.support.waiting import eventually

NDJSON = {"Content-Type": "application/x-ndjson"}


@pytest.fixture(scope="module")
def running(engine_url):
    with behind_a_proxy(engine_url, "--ingest", "--ingest-wait", 5) as sidecar:
        yield sidecar


@pytest.fixture
def ingest(running):
    running.proxy.requests.clear()
    yield running
    running.proxy.intercept = None


def lines(*parts):
    return b"".join(
        (each if isinstance(each, bytes) else json.dumps(each).encode()) + b"\n" for each in parts
    )


def indexing(documents):
    return lines(
        *(part for id_, each in documents.items() for part in ({"index": {"_id": id_}}, each))
    )


def feed(sidecar, shop, body, query=""):
    body = indexing(body) if isinstance(body, dict) else body
    return sidecar.json("POST", f"/{shop.name}/_bulk?refresh=true{query}", body, headers=NDJSON)


def counted(sidecar, outcome):
    text = sidecar.request("GET", "/_clustercar/metrics").data.decode()
    found = re.search(rf'clustercar_ingested_documents_total{{outcome="{outcome}"}} (\S+)', text)
    return float(found[1]) if found else 0


def test_without_the_flag_there_is_no_such_route(sidecar, shop):
    assert "no such route" in sidecar.refusal("POST", "/_bulk", lines(), headers=NDJSON, status=404)
    assert "/_bulk" not in sidecar.json("GET", "/_clustercar/openapi.json")["paths"]


@pytest.mark.parametrize("others", [0, 1100])
def test_offers_arrive_with_their_ids_and_the_next_run_rewrites_none(ingest, new_shop, others):
    offers = generated(others) | titled(TITLES) if others else titled(TITLES)
    shop = new_shop().create(offers)
    shop.cluster()
    before = shop.sources()
    changes = {"k4": "NORVIK kettle K200, 1.7 litres", "p1": f"{TITLES['p1']} black", "t1": TOASTER}
    assert not feed(ingest, shop, offers | titled(changes))["errors"]
    ids, versions = shop.ids(), shop.versions()
    assert {id_ for id_, each in shop.sources().items() if each != before.get(id_)} == set(changes)
    assert (ids["k4"], ids["p1"], ids["t1"]) == (ids["k1"], ids["p2"], None)
    assert shop.cluster()["written"] == 1
    assert shop.versions() == versions | {"t1": 2}
    assert shop.summary()[ids["k1"]]["offers"] == 4


def test_a_run_keeps_a_stamp_that_it_would_not_repeat_but_no_id_that_was_copied(ingest, shop):
    shop.cluster()
    feed(ingest, shop, titled({"k4": "Norvik K200 kettle"}))
    stamped = shop.sources()["k4"]
    shop.put({"copied": stamped | {"title": TOASTER}})
    shop.commands.json("split", shop.name, "k2")
    shop.cluster()
    assert shop.ids()["k4"] == stamped["clustercar"]["id"] != shop.ids()["copied"]


def test_partitions_and_a_master_are_followed(ingest, new_shop):
    master = new_shop("master").create(filed({"T-9": TOASTER}, 7) | filed({"D-1": TITLES["d1"]}, 8))
    shop = new_shop().create(filed(TITLES, 7))
    shop.cluster("--partition-field", "category", "--master", master.name)
    feed(ingest, shop, filed({"t1": TOASTER}, 7) | filed({"k4": TITLES["k1"]}, "other"))
    assert (shop.ids()["t1"], shop.ids()["k4"]) == ("T-9", None)
    assert match(shop.engine, shop.name, TITLES["d1"], partition=8)["product"]["id"] == "D-1"
    feed(ingest, shop, filed({"first": TITLES["d1"]}, 8))
    assert shop.ids()["first"] == "D-1"
    shop.commands.json("cluster", shop.name)
    feed(ingest, shop, filed({"t1": TOASTER}, 7))
    assert shop.sources()["t1"]["clustercar"].keys() == {"id", "label", "score"}
    assert shop.ids()["t1"] == "T-9"


def test_an_odd_or_missing_partition_costs_no_other_offer_its_id(ingest, new_shop):
    offers = filed(TITLES, 7) | titled({"loose": TITLES["k1"]})
    shop = new_shop().create(offers, {"category": {"type": "integer"}})
    shop.cluster("--partition-field", "category")
    ids = shop.ids()
    feed(
        ingest,
        shop,
        filed({"refused": TOASTER}, "n/a") | filed({"blank": TITLES["k1"]}, "") | offers,
    )
    feed(
        ingest,
        shop,
        lines({"update": {"_id": "k1"}}, {"doc": {"title": TITLES["k1"]}, "doc_as_upsert": True}),
    )
    assert shop.ids() == ids | {"blank": ids["loose"]}


def test_stamps_that_rule_each_other_out_do_not_last(ingest, new_shop):
    shop = new_shop().create(properties={"size": {"type": "keyword"}})
    shop.cluster("--attribute-field", "size", "--identifier-field", "gtin")
    for size, title in (("S", "p1"), ("L", "d1")):
        same_gtin = {title + size: {"title": TITLES[title], "gtin": "4006381333931"}}
        feed(ingest, shop, {size: {"title": TITLES["k1"], "size": size}} | same_gtin)
    shop.commands.json("cluster", shop.name)
    ids = shop.ids()
    assert (ids["S"] == ids["L"], ids["p1S"] == ids["d1L"]) == (False, True)


def test_upserts_into_a_fresh_index_get_their_ids(ingest, shop, new_shop, own_name):
    live, fresh = shop.alias(own_name("live")), new_shop("next").create({})
    live.cluster()
    fresh.alias(live.name, is_write_index=True)
    body = lines(
        *({"update": {"_id": "k1"}}, {"doc": {"title": TITLES["k1"]}, "doc_as_upsert": True}),
        *({"update": {"_id": "p1"}}, {"doc": {"price": 1}, "upsert": {"title": TITLES["p1"]}}),
    )
    feed(ingest, live, body)
    assert fresh.ids() == {id_: shop.ids()[id_] for id_ in ("k1", "p1")}


def test_the_source_of_a_copy_stays_as_it_is_sent(ingest, shop, own_name):
    shop.commands.json("cluster", shop.name, "--field", "title", "--into", own_name("copy"))
    feed(ingest, shop, titled(TITLES))
    assert shop.sources() == titled(TITLES)


def test_the_users_bytes_are_kept(ingest, shop):
    shop.cluster()
    source = (
        b'{ "title" : "%b", "price":10.50, "n":1E2, "brand":"\\ud83d \\u00e9" }'
        % TITLES["k1"].encode()
    )
    stale = {"title": TITLES["p1"], "clustercar": {"id": "stale"}}
    body = b"\n" + lines({"index": {"_id": "k1"}}, source + b"\r", {"index": {"_id": "p1"}}, stale)
    packed = NDJSON | {"Content-Encoding": "gzip"}
    ingest.json("PUT", f"/{shop.name}/_bulk?refresh=true", gzip.compress(body), headers=packed)
    assert shop.raw("k1").encode().startswith(source[:-1] + b',"clustercar":{"id"')
    assert (shop.ids()["k1"], shop.ids()["p1"]) == (shop.ids()["k2"], shop.ids()["p2"])


def test_every_item_fares_as_on_the_engine(ingest, new_shop, engine):
    kettle = {"title": TITLES["k1"]}
    body = lines(
        *({"index": {"_id": "r", "routing": "x"}}, kettle),
        *({"index": {"_id": "v", "version": 70, "version_type": "external"}}, kettle),
        *({"index": {"_id": "v", "version": 69, "version_type": "external"}}, kettle),
        *({"create": {"_id": "k1"}}, kettle),
        {"delete": {"_id": "d1"}},
        *({"update": {"_id": "k2"}}, {"doc": {"title": TITLES["k2"]}, "doc_as_upsert": True}),
        *({"update": {"_id": "u1"}}, {"doc": kettle, "doc_as_upsert": True}),
        *({"update": {"_id": "u2"}}, {"doc": {"price": 1}, "upsert": kettle}),
        *({"update": {"_id": "nobody"}}, {"doc": kettle}),
        *({"index": {"_id": "bad"}}, kettle | {"price": "dear"}),
        *({"index": {"_id": "broken"}}, b'{"title": '),
        *({"index": {"_id": "twice"}}, b'{"title":"a","title":"%b"}' % TITLES["k1"].encode()),
        *({"index": {"_id": "ours"}}, b'{"clustercar":{},"title":"a","title":"Zenta M30 128GB"}'),
        *({"index": {"_id": "list"}}, b"[1]"),
        *(
            {"index": {"_id": "k3"}},
            {"title": TITLES["k3"], "clustercar": {}, "price": float("nan")},
        ),
    )
    ours, theirs = new_shop("ours").create(), new_shop("theirs").create()
    for each in (ours, theirs):
        each.cluster()
    direct = engine.send(
        "POST", index_path(theirs.name, "_bulk"), body, content_type=NDJSON["Content-Type"]
    )

    def outcomes(reply):
        items = (each for item in reply["items"] for each in item.values())
        return [(each["status"], each.get("result"), each.get("_version")) for each in items]

    assert outcomes(feed(ingest, ours, body)) == outcomes(direct.json())
    assert ours.user_fields() == theirs.user_fields()
    assert {ours.ids()[id_] for id_ in ("r", "v", "u1", "u2")} == {ours.ids()["k1"]}
    assert "Malformed action" in ingest.refusal(
        "POST", f"/{ours.name}/_bulk", b"[]\n{}\n", headers=NDJSON
    )


@pytest.mark.modules
def test_a_pipeline_runs_once(ingest, shop, engine, own_name):
    shop.cluster()
    route = f"/_ingest/pipeline/{own_name('pipeline')}"
    engine.call("PUT", route, {"processors": [{"append": {"field": "brand", "value": "x"}}]})
    feed(ingest, shop, titled({"k1": TITLES["k1"]}), f"&pipeline={own_name('pipeline')}")
    engine.call("DELETE", route)
    assert (shop.sources()["k1"]["brand"], shop.ids()["k1"]) == (["x"], shop.ids()["k2"])


def test_the_official_helper_feeds_a_fresh_index_behind_the_alias(ingest, shop, new_shop, own_name):
    live = shop.alias(own_name("live"))
    live.cluster()
    ids = live.ids()
    new_shop("next").create({}).alias(live.name, is_write_index=True)
    actions = [{"_index": live.name, "_id": id_, "title": title} for id_, title in TITLES.items()]
    other = {"_index": own_name("logs"), "title": TITLES["k1"]}
    assert helpers.bulk(Elasticsearch(ingest.url), [*actions, other], refresh=True) == (7, [])
    shop.engine.call("DELETE", index_path(shop.name))
    assert live.ids() == ids
    assert list(new_shop("logs").sources().values()) == [{"title": TITLES["k1"]}]
    assert live.cluster()["written"] == 0


def test_an_offer_behind_a_filtered_alias_quotes_no_other_title(ingest, shop, own_name):
    shop.alias(own_name("tenant"), filter={"term": {"merchant": "small"}})
    shop.cluster()
    feed(ingest, shop, {"k4": {"title": "Norvik K200 1.7L", "merchant": "small"}})
    assert (shop.ids()["k4"], shop.labels()["k4"]) == (shop.ids()["k1"], "Norvik K200 1.7L")
    shop.put({"k5": {"title": "Norvik K200 1.7 L"}})
    shop.cluster()
    assert "Kettle" in shop.labels()["k5"]
    feed(ingest, shop, {"k5": {"title": "Norvik K200 1.7 L", "merchant": "small"}})
    assert shop.labels()["k5"] == "Norvik K200 1.7 L"


def test_a_filtered_alias_costs_no_new_offer_its_id(ingest, new_shop, own_name):
    shop = new_shop().create(filed(TITLES, "shown"))
    shop.alias(own_name("tenant"), filter={"term": {"category": "shown"}})
    shop.cluster()
    feed(ingest, shop, titled({"k4": TITLES["k1"]}))
    assert shop.ids()["k4"] == shop.ids()["k1"]


def test_of_an_index_that_tenants_divide_no_offer_gets_anothers_product(ingest, new_shop, own_name):
    offers = filed({"a1": TITLES["k1"]}, "a") | filed({"b1": TITLES["k1"]}, "b")
    shop = new_shop().create(offers)
    for name in "ab":
        shop.alias(own_name(name), filter={"term": {"category": name}}).cluster()
    ids = shop.ids()
    feed(ingest, shop, offers | filed({"b2": TITLES["k1"]}, "b"))
    assert shop.ids() == ids | {"b2": None}


def test_a_known_offer_keeps_its_id_whatever_the_mapping_makes_of_its_partition(ingest, new_shop):
    values = {"list": [10, 9], "long": "x" * 30, "null": None}
    offers = {id_: {"title": TOASTER, "category": value} for id_, value in values.items()}
    mapping = {"category": {"type": "keyword", "ignore_above": 20, "null_value": "none"}}
    shop = new_shop().create(offers, mapping)
    shop.cluster("--partition-field", "category")
    ids = shop.ids()
    feed(ingest, shop, offers | {"new": offers["list"]})
    assert shop.ids() == ids | {"new": ids["list"]}


def test_an_odd_item_costs_no_other_its_id(ingest, shop):
    shop.cluster()
    ids, failed = shop.ids(), counted(ingest, "failed")
    deep = b'{"title":%b"%b"%b}' % (b"[" * 600, TITLES["k2"].encode(), b"]" * 600)
    first = lines(
        *(b'\xef\xbb\xbf{"index":{"_id":"k1"}}', {"title": TITLES["k1"]}),
        *({"index": {"_id": "odd", "routing": True}}, {"title": TOASTER}),
        *({"index": {"_id": "deep"}}, deep),
    )
    second = lines(
        *({"index": {"_id": "p1", "routing": 12.0}}, {"title": TITLES["p1"]}),
        *({"update": {"_id": "p3"}}, {"doc": {"title": TITLES["p1"]}, "doc_as_upsert": "true"}),
        *({"index": {"_id": "copy"}}, shop.sources()["d1"] | {"title": TOASTER}),
    )
    body, packed = gzip.compress(first) + gzip.compress(second), {"Content-Encoding": "x-gzip"}
    ingest.json("POST", f"/{shop.name}/_bulk?refresh=true", body, headers=NDJSON | packed)
    shop.delete("deep")  # Not every engine takes it.
    assert shop.ids() == ids | {"odd": None, "p3": ids["p1"], "copy": None}
    assert counted(ingest, "failed") == failed + 1


@pytest.mark.parametrize("outcome", ["failed", "late"])
def test_when_matching_fails_or_is_slow_the_documents_go_in_and_are_counted(ingest, shop, outcome):
    def hinder(request):
        if "_mtermvectors" in request.path:
            time.sleep(6 * (outcome == "late"))
            return 500, {"error": {"type": "exception", "reason": "broken"}}
        return None

    shop.cluster()
    before, ingest.proxy.intercept = counted(ingest, outcome), hinder
    assert not feed(ingest, shop, titled({"k1": TITLES["k1"], "k4": TITLES["k2"]}))["errors"]
    assert (shop.ids()["k1"], shop.ids()["k4"]) == (shop.ids()["k2"], None)
    assert counted(ingest, outcome) == before + 1


def test_a_write_whose_reply_is_lost_is_not_sent_again(ingest, shop):
    def lose_the_reply(request):
        if "/_bulk" in request.path:
            ingest.proxy.forward(request)
            raise DropConnection

    shop.cluster()
    ingest.proxy.intercept = lose_the_reply
    body = lines({"index": {}}, {"title": TITLES["k1"]})
    assert ingest.request("POST", f"/{shop.name}/_bulk", body, headers=NDJSON).status >= 500
    assert len(shop.ids()) == 7


def test_a_body_past_the_limit_is_refused(ingest, shop):
    packed = gzip.compress(b" " * (100 * 2**20 + 1), 1)
    headers = NDJSON | {"Content-Encoding": "gzip"}
    assert "100 MiB" in ingest.refusal("POST", "/_bulk", packed, headers=headers, status=413)


def test_load_with_append_stamps_too(shop, tmp_path):
    shop.cluster()
    ids, file = shop.ids(), tmp_path / "offers.csv"
    file.write_text(f"id,title\nk1,{TITLES['k1']}\np3,{TITLES['p2']}\nt1,{TOASTER}\n")
    assert shop.commands.json("load", file, "--index", shop.name, "--append")["with_ids"] == 2
    assert shop.ids() == ids | {"p3": ids["p1"], "t1": None}
    assert shop.cluster()["written"] == 1


def test_no_known_offer_is_ever_without_its_id(ingest, new_shop, engine_url):
    """Under a steady feed that overwrites all, while a second sidecar and a watch are killed."""
    offers, stop, fed = generated(1400), Event(), []
    known, new = dict(list(offers.items())[:1200]), list(offers.items())[1200:]
    shop = new_shop().create(known, settings={"refresh_interval": "200ms"})
    shop.cluster()
    ids = shop.ids()

    def keep_feeding(sidecars):
        while not stop.is_set():
            turn = len(fed)
            batch = dict(list(known.items())[turn % 6 :: 6] + new[5 * turn : 5 * turn + 5])
            try:
                feed(sidecars[turn % 2], shop, batch)
            except urllib3.exceptions.HTTPError:
                feed(ingest, shop, batch)
            fed.append(turn)

    def keep_looking():
        while not stop.wait(0.05):
            assert shop.found(
                {"bool": {"must_not": {"exists": {"field": "clustercar.id"}}}}
            ).isdisjoint(known)

    watch = shop.commands.start(
        *shop.arguments("--watch", "--json"),
        stdout=subprocess.PIPE,
        env={"CLUSTERCAR_LEASE_SECONDS": "2"},
    )
    with running_sidecar(engine_url, "--ingest") as second, ThreadPoolExecutor() as pool, watch:
        try:
            watch.stdout.readline()
            tasks = [pool.submit(keep_feeding, [ingest, second]), pool.submit(keep_looking)]
            watch.stdout.readline()
            eventually(lambda: len(fed) > 6 or tasks[0].done())
            for process in [second.process, *psutil.Process(second.process.pid).children()]:
                process.kill()
            watch.kill()
            until = len(fed) + 6
            eventually(lambda: len(fed) > until or tasks[0].done())
        finally:
            stop.set()
            watch.kill()
    for task in tasks:
        task.result()
    stamped = {id_: product for id_, product in shop.ids().items() if product}
    shop.cluster()
    assert ids.items() < stamped.items() <= shop.ids().items()
