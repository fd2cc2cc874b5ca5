"""The engine's own routes that the sidecar answers."""

from flask import Blueprint, Response, request

from clustercar.search.sending import api_path
from clustercar.web.bodies import raw_body
from clustercar.web.exchange import caller_engine, relayed

blueprint = Blueprint("search", __name__)

OPENAPI: dict[str, object] = {}


@blueprint.get("/")
def root() -> Response:
    return relayed(caller_engine().send(request.method, "/"))


@blueprint.route("/_search", methods=["GET", "POST"])
@blueprint.route("/<index:index>/_search", methods=["GET", "POST"])
def search(index: str | None = None) -> Response:
    target = api_path(index, "_search")
    return relayed(caller_engine().send("POST", target, raw_body() or None, params=request.args))
