"""Puts the routes, guards and metrics together."""

import gzip

from flask import Flask, Response, request
from werkzeug.routing import BaseConverter

from clustercar.catalogue.state.cache import CACHE
from clustercar.web import (
    browse_routes,
    callers,
    carrot2_routes,
    catalogue_routes,
    failures,
    guards,
    ingest_routes,
    job_routes,
    metrics,
    openapi,
    operation_routes,
    page_routes,
    review_routes,
    search_routes,
    setup_routes,
    topic_routes,
)
from clustercar.web.settings import ServerSettings

ROUTES = (
    operation_routes,
    search_routes,
    carrot2_routes,
    browse_routes,
    catalogue_routes,
    review_routes,
    topic_routes,
    setup_routes,
    job_routes,
    page_routes,
)
"""Each has a Flask `blueprint`, and `OPENAPI`, the paths that describe it."""

_WORTH_PACKING = 1024


class IndexConverter(BaseConverter):
    """One path segment, except that date math such as `<logs-{now/d}>` may hold a slash."""

    regex = "(?:[^/<]|<[^<>]*>)+"
    part_isolating = False


def create_app(settings: ServerSettings, threads: int) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["PROVIDE_AUTOMATIC_OPTIONS"] = False
    app.url_map.merge_slashes = False
    app.url_map.converters["index"] = IndexConverter
    app.extensions["engine"] = metrics.TimedEngine(
        settings.connection, timeout=settings.timeout, attempts=1, connections=threads
    )
    routes = ROUTES if settings.ingest_wait is None else (*ROUTES, ingest_routes)
    app.extensions["openapi"] = openapi.document(module.OPENAPI for module in routes)
    app.extensions["ingest_wait"], CACHE.limit = settings.ingest_wait, settings.ledger_memory
    # First, so that it sees each reply last, once that is packed.
    callers.install(app, settings.reply_memory)
    metrics.install(app, settings.access_log)
    guards.install(app, settings)
    failures.install(app)
    app.after_request(_finish)
    for module in routes:
        app.register_blueprint(module.blueprint)
    return app


def _finish(reply: Response) -> Response:
    # The official clients refuse a server that lacks this header.
    reply.headers["X-Elastic-Product"] = "Elasticsearch"
    reply.headers["X-Content-Type-Options"] = "nosniff"
    reply.headers.setdefault("Cache-Control", "no-store")
    mentions_gzip = "gzip" in request.environ.get("HTTP_ACCEPT_ENCODING", "")
    worth_packing = mentions_gzip and (reply.content_length or 0) > _WORTH_PACKING
    if worth_packing and request.accept_encodings["gzip"]:
        reply.set_data(gzip.compress(reply.get_data(), compresslevel=1))
        reply.headers["Content-Encoding"] = "gzip"
        reply.vary.add("Accept-Encoding")
    return reply
