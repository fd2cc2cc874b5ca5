"""The built-in page: plain files that use the public routes."""

from pathlib import Path

from flask import Blueprint, Response, request
from werkzeug.exceptions import NotFound

from clustercar.web.openapi import operation

blueprint = Blueprint("page", __name__, url_prefix="/_clustercar/ui")

_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_FILES = {
    file.name: (file.read_bytes(), _TYPES[file.suffix])
    for file in Path(__file__).with_name("page").iterdir()
    if file.suffix in _TYPES
}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'"
)

OPENAPI = {
    "/_clustercar/ui": {
        "get": operation("The built-in page", reply={"type": "string"}, reply_type="text/html")
    }
}


@blueprint.get("")
def page() -> Response:
    return asset("index.html")


@blueprint.get("/")
def page_with_slash() -> Response:
    """The page's links are relative, so that it also works under a proxy's prefix."""
    query = request.query_string.decode("ascii", "ignore")
    return Response(status=308, headers={"Location": f"../ui?{query}"})


@blueprint.get("/<name>")
def asset(name: str) -> Response:
    if name not in _FILES:
        raise NotFound("The page has no such file.")
    body, kind = _FILES[name]
    headers = {"Content-Security-Policy": _POLICY, "Referrer-Policy": "no-referrer"}
    return Response(body, mimetype=kind, headers=headers)


@blueprint.after_app_request
def leave_sign_in_to_the_page(reply: Response) -> Response:
    """A challenge would open the browser's own prompt, which cannot take an API key."""
    if request.environ.get("HTTP_X_REQUESTED_WITH") == "clustercar":
        reply.headers.pop("WWW-Authenticate", None)
    return reply
