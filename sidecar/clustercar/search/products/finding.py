"""From what a person types to queries for offers, however the index has cut its titles."""

import re
from collections.abc import Iterator, Sequence

from clustercar.engine.client import Json

MOST_PARTS = 32
_PART = re.compile(r"\d{1,64}(?:[.,]\d{1,8})?|(?:[^\W\d_]|[\u0300-\u036f\u0900-\u0e7f]){1,64}")
_SHORT = 3
"""Letters that may be a unit, or the start of a code."""
_JOINT = "[-/. ]?"


def queries_for(text: str, fields: Sequence[str]) -> Iterator[Json]:
    """From strict to loose. Letters and digits are sought apart, so "64 gb" is "64gb".

    First a number must touch its unit, then it need not, and last a part of a word will do.
    """
    parts = _PART.findall(text.lower())[:MOST_PARTS]
    if not parts or not fields:
        return
    whole = [_any(_words(x, fields), *_terms(_delimited(x), fields)) for x in parts]
    if amounts := [_amount(*each, fields) for each in _amounts_in(parts)]:
        yield _all(*whole, *amounts)
    yield _all(*whole)
    yield _all(*(_any(_words(x, fields), *_terms(f".*{_spelt(x)}.*", fields)) for x in parts))


def plain_query(text: str, fields: Sequence[str]) -> Json:
    """Where the engine allows no patterns, or finds one too costly."""
    return _words(text, fields)


def _amounts_in(parts: list[str]) -> Iterator[tuple[str, str]]:
    """The "730 hs" of "sx 730 hs" is none, since its number belongs to a code."""
    for before, number, unit in zip(["", *parts], parts, parts[1:], strict=False):
        if _is_number(number) and _is_short(unit) and not _is_short(before):
            yield number, unit


def _amount(number: str, unit: str, fields: Sequence[str]) -> Json:
    phrase = {"query": f"{number} {unit}", "fields": list(fields), "type": "phrase"}
    fused = _terms(_delimited(number, unit), fields)
    return _any({"multi_match": phrase | {"lenient": True}}, *fused)


def _delimited(*parts: str) -> str:
    """A pattern for a term in which no further digit or letter continues these parts."""
    first, last = ("[^0-9]" if _is_number(x) else "[^a-z]" for x in (parts[0], parts[-1]))
    return f"(.*{first})?{_JOINT.join(map(_spelt, parts))}({last}.*)?"


def _spelt(part: str) -> str:
    return re.sub("[.,]", "[.,]", part)


def _is_number(part: str) -> bool:
    return part[0].isdigit()


def _is_short(part: str) -> bool:
    return 0 < len(part) <= _SHORT and part.isascii() and part.isalpha()


def _words(text: str, fields: Sequence[str]) -> Json:
    words = {"query": text, "fields": list(fields), "operator": "and", "lenient": True}
    return {"multi_match": words | {"type": "cross_fields"}}


def _terms(pattern: str, fields: Sequence[str]) -> list[Json]:
    return [{"regexp": {name: {"value": pattern, "case_insensitive": True}}} for name in fields]


def _any(*queries: Json) -> Json:
    return {"bool": {"should": list(queries)}}


def _all(*queries: Json) -> Json:
    return {"bool": {"filter": list(queries)}}
