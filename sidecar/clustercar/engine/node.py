"""One address of the engine, and one exchange with it."""

import gzip
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import certifi
import urllib3
from elastic_transport import BaseNode, NodeConfig
from elastic_transport.client_utils import url_to_node_config

from clustercar.engine import sockets
from clustercar.engine.connection import Connection, addresses
from clustercar.engine.errors import CertificateError, EngineTimeoutError, UnreachableError
from clustercar.engine.tls import verifying_context
from clustercar.errors import InputError

JSON, NDJSON = "application/json", "application/x-ndjson"
_AS_VERSION_8 = {
    JSON: "application/vnd.elasticsearch+json; compatible-with=8",
    NDJSON: "application/vnd.elasticsearch+x-ndjson; compatible-with=8",
}
_CHUNK_BYTES = 256 * 1024

Answer = tuple[int, Mapping[str, str], bytes]


@dataclass(frozen=True)
class Caller:
    """What the one who waits for a reply wants of it. A job wants all of it, however large."""

    check: Callable[[], None] = lambda: None
    """Raises once the reply is no longer wanted."""
    collect: Callable[[Iterator[bytes], int], bytes] = lambda chunks, _: b"".join(chunks)
    """Joins a body, given its announced length or 0. It raises to refuse it."""
    expects_version_8: bool = False
    meanwhile: Callable[[], object] = lambda: None
    """Called once a request is sent, before its reply is read. It must not raise."""


@dataclass(frozen=True)
class Request:
    method: str
    target: str
    body: bytes | None
    content_type: str
    headers: Mapping[str, str]
    timeout: float
    caller: Caller


class Node:
    def __init__(self, config: NodeConfig, ca_file: str | None, connections: int) -> None:
        described = BaseNode(config)
        self.url, self._prefix = described.base_url, described.path_prefix
        self._headers, self._packs = dict(described.headers), config.http_compress
        self._refuses_versions = False
        self._pool: urllib3.HTTPConnectionPool
        if config.scheme == "https":
            tls = verifying_context(ca_file or certifi.where())
            tls.load_default_certs()
            self._pool = sockets.SecurePool(
                config.host, config.port, maxsize=connections, ssl_context=tls
            )
        else:
            self._pool = sockets.Pool(config.host, config.port, maxsize=connections)

    def ask(self, request: Request, attempt: sockets.Attempt) -> Answer:
        versioned = request.caller.expects_version_8 and not self._refuses_versions
        current = sockets.CURRENT.set(attempt)
        try:
            status, headers, body = self._exchange(request, attempt, versioned)
            if "x-elastic-product" in headers:
                self._refuses_versions = False
            elif versioned and status == 406:
                # OpenSearch, which refuses the media type before it does anything.
                self._refuses_versions = True
                return self._exchange(request, attempt, versioned=False)
            return status, headers, body
        except (urllib3.exceptions.HTTPError, TimeoutError) as error:
            raise self._failure(error, request.timeout, attempt.connected) from error
        finally:
            sockets.CURRENT.reset(current)

    def _exchange(self, request: Request, attempt: sockets.Attempt, versioned: bool) -> Answer:
        types = _AS_VERSION_8 if versioned else {}
        headers, body = {**self._headers, "accept": types.get(JSON, JSON)}, request.body
        if body is not None:
            headers["content-type"] = types.get(request.content_type, request.content_type)
        if body and self._packs:
            headers["content-encoding"], body = "gzip", gzip.compress(body, compresslevel=1)
        response = self._pool.urlopen(
            request.method,
            self._prefix + request.target,
            body or None,
            {**headers, **request.headers},
            retries=False,
            redirect=False,
            timeout=attempt.seconds_left(),
            preload_content=False,
        )
        try:
            chunks = iter(partial(response.read, _CHUNK_BYTES), b"")
            data = request.caller.collect(chunks, response.length_remaining or 0)
        finally:
            # A body read to its end has freed the connection; any other takes it down.
            response.close()
            response.release_conn()
        return response.status, response.headers, data

    def _failure(self, error: Exception, timeout: float, connected: bool) -> UnreachableError:
        if isinstance(error, urllib3.exceptions.SSLError):
            return CertificateError(
                f"TLS with the engine at {self.url} failed: {error}. "
                "If it uses its own authority, name that file in ELASTICSEARCH_CA_FILE."
            )
        # A timeout while sending comes wrapped.
        late = (TimeoutError, urllib3.exceptions.ReadTimeoutError)
        if connected and any(isinstance(each, late) for each in (error, *error.args)):
            return EngineTimeoutError(
                f"The engine at {self.url} did not answer within {timeout:g} s."
            )
        return UnreachableError(
            f"Cannot reach the engine at {self.url}. "
            "Check that it runs, and that --url or ELASTICSEARCH_URL names it."
        )


def nodes_of(connection: Connection, connections: int) -> list[Node]:
    try:
        if connection.url:
            configs = [url_to_node_config(url, True) for url in addresses(connection.url)]
        else:
            from elasticsearch import Elasticsearch  # It is slow to import.

            cloud = Elasticsearch(cloud_id=connection.cloud_id)
            configs = [node.config for node in cloud.transport.node_pool.all()]
    except ValueError as error:
        raise InputError(f"Cannot use the engine's address: {error}") from error
    return [Node(config, connection.ca_file, connections) for config in dict.fromkeys(configs)]
