"""Words in scripts that put no space between them, by ICU's dictionaries."""

from functools import cache

import regex

from clustercar.text import tags
from clustercar.text.stop_words import stop_words
from clustercar.text.word_lists import words

SCRIPTS = r"\p{Han}\p{Hiragana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"

_LINKS = frozenset(words("zh", "links") + words("ja", "links"))
_HIRAGANA = regex.compile(r"\p{Hiragana}+")
# A Japanese verb or adjective is an ideograph with such an ending in hiragana.
_VERB_END, _ADJECTIVE_END = regex.compile(r"[うくぐすつぬぶむるたてだでっ]$"), "い"


def unspaced_words(run: str) -> list[str]:
    from icu4py.breakers import WordBreaker

    # The dictionary follows from the script, not from the locale.
    return list(WordBreaker(run, "und"))


def unspaced_tag(word: str) -> int:
    if word in _LINKS:
        return tags.LINK
    if word in _stop_words():
        return tags.STOP
    if not "ぁ" <= word[-1] <= "ゖ":
        return tags.NOUN
    if len(word) <= 2 and _HIRAGANA.fullmatch(word):
        return tags.STOP
    if _VERB_END.search(word):
        return tags.VERB
    return tags.ADJECTIVE if word.endswith(_ADJECTIVE_END) else tags.NOUN


@cache
def _stop_words() -> frozenset[str]:
    """Of any language that a text may be read in. Most single ideographs also form words."""
    published = stop_words("zh") | stop_words("ja") | stop_words("th")
    return frozenset(word for word in published if len(word) > 1).union(words("zh", "particles"))
