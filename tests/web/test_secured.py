"""The sidecar before an engine that a TLS and password proxy protects."""

import json
import ssl
from base64 import b64encode
from urllib.parse import unquote, urlencode

import pytest
import trustme

from tests.support.catalogues import product_ids, small_catalogue
from tests.support.fault_proxy import DropConnection, FaultProxy
from tests.support.sidecar import running_sidecar

OWNER, OUTSIDER = ("Basic " + b64encode(pair).decode() for pair in (b"owner:one", b"outsider:two"))
# What the index holds; of that, the last ones are only in offers that the alias hides.
HIDDEN = ("256gb", "electric", "south", "west")
CONTENTS = ("norvik", "brasko", "zenta", "north", *HIDDEN)
WITHOUT_AN_INDEX = {"health", "ready", "metrics", "openapi.json", "ui", "indices", "languages"}


def refusal(status):
    return status, {"error": {"type": "security_exception", "reason": "no"}, "status": status}


@pytest.fixture(scope="module")
def shop(engine, clustercar, module_name):
    return small_catalogue(engine, clustercar, module_name(), "--merchant-field", "shop")


@pytest.fixture(scope="module")
def secured(engine_url, shop, tmp_path_factory):
    """The outsider may do anything, even with our state, but touch the offers."""

    def check_password(request):
        caller = request.headers.get("authorization")
        if caller not in (OWNER, OUTSIDER):
            return refusal(401)
        named = unquote(request.path).split("/")[1] == shop or f'"{shop}"'.encode() in request.body
        return refusal(403) if caller == OUTSIDER and named else None

    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    ca_file = tmp_path_factory.mktemp("tls") / "ca.pem"
    authority.cert_pem.write_to_path(ca_file)
    env = {
        "ELASTICSEARCH_CA_FILE": str(ca_file),
        "ELASTICSEARCH_USERNAME": "owner",
        "ELASTICSEARCH_PASSWORD": "one",
    }
    with FaultProxy(engine_url, tls) as proxy, running_sidecar(proxy.url, env=env) as running:
        proxy.intercept = check_password
        running.proxy, running.authority, running.tls = proxy, authority, tls
        yield running


def reads(index, product):
    """A call that succeeds for each route that reads an index, by its name in the API."""

    def own(name, **query):
        return "GET", f"/_clustercar/{name}?{urlencode({'index': index, **query})}", None

    aggs = {"shops": {"terms": {"field": "shop"}}}
    search = {
        "ext": {"clusters": {"fields": ["title"], "aggs": aggs}, "products": {"among": "all"}}
    }
    lines = f"{{}}\n{json.dumps({'ext': {'clusters': search['ext']['clusters']}})}\n".encode()
    plugin = {"query_hint": "", "field_mapping": {"title": ["_source.title"]}}
    return {
        "_search": ("POST", f"/{index}/_search", search),
        "_msearch": ("POST", f"/{index}/_msearch", lines),
        "_search_with_clusters": ("POST", f"/{index}/_search_with_clusters", plugin),
        **{
            name: own(name)
            for name in ("fields", "catalogue", "products", "corrections", "jobs", "topics")
        },
        "setup": own("setup"),
        "latest corrections": own("corrections", size=5),
        "found products": own("products", q="m30"),
        "offers": own("offers", product=product),
        "resolve": own("resolve", id=product),
        "explain": own("explain", id="k1"),
        "match": ("POST", "/_clustercar/match", {"index": index, "title": "M30"}),
    }


def others(index):
    def post(name, **body):
        return "POST", f"/_clustercar/{name}", {"index": index, **body}

    return {
        "merge": post("merge", id="small", other="large"),
        "review": ("GET", f"/_clustercar/review?index={index}", None),
        "verdicts": post("review", verdicts=[{"id": "k1", "other_id": "t1", "verdict": "same"}]),
        "review/claim": post("review/claim", reviewer="a"),
        "review/progress": ("GET", f"/_clustercar/review/progress?index={index}", None),
        "mark": post("mark", product="a"),
        "topics/rename": post("topics/rename", id="a", label="b"),
        "topics/merge": post("topics/merge", id="a", other="b"),
        "topics/unmerge": post("topics/unmerge", id="a"),
        "split": post("split", offers=["k1"]),
        "corrections/{id}": ("DELETE", f"/_clustercar/corrections/1?index={index}", None),
        "jobs/{id}": ("GET", f"/_clustercar/jobs/{index}:1", None),
        "start a job": post("jobs", fields=["title"]),
        "cancel a job": ("DELETE", f"/_clustercar/jobs/{index}:1", None),
        "plain search": ("POST", f"/{index}/_search", {}),
    }


