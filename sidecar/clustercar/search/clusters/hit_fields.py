"""Where in a hit a value is found, and how a search is made to return it."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from clustercar.engine.client import Json
from clustercar.engine.source import values_at
from clustercar.errors import InputError

PLACES = ("_source", "fields", "highlight")

# These also put values under a hit's `fields`.
_COMPUTED = ("docvalue_fields", "script_fields", "stored_fields")
_NOTHING: Json = {}
_NO_TAGS = {"pre_tags": [""], "post_tags": [""]}


@dataclass(frozen=True)
class HitField:
    place: str
    name: str
    is_mapped: bool = False
    """Whether a hit's `fields` stand in where its `_source` lacks the name."""
    origins: tuple[str, ...] = ()
    """The paths in `_source` that the mapping fills it from."""

    @classmethod
    def named(cls, given: str) -> "HitField":
        """`title` and `_source.title` are the same; `fields.` and `highlight.` are the others."""
        place, _, name = given.partition(".")
        if "*" in given or "^" in given:
            raise InputError(f"Name each of the fields in full, without * or ^: {given!r}.")
        return cls(place, name) if place in PLACES and name else cls("_source", given)

    def values(self, hit: Json) -> list[Any]:
        found = values_at(hit.get(self.place), self.name)
        found += [value for path in self.origins for value in values_at(hit.get("_source"), path)]
        return found or (values_at(hit.get("fields"), self.name) if self.is_mapped else [])

    def texts(self, hit: Json) -> list[str]:
        # Most fields are one string at the top, and this runs for each field of each hit.
        text = hit.get(self.place, _NOTHING).get(self.name)
        if type(text) is str and "." not in self.name and not self.origins:
            return [text]
        return list(map(str, self.values(hit)))

    def vector(self, hit: Json) -> list[float] | None:
        # Taking the whole list spares a call for each of its hundreds of numbers.
        whole = hit.get(self.place, _NOTHING).get(self.name)
        values = whole if isinstance(whole, list) else self.values(hit)
        if not set(map(type, values)) <= {Decimal, int}:
            raise InputError(f"vector_field {self.name!r} holds something other than numbers.")
        try:
            return list(map(float, values)) or None
        except OverflowError:
            raise InputError(f"vector_field {self.name!r} holds too large a number.") from None

    def is_returned_by(self, body: Json) -> bool:
        """True only where that is certain, since the engine's patterns are not evaluated here."""
        if "_none_" in _names(body.get("stored_fields")):
            return False
        if self.place == "highlight":
            return self.name in _highlighted(body)
        if self.place == "fields":
            return any(self.name in _names(body.get(key)) for key in ("fields", *_COMPUTED))
        source = body.get("_source", "stored_fields" not in body and "script_fields" not in body)
        if isinstance(source, dict):
            source = source.get("includes") if source.keys() == {"includes"} else None
            return self.name in _names(source)
        return source is True or self.name in _names(source)


def fetching(needs: Sequence[HitField], body: Json) -> Json:
    """The keys of a search that returns `needs` and little else, defined as in `body`."""
    names = {place: [need.name for need in needs if need.place == place] for place in PLACES}
    names["fields"] += [need.name for need in needs if need.is_mapped]
    names["_source"] += [path for need in needs for path in need.origins]
    keys: Json = {"_source": names["_source"] or False}
    if names["fields"]:
        wanted = set(names["fields"])
        keys |= {key: body[key] for key in _COMPUTED if wanted.intersection(_names(body.get(key)))}
        computed = {name for key in _COMPUTED for name in _names(keys.get(key))}
        # An index without `_source` refuses even an empty list.
        if from_source := [name for name in names["fields"] if name not in computed]:
            keys["fields"] = from_source
    if names["highlight"]:
        shared = body["highlight"] if isinstance(body.get("highlight"), dict) else {}
        own = _highlighted(body)
        fields = {name: own.get(name, {}) | _NO_TAGS for name in names["highlight"]}
        keys["highlight"] = shared | {"fields": fields}
    return keys


def _names(listed: Any) -> list[str]:
    """The names in any of the shapes that the engine takes for a list of fields."""
    entries = listed if isinstance(listed, list | dict) else [listed]
    names = (entry.get("field") if isinstance(entry, dict) else entry for entry in entries)
    return [name for name in names if isinstance(name, str)]


def _highlighted(body: Json) -> dict[str, Json]:
    highlight = body.get("highlight")
    fields = highlight.get("fields") if isinstance(highlight, dict) else None
    parts = fields if isinstance(fields, list) else [fields]
    pairs = (pair for part in parts if isinstance(part, dict) for pair in part.items())
    return {name: options for name, options in pairs if isinstance(options, dict)}
