import gzip
import json
import socket
import zlib
from pathlib import Path
from urllib.parse import quote, urlsplit

import pytest

from clustercar.web.bodies import MAX_BYTES, MAX_CONTAINERS, MAX_DEPTH
from tests.support.articles import clustered

HEALTH = "/_clustercar/health"


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:9280", 200),
        ("LOCALHOST.", 200),
        ("127.0.0.1", 200),
        ("[::1]:9280", 200),
        ("192.0.2.7:80", 200),
        ("shop.example", 403),
        ("localhost.shop.example:9280", 403),
        ("127.0.0.1.shop.example", 403),
        ("shop.example:80@localhost", 403),
    ],
)
def test_only_addresses_and_our_own_names_are_answered(sidecar, host, status):
    assert sidecar.request("GET", HEALTH, headers={"Host": host}).status == status


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://shop.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_a_foreign_page_gets_nothing_done(proxied, index, headers):
    for method in ("GET", "POST", "OPTIONS"):
        reply = proxied.request(method, f"/{index}/_search", headers=headers)
        assert (reply.status, reply.headers.get("Access-Control-Allow-Origin")) == (403, None)
    assert proxied.proxy.requests == []


def test_our_own_page_is_answered(sidecar, index):
    for headers in ({"Origin": sidecar.url}, {"Sec-Fetch-Site": "same-origin"}):
        assert sidecar.request("POST", f"/{index}/_search", {}, headers=headers).status == 200


@pytest.mark.parametrize("kind", ["text/plain", "application/x-www-form-urlencoded", ""])
def test_a_body_must_be_declared_as_json(sidecar, index, kind):
    headers = {"Content-Type": kind}
    assert "json" in sidecar.refusal("POST", f"/{index}/_search", {}, headers=headers, status=415)


def over_a_socket(sidecar, request):
    """The status and body, with no client that tidies the request."""
    with socket.create_connection(("127.0.0.1", urlsplit(sidecar.url).port), timeout=30) as link:
        link.sendall(request + b"\r\nHost: localhost\r\nConnection: close\r\n\r\n")
        head, _, body = link.makefile("rb").read().partition(b"\r\n\r\n")
    return int(head.split()[1]), json.loads(body)


@pytest.mark.parametrize(
    "path",
    [
        "/_cat/indices",
        "/INDEX/_doc/car-0",
        "/INDEX/_doc/_search",
        "/INDEX%2F_doc/_search",
        "/INDEX/../_cat/_search",
        "/../_search",
        "/%2e%2e/_search",
        "/_cluster/_search",
        "/_security/_msearch",
        "/INDEX/_search/scroll",
        "/_clustercar/../INDEX/_mapping",
    ],
)
def test_no_other_route_of_the_engine_is_reachable(proxied, index, path):
    status, body = over_a_socket(proxied, f"GET {path.replace('INDEX', index)} HTTP/1.1".encode())
    assert status == body["status"] in (400, 404)
    assert proxied.proxy.requests == []


@pytest.mark.parametrize(
    "name", ["a?q=b#", "a%2F_doc", "a\r\nX: y", "a b;c", "a\\..\\b", "<a/../_cat/indices?>", "\0"]
)
def test_a_crafted_index_name_stays_one_name(proxied, name):
    direct = proxied.request("POST", f"/{quote(name, safe='')}/_search", clustered({"size": 100}))
    lines = f"{json.dumps({'index': name})}\n{json.dumps({'ext': {'products': {}}})}\n"
    (item,) = proxied.json("POST", "/_msearch", lines.encode())["responses"]
    assert {direct.status, item["status"]} <= {400, 404}
    paths = {sent.path.partition("?preference=")[0] for sent in proxied.proxy.requests}
    assert paths == {f"/{quote(name, safe='')}/_search"}


def test_date_math_may_hold_a_slash(sidecar, index):
    name = quote(f"<{index}{{now/d{{'*'}}}}>", safe="")
    assert sidecar.json("POST", f"/{name}/_search", clustered())["clusters"]["window"] == 24


def test_other_methods_are_refused(proxied, index):
    for method in ("PUT", "DELETE", "PATCH"):
        proxied.refusal(method, f"/{index}/_search", status=405)
    assert proxied.proxy.requests == []


def peak_megabytes(sidecar):
    pid = sidecar.process.pid
    (worker,) = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return int(Path(f"/proc/{worker}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def gigabyte_of_spaces():
    packer = zlib.compressobj(9, wbits=31)
    first, each = (packer.compress(b" " * 2**20) + packer.flush(zlib.Z_FULL_FLUSH) for _ in "12")
    return first + each * 1023


HUGE = {
    "long": (lambda: b" " * (MAX_BYTES + 1), {}, 413),
    "long in chunks": (lambda: b" " * (MAX_BYTES + 1), {"Transfer-Encoding": "chunked"}, 413),
    "packed": (gigabyte_of_spaces, {"Content-Encoding": "gzip"}, 413),
    "deep": (lambda: b'{"ext":{"clusters":' + b"[" * 4_000_000, {}, 400),
    "just too deep": (lambda: b'{"a":' * (MAX_DEPTH + 1) + b"1" + b"}" * (MAX_DEPTH + 1), {}, 400),
    "wide": (lambda: b'{"a":[' + b"[]," * MAX_CONTAINERS + b"[]]}", {}, 400),
    "cut gzip": (lambda: gzip.compress(b"{}")[:-4], {"Content-Encoding": "gzip"}, 400),
    "not gzip": (lambda: b"{}", {"Content-Encoding": "gzip"}, 400),
    "brotli": (lambda: b"{}", {"Content-Encoding": "br"}, 415),
    "not UTF-8": (lambda: b'{"ext":{"clusters":{"query":"\xff"}}}', {}, 400),
    "vast number": (lambda: b'{"ext":{"clusters":{"window":1e999}}}', {}, 400),
}


@pytest.mark.parametrize("kind", HUGE)
def test_a_bad_body_is_refused_with_little_memory(proxied, index, kind):
    make, headers, status = HUGE[kind]
    before, chunked = peak_megabytes(proxied), "Transfer-Encoding" in headers
    path = f"/{index}/_search"
    proxied.refusal("POST", path, make(), headers=headers, status=status, chunked=chunked)
    assert peak_megabytes(proxied) - before < 64
    assert proxied.proxy.requests == []


def test_brackets_in_text_are_not_nesting(sidecar, index):
    body = clustered(exclude_labels=['\\"[{' * 40, "\\", "[{" * 90] * 3)
    assert sidecar.json("POST", f"/{index}/_search", body)["clusters"]["window"] == 24


def test_broken_http_is_refused_without_being_logged(sidecar):
    status, body = over_a_socket(sidecar, b"GET / HTTP/1.1\r\nAuthorization Basic c2VjcmV0")
    assert status == body["status"] == 400
    assert "invalid_http" in sidecar.log()
    assert "c2VjcmV0" not in sidecar.log()
