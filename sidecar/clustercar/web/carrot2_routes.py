"""The routes of the elasticsearch-carrot2 plugin."""

from flask import Blueprint, Response, request

from clustercar.engine.client import Json
from clustercar.errors import InputError
from clustercar.search.carrot2 import dialect
from clustercar.search.carrot2.attributes import ALGORITHMS
from clustercar.search.request.filter_path import filtered
from clustercar.web.bodies import parse_object, raw_body
from clustercar.web.exchange import caller_engine, json_reply, url_parameters
from clustercar.web.openapi import in_path, in_query, operation, schema_of

blueprint = Blueprint("carrot2", __name__)


def _described(*in_route: Json) -> Json:
    summary = "A search whose hits are grouped, in the Carrot2 plugin's dialect"
    texts = ("q", "query_hint", "algorithm", "language", "create_ungrouped")
    mappings = (f"field_mapping_{name}" for name in dialect.LOGICAL_FIELDS)
    numbers = (
        in_query(name, "integer", minimum=0) for name in ("from", "size", "max_hits", "depth")
    )
    return {
        "get": operation(summary, *in_route, *map(in_query, (*texts, *mappings)), *numbers),
        "post": operation(summary, *in_route, body=schema_of(dialect.PluginRequest)),
    }


OPENAPI = {
    "/_algorithms": dict.fromkeys(("get", "post"), operation("The names that `algorithm` takes")),
    "/_search_with_clusters": _described(),
    "/{index}/_search_with_clusters": _described(in_path("index")),
    "/{index}/{type}/_search_with_clusters": _described(in_path("index"), in_path("type")),
}


@blueprint.route("/_algorithms", methods=["GET", "POST"])
def algorithms() -> Response:
    if raw_body():
        raise InputError("A body was unexpected: _algorithms takes none.")
    return json_reply({"algorithms": ALGORITHMS})


@blueprint.route("/_search_with_clusters", methods=["GET", "POST"])
@blueprint.route("/<index:index>/_search_with_clusters", methods=["GET", "POST"])
@blueprint.route("/<index:index>/<index:type_>/_search_with_clusters", methods=["GET", "POST"])
def search_with_clusters(index: str | None = None, type_: str | None = None) -> Response:
    """Engines no longer have types, so that part of the path is ignored."""
    data, params = raw_body(), url_parameters()
    if request.method == "POST":
        if not data:
            raise InputError("A body was expected with POST. Without one, use GET.")
        asked = dialect.from_body(parse_object(data), params)
    elif data:
        raise InputError("A body was unexpected with GET. Use POST.")
    else:
        asked = dialect.from_url(params)
    reply = dialect.search_with_clusters(caller_engine(), index, *asked)
    return json_reply(filtered(reply, params.get("filter_path")))
