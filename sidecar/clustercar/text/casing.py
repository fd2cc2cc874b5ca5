"""One casing for labels: words in title case, and codes and units as they are usually written."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import repeat
from operator import itemgetter

import regex

from clustercar.text import word_lists

_UNITS, _ANYWHERE, _SMALL = map(word_lists.spellings, ("units", "anywhere", "small"))
_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*(?:['’]\p{L}+)?")
_MEASURE = re.compile(r"(\d+(?:x\d+)*)(\D*)")
_NO_VOWEL = re.compile(r"[bcdfghj-np-tv-xz]{2,5}")
_ELISION = re.compile(r"\w['’]\w{3}")
_LONGEST_ACRONYM = 4
_LAST_LETTER = itemgetter(slice(-1, None))
_WORDS_TOO = {"inch", "in", "st", "pc", "go", "er", "th"}


class Casing:
    """Knows from a catalogue's carefully cased titles which words are acronyms or like "iPhone"."""

    def __init__(self, titles: Iterable[str]) -> None:
        cased = (title for title in titles if not _has_one_case(title))
        votes = Counter(" ".join(cased).split())
        self._usual: dict[str, str] = {}
        for chunk in sorted(filter(str.isalpha, votes), key=lambda chunk: (votes[chunk], chunk)):
            self._usual[chunk.lower()] = chunk
        self._known = cache(self._chunk)

    def __call__(self, name: str) -> str:
        """
        >>> Casing([])("norvik k200 kettle 1.7l with led, 64 gb")
        'Norvik K200 Kettle 1.7L with LED, 64 GB'
        """
        given = name.split(" ")
        after_numbers = map(str.isdigit, map(_LAST_LETTER, ("", *given)))
        chunks = list(map(self._known, given, repeat(not _has_one_case(name)), after_numbers))
        if chunks[0] in _SMALL:
            chunks[0] = chunks[0].capitalize()
        return " ".join(chunks)

    def _chunk(self, chunk: str, is_careful: bool, after_number: bool) -> str:
        is_code = any(map(str.isdigit, chunk))
        if is_code and chunk.isalnum() and chunk.isascii() and chunk.lower() not in _UNITS:
            return _code(chunk)  # Most of the chunks that are met for the first time.

        def cased(found: regex.Match[str]) -> str:
            word, before = found[0], chunk[: found.start()].rstrip("-")
            if word.lower() in _UNITS and (before[-1:].isdigit() if before else after_number):
                return (
                    _UNITS[word.lower()]
                    if word.lower() not in _WORDS_TOO
                    else self._word(word, is_careful)
                )
            if not word.isalpha() and any(map(str.isdigit, word)):
                return _code(word)
            is_short = len(word) <= _LONGEST_ACRONYM and word.lower() not in _SMALL
            if is_code and (len(word) < 3 or (is_short and not is_careful)):
                return str(word.upper())
            return self._word(word, is_careful)

        found: str = _WORD.sub(cased, chunk)
        # A few letters, such as the Turkish ı, do not find their way back from a capital.
        return found if found.casefold() == chunk.casefold() else chunk

    def _word(self, word: str, is_careful: bool) -> str:
        lower, usual = word.lower(), self._usual.get(word.lower(), word if is_careful else "")
        if _has_inner_capital(word):
            return word
        if lower in _SMALL and not (is_careful and len(word) == 1 and word.isupper()):
            return lower
        if _has_inner_capital(usual) or (usual.isupper() and len(usual) <= _LONGEST_ACRONYM):
            return usual
        if lower in _ANYWHERE:
            return _ANYWHERE[lower]
        return (
            word.upper()
            if not usual.istitle() and _NO_VOWEL.fullmatch(lower)
            else _capitalized(word)
        )


def _capitalized(word: str) -> str:
    """As in "L'Oréal", but "Men's"."""
    return word.title() if _ELISION.match(word) else word.capitalize()


def _code(word: str) -> str:
    lower = word.lower()
    if measure := _MEASURE.fullmatch(lower):
        number, unit = measure.groups()
        is_a_network = unit == "g" and number in ("3", "4", "5")
        is_a_model = (
            len(number) > 3
            and number.isdecimal()
            and unit in ("g", "l", "m")
            and not number.endswith("00")
        )
        if not (is_a_network or is_a_model) and (not unit or unit in _UNITS):
            return number + _UNITS.get(unit, "")
    return (
        word
        if not _has_one_case(word) and not word.istitle()
        else _ANYWHERE.get(lower, word.upper())
    )


def _has_one_case(text: str) -> bool:
    return text.islower() or text.isupper()


def _has_inner_capital(word: str) -> bool:
    return not (_has_one_case(word) or word[1:].islower() or word == word.lower())
