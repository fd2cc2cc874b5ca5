"""`_bulk`, with our fields put on offers on their way in. Only `serve --ingest` has it."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from flask import Blueprint, Response, current_app, request

from clustercar.catalogue.ingest.intake import FAILED, LATE, Intake
from clustercar.engine.client import Json
from clustercar.engine.node import JSON, NDJSON
from clustercar.errors import ClustercarError
from clustercar.search.request.sending import api_path
from clustercar.web import logs
from clustercar.web.bodies import unpacked_body
from clustercar.web.callers import current_claim
from clustercar.web.exchange import anonymous_engine, credentials, relayed, url_parameters
from clustercar.web.metrics import INGESTED
from clustercar.web.openapi import in_path, operation

blueprint = Blueprint("ingest", __name__)

MAX_BYTES = 100 * 2**20
"""What an engine takes by default."""
# The body, its lines, those with our fields, the new body, and the engine's reply.
_COPIES = 5
# The engine itself waits a minute for a shard, and a client that gave up would send it again.
_ENGINE_SECONDS, _ATTEMPTS = 300, 3
# Apart, so that a known offer never waits behind the matcher.
_recognising, _matching = ThreadPoolExecutor(8), ThreadPoolExecutor(2)


def _bulk_path(*in_route: Json) -> Json:
    lines = {"type": "string", "format": "binary", "description": "Lines of action and document"}
    summary = "The engine's bulk request; offers get their product on the way"
    described = operation(summary, *in_route, body=lines, body_types=(NDJSON, JSON))
    return {"post": described, "put": described}


OPENAPI = {"/_bulk": _bulk_path(), "/{index}/_bulk": _bulk_path(in_path("index"))}


@blueprint.route("/_bulk", methods=["POST", "PUT"])
@blueprint.route("/<index:index>/_bulk", methods=["POST", "PUT"])
def bulk(index: str | None = None) -> Response:
    target, params = api_path(index, "_bulk"), url_parameters()
    current_claim().reserve(_COPIES * min(request.content_length or 0, MAX_BYTES))
    data = unpacked_body(MAX_BYTES)
    current_claim().reserve(_COPIES * len(data))
    engine, deadline = anonymous_engine().as_caller(credentials()), time.monotonic()
    deadline += current_app.extensions["ingest_wait"]
    intake = Intake(
        engine.with_attempts(_ATTEMPTS), data.split(b"\n"), _log, index, params.get("routing")
    )
    unsettled = _until(deadline, _recognising, intake.recognise)
    if intake.has_new_offers and not unsettled:
        unsettled = _until(deadline, _matching, intake.match)
    lines, counts = intake.result(unsettled or LATE)
    for outcome, count in counts.items():
        INGESTED.labels(outcome).inc(count)
    body = b"\n".join(lines)
    return relayed(
        engine.send(
            "POST", target, body, params=params, content_type=NDJSON, timeout=_ENGINE_SECONDS
        )
    )


def _until(deadline: float, threads: ThreadPoolExecutor, step: Callable[[], None]) -> str | None:
    """The outcome of what a step leaves undone. Nothing that happens in it may stop the write."""
    running = threads.submit(step)
    try:
        error = running.exception(max(0, deadline - time.monotonic()))
    except TimeoutError:
        running.cancel()
        return LATE
    if error:
        logs.crash(error)
    return FAILED if error else None


def _log(error: Exception) -> None:
    """Not its message, which may quote a document."""
    if isinstance(error, ClustercarError):
        logs.event("ingest_without_ids", type=error.kind, status=error.status)
    else:
        logs.crash(error)
