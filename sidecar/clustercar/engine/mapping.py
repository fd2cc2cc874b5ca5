"""The indices behind a name, and their fields."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from clustercar.engine.client import Engine, Json, index_path
from clustercar.engine.errors import RefusalError
from clustercar.errors import NotFoundError

_SERVERLESS = re.compile(r"Settings \[(.*?)\] are not available when running in serverless mode")


@dataclass(frozen=True)
class Field:
    name: str
    spec: Json
    source_paths: tuple[str, ...]
    """Where its values stand in `_source`: a sub-field, alias or copy has none of its own."""

    @property
    def type(self) -> str:
        return str(self.spec.get("type", "object"))


@dataclass(frozen=True)
class Index:
    name: str
    mappings: Json
    settings: Json
    aliases: dict[str, Json]

    @property
    def uuid(self) -> str:
        return str(self.settings.get("uuid", self.name))

    @property
    def needs_routing(self) -> bool:
        return bool(self.mappings.get("_routing", {}).get("required"))

    def narrowing(self, name: str) -> Json:
        """The rules by which an alias of this name shows only some of the documents."""
        rules = self.aliases.get(name, {})
        return {key: rules[key] for key in ("filter", "search_routing") if key in rules}

    def setting(self, dotted: str) -> Any:
        value: Any = self.settings
        for key in dotted.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        return value

    @cached_property
    def fields(self) -> dict[str, Field]:
        """By full name, with an alias standing for its target."""
        fields = {field.name: field for field in _walk(self.mappings, "")}
        for origin in list(fields.values()):
            for name in origin.spec.get("copy_to", ()):
                for field in [each for each in fields.values() if name in each.source_paths[:1]]:
                    paths = (*field.source_paths, origin.name)
                    fields[field.name] = replace(field, source_paths=paths)
        return {
            name: fields.get(field.spec["path"], field) if field.type == "alias" else field
            for name, field in fields.items()
        }


def _walk(parent: Json, prefix: str) -> Iterator[Field]:
    for key, spec in parent.get("properties", {}).items():
        name = prefix + key
        yield Field(name, spec, (name,))
        for sub_key, sub_spec in spec.get("fields", {}).items():
            yield Field(f"{name}.{sub_key}", sub_spec, (name,))
        yield from _walk(spec, f"{name}.")


def indices_of(engine: Engine, name: str) -> list[Index]:
    """The concrete indices behind an index name, alias, data stream or pattern."""
    found = engine.call("GET", index_path(name), allow=[404])
    if not found or found.get("status") == 404:
        raise NotFoundError(f"There is no index or alias named {name!r}.")
    return [
        Index(index, body["mappings"], body["settings"].get("index", {}), body.get("aliases", {}))
        for index, body in sorted(found.items())
    ]


def exists(engine: Engine, name: str) -> bool:
    reply: Json = engine.call("GET", index_path(name, "_alias"), allow=[404])
    return reply.get("status") != 404


def create(engine: Engine, name: str, body: Json) -> None:
    """Serverless names the settings that it keeps for itself, and the index is made without."""
    try:
        engine.call("PUT", index_path(name), body)
    except RefusalError as error:
        if not (refusal := _SERVERLESS.search(str(error))):
            raise
        refused = {
            each.strip().removeprefix("index.").split(".")[0] for each in refusal[1].split(",")
        }
        settings = {key: value for key, value in body["settings"].items() if key not in refused}
        engine.call("PUT", index_path(name), body | {"settings": settings})


def default_settings(engine: Engine, name: str, pattern: str) -> dict[str, Json]:
    """By index, the settings that match, by their full names, also those that were never set."""
    params = {"include_defaults": "true", "flat_settings": "true"}
    found = engine.call("GET", index_path(name, "_settings", pattern), params=params)
    return {index: each.get("defaults", {}) | each["settings"] for index, each in found.items()}


def create_if_absent(engine: Engine, name: str, body: Json) -> None:
    if exists(engine, name):
        return
    try:
        create(engine, name, body)
    except RefusalError as error:
        if error.kind != "resource_already_exists_exception":
            raise


def delete_if_present(engine: Engine, name: str) -> None:
    engine.call("DELETE", index_path(name), params={"ignore_unavailable": "true"})


def refresh(engine: Engine, name: str) -> None:
    """Without the privilege, the index's own refresh interval has to do."""
    engine.call("POST", index_path(name, "_refresh"), allow=[403])
