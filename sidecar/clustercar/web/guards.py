"""Refusals that come before any route: foreign pages, other media types, and overload."""

import re
from ipaddress import ip_address
from threading import BoundedSemaphore

from flask import Flask, g, request
from werkzeug.exceptions import Forbidden, TooManyRequests, UnsupportedMediaType

from clustercar.web.settings import ServerSettings

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([^:\[\]]+?)\.?)(?::\d*)?")
_JSON_TYPE = re.compile(r"application/(vnd\.(elasticsearch|opensearch)\+)?(json|x-ndjson)")
_OWN_ROUTES, _PAGE = "/_clustercar/", "/_clustercar/ui"


def install(app: Flask, settings: ServerSettings) -> None:
    places = BoundedSemaphore(settings.capacity)
    names = {"localhost", settings.host.lower(), *settings.allowed_hosts}

    @app.before_request
    def admit() -> None:
        _check_host(names)
        _check_site()
        if request.routing_exception:
            return
        _check_media_type()
        # Probes and metrics must answer when the sidecar is at its busiest.
        if request.blueprint != "operation":
            g.holds_place = places.acquire(blocking=False)
            if not g.holds_place:
                raise TooManyRequests(
                    f"This worker already holds {settings.capacity} requests. Try again shortly."
                )

    @app.teardown_request
    def leave(_: BaseException | None) -> None:
        if g.pop("holds_place", False):
            places.release()


def host_name(header: str) -> str | None:
    """The name or address in a Host header, without its port."""
    found = _HOST.fullmatch(header.lower())
    return found and (found[1] or found[2])


def _check_host(names: set[str]) -> None:
    """A page can point its own name at this machine, but it cannot be served from an address."""
    name = host_name(request.environ.get("HTTP_HOST", "localhost")) or ""
    if name in names:
        return
    try:
        ip_address(name)
    except ValueError:
        raise Forbidden(
            f"The sidecar does not answer to the host name {name!r}. "
            "If that name is yours, start it with --allowed-host."
        ) from None


def _check_site() -> None:
    """Browsers say where a request comes from; other clients send neither header."""
    site, origin = request.environ.get("HTTP_SEC_FETCH_SITE"), request.environ.get("HTTP_ORIGIN")
    if site is not None:
        follows_link = request.method == "GET" and request.path.rstrip("/") == _PAGE
        foreign = site not in ("same-origin", "none") and not follows_link
    else:
        foreign = origin is not None and origin.partition("://")[2] != request.headers.get("Host")
    if foreign:
        raise Forbidden("The sidecar does not answer requests from pages of another origin.")


def _check_media_type() -> None:
    """A foreign page cannot send JSON without asking first, and that question is never answered."""
    has_body = request.content_length or "HTTP_TRANSFER_ENCODING" in request.environ
    posts = request.method == "POST" and (request.mimetype or request.path.startswith(_OWN_ROUTES))
    if (has_body or posts) and not _JSON_TYPE.fullmatch(request.mimetype):
        raise UnsupportedMediaType(
            "Send Content-Type: application/json, or application/x-ndjson to _msearch and _bulk."
        )
