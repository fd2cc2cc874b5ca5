"""A phrase as it is shown, and the caller's filters on it."""

import fnmatch
import re
from collections.abc import Sequence
from functools import lru_cache

from clustercar.text.languages import Language
from clustercar.text.stop_words import ACRONYMS, stop_words
from clustercar.text.tokens import Tokens

_WILDCARDS = {"*": "*", "?": "?", "+": "?*"}
# Capitals are kept for what may be an acronym or a code.
_SHOUTED = re.compile(r"[^\W\d]{6}|[^\W\d]{4} [^\W\d]{4}")
_LONG_WORD = re.compile(r"\b[^\W\d]{4,}\b")
_INITIALS = re.compile(r"(?:[^\W\d]\.)+[^\W\d]")


class Labeller:
    """Quotes spans of `tokens`. A filter is a glob over whole words, in any letter case."""

    def __init__(self, tokens: Tokens, filters: Sequence[str] = ()) -> None:
        self._tokens = tokens
        # Each word of the filters becomes one character, so that fnmatch can do the matching.
        self._letters = dict(_WILDCARDS)
        globs = [
            "".join(
                self._letters.setdefault(word, chr(0x10000 + len(self._letters)))
                for word in _folded_words(glob)
            )
            for glob in filters
        ]
        self.filters = re.compile("|".join(map(fnmatch.translate, globs))) if globs else None

    def allows(self, place: int, length: int) -> bool:
        if not self.filters:
            return True
        words = _folded_words(self._tokens.written(place, length))
        return not self.filters.match("".join(self._letters.get(word, "_") for word in words))

    def shown(self, place: int, length: int) -> str:
        language = self._tokens.languages[self._tokens.texts.item(place)]
        return _cased(self._tokens.written(place, length), language)


@lru_cache(maxsize=4096)
def _cased(written: str, language: Language) -> str:
    """English is put in title case; elsewhere the first letter rises. "iPod" stays as it is."""
    if written.isupper() and _SHOUTED.search(written):
        written = _LONG_WORD.sub(lambda word: word[0][0] + language.lower(word[0][1:]), written)
    english = language.code == "en"
    words, small = written.split(" "), stop_words("en")
    for number, word in enumerate(words):
        if english and number and word.lower() in small and word not in ACRONYMS:
            words[number] = word.lower()
        elif word.islower() and (english or not number):
            words[number] = language.capitalize(word)
    return " ".join(words) + ("." if "." in written and _INITIALS.fullmatch(words[-1]) else "")


def _folded_words(text: str) -> list[str]:
    return text.replace("İ", "i").casefold().replace("ı", "i").split()
