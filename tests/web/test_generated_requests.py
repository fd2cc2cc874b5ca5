"""Requests that nobody thought of get an answer in the documented shape, and never a 500."""

import json

import pytest
import schemathesis
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from schemathesis import checks

from tests.support.articles import clustered
from tests.support.catalogues import small_catalogue

CHECKS = [
    checks.not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]
READS = ("_search", "_msearch", "_mget", "_mtermvectors", "_analyze")


@pytest.fixture(scope="module")
def shop(engine, clustercar, module_name):
    return small_catalogue(engine, clustercar, module_name())


@pytest.fixture
def fenced(proxied, shop):
    """A generated name or job can neither write anything nor read another test's index."""

    def fence(request):
        if request.path.startswith(("/_search?", "/_msearch")) or request.path == "/_search":
            request.path = f"/{shop}{request.path}"
        route = request.path.partition("?")[0]
        reads = request.method in ("GET", "HEAD") or route.endswith(READS)
        if (reads and shop.split("-")[1] in route) or route in ("/", "/_search/scroll"):
            return None
        return 403, {"error": {"type": "security_exception", "reason": "no"}, "status": 403}

    proxied.proxy.intercept = fence
    return proxied


def test_schemathesis_finds_no_fault(fenced, shop):
    schema = schemathesis.openapi.from_url(f"{fenced.url}/_clustercar/openapi.json")
    schema.validate()
    operations = [result.ok() for result in schema.get_all_operations()]
    assert len(operations) > 30
    for operation in operations:
        cases = operation.as_strategy()
        if operation.body or operation.query:
            cases |= operation.as_strategy(schemathesis.GenerationMode.NEGATIVE)

        @settings(max_examples=6, phases=[Phase.generate])
        @given(case=cases)
        def try_out(case):
            # A made-up index would end most requests at their first step.
            for part in (case.path_parameters, case.query, case.body):
                if isinstance(part, dict) and isinstance(part.get("index"), str):
                    part["index"] = shop
            case.headers.pop("Authorization", None)
            case.call_and_validate(checks=CHECKS)

        try_out()


WORDS = st.sampled_from(["title", "fields", "field", "includes", "query", "match", "_none_", "*"])
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 3) | st.just(2**70) | st.just(0.5) | WORDS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=4,
)
KEYS_WE_READ = st.sampled_from(
    [
        *("_source", "collapse", "docvalue_fields", "fields", "from", "highlight", "knn"),
        *("post_filter", "query", "script_fields", "size", "sort", "stored_fields", "aggs"),
    ]
)


def test_no_shape_of_search_makes_the_sidecar_itself_fail(sidecar, shop):
    @settings(max_examples=150)
    @given(
        body=st.dictionaries(KEYS_WE_READ, ANY_JSON, min_size=1, max_size=2),
        field=st.sampled_from(["title", "fields.title", "highlight.title"]),
        option=st.sampled_from([{}, {"rerank": True}, {"expand": True}]),
        products=st.sampled_from([{}, {}, {"products": {}}]),
    )
    def try_out(body, field, option, products):
        search = clustered({"query": {"match": {"title": "kettle"}}} | body, fields=field, **option)
        search["ext"] |= products
        reply = sidecar.request("POST", f"/{shop}/_search", search)
        assert "The sidecar failed" not in reply.data.decode(), json.dumps(search)

    try_out()
