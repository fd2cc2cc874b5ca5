"""Names of our fields, and of the hidden indices that belong to a source."""

import re
from hashlib import blake2b

from clustercar.engine.client import Json

ID_FIELD = "clustercar.id"
OUR_FIELDS: Json = {
    "id": {"type": "keyword"},
    "label": {"type": "keyword"},
    "score": {"type": "float"},
}
# Hidden indices are left out of wildcard searches, and of templates that match every name.
HIDDEN: Json = {"hidden": True, "number_of_shards": 1, "auto_expand_replicas": "0-1"}


def state_index(source: str) -> str:
    return f"clustercar-state-{_suffix(source)}"


def summary_index(source: str) -> str:
    return f"clustercar-products-{_suffix(source)}"


def terms_index(source: str) -> str:
    return f"clustercar-terms-{_suffix(source)}"


def _suffix(source: str) -> str:
    """The name itself where an index name can hold it; a pattern or list gets a hash."""
    plain = re.sub(r"[^a-z0-9._-]", "_", source)[:180]
    if plain == source:
        return source
    return f"{plain}-{blake2b(source.encode(errors='replace'), digest_size=4).hexdigest()}"
