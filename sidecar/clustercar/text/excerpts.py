"""Long text cut to the part around the query, so that a hit's cost is bounded."""

import re
from collections.abc import Sequence

from clustercar.text.languages import Language
from clustercar.text.markup import plain
from clustercar.text.stop_words import stop_words
from clustercar.text.words import FIELD_END

Text = str | Sequence[str]

MAX_QUERY_LENGTH = 2000
MAX_QUERY_WORDS = 32
_PLACES_PER_WORD = 8
_BETWEEN_FIELDS = f" {FIELD_END} "


def needles(query: str, language: Language) -> list[str]:
    """The beginnings of the query's words, which also find their inflected forms."""
    stops = stop_words(language.code)
    words = (word for word in re.findall(r"[^\W_]+", language.lower(query)) if word not in stops)
    return list(dict.fromkeys(word[: max(4, len(word) - 2)] for word in words))[:MAX_QUERY_WORDS]


def excerpt(text: str, sought: Sequence[str], length: int, language: Language) -> str:
    """About `length` characters where most of `sought` occur; failing that, the first ones."""
    if len(text) <= length:
        return text
    lower = language.lower(text)
    places = sorted((at, needle) for needle in sought for at in _places(lower, needle))
    lead = length // 4
    start, most = 0, 0
    for first, (at, _) in enumerate(places):
        near = {
            needle for other, needle in places[first : first + 16] if other < at + length - lead
        }
        if len(near) > most:
            start, most = max(0, min(at - lead, len(text) - length)), len(near)
    part = text[start : start + length]
    # Half a word at either end would be a word that nobody wrote.
    if start and (space := part.find(" ", 0, 30)) >= 0:
        part = part[space + 1 :]
    if start + length < len(text) and (space := part.rfind(" ", -30)) > 0:
        part = part[:space]
    return part


def _places(text: str, needle: str) -> list[int]:
    found: list[int] = []
    at = text.find(needle)
    while at >= 0 and len(found) < _PLACES_PER_WORD:
        found.append(at)
        at = text.find(needle, at + len(needle))
    return found


def readable(text: Text, sought: Sequence[str], length: int, language: Language) -> str:
    """One hit as plain text: a sentence ends with each field, and each field is cut to `length`.

    Many values, such as a long array, share three times that length.
    """
    if isinstance(text, str):
        return excerpt(plain(text), sought, length, language)
    joined = _BETWEEN_FIELDS.join(text)
    if len(joined) <= length and "<" not in joined:
        return plain(joined) if "&" in joined else joined
    fields = [excerpt(plain(field), sought, length, language) for field in text]
    joined = _BETWEEN_FIELDS.join(fields)
    if len(joined) <= 3 * length:
        return joined
    rest = excerpt(joined[len(fields[0]) :], sought, 2 * length, language)
    return fields[0] + _BETWEEN_FIELDS + rest
