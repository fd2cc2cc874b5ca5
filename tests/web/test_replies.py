"""Replies that are too large, too slow, or no longer wanted."""

import json
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from urllib.parse import urlsplit

import psutil
import pytest

from tests.support.articles import clustered
from tests.support.fault_proxy import DropConnection, FaultProxy
from tests.support.indices import create_index
from tests.support.shop import once
from tests.support.sidecar import behind_a_proxy, running_sidecar
from tests.support.waiting import eventually

MIB = 2**20
OK = b"HTTP/1.1 200 OK\r\n"
CHUNKED = OK + b"Transfer-Encoding: chunked\r\n\r\n"


@pytest.fixture(scope="module")
def tight(engine_url):
    options = "--reply-memory", 8, "--capacity", 2, "--timeout", 3600
    with behind_a_proxy(engine_url, *options) as running:
        yield running


@pytest.fixture(autouse=True)
def no_faults(tight):
    tight.proxy.intercept = None


@pytest.fixture(scope="module")
def heavy(engine, module_name):
    """300 documents of 100 KB."""
    source = {"title": "Jaguar car", "text": "A car", "blob": "x" * 100_000}
    properties = {"title": {"type": "text"}, "text": {"type": "text"}}
    documents = {str(number): source for number in range(300)}
    return create_index(engine, module_name("heavy"), properties, documents, dynamic=False)


def streaming(start, piece, pause=0):
    """An interceptor whose reply never ends."""

    def intercept(request):
        request.link.sendall(start)
        while True:
            request.link.sendall(piece)
            time.sleep(pause)

    return intercept


def sent_to(sidecar, path, body):
    """An open connection that has sent its request."""
    link = socket.create_connection(("127.0.0.1", urlsplit(sidecar.url).port), timeout=60)
    data = json.dumps(body)
    head = f"POST {path} HTTP/1.1\r\nContent-Type: application/json\r\nContent-Length: {len(data)}"
    link.sendall(f"{head}\r\n\r\n{data}".encode())
    return link


@pytest.mark.parametrize("form", [dict, clustered], ids=["relayed", "grouped"])
def test_a_reply_too_large_is_refused_and_its_room_is_free_again(tight, heavy, form):
    path = f"/{heavy}/_search"
    assert "--reply-memory" in tight.refusal("POST", path, form({"size": 300}))
    for _ in range(10):
        small = form({"size": 10}) if form is dict else form({"size": 10}, window=10)
        assert len(tight.json("POST", path, small)["hits"]["hits"]) == 10


@pytest.mark.parametrize(
    ("start", "piece"),
    [
        (OK + b"Content-Length: 1000000000\r\n\r\n", b""),
        (CHUNKED, b"10000\r\n" + b" " * 0x10000 + b"\r\n"),
    ],
    ids=["announced", "endless"],
)
def test_the_refusal_does_not_wait_for_the_end_of_the_reply(tight, index, start, piece):
    def intercept(request):
        if piece:
            streaming(start, piece)(request)
        request.link.sendall(start)
        request.link.recv(1)
        raise DropConnection

    tight.proxy.intercept = intercept
    assert "8 MiB" in tight.refusal("POST", f"/{index}/_search", {})


def test_what_parsing_would_take_counts_too(tight, engine, own_name):
    source = {"title": "Jaguar", "text": "A car", "numbers": [0.5] * 200_000}
    title = {"title": {"type": "text"}}
    path = f"/{create_index(engine, own_name(), title, {'1': source}, dynamic=False)}/_search"
    assert len(tight.request("POST", path, {}).data) < MIB
    assert "--reply-memory" in tight.refusal("POST", path, clustered())


def test_replies_that_fit_only_one_at_a_time_get_a_429(tight, heavy):
    path, body, finish = f"/{heavy}/_search", {"size": 30}, Event()

    def stall(request):
        _, data = tight.proxy.forward(request)
        request.link.sendall(OK + b"Content-Length: %d\r\n\r\n" % len(data) + data[:-1])
        finish.wait(120)
        request.link.sendall(data[-1:])
        raise DropConnection

    tight.proxy.intercept = stall
    with ThreadPoolExecutor(2) as pool:
        calls = [pool.submit(tight.request, "POST", path, body) for _ in range(2)]
        eventually(lambda: any(call.done() for call in calls))
        finish.set()
    served, refused = sorted((call.result() for call in calls), key=lambda reply: reply.status)
    assert (served.status, refused.status, refused.headers["Retry-After"]) == (200, 429, "1")
    assert "--reply-memory" in refused.json()["error"]["reason"]


@pytest.mark.skipif(sys.platform != "linux", reason="Only glibc is asked to return memory.")
def test_memory_returns_after_a_burst(sidecar, heavy, index):
    def search(_):
        return sidecar.request("POST", f"/{heavy}/_search", clustered({"size": 300})).status

    sidecar.json("POST", f"/{index}/_search", clustered())
    (worker,) = psutil.Process(sidecar.process.pid).children()
    before = worker.memory_info().rss
    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(search, range(12))) == {200}
    eventually(lambda: worker.memory_info().rss < before + 60 * MIB)


def test_a_reply_that_drips_meets_the_timeout(engine_url, index):
    with FaultProxy(engine_url) as proxy, running_sidecar(proxy.url, "--timeout", 1) as sidecar:
        for start, piece in [(OK + b"X-Slow: ", b"."), (CHUNKED, b"1\r\n \r\n")]:
            proxy.intercept = streaming(start, piece, pause=0.05)
            assert "1 s" in sidecar.refusal("POST", f"/{index}/_search", {}, status=504)


@pytest.mark.parametrize("body", [{}, clustered()], ids=["relayed", "grouped"])
def test_clients_that_hang_up_free_their_places_and_the_engine(tight, index, body):
    path, arrived, dropped = f"/{index}/_search", [], []

    def never_answer(request):
        arrived.append(request)
        dropped.append(request.link.recv(1))
        raise DropConnection

    tight.proxy.intercept = never_answer
    with sent_to(tight, path, body), sent_to(tight, path, body):
        eventually(lambda: len(arrived) == 2)
        tight.refusal("POST", path, body, status=429)
    eventually(lambda: dropped == [b"", b""])
    tight.proxy.intercept = None
    eventually(lambda: tight.request("POST", path, body).status == 200)


def test_a_correction_is_carried_through_for_a_client_that_hung_up(tight, shop):
    shop.cluster()
    # Long enough for the sidecar to notice, if it looked.
    once(tight.proxy, lambda _: True, lambda _: time.sleep(1))
    sent_to(tight, "/_clustercar/split", {"index": shop.name, "offers": ["k3"]}).close()
    eventually(lambda: frozenset({"k3"}) in shop.products())
