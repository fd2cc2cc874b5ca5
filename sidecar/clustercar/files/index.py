"""The index that a file goes into."""

from collections.abc import Iterable
from typing import NamedTuple

from clustercar.engine.client import Engine, Json
from clustercar.engine.mapping import create, exists, indices_of, refresh
from clustercar.engine.scan import search
from clustercar.errors import InputError
from clustercar.jobs.marks import MADE_BY_LOAD, meta_with
from clustercar.resources import shipped_json

KINDS = ("offers", "documents")
_PRICE = {"type": "double", "fields": {"keyword": {"type": "keyword"}}}


def index_definition(kind: str) -> Json:
    """The template's settings and mappings, with the analyzer that it is composed of."""
    template: Json = shipped_json(f"index_templates/{kind}.json")["template"]
    template["settings"]["analysis"] = shipped_json(f"analyzers/{kind.removesuffix('s')}.json")
    return template


def create_index(
    engine: Engine, index: str, kind: str, price_fields: Iterable[str] = (), shards: int = 1
) -> None:
    definition = index_definition(kind)
    definition["settings"]["number_of_shards"] = shards
    definition["mappings"]["_meta"] = meta_with({}, MADE_BY_LOAD)
    definition["mappings"].setdefault("properties", {}).update(dict.fromkeys(price_fields, _PRICE))
    create(engine, index, definition)


class Existing(NamedTuple):
    types: dict[str, str]
    """Of each field."""
    is_strict: bool


def existing_index(engine: Engine, index: str, append: bool) -> Existing | None:
    """None where the index is still to be made."""
    if "*" in index or "," in index:
        raise InputError(f"{index!r} is a pattern or a list. Name the one index to load into.")
    if not exists(engine, index):
        return None
    if not append:
        refresh(engine, index)
        body = {"size": 0, "track_total_hits": True}
        if count := search(engine, index, body)["hits"]["total"]["value"]:
            raise InputError(
                f"Index {index!r} already holds {count:,} documents. Choose another name, or "
                "pass --append to add to it and replace the documents that have the same ids."
            )
    members = indices_of(engine, index)
    types = {name: field.type for member in members for name, field in member.fields.items()}
    return Existing(types, any(member.mappings.get("dynamic") == "strict" for member in members))
