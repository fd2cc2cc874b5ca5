"""A phrase as it is shown."""

import re
from collections.abc import Sequence

from clustercar.text.languages import Language
from clustercar.text.stop_words import stop_words
from clustercar.topics.window import Window


def shown(written: str, language: Language) -> str:
    """English labels are in title case, others raise their first letter. "iPod" stays as it is."""
    words = written.split(" ")
    stops = stop_words(language.code)
    for number, word in enumerate(words):
        if number and language.code == "en" and word.lower() in stops and word not in ("US", "IT"):
            words[number] = word.lower()
        elif word.islower() and (not number or language.code == "en"):
            words[number] = language.capitalize(word)
    return " ".join(words)


def label_at(
    window: Window, filters: Sequence[re.Pattern[str]], place: int, length: int
) -> str | None:
    """The span as a label; None if it is the bare query or a filter matches it."""
    tokens = window.tokens
    if window.in_query[tokens.stems[place : place + length]].all():
        return None
    label = shown(tokens.written(place, length), tokens.languages[tokens.texts[place]])
    return None if any(pattern.fullmatch(label) for pattern in filters) else label
