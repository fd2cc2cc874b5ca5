"""Two local OpenSearch nodes in one cluster, of which the second may be stopped."""

from collections.abc import Callable
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from clustercar.cli.local_engine import announce
from clustercar.demo.local_engine.server import local_opensearch
from clustercar.engine.client import Engine
from clustercar.engine.connection import Connection
from tests.support.engines import BRIEF

_HEAP = "768m"
_CLUSTER = {"discovery.type": "zen", "discovery.seed_hosts": []}


@dataclass(frozen=True)
class TwoNodes:
    url: str
    """The first node alone, since a proxy or a released version takes one address."""
    second_url: str
    stop_second: Callable[[], None]


@contextmanager
def two_nodes():
    """Only the first may manage the cluster: of two that could, neither would have a majority."""
    manager = {"node.name": "first", "cluster.initial_cluster_manager_nodes": ["first"]}
    with (
        local_opensearch(
            heap=_HEAP, announce=announce, java_options=BRIEF, settings=_CLUSTER | manager
        ) as first,
        ExitStack() as stoppable,
    ):
        engine = Engine(Connection(first.url))
        (node,) = engine.call("GET", "/_nodes/transport")["nodes"].values()
        follower = {
            "node.name": "second",
            "node.roles": ["data", "ingest"],
            "discovery.seed_hosts": [node["transport_address"]],
        }
        second = stoppable.enter_context(
            local_opensearch(heap=_HEAP, java_options=BRIEF, settings=_CLUSTER | follower)
        )
        engine.call("GET", "/_cluster/health", params={"wait_for_nodes": 2, "timeout": "100s"})
        yield TwoNodes(first.url, second.url, stoppable.close)
