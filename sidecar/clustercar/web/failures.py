"""Every failure becomes a reply in Elasticsearch's envelope."""

from flask import Flask, Response, request
from werkzeug.exceptions import HTTPException, MethodNotAllowed, NotFound

from clustercar.engine.errors import EngineError
from clustercar.errors import ClustercarError
from clustercar.search.request.envelopes import envelope, error_envelope
from clustercar.web import logs
from clustercar.web.exchange import json_reply
from clustercar.web.wording import without_flags

_KINDS = {
    403: "security_exception",
    404: "resource_not_found_exception",
    408: "timeout_exception",
    413: "content_too_long_exception",
    415: "media_type_header_exception",
    429: "rejected_execution_exception",
}
_NO_ROUTE = "The sidecar has no such route; /_clustercar/openapi.json lists those it has."


def install(app: Flask) -> None:
    app.register_error_handler(ClustercarError, _known)
    app.register_error_handler(HTTPException, _refused)
    app.register_error_handler(MemoryError, _out_of_memory)
    app.register_error_handler(Exception, _unexpected)


def _known(error: ClustercarError) -> Response:
    body = error_envelope(error)
    if not isinstance(error, EngineError):
        body = envelope(error.status, error.kind, without_flags(str(error)))
    # A redirect from whatever stands before the engine is no answer that a caller could follow.
    reply = json_reply(body, error.status if error.status >= 400 else 502)
    if error.status == 401:
        reply.headers["WWW-Authenticate"] = 'Basic realm="security", charset="UTF-8"'
    if error.status == 429:
        reply.headers["Retry-After"] = "1"
    return reply


def _refused(error: HTTPException) -> Response:
    status = error.code or 400
    unrouted = isinstance(error, NotFound) and request.url_rule is None
    reason = _NO_ROUTE if unrouted else error.description or error.name
    kind = _KINDS.get(status, "illegal_argument_exception")
    reply = json_reply(envelope(status, kind, reason), status)
    if isinstance(error, MethodNotAllowed):
        reply.headers["Allow"] = ", ".join(sorted(error.valid_methods or ()))
    if status == 429:
        reply.headers["Retry-After"] = "1"
    return reply


def _out_of_memory(error: MemoryError) -> Response:
    logs.crash(error)
    reason = (
        "The sidecar ran out of memory. Ask for fewer hits, or start it with more memory or a "
        "lower --reply-memory."
    )
    return json_reply(envelope(503, "circuit_breaking_exception", reason), 503)


def _unexpected(error: Exception) -> Response:
    logs.crash(error)
    reason = "The sidecar failed unexpectedly; its log shows where."
    return json_reply(envelope(500, "exception", reason), 500)
