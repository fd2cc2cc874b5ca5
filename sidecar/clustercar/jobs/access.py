"""What the engine's security lets this caller see, and what it may hide from others."""

import re
from dataclasses import replace
from fnmatch import fnmatchcase

from clustercar.engine.client import Engine, Json, ScanSettings
from clustercar.engine.errors import RefusalError
from clustercar.engine.mapping import Index
from clustercar.engine.scan import PAGE, search

_SAYS_WHO_CALLS = ("/_security/_authenticate", "/_plugins/_security/authinfo")
_LICENCES_WITHOUT_DOCUMENT_SECURITY = ("basic", "standard", "gold")


def as_shown(engine: Engine, indices: list[Index]) -> Engine:
    """The engine for scans that see what the caller's own searches do."""
    windows = (int(index.setting("max_result_window") or PAGE) for index in indices)
    return engine.with_scanning(ScanSettings(min(PAGE, *windows)))


def whole_source(engine: Engine, indices: list[Index]) -> Engine:
    """The engine as a job needs it: past any default search pipeline, and on one copy of a shard.

    Copies refresh at different moments, so a document could else seem to come and go.
    """
    params = {"preference": "clustercar"}
    if any(index.setting("search.default_pipeline") for index in indices):
        params["search_pipeline"] = "_none"
    return engine.with_scanning(replace(as_shown(engine, indices).scanning, params=params))


def is_restricted(engine: Engine, source: str, indices: list[Index]) -> bool:
    """Whether the caller's role hides documents or fields of the source."""
    nothing = {"size": 0, "query": {"match_none": {}}}
    hides_documents = search_unless_restricted(engine, source, nothing) is None
    return hides_documents or hides_fields(engine, source, indices)


def search_unless_restricted(engine: Engine, source: str, body: Json) -> Json | None:
    """None if the caller's role hides documents."""
    params = {**engine.scanning.params, "filter_path": "-profile"}
    unprofiled = engine.with_scanning(replace(engine.scanning, params=params))
    try:
        # Both engines refuse to profile a search under document-level security.
        return search(unprofiled, source, body | {"profile": True})
    except RefusalError as error:
        if error.transient or not re.search("document level security|DLS", str(error)):
            raise
        return None


def hides_fields(engine: Engine, source: str, indices: list[Index]) -> bool:
    grants = (_answer(engine, "/_security/user/_privileges") or {}).get("indices", [])
    return any(_narrow_fields(grants, (source, index.name, *index.aliases)) for index in indices)


def roles_may_hide(engine: Engine, indices: list[Index]) -> bool:
    """Whether some role or key could show a part of these indices. No job can list them all."""
    if not any(_answer(engine, route) for route in _SAYS_WHO_CALLS):
        return False
    licence = (_answer(engine, "/_license") or {}).get("license", {})
    return len(indices) > 1 or licence.get("type") not in _LICENCES_WITHOUT_DOCUMENT_SECURITY


def _narrow_fields(grants: list[Json], names: tuple[str, ...]) -> bool:
    reading = [
        grant
        for grant in grants
        if {"read", "all"} & set(grant["privileges"])
        and any(fnmatchcase(name, pattern) for name in names for pattern in grant["names"])
    ]
    return bool(reading) and all(grant.get("field_security") for grant in reading)


def _answer(engine: Engine, route: str) -> Json | None:
    """None where this engine has no such route, or does not open it to the caller."""
    try:
        answer: Json = engine.call("GET", route)
    except RefusalError as error:
        if error.transient:
            raise
        return None
    return answer
