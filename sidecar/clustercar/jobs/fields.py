"""Refusing a field that a job cannot read, with those that it could."""

from collections.abc import Collection

from clustercar.engine.mapping import Field, Index
from clustercar.errors import MappingError
from clustercar.names import NAMESPACE

KEYWORDS = ("keyword", "constant_keyword")
TEXTS = ("text", "match_only_text", "search_as_you_type", "keyword", "wildcard")
INTEGERS = ("long", "integer", "short", "byte", "unsigned_long")
NUMBERS = (*INTEGERS, "double", "float", "half_float", "scaled_float")
LABELS = (*TEXTS, *KEYWORDS, *NUMBERS, "boolean")


def require_field(
    indices: list[Index], name: str, role: str, types: Collection[str] = LABELS
) -> None:
    mapped = mapped_as(indices, name)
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
    kind = "text fields" if {*types} <= {*TEXTS} else "fields"
    remedy = (
        f"Choose one of its {kind}: {', '.join(choices[:40])}." if choices else "None would do."
    )
    raise MappingError(f"Cannot read {role} from {name!r}: {cause}. {remedy}")


def mapped_as(indices: list[Index], name: str) -> list[Field]:
    return [index.fields[name] for index in indices if name in index.fields]
