"""What a request asks of its calls to the engine: its memory, its patience and its version."""

import re
import socket
import time
from functools import partial

from flask import Flask, Response, current_app, g, request

from clustercar.engine.errors import CallerLeftError
from clustercar.engine.node import Caller
from clustercar.web.memory import Budget, Claim

_SEARCHES = ("search", "carrot2")
# These read a partition piece by piece, and have their own limit on how many are open.
_PIECEWISE = ("catalogue", "review", "topics", "jobs")
_VERSION_8 = re.compile(r'compatible-with\s*=\s*"?8\b', re.IGNORECASE)
_CHECK_SECONDS = 0.2


def install(app: Flask, reply_memory: int) -> None:
    app.extensions["budget"] = Budget(reply_memory)

    @app.after_request
    def hold_until_sent(reply: Response) -> Response:
        if claim := g.get("claim"):
            claim.shrink(reply.content_length or 0)
            reply.call_on_close(claim.close)
        return reply


def current_claim() -> Claim:
    if "claim" not in g:
        g.claim = Claim(current_app.extensions["budget"], keeps=request.blueprint not in _PIECEWISE)
    claim: Claim = g.claim
    return claim


def current_caller(parsed: bool) -> Caller:
    """`parsed` says whether the replies will be, which takes more memory than relaying them."""
    environ, blueprint = request.environ, request.blueprint
    collect, searches = partial(current_claim().collect, parsed=parsed), blueprint in _SEARCHES
    if not (searches or request.method in ("GET", "HEAD") or request.endpoint == "catalogue.match"):
        # A correction or a job's start is carried through, even with nobody left to tell.
        return Caller(collect=collect)
    # Only 8: a 9.x client's version is the native one of a 9.x engine, and an 8.x refuses it.
    types = environ.get("HTTP_ACCEPT", "") + " " + environ.get("CONTENT_TYPE", "")
    expects_version_8 = searches and _VERSION_8.search(types) is not None
    return Caller(_Line(environ["gunicorn.socket"]).check, collect, expects_version_8)


class _Line:
    """The client's connection, looked at only when a request takes a while."""

    def __init__(self, link: socket.socket) -> None:
        self._link, self._due = link, time.monotonic() + _CHECK_SECONDS

    def check(self) -> None:
        if (now := time.monotonic()) < self._due:
            return
        if self._is_closed():
            raise CallerLeftError("The client hung up before the engine had answered.")
        self._due = now + _CHECK_SECONDS

    def _is_closed(self) -> bool:
        try:
            return not self._link.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT)
        except OSError as error:
            return not isinstance(error, BlockingIOError)
