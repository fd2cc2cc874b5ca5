"""Runs that meet other writers, a struggling engine, or their own death."""

import json
import random
import signal
import subprocess
import threading

import pytest

from clustercar.engine import retry
from clustercar.engine.client import index_path
from clustercar.engine.mapping import exists
from clustercar.jobs.state.store import Store
from tests.support.fault_proxy import DropConnection
from tests.support.shop import PRODUCTS, TITLES, TOASTER, generated, is_offer_update, once, titled
from tests.support.waiting import eventually

SHORT_LEASE = {"CLUSTERCAR_LEASE_SECONDS": "1"}
REJECTED = {
    "status": 429,
    "error": {"type": "rejected_execution_exception", "reason": "queue full"},
}


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(retry, "_LONGEST_PAUSE", 0.02)


def test_writes_of_others_during_a_run_are_respected(shop, proxy):
    def interfere(request):
        shop.update("k1", price=12.5)
        shop.delete("k2")
        shop.put(titled({"p1": TITLES["p1"], "d1": TITLES["k1"]}))

    once(proxy, is_offer_update, interfere)
    summary = shop.cluster("--url", proxy.url, "--price-field", "price")
    assert [summary[key] for key in ("written", "waiting", "vanished", "failed")] == [4, 1, 1, 0]
    sources, ids = shop.sources(), shop.ids()
    assert sources["k1"]["price"] == 12.5
    assert "k2" not in sources
    assert ids["d1"] is None
    assert ids["p1"] == ids["p2"]

    assert shop.cluster("--price-field", "price")["written"] == 1
    assert shop.products() == {frozenset({"k1", "k3", "d1"}), frozenset({"p1", "p2"})}
    assert shop.summary()[ids["k1"]]["price_min"] == 12.5


def test_an_offer_updated_between_two_searches_is_not_taken_for_deleted(new_shop, proxy):
    offers = generated(1000)
    shop = new_shop().create(offers)
    shop.cluster()
    deleted, neighbour = list(offers)[:2]
    shop.delete(deleted)
    scan = f"/{shop.name}/_search?scroll"
    done = once(proxy, lambda r: r.path.startswith(scan), lambda r: shop.update(neighbour, price=1))
    summary = shop.cluster("--url", proxy.url)
    assert done
    assert (summary["removed"], summary["offers"]) == (1, 999)


def rejecting(proxy, should_reject):
    """Pass a bulk of updates on without the items picked, and answer those as overloaded."""

    def intercept(request):
        if not is_offer_update(request):
            return None
        lines = request.body.splitlines(keepends=True)
        items = [head + body for head, body in zip(lines[::2], lines[1::2], strict=True)]
        picked = [b"detect_noop" in item and should_reject(item) for item in items]
        request.body = b"".join(item for item, out in zip(items, picked, strict=True) if not out)
        answers = iter(json.loads(proxy.forward(request)[1])["items"])
        return 200, {"items": [{"update": REJECTED} if out else next(answers) for out in picked]}

    proxy.intercept = intercept


def test_rejected_items_alone_are_sent_again(shop, proxy):
    rejections = iter([True, False, True, True, False, True, True, True])
    rejecting(proxy, lambda item: next(rejections, False))
    assert shop.cluster("--url", proxy.url)["failed"] == 0
    assert shop.products() == PRODUCTS
    assert set(shop.versions().values()) == {2}


def test_what_keeps_failing_is_reported_and_written_by_the_next_run(shop, proxy):
    rejecting(proxy, lambda item: b'"k2"' in item)
    result = shop.commands.run(*shop.arguments("--url", proxy.url, "--json"))
    assert result.exit_code == 1
    assert "'k2': queue full" in result.stderr
    assert json.loads(result.stdout)["written"] == 5
    assert shop.cluster()["written"] == 1
    assert shop.products() == PRODUCTS


@pytest.mark.parametrize("after_the_engine_acted", [False, True])
def test_dropped_connections_change_nothing(new_shop, proxy, after_the_engine_acted):
    offers = generated(6000)
    unbroken, shop = new_shop("unbroken").create(offers), new_shop().create(offers)
    unbroken.cluster()
    dropped = set()

    def drop_each_kind_once(request):
        kind = request.method, request.path, request.body[:24]
        if kind in dropped:
            return
        dropped.add(kind)
        if after_the_engine_acted:
            proxy.forward(request)
        raise DropConnection

    proxy.intercept = drop_each_kind_once
    assert shop.cluster("--url", proxy.url)["failed"] == 0
    assert shop.products() == unbroken.products()
    assert shop.user_fields() == offers


def without_a_shard(proxy, request):
    reply = json.loads(proxy.forward(request)[1])
    reply["_shards"] = {"total": 2, "successful": 1, "failed": 1}
    reply["hits"]["hits"] = reply["hits"]["hits"][:2]
    reply["hits"]["total"]["value"] = 2
    return 200, reply


