"""The fields that a caller can search, and some of their values. Both need only `read`."""

from dataclasses import dataclass

from clustercar.engine.client import Engine, Json, index_path
from clustercar.engine.errors import RefusalError
from clustercar.engine.scan import search
from clustercar.errors import NotFoundError
from clustercar.names import NAMESPACE

MOST_SAMPLED = 200
_DOCUMENTS, _SEEN_PER_SHARD, _LONGEST_VALUE = 30, 10_000, 500
_TEXTS = ("text", "match_only_text")
_UNSAMPLED = (
    "dense_vector",
    "knn_vector",
    "binary",
    "sparse_vector",
    "rank_features",
    "percolator",
    "join",
)


@dataclass(frozen=True)
class SampledField:
    name: str
    type: str
    values: tuple[str, ...] = ()

    @property
    def is_text(self) -> bool:
        return self.type in _TEXTS


def field_types(engine: Engine, index: str) -> dict[str, str]:
    """Without objects, the engine's own fields, and multi-fields that repeat their parent."""
    reply = engine.call("GET", index_path(index, "_field_caps"), params={"fields": "*"})
    if not reply["indices"]:
        raise NotFoundError(f"There is no index or alias named {index!r}.")
    found = {
        name: next((each for each in _TEXTS if each in types), min(types))
        for name, types in sorted(reply["fields"].items())
        if types.keys() & _TEXTS or not (types.keys() & {"object", "nested"} or name[0] == "_")
    }

    def is_repeated(name: str) -> bool:
        parent = found.get(name.rpartition(".")[0])
        # A text under a keyword adds something: its words.
        return parent is not None and (parent in _TEXTS or found[name] not in _TEXTS)

    return {name: kind for name, kind in found.items() if not is_repeated(name)}


def text_fields(types: dict[str, str]) -> list[str]:
    return [name for name, kind in types.items() if kind in _TEXTS]


def sampled_fields(engine: Engine, index: str, types: dict[str, str]) -> list[SampledField]:
    """The user's own fields. The documents are drawn, since the first are often of one shop."""
    types = {name: kind for name, kind in types.items() if not name.startswith(f"{NAMESPACE}.")}
    readable = [name for name, kind in types.items() if kind not in _UNSAMPLED]
    body = {
        "terminate_after": _SEEN_PER_SHARD,
        "size": _DOCUMENTS,
        "_source": False,
        "fields": sorted(readable, key=lambda name: types[name] not in _TEXTS)[:MOST_SAMPLED],
    }
    documents = [hit.get("fields", {}) for hit in _drawn(engine, index, body)]

    def values(name: str) -> tuple[str, ...]:
        firsts = (str(each[name][0]).strip() for each in documents if each.get(name))
        return tuple(value[:_LONGEST_VALUE] for value in firsts if value)

    return [SampledField(name, kind, values(name)) for name, kind in types.items()]


def _drawn(engine: Engine, index: str, body: Json) -> list[Json]:
    """Without sequence numbers an index gives its first documents, and without sources none."""
    by_chance: Json = {"function_score": {"random_score": {"seed": 0, "field": "_seq_no"}}}
    in_order: Json = {"match_all": {}}
    for query in (by_chance, in_order):
        try:
            return list(search(engine, index, body | {"query": query})["hits"]["hits"])
        except RefusalError as error:
            if error.status != 400:
                raise
    return []
