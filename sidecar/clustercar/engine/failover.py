"""Which node gets a request, and when the next one may."""

import re
import time
from collections import deque
from collections.abc import Sequence
from threading import Lock

from clustercar.engine.errors import CallerLeftError, UnreachableError
from clustercar.engine.node import Answer, Node, Request
from clustercar.engine.sockets import Attempt

_FIRST_REST, _LONGEST_REST = 2.0, 60.0
_CONNECT_SECONDS = 5.0
# From a gateway whose node is gone, or from a node that has lost its cluster.
_UNAVAILABLE = (502, 503, 504)
# Not the next page of a scroll, which moves its cursor.
_READ_BY_POST = re.compile(
    r"(/[^/?]+)?/_(search|msearch|count|mget|mtermvectors|field_caps|analyze)(\?|$)"
)


class Failover:
    """Nodes take turns. One that fails rests, twice as long each time, unless all others fail."""

    def __init__(self, nodes: Sequence[Node]) -> None:
        self.url = ",".join(node.url for node in nodes)
        self._turns, self._lock = deque(nodes), Lock()
        self._rests: dict[Node, tuple[float, float]] = {}
        """When each rest ends, and how long it is."""

    def ask(self, request: Request) -> Answer:
        """Asks each node at most once, and sends a write to at most one, within one timeout."""
        deadline, waiting = time.monotonic() + request.timeout, self._in_order(request.timeout)
        caller = request.caller
        while True:
            share = max(deadline - time.monotonic(), 0.001) / len(waiting)
            node = waiting.pop(0)
            connect_seconds = min(share, _CONNECT_SECONDS) if waiting else share
            attempt = Attempt(deadline, connect_seconds, caller.check, caller.meanwhile)
            try:
                answer = node.ask(request, attempt)
            except CallerLeftError:
                raise
            except UnreachableError:
                self._rest(node)
                if not (waiting and _may_go_on(request, attempt)):
                    raise
                continue
            if answer[0] not in _UNAVAILABLE:
                with self._lock:
                    self._rests.pop(node, None)
                return answer
            self._rest(node)
            if not (waiting and _may_go_on(request, attempt)):
                return answer

    def _in_order(self, timeout: float) -> list[Node]:
        now = time.monotonic()
        with self._lock:
            ends = {node: end for node, (end, _) in self._rests.items() if end > now}
            nodes = sorted(self._turns, key=lambda node: ends.get(node, 0))
            first = nodes[0]
            self._turns.remove(first)
            self._turns.append(first)
            if first in self._rests:
                # One request finds out whether it is back, while the others stay away.
                self._rests[first] = now + timeout, self._rests[first][1]
        return nodes

    def _rest(self, node: Node) -> None:
        with self._lock:
            before = self._rests.get(node)
            length = min(2 * before[1], _LONGEST_REST) if before else _FIRST_REST
            self._rests[node] = time.monotonic() + length, length


def _may_go_on(request: Request, attempt: Attempt) -> bool:
    reads = request.method in ("GET", "HEAD") or (
        request.method == "POST" and _READ_BY_POST.match(request.target) is not None
    )
    return (reads or not attempt.connected) and time.monotonic() < attempt.deadline
