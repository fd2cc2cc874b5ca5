"""The job on a real scheduler, with two worker processes on loopback."""

import logging
import os
import signal
import threading
from base64 import b64encode

import distributed
import pytest

from clustercar.catalogue.job import run
from clustercar.catalogue.recipe import Recipe
from clustercar.catalogue.run.request import Request, checked_request
from clustercar.engine.client import Engine
from clustercar.engine.connection import Connection
from clustercar.errors import StoppedError
from clustercar.jobs.executors.dask import dask_workers
from tests.offers.catalogues import fashion, gtin
from tests.support.fault_proxy import dead_address
from tests.support.shop import PRODUCTS, TOASTER, generated, is_offer_update, once, titled

BY_CATEGORY = ("--partition-field", "category", "--merchant-field", "merchant")
WORKERS_OWN = "Basic " + b64encode(b"worker:own-secret").decode()

pytestmark = pytest.mark.nodes


@pytest.fixture(scope="module")
def cluster():
    credentials = {"ELASTICSEARCH_USERNAME": "worker", "ELASTICSEARCH_PASSWORD": "own-secret"}
    workers = distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        silence_logs=logging.CRITICAL,
    )
    with workers, distributed.Client(workers, set_as_default=False) as client:
        client.register_plugin(_Credentials(credentials))
        yield client


class _Credentials(distributed.WorkerPlugin):
    def __init__(self, variables):
        self.variables = variables

    def setup(self, worker):
        os.environ.update(self.variables)


@pytest.fixture
def on_dask(cluster, proxy):
    return "--scheduler", cluster.scheduler.address, "--url", proxy.url


def twins(new_shop, count):
    offers = generated(count)
    return (
        new_shop(name).create(offers, settings={"number_of_shards": 2})
        for name in ("threads", "dask")
    )


def placements(shop):
    ours = {id_: source["clustercar"] for id_, source in shop.sources().items()}
    return shop.products(), {id_: (each["label"], each["score"]) for id_, each in ours.items()}


def test_workers_give_one_processs_clusters_with_their_own_credentials(
    new_shop, on_dask, proxy, clustercar
):
    threads, dask = twins(new_shop, 3000)
    threads.cluster(*BY_CATEGORY)
    dask.cluster(*BY_CATEGORY, *on_dask)
    assert placements(dask) == placements(threads)
    with_offers = [
        r for r in proxy.requests if is_offer_update(r) or f"/{dask.name}/_search?scroll" in r.path
    ]
    assert {request.headers.get("authorization") for request in with_offers} == {WORKERS_OWN}

    split_off = min(min(product) for product in threads.products() if len(product) > 1)
    for shop, options in ((threads, ()), (dask, on_dask)):
        clustercar.json("split", shop.name, split_off)
        shop.put(titled({"t1": TOASTER}))
        assert shop.cluster(*BY_CATEGORY, *options)["written"] == 1
        ids = shop.ids()
        shop.cluster(*BY_CATEGORY, *options, "--rebuild")
        assert shop.ids() == ids
    assert placements(dask) == placements(threads)


@pytest.mark.parametrize("options", [BY_CATEGORY, ()])
def test_a_killed_worker_changes_nothing(new_shop, on_dask, proxy, cluster, options):
    threads, dask = twins(new_shop, 10_000)
    threads.cluster(*options)
    cluster.wait_for_workers(2)
    pids = cluster.run(os.getpid)

    def kill_a_busy_worker(request):
        busy = min(address for address, tasks in cluster.processing().items() if tasks)
        os.kill(pids[busy], signal.SIGKILL)

    killed = once(proxy, is_offer_update, kill_a_busy_worker)
    assert dask.cluster(*options, *on_dask)["failed"] == 0
    assert killed
    assert placements(dask) == placements(threads)
    assert dask.user_fields() == threads.user_fields()
    assert dask.summary().keys() == set(dask.ids().values())
    assert any(b'"slice"' in request.body for request in proxy.requests) == (not options)


def test_progress_arrives_and_a_stop_is_obeyed(new_shop, cluster, proxy):
    shop, stop, stages = new_shop().create(generated(3000)), threading.Event(), set()
    request = Request(shop.name, Recipe(("title",), partition_field="category"), in_place=True)

    def stop_after_a_page(stage, finished, total):
        stages.add(stage)
        if finished:
            stop.set()

    with dask_workers(cluster.scheduler.address, None) as executor_for, pytest.raises(StoppedError):
        proxied = Engine(Connection(proxy.url))
        run(proxied, checked_request(proxied, request), stop_after_a_page, stop, executor_for)
    assert "Reading" in stages
    assert None in shop.ids().values()
    assert not any(cluster.processing().values())


def test_workers_are_given_every_address(shop, cluster, proxy):
    with dead_address() as dead:
        shop.cluster("--scheduler", cluster.scheduler.address, "--url", f"{dead},{proxy.url}")
    assert shop.products() == PRODUCTS


def test_local_starts_its_own_workers(shop):
    shop.cluster("--scheduler", "local", "--workers", "1")
    assert shop.products() == PRODUCTS


def test_workers_learn_what_one_process_learns(new_shop, on_dask, clustercar, tmp_path):
    (verdicts := tmp_path / "verdicts.csv").write_text("id,other_id,verdict\n1,2,same")
    offers = {
        str(row): {"title": title, "gtin": None if row % 3 else gtin(product)}
        for row, (title, product) in enumerate(zip(*fashion(150), strict=True))
    }
    threads, dask = (new_shop(name).create(offers) for name in ("threads", "dask"))
    for shop, options in ((threads, ()), (dask, on_dask)):
        shop.cluster("--identifier-field", "gtin", *options)
        clustercar.json("review", shop.name, "--import", verdicts)
        learning = shop.cluster("--identifier-field", "gtin", "--rebuild", *options)["learning"]
        assert learning["from_identifiers"] and learning["from_verdicts"]
    assert placements(dask) == placements(threads)