def test_a_failed_shard_is_never_taken_for_deleted_offers(shop, proxy):
    def is_scan(request):
        return request.path.startswith(f"/{shop.name}/_search?scroll")

    done = once(proxy, is_scan, lambda request: without_a_shard(proxy, request))
    assert shop.cluster("--url", proxy.url)["offers"] == 6
    assert done

    shop.put(titled({"t1": TOASTER}))
    proxy.intercept = lambda request: without_a_shard(proxy, request) if is_scan(request) else None
    assert "shards did not answer" in shop.refusal("--url", proxy.url)
    assert len(shop.summary()) == 3


def test_rejected_term_vectors_are_asked_for_again(shop, proxy):
    done = once(
        proxy, lambda r: TITLES["p1"].encode() in r.body, lambda r: (200, {"docs": [REJECTED]})
    )
    shop.cluster("--url", proxy.url)
    assert "_mtermvectors" in done[0].path
    assert shop.products() == PRODUCTS


def test_a_write_block_set_during_a_run_ends_it_with_the_cause(shop, proxy):
    once(proxy, is_offer_update, lambda request: shop.settings(blocks={"write": True}))
    assert "blocked" in shop.refusal("--url", proxy.url)
    shop.settings(blocks={"write": False})
    shop.cluster()
    assert shop.products() == PRODUCTS


def test_an_index_deleted_during_a_run_is_not_created_again(shop, proxy, engine):
    once(
        proxy,
        is_offer_update,
        lambda request: engine.call("DELETE", index_path(shop.name)) and None,
    )
    assert "deleted during the run" in shop.refusal("--url", proxy.url)
    assert not exists(engine, shop.name)


def test_a_second_job_is_refused_and_a_dead_ones_lease_expires(shop, proxy, clustercar):
    writing, release = threading.Event(), threading.Event()

    def hold(request):
        writing.set()
        release.wait(120)
        raise DropConnection

    once(proxy, is_offer_update, hold)
    first = clustercar.start(
        *shop.arguments("--url", proxy.url), env={"CLUSTERCAR_LEASE_SECONDS": "2"}
    )
    try:
        assert writing.wait(120)
        assert "Another job" in shop.refusal()
    finally:
        first.kill()
        release.set()
    assert shop.cluster()["written"] == 6
    assert shop.products() == PRODUCTS


@pytest.mark.parametrize("run", ["first", "incremental", "rebuild"])
def test_a_run_killed_at_any_point_and_rerun_ends_as_an_unbroken_one(new_shop, proxy, engine, run):
    offers, shop = generated(2500), new_shop()
    late = {id_: offers[id_] for id_ in list(offers)[::9]}
    options = ("--partition-field", "market", "--price-field", "price")
    offers = {id_: offer | {"market": offer["category"] < "L"} for id_, offer in offers.items()}
    last = (*options, "--rebuild") if run == "rebuild" else options

    def set_the_scene():
        for index in (*shop.own_indices(), shop.name):
            engine.call("DELETE", index_path(index), allow=[404])
        shop.create(
            {id_: offers[id_] for id_ in offers.keys() - late}, {"market": {"type": "boolean"}}
        )
        if run != "first":
            shop.cluster(*options)
        shop.put({id_: offers[id_] for id_ in late})
        shop.delete(*list(offers)[1::50])

    def is_write(request):
        return request.path.startswith("/_bulk") and b"lease" not in request.body[:120]

    set_the_scene()
    shop.cluster(*last, "--url", proxy.url)
    unbroken = shop.sources(), shop.summary(), Store(engine, shop.name).all("successor")
    writes = sum(map(is_write, proxy.requests))

    for fatal in random.Random(run).sample(range(1, writes), 2):
        set_the_scene()
        counter = iter(range(writes * 2))
        job = shop.commands.start(*shop.arguments(*last, "--url", proxy.url), env=SHORT_LEASE)
        once(
            proxy,
            lambda r, n=counter, at=fatal: is_write(r) and next(n) == at,
            lambda r, job=job: job.kill(),
        )
        assert job.wait(120) == -signal.SIGKILL
        shop.cluster(*last)
        assert (
            shop.sources(),
            shop.summary(),
            Store(engine, shop.name).all("successor"),
        ) == unbroken


def test_watch_follows_changes_rides_out_an_outage_and_stops_cleanly(shop, proxy, clustercar):
    def unreachable(request):
        raise DropConnection

    arguments = shop.arguments("--watch", "--json", "--url", proxy.url)
    job = clustercar.start(*arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    try:
        assert json.loads(job.stdout.readline())["written"] == 6
        shop.put(titled({"k4": TITLES["k1"]}))
        assert json.loads(job.stdout.readline())["added"] == 1
        assert shop.ids()["k4"] == shop.ids()["k1"]

        clustercar.json("split", shop.name, "k4")
        assert shop.ids()["k4"] != shop.ids()["k1"]

        proxy.intercept = unreachable
        shop.put(titled({"p3": TITLES["p1"]}))
        assert "Trying again" in job.stderr.readline()
        proxy.intercept = None
        eventually(lambda: shop.ids()["p3"] == shop.ids()["p1"])
        job.terminate()
        assert job.wait(60) == 0
    finally:
        job.kill()
    assert Store(shop.engine, shop.name).all("lease") == {}
