"""What every route needs: the engine as its caller, and a way to answer."""

from typing import Any

import msgspec
from flask import Response, current_app, request

from clustercar.engine.client import Engine, Reply
from clustercar.engine.node import JSON
from clustercar.search.request import lossless
from clustercar.web.callers import current_caller

FORWARDED = (
    "authorization",
    "es-client-authentication",
    "es-secondary-authorization",
    "es-security-runas-user",
    "traceparent",
    "x-opaque-id",
)
_RETURNED = ("content-type", "retry-after", "warning", "www-authenticate")
_KEYS = {name: "HTTP_" + name.upper().replace("-", "_") for name in FORWARDED}


def anonymous_engine() -> Engine:
    engine: Engine = current_app.extensions["engine"]
    return engine


def caller_engine(*, parsed: bool = True) -> Engine:
    """The engine under this request's credentials. It tries once: clients do the retrying."""
    return anonymous_engine().as_caller(credentials(), current_caller(parsed))


def credentials() -> dict[str, str]:
    environ = request.environ
    return {name: environ[key] for name, key in _KEYS.items() if key in environ}


def url_parameters() -> dict[str, str]:
    """Of a repeated parameter the last counts, as in the engine."""
    return {name: values[-1] for name, values in request.args.lists()}


def json_reply(value: Any, status: int = 200) -> Response:
    body = lossless.dumps(value)
    if request.args.get("pretty", "false") != "false":
        body = msgspec.json.format(body) + b"\n"
    return Response(body, status, content_type=JSON)


def relayed(reply: Reply) -> Response:
    """The engine's own answer, byte for byte."""
    headers = {name: reply.headers[name] for name in _RETURNED if name in reply.headers}
    return Response(reply.body, reply.status, {"content-type": JSON, **headers})
