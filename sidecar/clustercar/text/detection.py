"""Which language each text is in, by Compact Language Detector 2.

One title is too short to tell, so the texts are read together first. A text then leaves the
language of the others, or the one that it is tagged with, only on evidence of its own.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import chain, filterfalse
from operator import itemgetter

import numpy as np
import pycld2

from clustercar.text.languages import ENGLISH, Language, find_language, language
from clustercar.text.markup import plain
from clustercar.text.stop_words import stop_words
from clustercar.text.tags import lexicon
from clustercar.text.tokens import Mask, chunked

HEAD_LENGTH = 72  # of each text, in characters
MAX_HEADS = 12  # in a sample
LEAST_PERCENT = 5  # of a sample, for a language to be looked for in each text
LEADING_SHARE = 0.5
MIN_STOP_WORDS = 2  # distinct ones; a single one may as well be a brand or a term of trade

# Languages in Latin script whose stop words may show them; the more spoken wins a tie.
_VOTERS = ("en", "es", "fr", "de", "pt", "it", "tr", "id", "pl", "nl", "sv", "da", "no", "fi", "cs")
_SEED, _SLOT_SHIFT = hash("foreign words"), 46

# The detector refuses control characters, halves of pairs and non-characters.
_REFUSED = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufdd0-\ufdef\ufffe-\U0010ffff]")
_BEYOND_ASCII = re.compile(r"[^\W\x00-\x7f]")
_ASCII = bytes(range(128))
_LATIN = re.compile("[A-Za-z]")
_OTHER_SCRIPT = re.compile(r"[^\W\x00-\u036f\u1e00-\u1eff]")


def languages_of(texts: Sequence[str], named: Sequence[Language | None]) -> list[Language]:
    """`named` has the language that each text is said to be in, or None."""
    heads = [_plain_head(text) if "<" in text else text[:HEAD_LENGTH] for text in texts]
    if len(set(map(id, named))) == 1:
        return _among(heads, named[0])
    places: dict[Language | None, list[int]] = defaultdict(list)
    for place, each in enumerate(named):
        places[each].append(place)
    found: dict[int, Language] = {}
    for each, own in places.items():
        found.update(zip(own, _among([heads[place] for place in own], each), strict=True))
    return [found[place] for place in range(len(texts))]


def _plain_head(text: str) -> str:
    head = text[:HEAD_LENGTH]
    return plain(text[: 10 * HEAD_LENGTH])[:HEAD_LENGTH] if "<" in head else head


def _among(heads: list[str], named: Language | None) -> list[Language]:
    sample = _sample(heads)
    present = _detected(sample)
    main = named or (present[0] if present and not _is_english(sample, present[0]) else ENGLISH)
    odd, minorities = _minorities(heads, main)
    others = sorted({*present, *minorities} - {main})
    if not others:
        return [main] * len(heads)
    own: list[Language | None] = [None] * len(heads)
    is_mixed = present != [main] or len(odd) > LEADING_SHARE * len(heads) / 2
    for at in range(len(heads)) if is_mixed else odd:
        own[at] = _own(heads[at], main, others)
    for other in others:
        # One word still counts for more than the detector's bare guess at a third language.
        if not named and main != ENGLISH and not _signs(sample, main, other):
            continue
        shown = {at: _signs(heads[at], other, main) for at, each in enumerate(own) if each == other}
        if len(set(chain(*shown.values()))) < MIN_STOP_WORDS:
            for at in filter(shown.get, shown):
                own[at] = _own(heads[at], main, others, by_stop_words=False)
    # Texts with no evidence follow the others, if enough of those agree.
    counts = Counter(filter(None, own))
    leader, count = max(counts.items(), key=itemgetter(1), default=(main, 0))
    rest = leader if count > 1 and count >= LEADING_SHARE * len(heads) else main
    # One text alone shares no phrase in its language.
    return [each if each and counts[each] > 1 else rest for each in own]


def _sample(heads: list[str]) -> str:
    return " ".join(dict.fromkeys(heads[:: 1 + len(heads) // (MAX_HEADS + 1)]))


def _detected(text: str, **hint: str) -> list[Language]:
    """Up to three languages, the most used first."""
    try:
        details = pycld2.detect(text, isPlainText=True, bestEffort=True, **hint)[2]
    except (pycld2.error, UnicodeEncodeError, ValueError):
        details = pycld2.detect(_REFUSED.sub(" ", text), True, bestEffort=True, **hint)[2]
    found = (find_language(code) for _, code, percent, _ in details if percent >= LEAST_PERCENT)
    return [each for each in found if each]


def _is_english(text: str, guess: Language) -> bool:
    """Lists of brands and codes look like some rare language to the detector."""
    if guess == ENGLISH or len(_BEYOND_ASCII.findall(text)) * 200 > len(text):
        return guess == ENGLISH
    words = text.lower().split()
    is_shown = len(_signs(text, guess, ENGLISH)) >= MIN_STOP_WORDS
    if is_shown and _lead(guess, ENGLISH, words) > len(words) // 50:
        return False
    foreign = {word for word in words if word.isalpha() and word not in lexicon()}
    return not stop_words(guess.code) or 2 * len(foreign) <= len(words)


def _minorities(heads: list[str], main: Language) -> tuple[list[int], list[Language]]:
    """The texts with another language's stop words or script, which a sample may miss."""
    slots, voters = _foreign_words(main)
    chunks = chunked(heads, [_SEED] * len(heads))[1]
    places = np.flatnonzero(slots[chunks.keys >> _SLOT_SHIFT])
    holders = defaultdict(list)
    for key, head in zip(chunks.keys[places].tolist(), chunks.texts[places].tolist(), strict=True):
        holders[key].append(head)
    # A word that only one text has cannot get into a label.
    repeated = {key: own for key, own in holders.items() if len(own) > 1 and key in voters}
    odd, found = sorted({*chain(*repeated.values())}), []
    if odd:
        votes = Counter(chain(*(voters[key] * len(own) for key, own in repeated.items())))
        # On a few words the detector needs a hint, and then only confirms or denies it.
        hint = max(_VOTERS, key=votes.__getitem__)
        found = _detected(_sample([heads[at] for at in odd]), hintLanguage=hint)
    # One search of the few signs beyond ASCII spares most windows a search of each text.
    signs = "".join(filterfalse(str.isascii, heads)).encode("utf-8", "surrogatepass")
    scripts = []
    if _OTHER_SCRIPT.search(signs.translate(None, _ASCII).decode("utf-8", "surrogatepass")):
        scripts = [
            at for at, head in enumerate(heads) if not head.isascii() and _OTHER_SCRIPT.search(head)
        ]
    if 1 < len(scripts) < len(heads):
        found += _detected(_LATIN.sub("", _sample([heads[at] for at in scripts])))
    return odd + scripts, found


