"""A phrase as it is shown, and the caller's filters on it."""

import fnmatch
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations

from clustercar.text import word_lists
from clustercar.text.casing import Casing
from clustercar.text.languages import Language
from clustercar.text.stop_words import ACRONYMS, stop_words
from clustercar.text.tags import STOP, function_word_tag, lexicon
from clustercar.text.tokens import Tokens
from clustercar.text.words import PREFERRED

_WILDCARDS = {"*": "*", "?": "?", "+": "?*"}
# Capitals are kept for what may be an acronym or a code.
_SHOUTED = re.compile(r"[^\W\d]{6}|[^\W\d]{4} [^\W\d]{4}")
_LONG_WORD = re.compile(r"\b[^\W\d]{4,}\b")
_LONGEST_KEPT_WHOLE = 3
_UNITS = word_lists.spellings("units")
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
        tokens = self._tokens
        written = tokens.written(place, length)
        if length == 1 and tokens.flags.item(place) & PREFERRED and not written.islower():
            return written
        language = tokens.languages[tokens.texts.item(place)]
        label, doubtful = _cased_alone(written, language)
        acronyms = tuple(filter(self._is_acronym, doubtful)) if doubtful else ()
        return _cased(written, language, acronyms) if acronyms else label

    def _is_acronym(self, word: str) -> bool:
        """The lexicon has it in capitals, or a hit does, beside a word that is not."""
        upper, joined = word.upper(), self._tokens.joined
        if joined.count(f"{word.title()} ") > joined.count(f"{upper} "):
            return False
        return upper in lexicon() or bool(
            upper in joined and re.search(rf"[a-z] {upper}\b|\b{upper} \w?[a-z]", joined)
        )


def second_spelling(labels: Sequence[str]) -> int | None:
    """The later of two labels of which one abbreviates the other, as "UHD" does "Ultra HD"."""
    spellings = list(map(_spellings, labels))
    shared = frozenset.intersection(*(words for words, _ in spellings)) if labels else frozenset()
    words_so_far: set[str] = set()
    short_so_far: set[str] = set()
    for number, (words, short_forms) in enumerate(spellings):
        if (words - shared) & short_so_far or (short_forms - shared) & words_so_far:
            return number
        words_so_far |= words
        short_so_far |= short_forms
    return None


@lru_cache(maxsize=4096)
def _spellings(label: str) -> tuple[frozenset[str], frozenset[str]]:
    """Its words, and the words that could stand for a run of them."""
    words = _folded_words(label.replace("-", " "))
    forms = set()
    for start, end in combinations(range(len(words)), 2):
        initials = "".join(word[0] for word in words[start:end])
        forms |= {initials + words[end][0], "".join(words[start : end + 1])}
        if len(words[end]) <= _LONGEST_KEPT_WHOLE:
            forms.add(initials + words[end])
    # Two letters could stand for anything, unless they are the whole label.
    own = frozenset(word for word in words if len(word) > 2 or len(words) == 1)
    return own, frozenset(forms - own)


@lru_cache(maxsize=4096)
def _cased_alone(written: str, language: Language) -> tuple[str, list[str]]:
    """The label, and its short words that the hits may yet show to be acronyms."""
    short = (word for word in written.split() if len(word) <= _LONGEST_KEPT_WHOLE)
    doubtful = [
        word for word in short if word.isalpha() and word.islower() and not _is_listed(word)
    ]
    return _cased(written, language, ()), doubtful if language.code == "en" else []


def _cased(written: str, language: Language, acronyms: tuple[str, ...]) -> str:
    """English is put in title case; elsewhere the first letter rises. "iPod" stays as it is.

    Acronyms, codes and units in lower case are written as they usually are.
    """
    if written.isupper() and _SHOUTED.search(written):
        written = _LONG_WORD.sub(lambda word: word[0][0] + language.lower(word[0][1:]), written)
    english = language.code == "en"
    # German raises its nouns, which a title in lower case does not show.
    raises_all = english or (language.code == "de" and written.islower())
    words, small = (written.replace("_", " ").split() or [written]), stop_words(language.code)
    usual = Casing(())(" ".join(words).lower()).split(" ") if written.isascii() else words
    for number, word in enumerate(words):
        if number and word.lower() in small and word not in ACRONYMS:
            is_letter = len(word) == 1 and number == len(words) - 1
            # Any other stop word is in a label only as part of a name.
            is_small = english and function_word_tag(word.lower(), "en") != STOP
            words[number] = word.lower() if is_small and not is_letter else word
        elif word.islower() and not word.startswith("."):
            if english and word in acronyms:
                words[number] = word.upper()
            elif word[-1] == "." and word[:-1] in word_lists.words(language.code, "abbreviations"):
                words[number] = language.capitalize(word)
            elif usual[number] != word and (english or usual[number] != word.title()):
                words[number] = usual[number]
            elif (raises_all or not number) and not words[number - 1][-1].isdigit() * number:
                words[number] = language.capitalize(word)
    return " ".join(words) + ("." if "." in written and _INITIALS.fullmatch(words[-1]) else "")


def _is_listed(lower: str) -> bool:
    return lower in lexicon() or lower.title() in lexicon() or lower in _UNITS


def _folded_words(text: str) -> list[str]:
    return text.replace("İ", "i").casefold().replace("ı", "i").split()