def told(reply, words, but=""):
    return [word for word in words if word in reply.data.decode().replace(but, "").lower()]


def test_every_route_that_takes_an_index_is_tried_here(secured):
    paths = secured.json("GET", "/_clustercar/openapi.json")["paths"]
    names = {path.removeprefix("/_clustercar/") for path in paths if "_clustercar" in path}
    assert names - WITHOUT_AN_INDEX <= {*reads("a", "b"), *others("a")}


def test_each_caller_gets_what_the_engine_allows_them_and_no_more(secured, engine, shop):
    before = product_ids(engine, shop)
    calls = reads(shop, before["k1"])
    # The owner goes first, so that anything kept from them would show in the later replies.
    for caller, status in ((OWNER, 200), (OUTSIDER, 403), ("Basic d3Jvbmc=", 401), (None, 401)):
        headers = {"Authorization": caller} if caller else {}
        secured.proxy.requests.clear()
        for name, call in (calls if caller == OWNER else calls | others(shop)).items():
            reply = secured.request(*call, headers=headers)
            assert reply.status == status, (name, reply.data)
            assert caller == OWNER or told(reply, [*CONTENTS, *before.values()]) == []
        assert {sent.headers.get("authorization") for sent in secured.proxy.requests} == {caller}
    assert product_ids(engine, shop) == before
    assert not any(caller.split()[1] in secured.log() for caller in (OWNER, OUTSIDER))


def test_no_route_tells_of_offers_that_an_alias_hides(secured, engine, shop, module_name):
    add = {"index": shop, "alias": module_name("some"), "filter": {"term": {"shop": "north"}}}
    engine.call("POST", "/_aliases", {"actions": [{"add": add}]})
    ids, seen = product_ids(engine, shop), set()
    # A product's label is a field of each of its offers, whichever offer's title it came from.
    label = engine.call("GET", f"/{shop}/_source/k1")["clustercar"]["label"]
    for name, call in reads(add["alias"], ids["k1"]).items():
        reply = secured.request(*call, headers={"Authorization": OWNER})
        assert reply.status < 500, name
        assert told(reply, [*HIDDEN, ids["large"], '"k2"', '"k3"', '"large"'], but=label) == [], (
            name
        )
        seen.update(told(reply, CONTENTS))
    assert {"norvik", "zenta"} <= seen


def test_only_the_listed_headers_are_forwarded(secured, shop):
    headers = {"authorization": OWNER, "es-security-runas-user": "ann", "x-opaque-id": "7"}
    secured.json("POST", f"/{shop}/_search", {}, headers=headers | {"Cookie": "a=b"})
    sent = secured.proxy.requests[-1].headers
    assert headers.items() <= sent.items()
    assert "cookie" not in sent


def test_a_caller_without_credentials_is_challenged(secured, shop):
    reply = secured.request("POST", f"/{shop}/_search", {"ext": {"products": {}}})
    assert (reply.status, reply.headers["WWW-Authenticate"].split()[0]) == (401, "Basic")


@pytest.mark.parametrize("fault", ["another authority", "another host"])
def test_a_wrong_certificate_gets_no_credentials(secured, shop, fault):
    def hang_up(_):
        raise DropConnection

    def search():
        headers = {"Authorization": OWNER}
        return secured.refusal("POST", f"/{shop}/_search", {}, headers=headers, status=502)

    issuer = trustme.CA() if fault == "another authority" else secured.authority
    name = "engine.example" if fault == "another host" else "127.0.0.1"
    issuer.issue_cert(name).configure_cert(secured.tls)
    usual, secured.proxy.intercept = secured.proxy.intercept, hang_up
    try:
        # The first search ends the connection that was made under the right certificate.
        search()
        secured.proxy.requests.clear()
        assert search().startswith("TLS with the engine")
        assert secured.proxy.requests == []
    finally:
        secured.proxy.intercept = usual
        secured.authority.issue_cert("127.0.0.1").configure_cert(secured.tls)
