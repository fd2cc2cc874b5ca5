"""Counts and times requests. Workers share the figures through PROMETHEUS_MULTIPROC_DIR."""

import time
from typing import Any

from flask import Flask, Response, g, request
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

from clustercar.engine.client import Engine, Reply
from clustercar.web import logs

_SECONDS = (0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)
_METHODS = frozenset({"GET", "HEAD", "POST", "PUT", "DELETE", "OPTIONS"})

REQUESTS = Counter("clustercar_requests", "Requests answered.", ["route", "status"], registry=None)
DURATION = Histogram(
    "clustercar_request_seconds", "Time to answer.", ["route"], buckets=_SECONDS, registry=None
)
IN_PROGRESS = Gauge(
    "clustercar_requests_in_progress",
    "Requests being answered.",
    multiprocess_mode="livesum",
    registry=None,
)
ENGINE_DURATION = Histogram(
    "clustercar_engine_seconds",
    "Time of one request to the engine.",
    buckets=_SECONDS,
    registry=None,
)
INGESTED = Counter(
    "clustercar_ingested_documents",
    "Documents that passed through _bulk, by how they fared for an id.",
    ["outcome"],
    registry=None,
)


class TimedEngine(Engine):
    def send(self, *arguments: Any, **options: Any) -> Reply:
        started = time.perf_counter()
        try:
            return super().send(*arguments, **options)
        finally:
            ENGINE_DURATION.observe(time.perf_counter() - started)


def install(app: Flask, access_log: bool) -> None:
    @app.before_request
    def start() -> None:
        g.started = time.perf_counter()
        IN_PROGRESS.inc()

    @app.after_request
    def record(reply: Response) -> Response:
        seconds = time.perf_counter() - g.started
        # The route's name, never its path, which holds index names and ids.
        route, status = request.endpoint or "none", reply.status_code
        method = request.method if request.method in _METHODS else "other"
        is_logged = status >= 500 or (access_log and request.blueprint != "operation")

        # Once the reply is out, so that the caller does not wait for the book-keeping.
        @reply.call_on_close
        def _() -> None:
            REQUESTS.labels(route, status).inc()
            DURATION.labels(route).observe(seconds)
            if is_logged:
                took = round(seconds * 1000, 1)
                logs.event("request", method=method, route=route, status=status, ms=took)

        return reply

    @app.teardown_request
    def finish(_: BaseException | None) -> None:
        IN_PROGRESS.dec()


def exposition() -> bytes:
    registry = CollectorRegistry()
    MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    return generate_latest(registry)
