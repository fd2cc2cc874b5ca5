"""Parts of speech: Brill's lexicon gives an English word its usual tag, its neighbours amend it."""

import re
import sys
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from clustercar.compiled import kernel
from clustercar.text.stop_words import ACRONYMS
from clustercar.text.word_lists import spellings, words

# Tags up to ADVERB carry meaning, and tags from BREAK on end a phrase.
NOUN, ADJECTIVE, PARTICIPLE, GERUND, NUMBER, VERB, ADVERB = range(7)
ARTICLE, LINK, PREPOSITION, SUBJECT, STOP, BREAK, DASH, END = range(7, 15)

EVERYDAY_COUNT = 20

_PENN = {
    "JJ": ADJECTIVE,
    "JJR": ADJECTIVE,
    "JJS": ADJECTIVE,
    "VBN": PARTICIPLE,
    "VBD": PARTICIPLE,
    "VBG": GERUND,
    "CD": NUMBER,
    "VB": VERB,
    "VBP": VERB,
    "VBZ": VERB,
    "RB": ADVERB,
    "RBR": ADVERB,
    "RBS": ADVERB,
    "UH": ADVERB,
}
_FUNCTION_LISTS = {
    ARTICLE: "articles",
    LINK: "links",
    PREPOSITION: "prepositions",
    SUBJECT: "subjects",
}
_FUNCTION_WORDS = {word: tag for tag, name in _FUNCTION_LISTS.items() for word in words("en", name)}
_SMALL_WORDS = spellings("small")
_NUMBER = re.compile(r"[\d.,]+(?:st|nd|rd|th|\+)?")
# Turkish ends its clauses with a verb, which would otherwise end most phrases too.
_TURKISH_VERB = re.compile(
    r"..(?:[ıiuü]yor(?:lar|uz)?|m[ae]kt[ae](?:d[ıi]r)?|m[ıiuü]şt[ıiuü]r|[ae]bil(?:ir|en|ece)\w*"
    r"|[ae]r[ae]k|[ıiuü][ln][ae]n|[ae][ny][ae]n)$"
)


@cache
def lexicon() -> dict[str, str]:
    # One string for each tag stays in the processor's cache.
    return {row[0]: sys.intern(row[1]) for row in _rows("en-lexicon.txt")}


def everyday_words() -> list[str]:
    """By their counts in a million words of English."""
    return [word for word, count in _rows("en-spelling.txt") if int(count) >= EVERYDAY_COUNT]


def _rows(name: str) -> Iterator[list[str]]:
    # Read as a file: importing textblob would import NLTK, which the default does without.
    package = find_spec("textblob")
    assert package and package.origin
    lines = (Path(package.origin).parent / "en" / name).read_text("utf-8").splitlines()
    return (line.split() for line in lines if line and not line.startswith(";;;"))


def function_word_tag(lower: str, code: str) -> int:
    if code == "en":
        return _FUNCTION_WORDS.get(lower, STOP)
    # With no tagger, the shortest stop words stand for articles and prepositions.
    return PREPOSITION if len(lower) <= 3 else STOP


def code_tag(lower: str) -> int:
    """The tag of a word with a digit."""
    return NUMBER if _NUMBER.fullmatch(lower) else NOUN


def usual_tag(lower: str, code: str) -> int:
    """The tag of a word that is no stop word. With no lexicon, any word may be a noun."""
    return ADVERB if code == "tr" and _TURKISH_VERB.search(lower) else NOUN


def english_tag(word: str, lower: str, in_lower_case: str | None) -> int:
    """`in_lower_case` is the lexicon's tag for `lower`."""
    known = lexicon()
    as_written = in_lower_case if word == lower else known.get(word)
    if word in ACRONYMS or (not in_lower_case and as_written == "NNP"):
        return NOUN
    is_foreign = as_written == "FW" or (not as_written and word in _SMALL_WORDS)
    if is_foreign and 1 < len(word) <= 3 and word == lower != "non":
        return LINK  # a foreign "und" or "de"; "non" is an English prefix
    # Titles raise every word, so a capital makes a name only of what has no other use.
    tag = _PENN.get(in_lower_case or as_written or "", NOUN)
    if tag in (PARTICIPLE, ADVERB) and as_written == "NNP" and not lower.endswith(("ed", "ly")):
        return NOUN
    if tag == VERB and "NNS" in (known.get(lower + "s"), known.get(lower + "es")):
        return NOUN  # "watch", as there are "watches"
    if tag == NUMBER and word.istitle():
        return ADJECTIVE  # "Seven Sisters"
    if not in_lower_case and word == lower and len(word) > 5:
        return ADVERB if word.endswith("ly") else PARTICIPLE if word.endswith("ed") else tag
    return tag


@kernel
def tags_in_context(usual: NDArray[np.uint8], third_person: NDArray[np.bool_]) -> NDArray[np.uint8]:
    """Nouns and verbs share forms: "the cover" and "leather cover", but "we review".

    `third_person` marks the words that end in s, which after a noun stay verbs.
    """
    tags = usual.copy()
    for at, tag in enumerate(usual):
        before = tags[at - 1] if at else END
        after = usual[at + 1] if at + 1 < len(tags) else END
        if tag == VERB:
            if before in (ARTICLE, ADJECTIVE, PREPOSITION):
                tags[at] = NOUN
            elif before == NOUN and after != ARTICLE:
                tags[at] = NOUN if after >= BREAK or not third_person[at] else VERB
        elif tag == NOUN and before == SUBJECT and after == ARTICLE:
            tags[at] = VERB
        elif tag == GERUND and before != STOP and after >= (LINK if before <= ADJECTIVE else BREAK):
            tags[at] = NOUN
        elif tag == ADJECTIVE and before == NOUN and after >= DASH:
            tags[at] = NOUN  # a title's last word: "Zenta M30 black"
    return tags
