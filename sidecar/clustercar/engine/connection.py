"""Where the engine is, and who we are to it."""

import os
from base64 import b64encode
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from clustercar.errors import InputError

DEFAULT_URL = "http://localhost:9200"


@dataclass(frozen=True)
class Connection:
    url: str | None = DEFAULT_URL
    cloud_id: str | None = None
    ca_file: str | None = None
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    """The credentials, as they are sent."""

    @classmethod
    def from_environment(cls, url: str | None = None) -> "Connection":
        """`url` wins over ELASTICSEARCH_CLOUD_ID, which wins over ELASTICSEARCH_URL."""
        cloud_id = None if url else _variable("CLOUD_ID")
        user, password = _variable("USERNAME"), _variable("PASSWORD")
        if not cloud_id:
            url = url or _variable("URL") or DEFAULT_URL
            url, user_in_url, password_in_url = split_credentials(url)
            if user_in_url is not None:
                user, password = user_in_url, password_in_url
        headers = _authorization(_variable("API_KEY"), user, password)
        return cls(url, cloud_id, _variable("CA_FILE"), headers)


def split_credentials(url: str) -> tuple[str, str | None, str | None]:
    """The URL without its user and password, then those two."""
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        # The URL is not quoted, since it may hold a password.
        raise InputError(f"The engine's URL needs a scheme and a host, as in {DEFAULT_URL}.")
    bare = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
    if parts.username is None:
        return bare, None, None
    return bare, unquote(parts.username), unquote(parts.password or "")


def _variable(name: str) -> str | None:
    return os.environ.get(f"ELASTICSEARCH_{name}") or None


def _authorization(api_key: str | None, user: str | None, password: str | None) -> dict[str, str]:
    if api_key:
        return {"authorization": f"ApiKey {api_key.strip()}"}
    if user is None and password is None:
        return {}
    if user is None or password is None:
        raise InputError("Set both ELASTICSEARCH_USERNAME and ELASTICSEARCH_PASSWORD, or neither.")
    return {"authorization": "Basic " + b64encode(f"{user}:{password}".encode()).decode()}
