"""The new index of `--into`, and the alias that is switched to it."""

import re
from dataclasses import replace

from clustercar.engine.client import Engine, Json, index_path, path
from clustercar.engine.errors import RefusalError
from clustercar.engine.mapping import Index, create, exists, indices_of
from clustercar.errors import InputError, MappingError
from clustercar.jobs.marks import INTERNAL_VERSIONS, meta_with
from clustercar.jobs.writing import checks
from clustercar.names import NAMESPACE

# What decides how documents are indexed and found. Blocks, life cycles and placement stay behind.
_SHARED = ("analysis", "similarity")
_COPIED = (
    *_SHARED,
    *("number_of_shards", "number_of_replicas", "auto_expand_replicas", "routing_partition_size"),
    *("mapping", "sort", "codec", "knn", "query", "highlight", "refresh_interval"),
    *("mode", "routing_path", "time_series", "logsdb", "disable_sequence_numbers"),
)
_NAME = re.compile(r'(?![_+-])[^\s\\/*?"<>|,#:]{1,255}')
_PIPELINES = ("default_pipeline", "final_pipeline")


def check_target(engine: Engine, indices: list[Index], name: str, alias: str | None) -> None:
    for each in filter(None, (name, alias)):
        if not _NAME.fullmatch(each) or each != each.lower():
            raise InputError(
                f"{each!r} cannot name an index: it must be in lower case, must not start with "
                'one of _ - +, and must hold no space and none of \\ / * ? " < > | , # :'
            )
    if exists(engine, name):
        raise InputError(f"{name!r} already exists, and --into only creates. Choose a new name.")
    for key in (*_SHARED, "mode", "search.default_pipeline"):
        if any(index.setting(key) != indices[0].setting(key) for index in indices):
            raise MappingError(
                f"The source's indices differ in their {key} settings, so one index cannot hold "
                "them all. Copy each on its own."
            )
    if alias:
        _alias_actions(engine, alias, name)


def create_target(engine: Engine, indices: list[Index], name: str, fields: Json) -> None:
    first = indices[0]
    settings = {
        key: value
        for key, value in first.settings.items()
        if key in _COPIED or key.startswith("max_")
    }
    # A final pipeline runs whatever a request says, and a template may add one.
    settings |= dict.fromkeys(_PIPELINES, "_none")
    if pipeline := first.setting("search.default_pipeline"):
        settings["search.default_pipeline"] = pipeline
    # One attempt: after a lost reply we could not tell our index from somebody else's.
    body = {"settings": settings, "mappings": _with_our_fields(first.mappings, fields)}
    create(engine.with_attempts(1), name, body)


def prepare_target(
    engine: Engine, source: str, indices: list[Index], name: str, fields: Json
) -> None:
    # A template may have added aliases, which would show half a copy beside the source.
    for alias in indices_of(engine, name)[0].aliases:
        engine.call("DELETE", index_path(name, "_alias", alias), allow=[404])
    for index in indices[1:]:
        try:
            engine.call(
                "PUT", index_path(name, "_mapping"), _with_our_fields(index.mappings, fields)
            )
        except RefusalError as error:
            if error.status != 400:
                raise
            raise MappingError(
                f"The mapping of {index.name!r} conflicts with that of {indices[0].name!r}, so one "
                f"index cannot hold both. {error}"
            ) from error
    created = indices_of(engine, name)
    checks.check_readable(created)
    checks.check_rewritable(created)
    # Where the source's versions are not plainly external, the copy's must not seem so.
    if not checks.first_external_version(engine, source, indices):
        meta = meta_with(created[0].mappings, INTERNAL_VERSIONS)
        engine.call("PUT", index_path(name, "_mapping"), {"_meta": meta})


def _with_our_fields(mappings: Json, fields: Json) -> Json:
    properties = mappings.get("properties", {})
    ours = properties.get(NAMESPACE, {})
    replaced = {name.partition(".")[0] for name in fields}
    others = {
        name: each for name, each in ours.get("properties", {}).items() if name not in replaced
    }
    ours = ours | {"properties": others | fields}
    return mappings | {"properties": properties | {NAMESPACE: ours}}


def restore_pipelines(engine: Engine, indices: list[Index], name: str) -> None:
    """A feed that follows the alias expects its documents to be treated as before."""
    pipelines = {f"index.{key}": indices[0].setting(key) for key in _PIPELINES}
    engine.call("PUT", index_path(name, "_settings"), pipelines)


def switch_alias(engine: Engine, alias: str, name: str) -> None:
    """In one step, keeping the alias's filter and routing."""
    engine.with_attempts(1).call(
        "POST", path("_aliases"), {"actions": _alias_actions(engine, alias, name)}
    )


def with_coming_alias(engine: Engine, indices: list[Index], alias: str | None) -> list[Index]:
    """The indices as if the alias had been switched to them, with its filter."""
    if not alias or not exists(engine, alias):
        return indices
    rules = indices_of(engine, alias)[0].aliases.get(alias, {})
    return [replace(index, aliases=index.aliases | {alias: rules}) for index in indices]


def _alias_actions(engine: Engine, alias: str, name: str) -> list[Json]:
    holders = indices_of(engine, alias) if exists(engine, alias) else []
    if alias == name or any(alias not in index.aliases for index in holders):
        raise InputError(f"{alias!r} names an index or data stream, so it cannot become an alias.")
    rules = [
        {key: value for key, value in index.aliases[alias].items() if key != "is_write_index"}
        for index in holders
    ] or [{}]
    if any(rule != rules[0] for rule in rules):
        raise MappingError(
            f"Alias {alias!r} filters or routes its indices in different ways, which one index "
            "cannot do. Leave out --alias, and switch it yourself."
        )
    removals = [{"remove": {"index": index.name, "alias": alias}} for index in holders]
    return [*removals, {"add": {"index": name, "alias": alias, **rules[0]}}]
