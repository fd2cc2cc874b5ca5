"""The terms that analyzers/offer.json makes of a title, without an engine."""

import unicodedata
from functools import cache

import regex

from clustercar.resources import shipped_json

# The analyzer's own pattern is written in the syntax that Java and `regex` share.
_TERM = regex.compile(
    shipped_json("analyzers/offer.json")["tokenizer"]["clustercar_offer"]["pattern"]
)
_ACCENTS = regex.compile("[\u0300-\u036f]")
_WIDE_OR_NARROW = regex.compile("[\uff01-\uff5e\uff65-\uff9f]+")
_LATIN = regex.compile(r"[a-z]+")
# Letters that `asciifolding` spells out although Unicode does not decompose them.
_SPELT_OUT = {
    "ß": "ss", "æ": "ae", "œ": "oe", "þ": "th", "ø": "o", "ł": "l", "đ": "d", "ð": "d",
    "ħ": "h", "ı": "i", "ŧ": "t", "ŋ": "n", "ĸ": "q", "ə": "a", "ƒ": "f", "ŀ": "l", "ŉ": "n",
}  # fmt: skip


def offer_terms(text: str) -> list[str]:
    """Words, numbers and codes in title order, with case, accents and width folded.

    >>> offer_terms("Bouilloire NORVIK K-200 électrique, 1,7 l")
    ['bouilloire', 'norvik', 'k-200', 'electrique', '1,7', 'l']
    """
    if text.isascii():
        return list(_TERM.findall(text.lower()))
    return [fold(term) for term in _TERM.findall(text)]


def fold(term: str) -> str:
    """Lower case, normal width, and Latin letters without accents."""
    term = _WIDE_OR_NARROW.sub(lambda run: unicodedata.normalize("NFKC", run[0]), term)
    return "".join(map(_fold_letter, term))


@cache
def _fold_letter(letter: str) -> str:
    lower: str = _ACCENTS.sub("", letter.lower())
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", lower))
    bare = _SPELT_OUT.get(lower) or _SPELT_OUT.get(bare, bare)
    return bare if _LATIN.fullmatch(bare) and lower not in "ªº" else lower
