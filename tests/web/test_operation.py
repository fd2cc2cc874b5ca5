import json
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.articles import clustered
from tests.support.fault_proxy import DropConnection, FaultProxy
from tests.support.sidecar import behind_a_proxy, running_sidecar
from tests.support.waiting import eventually

CAPACITY = 2
NEW_CONNECTION = {"Connection": "close"}


@pytest.fixture(scope="module")
def small(engine_url):
    """Two workers with little room and little patience."""
    options = ("--capacity", CAPACITY, "--timeout", 2, "--allowed-host", "Search.Internal")
    with behind_a_proxy(engine_url, *options, workers=2) as running:
        yield running


class Gate:
    """Holds the requests that reach the engine's proxy until it is left."""

    def __init__(self, proxy):
        self.proxy, self.held, self.opened = proxy, threading.Semaphore(0), threading.Event()

    def __enter__(self):
        self.proxy.intercept = self.hold
        return self

    def __exit__(self, *_):
        self.proxy.intercept = None
        self.opened.set()

    def hold(self, _):
        self.held.release()
        self.opened.wait()


def metric(sidecar, name, **labels):
    text = sidecar.request("GET", "/_clustercar/metrics", headers=NEW_CONNECTION).data.decode()
    samples = [s for family in text_string_to_metric_families(text) for s in family.samples]
    return sum(s.value for s in samples if s.name == name and labels.items() <= s.labels.items())


def test_health_needs_no_engine(proxied):
    assert proxied.json("GET", "/_clustercar/health") == {"status": "ok"}
    assert proxied.proxy.requests == []


def test_readiness_follows_the_engine(proxied):
    def hang_up(_):
        raise DropConnection

    answers = [(None, 200), (lambda _: (401, {}), 200), (lambda _: (503, {}), 503), (hang_up, 503)]
    for proxied.proxy.intercept, status in answers:
        proxied.json("GET", "/_clustercar/ready", status=status)


def test_an_allowed_host_is_answered(small):
    small.json("GET", "/_clustercar/health", headers={"Host": "search.internal:9280"})
    small.refusal("GET", "/_clustercar/health", headers={"Host": "other.internal"}, status=403)


def test_past_capacity_comes_a_429_and_the_metrics_count_both_workers(small, index):
    def search():
        return small.request("POST", f"/{index}/_search", clustered(), headers=NEW_CONNECTION)

    def counted(status):
        return metric(small, "clustercar_requests_total", route="search.search", status=status)

    before = counted("200"), counted("429")
    with ThreadPoolExecutor(2 * CAPACITY + 1) as pool, Gate(small.proxy) as gate:
        calls, held = [], 0
        # Which worker takes a connection is the kernel's choice, so call until both are full.
        while held < 2 * CAPACITY:
            calls.append(pool.submit(search))
            while not (reached := gate.held.acquire(timeout=0.002)) and not calls[-1].done():
                pass
            held += reached
        refused = search()
        assert (refused.status, refused.headers["Retry-After"]) == (429, "1")
        assert refused.json()["error"]["type"] == "rejected_execution_exception"
        small.json("GET", "/_clustercar/health")
        assert metric(small, "clustercar_requests_in_progress") == 2 * CAPACITY + 1
    statuses = [call.result().status for call in calls]
    assert statuses.count(200) == 2 * CAPACITY
    # A request is counted and logged just after its reply has gone out.
    eventually(lambda: counted("200") - before[0] == statuses.count(200))
    eventually(lambda: counted("429") - before[1] == statuses.count(429) + 1)
    assert metric(small, "clustercar_engine_seconds_count") >= 2 * CAPACITY


def test_neither_a_silent_engine_nor_a_silent_client_is_waited_for(small, index):
    with socket.create_connection(("127.0.0.1", urlsplit(small.url).port), timeout=30) as link:
        head = "POST /_search HTTP/1.1\r\nContent-Type: application/json\r\nContent-Length: 9"
        link.sendall(head.encode() + b"\r\n\r\n{")
        with Gate(small.proxy):
            assert "2 s" in small.refusal("POST", f"/{index}/_search", clustered(), status=504)
        assert link.recv(12) == b"HTTP/1.1 408"


def test_logs_and_metrics_hold_nothing_of_the_caller(proxied, index):
    headers = {"Authorization": "Basic c2VjcmV0"}
    proxied.json("POST", f"/{index}/_search?q=rainforest", clustered(), headers=headers)
    # A reply of the wrong shape makes the sidecar itself fail.
    proxied.proxy.intercept = lambda _: (200, {"hits": {"hits": "rainforest"}})
    proxied.refusal("POST", f"/{index}/_search", clustered(), headers=headers, status=500)
    eventually(lambda: '"status":500' in proxied.log().splitlines()[-1])
    *_, answered, crash, failed = map(json.loads, proxied.log().splitlines())
    assert (answered["status"], crash["event"], failed["status"]) == (200, "crash", 500)
    told = proxied.log() + proxied.request("GET", "/_clustercar/metrics").data.decode()
    assert [word for word in ("c2VjcmV0", "rainforest", "jaguar", index) if word in told] == []


def test_a_stop_lets_running_searches_finish(engine_url, index):
    with FaultProxy(engine_url) as proxy, running_sidecar(proxy.url) as sidecar:
        with ThreadPoolExecutor(1) as pool, Gate(proxy) as gate:
            path = f"/{index}/_search"
            call = pool.submit(sidecar.json, "POST", path, clustered(), headers=NEW_CONNECTION)
            assert gate.held.acquire(timeout=30)
            sidecar.process.terminate()
            while accepts_connections(sidecar):
                time.sleep(0.02)
        assert call.result()["clusters"]["window"] == 24
        assert sidecar.process.wait(timeout=30) == 0


def accepts_connections(sidecar):
    with socket.socket() as link:
        return link.connect_ex(("127.0.0.1", urlsplit(sidecar.url).port)) == 0


def test_a_taken_port_is_one_clear_message(clustercar, sidecar):
    assert "--port" in clustercar.refusal("serve", "--port", urlsplit(sidecar.url).port)


def test_a_url_with_credentials_is_refused_without_repeating_them(clustercar):
    message = clustercar.refusal(
        "serve", env={"ELASTICSEARCH_URL": "http://me:hunter2@127.0.0.1:1"}
    )
    assert "credentials" in message
    assert "hunter2" not in message


def test_an_allowed_host_is_no_pattern(clustercar):
    assert "--allowed-host" in clustercar.refusal("serve", "--allowed-host", "*")
