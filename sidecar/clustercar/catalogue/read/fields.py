"""Where in each index the fields of a recipe stand."""

import re
from collections.abc import Collection

from clustercar.catalogue.recipe import TITLE, Recipe
from clustercar.engine.mapping import Field, Index
from clustercar.errors import MappingError
from clustercar.names import NAMESPACE, PRODUCT_ID
from clustercar.offers.details import DESCRIPTION, PRICES

_KEYWORDS = ("keyword", "constant_keyword")
_TEXTS = ("text", "match_only_text", "search_as_you_type", "keyword", "wildcard")
_INTEGERS = ("long", "integer", "short", "byte", "unsigned_long")
_NUMBERS = (*_INTEGERS, "double", "float", "half_float", "scaled_float")
_LABELS = (*_TEXTS, *_KEYWORDS, *_NUMBERS, "boolean")
_TYPES = {TITLE: _TEXTS, DESCRIPTION: _TEXTS, PRICES: (*_NUMBERS, *_TEXTS)}

Paths = tuple[str, ...]


SourcePaths = dict[str, Paths]
"""The places in `_source` of each role, in one index."""


def source_paths(indices: list[Index], recipe: Recipe) -> dict[str, SourcePaths]:
    roles = recipe.roles
    for role, names in roles.items():
        what = "terms" if role == TITLE else re.sub("y$", "ie", role.partition(":")[0]) + "s"
        for name in names:
            require_field(indices, name, what, _TYPES.get(role, _LABELS))
    return {
        index.name: {role: paths_in(index, *names) for role, names in roles.items()}
        for index in indices
    }


def paths_in(index: Index, *names: str | None) -> Paths:
    """An index that has not mapped a field yet may still get it, under the same name."""
    return tuple(
        dict.fromkeys(
            path
            for name in names
            if name is not None
            for path in (index.fields[name].source_paths if name in index.fields else (name,))
        )
    )


def require_field(
    indices: list[Index], name: str, role: str, types: Collection[str] = _LABELS
) -> None:
    mapped = _mapped(indices, name)
    unfit = [field.type for field in mapped if field.type not in types]
    if mapped and not unfit:
        return
    choices = sorted(
        {
            field.name
            for index in indices
            for field in index.fields.values()
            if field.type in types
            and field.source_paths[0] == field.name
            and not field.name.startswith(f"{NAMESPACE}.")
        }
    )
    cause = f"it is of type {unfit[0]}" if unfit else f"index {indices[0].name!r} has no such field"
    kind = "text fields" if types is _TEXTS else "fields"
    remedy = (
        f"Choose one of its {kind}: {', '.join(choices[:40])}." if choices else "None would do."
    )
    raise MappingError(f"Cannot read {role} from {name!r}: {cause}. {remedy}")


def partition_key_field(indices: list[Index], name: str) -> str:
    """The field itself, or its keyword sub-field, by which the engine can list partitions."""
    sub_fields = [
        f"{name}.{key}" for field in _mapped(indices, name) for key in field.spec.get("fields", ())
    ]
    for candidate in (name, *sub_fields):
        fields = _mapped(indices, candidate)
        types = {field.type for field in fields}
        nested = any(
            field.type == "nested" and candidate.startswith(f"{field.name}.")
            for index in indices
            for field in index.fields.values()
        )
        if (
            any(types <= set(family) for family in (_KEYWORDS, _INTEGERS, ("boolean",)))
            and len(fields) == len(_mapped(indices, name))
            and all(field.spec.get("doc_values", True) for field in fields)
            and all(field.spec.get("index", True) for field in fields)
            and not nested
        ):
            return candidate
    raise MappingError(
        f"Cannot partition by {name!r}: it must be an indexed keyword, integer or boolean with doc "
        "values, or have such a sub-field, of one kind in every index and outside nested objects."
    )


def _mapped(indices: list[Index], name: str) -> list[Field]:
    return [index.fields[name] for index in indices if name in index.fields]


def key_field_of(indices: list[Index], recipe: Recipe) -> str | None:
    return partition_key_field(indices, recipe.partition_field) if recipe.partition_field else None


def id_keyword(indices: list[Index]) -> str | None:
    """The field by which the engine can list product ids. A plain `_reindex` maps ours as text."""
    for name in (PRODUCT_ID, f"{PRODUCT_ID}.keyword"):
        fields = _mapped(indices, name)
        is_usable = all(f.type == "keyword" and f.spec.get("doc_values", True) for f in fields)
        if is_usable and len(fields) == len(_mapped(indices, PRODUCT_ID)):
            return name
    return None
