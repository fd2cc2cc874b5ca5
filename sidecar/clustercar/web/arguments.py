"""A route's arguments as a msgspec struct, from which its OpenAPI description follows too."""

from typing import Annotated, Any, TypeVar

import msgspec
from flask import request

from clustercar.engine.client import Json
from clustercar.errors import InputError
from clustercar.web.bodies import json_body
from clustercar.web.openapi import schema_of
from clustercar.web.wording import in_plain_words

Name = Annotated[str, msgspec.Meta(min_length=1, max_length=512)]


class Arguments(msgspec.Struct, forbid_unknown_fields=True, frozen=True):
    index: Name


Given = TypeVar("Given", bound=msgspec.Struct)


def from_query(kind: type[Given]) -> Given:
    for name, values in request.args.lists():
        if len(set(values)) > 1:
            raise InputError(f"The query string gives {name!r} different values. It takes one.")
    given = {name: value for name, value in request.args.items() if name != "pretty"}
    return _converted(given, kind, "query string", strict=False)


def from_body(kind: type[Given]) -> Given:
    return from_json(json_body(), kind)


def from_json(body: Json, kind: type[Given]) -> Given:
    return _converted(body, kind, "body", strict=True)


def query_of(kind: type[Arguments]) -> list[Json]:
    """The OpenAPI parameters that `from_query` reads."""
    schema = schema_of(kind)
    return [
        {"name": name, "in": "query", "required": name in schema["required"], "schema": each}
        for name, each in schema["properties"].items()
    ]


def _converted(given: Any, kind: type[Given], where: str, strict: bool) -> Given:
    try:
        return msgspec.convert(given, kind, strict=strict)
    except msgspec.ValidationError as error:
        known = ", ".join(field.encode_name for field in msgspec.structs.fields(kind))
        keys = "" if " - at `$" in str(error) else f" Its keys are {known}."
        raise InputError(f"Cannot use the {where}: {in_plain_words(str(error))}.{keys}") from None