def _own(
    head: str, main: Language, others: list[Language], by_stop_words: bool = True
) -> Language | None:
    """By the text's stop words or its script; None where neither tells."""
    words = head.lower().split()
    leads = [_lead(other, main, words) for other in others] if by_stop_words else [0]
    if max(leads) > 0:
        return others[leads.index(max(leads))]
    if not head.isascii() and _OTHER_SCRIPT.search(head):
        guess = next(iter(_detected(_LATIN.sub("", head))), main)
        return guess if guess in others and not _share_script(guess, main) else main
    if min(leads) < 0:
        return main
    is_english = ENGLISH in (main, *others) and all(word in lexicon() for word in words)
    return ENGLISH if is_english and words else None


def _signs(text: str, language: Language, other: Language) -> frozenset[str]:
    return _telling_words(language, other).intersection(text.lower().split())


def _lead(language: Language, other: Language, words: list[str]) -> int:
    ours, theirs = _telling_words(language, other), _telling_words(other, language)
    return sum(map(ours.__contains__, words)) - sum(map(theirs.__contains__, words))


@lru_cache(maxsize=512)
def _telling_words(language: Language, other: Language) -> frozenset[str]:
    """Stop words of one language that the other lacks. Single letters are also sizes and codes."""
    own = stop_words(language.code) - stop_words(other.code)
    if other == ENGLISH:  # "Die" and "per" are English too; the lexicon's "der" is not.
        own = frozenset(word for word in own if lexicon().get(word, "FW") in ("FW", "NNP"))
    return frozenset(word for word in own if len(word) > 1 and word.isalpha())


@lru_cache(maxsize=16)
def _foreign_words(main: Language) -> tuple[Mask, dict[int, list[str]]]:
    """By a chunk's key, the languages in which it is a stop word; and a filter for those keys."""
    voters = defaultdict(list)
    for code in _VOTERS:
        words = " ".join(_telling_words(language(code), main))
        for key in chunked([f"{words} {words.title()}"], [_SEED])[1].keys[:-1].tolist():
            voters[key].append(code)
    slots = np.zeros(1 << 64 - _SLOT_SHIFT, np.bool_)
    slots[np.array(list(voters), np.int64) >> _SLOT_SHIFT] = True
    return slots, dict(voters)


@cache
def _share_script(language: Language, other: Language) -> bool:
    """By the Unicode blocks in which their stop words start, the Latin ones aside."""
    own, others = ({ord(word[0]) >> 7 for word in stop_words(x.code)} for x in (language, other))
    return bool(own & others - set(range(5)))
