"""One spelling for a term, whichever analyzer made it."""

import re
import unicodedata
from collections.abc import Iterable

import regex

from clustercar.text.offer_terms import fold, offer_terms
from clustercar.text.signs import spell_out_signs

_SEPARATORS = re.compile(r"(?:[^a-z0-9.\x80-\U0010ffff]|(?<!\d)\.|\.(?!\d))+")
_FOREIGN_SEPARATORS = regex.compile(r"[^\p{L}\p{M}\p{N}\x00-\x7f]")
_FOREIGN_DIGIT = regex.compile(r"[^\P{Nd}0-9]")
_ACCENTS = re.compile("[\u0300-\u036f]")
_THOUSANDS = re.compile(r"(?<![\d.])([1-9]\d{0,2})\.(\d{3})(?![\d.])")
_DOTTED_CODE = re.compile(r"\S*\.\S*\.\S*")
_TRAILING_ZEROS = re.compile(r"\.0+(?!\d)|(\.\d*[1-9])0+(?!\d)")
_LONGEST = 255
# A whole word beside a number has lost its space. In a script without capitals, codes are Latin.
_WORD = r"(?:[a-z\p{Cyrillic}\p{Greek}]{6,}|[\p{Arabic}\p{Hebrew}\p{Thai}\p{Hangul}])"
_EDITION = r"(?:ti|xtx?|pro|plus|max|ultra|lite|mini|super)\b"
_LOST_SPACE = regex.compile(rf"(?<=\d)(?={_WORD}|{_EDITION})|(?<={_WORD})(?=\d)")
_PLAIN = re.compile(rf"[a-z]{{1,63}}|(?!.*(?:[a-z]{{6}}|\d{_EDITION}))[a-z0-9]{{1,63}}")
# Arabic is written with and without these marks.
_ARABIC = str.maketrans("أإآٱىةؤئ", "اااايهوي", "ـ" + "".join(map(chr, range(0x64B, 0x653))))


def is_spelt(term: str) -> bool:
    """Whether `spell` would leave it as it is. A quick look, which most terms pass."""
    return _PLAIN.fullmatch(term) is not None


def spell(term: str) -> str:
    """The term's words, folded, with spaces between them and a point for a decimal comma.

    >>> spell("K-200"), spell("1,70L"), spell("Kühl"), spell("S9Pro")
    ('k 200', '1.7l', 'kuhl', 's9 pro')
    """
    term = term[:_LONGEST]
    if not term.isascii():
        term = _FOREIGN_SEPARATORS.sub(" ", _fold_every_script(term))
    term = _LOST_SPACE.sub(" ", term.lower())
    if term.isalnum():
        return term
    term = _SEPARATORS.sub(" ", term.replace(",", "."))
    if "." in term:
        term = _DOTTED_CODE.sub(lambda code: code[0].replace(".", ""), term)
        term = _TRAILING_ZEROS.sub(r"\1", _THOUSANDS.sub(r"\1\2", term))
    return term.strip()


def spelt_words(text: str) -> list[str]:
    """The words of a raw text, as the matcher meets them."""
    return [word for term in offer_terms(spell_out_signs(text)) for word in spell(term).split()]


def _fold_every_script(term: str) -> str:
    bare = _ACCENTS.sub("", unicodedata.normalize("NFD", fold(term).casefold()))
    bare = _FOREIGN_DIGIT.sub(lambda digit: str(unicodedata.decimal(digit[0], 0)), bare)
    return unicodedata.normalize("NFC", bare).translate(_ARABIC)


def as_lines(spellings: Iterable[str]) -> bytes:
    return "\n".join([*spellings, ""]).encode(errors="replace").lower()
