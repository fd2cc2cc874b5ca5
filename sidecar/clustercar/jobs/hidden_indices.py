"""The hidden indices in which jobs keep what belongs to a source."""

import re
from hashlib import blake2b

from clustercar.engine.client import Engine, Json
from clustercar.engine.mapping import create_if_absent

# Hidden indices are left out of wildcard searches, and of templates that match every name.
_SETTINGS: Json = {"hidden": True, "number_of_shards": 1, "auto_expand_replicas": "0-1"}


OF_PRODUCTS, OF_TOPICS = "state", "corpus"
"""The purposes of the two jobs' states."""


def hidden_index(purpose: str, source: str) -> str:
    return f"clustercar-{purpose}-{_suffix(source)}"


def state_index(source: str) -> str:
    return hidden_index(OF_PRODUCTS, source)


def create_hidden(engine: Engine, name: str, mappings: Json, **settings: Json) -> None:
    create_if_absent(engine, name, {"settings": _SETTINGS | settings, "mappings": mappings})


def _suffix(source: str) -> str:
    """The name itself where an index name can hold it; a pattern or list gets a hash."""
    plain = re.sub(r"[^a-z0-9._-]", "_", source)[:180]
    if plain == source:
        return source
    return f"{plain}-{blake2b(source.encode(errors='replace'), digest_size=4).hexdigest()}"
