import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from elasticsearch import Elasticsearch

from tests.support.articles import JAGUAR, clustered
from tests.support.fault_proxy import DropConnection, Request

# Clients 8 and 9 cannot share an environment, so `make test` installs 8 in a folder of its own.
CLIENT_8 = os.environ.get("CLUSTERCAR_TEST_CLIENT8") or Path(__file__).parents[2] / "build/client8"


@pytest.mark.parametrize(("version", "folder"), [(8, CLIENT_8), (9, "")], ids=["8", "9"])
def test_the_official_client_works_unchanged(sidecar, index, version, folder):
    script = Path(__file__).with_name("official_client.py")
    output = subprocess.check_output(
        [sys.executable, script, sidecar.url, index], env=os.environ | {"PYTHONPATH": str(folder)}
    )
    run = {
        "sources": [["topic"]] * 3,
        "sizes": [8, 8, 8],
        "plain": 24,
        "several": [True, False],
        "errors": [
            ["NotFoundError", "index_not_found_exception"],
            ["BadRequestError", "illegal_argument_exception"],
        ],
    }
    assert json.loads(output) == {"version": version, "runs": [run, run]}


@pytest.mark.modules
def test_ping_and_info_reach_the_engine(sidecar, engine):
    client = Elasticsearch(sidecar.url)
    assert client.ping()
    assert client.info().body == engine.call("GET", "/")


def test_without_ext_request_and_reply_pass_byte_for_byte(proxied, index):
    answers = []
    proxied.proxy.intercept = lambda sent: answers.append(proxied.proxy.forward(sent)) or answers[0]
    body = b'{ "size": 1, /* the engine allows comments */ "min_score": 0.0010 }'
    reply = proxied.request("POST", f"/{index}/_search?format=yaml", body)
    assert [(reply.status, reply.data)] == answers
    assert (reply.status, proxied.proxy.requests[0].body) == (200, body)


def versioned(number, kind="json"):
    return f"application/vnd.elasticsearch+{kind}; compatible-with={number}"


@pytest.mark.parametrize("body", [{}, clustered({"size": 100})], ids=["relayed", "grouped"])
@pytest.mark.parametrize(("api", "kind"), [("_search", "json"), ("_msearch", "x-ndjson")])
def test_only_version_8_is_passed_on_and_only_to_elasticsearch(proxied, index, body, api, kind):
    def types_sent(number):
        proxied.proxy.requests.clear()
        headers = {"Accept": versioned(number), "Content-Type": versioned(number, kind)}
        data = body if kind == "json" else b"{}\n%s\n" % json.dumps(body).encode()
        proxied.json("POST", f"/{index}/{api}", data, headers=headers)
        return [(r.headers["accept"], r.headers["content-type"]) for r in proxied.proxy.requests]

    def as_elasticsearch(request):
        request.reply_headers["X-Elastic-Product"] = "Elasticsearch"
        plain = {"content-type": f"application/{kind}"}
        return proxied.proxy.forward(Request(request.method, request.path, plain, request.body))

    def as_opensearch(request):
        if "vnd" in request.headers["content-type"]:
            return 406, {"error": "Content-Type header is not supported", "status": 406}
        return proxied.proxy.forward(replace(request, reply_headers={}))

    plain, as_8 = ("application/json", f"application/{kind}"), (versioned(8), versioned(8, kind))
    proxied.proxy.intercept = as_elasticsearch
    assert (types_sent(9), types_sent(8)) == ([plain], [as_8])
    proxied.proxy.intercept = as_opensearch
    assert (types_sent(8), types_sent(8)) == ([as_8, plain], [plain])


def test_replies_are_packed_only_for_callers_who_ask(sidecar, index):
    def encoding(accepted):
        headers = {"Accept-Encoding": accepted}
        reply = sidecar.request("POST", f"/{index}/_search", clustered(), headers=headers)
        assert reply.json()["clusters"]["window"] == 24
        return reply.headers.get("Content-Encoding")

    assert list(map(encoding, ["gzip", "identity", "gzip;q=0"])) == ["gzip", None, None]


@pytest.mark.parametrize("body", [{"query": JAGUAR}, clustered(), clustered({"_source": False})])
def test_the_engines_errors_pass_through(sidecar, engine, own_name, body):
    path = f"/{own_name('absent')}/_search"
    assert sidecar.json("POST", path, body, status=404) == engine.call("POST", path, allow=[404])


def test_an_engine_that_hangs_up_is_a_502(proxied, index):
    def hang_up(_):
        raise DropConnection

    proxied.proxy.intercept = hang_up
    assert "Cannot reach" in proxied.refusal("POST", f"/{index}/_search", clustered(), status=502)


@pytest.mark.parametrize("status", [200, 302, 503])
def test_a_page_from_a_gateway_is_an_error_in_the_envelope(proxied, index, status):
    proxied.proxy.intercept = lambda _: (status, b"<html>Sign in</html>")
    reply = proxied.request("POST", f"/{index}/_search", clustered())
    assert reply.status == reply.json()["status"] == max(status, 502)
