"""Requests as plain JSON, which every engine accepts."""

import copy
import json
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import quote, urlencode

import orjson

from clustercar.engine.connection import Connection
from clustercar.engine.errors import RefusalError
from clustercar.engine.failover import Failover
from clustercar.engine.node import JSON as JSON
from clustercar.engine.node import NDJSON as NDJSON
from clustercar.engine.node import Caller, Request, nodes_of
from clustercar.engine.retry import ATTEMPTS, retrying
from clustercar.errors import InputError

Json = dict[str, Any]


def path(*segments: str) -> str:
    """Join names into a path in which no name can reach another route."""
    for segment in segments:
        if segment in ("", ".", ".."):
            raise InputError(f"{segment!r} is not a usable name.")
    return "".join("/" + quote(segment, safe=",*") for segment in segments)


def index_path(index: str, *segments: str) -> str:
    """The path of an API under an index name, alias, pattern or list of them."""
    if index.startswith("_") and index != "_all":
        raise InputError(f"{index!r} is not an index name: none starts with an underscore.")
    return path(index, *segments)


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Mapping[str, str]
    body: bytes

    def json(self, allow: Collection[int] = ()) -> Any:
        """The parsed body. An error status outside `allow` raises RefusalError."""
        try:
            # Unlike orjson, this takes half an emoji, which titles cut to a length often end in.
            parsed = json.loads(self.body or b"{}")
        except ValueError:
            status = self.status if self.status >= 300 else 502
            raise RefusalError(status, "the reply is not JSON") from None
        if self.status >= 300 and self.status not in allow:
            raise RefusalError(self.status, parsed)
        return parsed

    def raise_for_status(self) -> None:
        if self.status >= 300:
            self.json()


@dataclass(frozen=True)
class ScanSettings:
    """How a job has to search its source, in order to see all of it."""

    page: int = 5_000
    params: Mapping[str, str] = field(default_factory=dict)


class Engine:
    """A thread-safe pool of kept-alive connections to the nodes of one engine."""

    def __init__(
        self,
        connection: Connection,
        *,
        timeout: float = 120,
        attempts: int = ATTEMPTS,
        connections: int = 32,
    ) -> None:
        self.connection, self.timeout, self.attempts = connection, timeout, attempts
        self.scanning = ScanSettings()
        self._caller = Caller()
        self._nodes = Failover(nodes_of(connection, connections))

    @property
    def url(self) -> str:
        """Every address, as `--url` takes them, without credentials."""
        return self._nodes.url

    def as_caller(self, headers: Mapping[str, str], caller: Caller | None = None) -> "Engine":
        """The same pool under another caller's credentials."""
        other = copy.copy(self)
        other.connection = replace(self.connection, headers=dict(headers))
        other._caller = caller or self._caller
        return other

    def while_waiting(self, work: Callable[[], object]) -> "Engine":
        """It does `work` while the engine does its own. A thread would only wait for the GIL."""
        return self.as_caller(self.connection.headers, replace(self._caller, meanwhile=work))

    def with_attempts(self, attempts: int) -> "Engine":
        other = copy.copy(self)
        other.attempts = attempts
        return other

    def with_scanning(self, scanning: ScanSettings) -> "Engine":
        other = copy.copy(self)
        other.scanning = scanning
        return other

    def send(
        self,
        method: str,
        target: str,
        body: bytes | None = None,
        *,
        params: Mapping[str, Any] | None = None,
        content_type: str = JSON,
        timeout: float | None = None,
    ) -> Reply:
        """One attempt, whatever its status. `timeout` is for all of it, at however many nodes."""
        if params:
            target += "?" + urlencode(params, doseq=True)
        headers, timeout = self.connection.headers, timeout or self.timeout
        request = Request(method, target, body, content_type, headers, timeout, self._caller)
        return Reply(*self._nodes.ask(request))

    def call(
        self,
        method: str,
        target: str,
        body: Any = None,
        *,
        params: Mapping[str, Any] | None = None,
        allow: Collection[int] = (),
        timeout: float | None = None,
    ) -> Any:
        """JSON in and out, retried on overload; the request must be safe to repeat."""
        data = None if body is None else orjson.dumps(body)
        return retrying(
            lambda: self.send(method, target, data, params=params, timeout=timeout).json(allow),
            self.attempts,
        )
