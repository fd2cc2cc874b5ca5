"""Where in each index the fields of a recipe stand."""

import re

from clustercar.catalogue.recipe import TITLE, Recipe
from clustercar.engine.mapping import Index
from clustercar.errors import MappingError
from clustercar.jobs.fields import (
    INTEGERS,
    KEYWORDS,
    LABELS,
    NUMBERS,
    TEXTS,
    mapped_as,
    require_field,
)
from clustercar.names import PRODUCT_ID
from clustercar.offers.details import DESCRIPTION, PRICES

_TYPES = {TITLE: TEXTS, DESCRIPTION: TEXTS, PRICES: (*NUMBERS, *TEXTS)}

Paths = tuple[str, ...]


SourcePaths = dict[str, Paths]
"""The places in `_source` of each role, in one index."""


def source_paths(indices: list[Index], recipe: Recipe) -> dict[str, SourcePaths]:
    roles = recipe.roles
    for role, names in roles.items():
        what = "terms" if role == TITLE else re.sub("y$", "ie", role.partition(":")[0]) + "s"
        for name in names:
            require_field(indices, name, what, _TYPES.get(role, LABELS))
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


def partition_key_field(indices: list[Index], name: str) -> str:
    """The field itself, or its keyword sub-field, by which the engine can list partitions."""
    sub_fields = [
        f"{name}.{key}"
        for field in mapped_as(indices, name)
        for key in field.spec.get("fields", ())
    ]
    for candidate in (name, *sub_fields):
        fields = mapped_as(indices, candidate)
        types = {field.type for field in fields}
        nested = any(
            field.type == "nested" and candidate.startswith(f"{field.name}.")
            for index in indices
            for field in index.fields.values()
        )
        if (
            any(types <= set(family) for family in (KEYWORDS, INTEGERS, ("boolean",)))
            and len(fields) == len(mapped_as(indices, name))
            and all(field.spec.get("doc_values", True) for field in fields)
            and all(field.spec.get("index", True) for field in fields)
            and not nested
        ):
            return candidate
    raise MappingError(
        f"Cannot partition by {name!r}: it must be an indexed keyword, integer or boolean with doc "
        "values, or have such a sub-field, of one kind in every index and outside nested objects."
    )


def key_field_of(indices: list[Index], recipe: Recipe) -> str | None:
    return partition_key_field(indices, recipe.partition_field) if recipe.partition_field else None


def id_keyword(indices: list[Index]) -> str | None:
    """The field by which the engine can list product ids. A plain `_reindex` maps ours as text."""
    for name in (PRODUCT_ID, f"{PRODUCT_ID}.keyword"):
        fields = mapped_as(indices, name)
        is_usable = all(f.type == "keyword" and f.spec.get("doc_values", True) for f in fields)
        if is_usable and len(fields) == len(mapped_as(indices, PRODUCT_ID)):
            return name
    return None
