import os
import uuid
from contextlib import ExitStack
from functools import cache

import pytest
from hypothesis import HealthCheck, settings

from clustercar.engine.client import Engine, index_path
from clustercar.engine.connection import Connection
from tests.support import indices
from tests.support.commands import Commands
from tests.support.engines import ENGINES
from tests.support.fault_proxy import FaultProxy
from tests.support.two_nodes import two_nodes

STARTERS = {**ENGINES, "two-nodes": two_nodes}

pytest_plugins = ["tests.support.shop", "tests.support.sidecar"]

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--engine",
        choices=list(STARTERS),
        help="The engine to start. By default, CLUSTERCAR_TEST_URL is used, or else opensearch.",
    )


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """Mark what uses the engine or a browser, before `-m` selects."""
    for item in items:
        if "engine_url" in item.fixturenames:
            item.add_marker("engine")
        if "browser" in item.fixturenames:
            item.add_marker("page")
    # These start a cluster of their own, so they run only when `-m` names them.
    if "nodes" not in config.option.markexpr:
        config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker("nodes")])
        items[:] = [item for item in items if not item.get_closest_marker("nodes")]


@pytest.fixture(scope="session", autouse=True)
def no_production_settings():
    """ELASTICSEARCH_* often names production, so no test and no child process sees it."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("ELASTICSEARCH_")]:
            patch.delenv(name)
        yield


@cache
def _engine_url(config):
    chosen = config.getoption("engine")
    if not chosen and (url := os.environ.get("CLUSTERCAR_TEST_URL")):
        return url
    config.add_cleanup((running := ExitStack()).close)
    return running.enter_context(STARTERS[chosen or "opensearch"]()).url


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node):
    """Parallel workers share one engine."""
    node.workerinput["engine_url"] = _engine_url(node.config)


@pytest.fixture(scope="session")
def engine_url(pytestconfig):
    indices.REPLICAS = int(pytestconfig.getoption("engine") == "two-nodes")
    return getattr(pytestconfig, "workerinput", {}).get("engine_url") or _engine_url(pytestconfig)


@pytest.fixture(scope="session")
def engine(engine_url):
    return Engine(Connection(engine_url))


def _own_names(engine):
    prefix = f"cctest-{uuid.uuid4().hex[:10]}"
    yield lambda name="offers": f"{prefix}-{name}"
    # The pattern also finds the state and summary indices of those names.
    everything = {"expand_wildcards": "all"}
    found = engine.call("GET", index_path(f"*{prefix}-*", "_alias"), params=everything)
    for index in found:
        engine.call("DELETE", index_path(index), allow=[404])


@pytest.fixture
def own_name(engine):
    """Makes index names that belong to this test and are deleted after it."""
    yield from _own_names(engine)


@pytest.fixture(scope="module")
def module_name(engine):
    """The same, for indices that the tests of one module share."""
    yield from _own_names(engine)


@pytest.fixture(scope="session")
def clustercar(engine_url):
    return Commands(engine_url)


@pytest.fixture
def proxy(engine_url):
    with FaultProxy(engine_url) as running:
        yield running
