"""Words that bound a phrase."""

from functools import cache

import stopwordsiso

from clustercar.text.word_lists import words

ACRONYMS = frozenset(words("en", "acronyms"))

# The Malay list is mostly the nouns of business news.
_BORROWED = {"ms": "id", "bs": "hr"}


@cache
def stop_words(code: str) -> frozenset[str]:
    # English has a tagger, so its own short list of function words is enough.
    published = () if code == "en" else stopwordsiso.stopwords(_BORROWED.get(code, code))
    found = frozenset(published).union(words(code, "stop_words"))
    if code == "ro":  # The list has the older spelling, with a cedilla.
        found |= {word.replace("ş", "ș").replace("ţ", "ț") for word in found}
    # The published lists were made by frequency, and hold nouns that people do search for.
    return found.difference(words(code, "not_stop_words"))
