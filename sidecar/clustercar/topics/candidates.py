"""Which shared phrases could name a group, and how well each reads."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clustercar.compiled import inner_kernel, kernel
from clustercar.text.tags import (
    ADJECTIVE,
    ARTICLE,
    BREAK,
    END,
    GERUND,
    LINK,
    NOUN,
    NUMBER,
    PARTICIPLE,
    PREPOSITION,
    STOP,
)
from clustercar.text.tokens import Floats, Integers, Mask
from clustercar.text.words import (
    AMOUNT,
    CAPITAL,
    CODE,
    GENERIC,
    JOINED,
    MODIFIER,
    PREFERRED,
    SHORT,
    UNIT,
    UNLISTED,
    UNSPACED,
)
from clustercar.topics.exactness import are_prose
from clustercar.topics.labels import Labeller
from clustercar.topics.roles import Roles
from clustercar.topics.suffixes import Phrases, shared_phrases
from clustercar.topics.window import Window

MIN_READABILITY = 0.35
# "York" is a fragment where this share of its hits say "New York".
FRAGMENT_SHARE = 0.8
# A large window has only large groups, of which a rare phrase could name next to nothing.
HITS_PER_HOLDER = 300
SUBJECT_SHARE = 0.5  # In prose, a common word is a subject if titles have this share of its uses.
SCRAP_STANDING = 0.25
MAX_READINGS = 12  # a phrase is judged by this many of its occurrences, evenly spread


class Candidates(NamedTuple):
    """The phrases that could be shown, each quoted from one place in its most usual spelling."""

    places: Integers
    lengths: Integers
    hit_counts: Integers
    quality: Floats  # 1 for a whole, plain noun phrase in titles
    standing: Floats  # less than 1 for a word that says little without the phrases after it


def least_hits(window_size: int) -> int:
    """Of a phrase, and of a group."""
    return 2 + window_size // HITS_PER_HOLDER


def telling_hits(roles: Roles) -> list[int]:
    """Those with a word that could be in a label: a telling one, no code, that enough hits have."""
    places = np.flatnonzero(roles.telling & (roles.flags & (CODE | AMOUNT) != CODE))
    stems, hits = np.unique(np.stack([roles.stems[places], roles.hits[places]]), axis=1)
    shared = np.bincount(stems)[stems] >= least_hits(roles.hits.item(-1) + 1)
    return sorted(set(hits[shared].tolist()))


def candidates(window: Window, roles: Roles, labeller: Labeller, max_words: int) -> Candidates:
    words = np.where(roles.tags < STOP, roles.stems, -1)
    # There is room for stop words between the words, and for ideographs, which count half.
    phrases = shared_phrases(words, roles.hits, 2 * max_words, least_hits(window.size))
    spellings, widths = window.tokens.spellings, window.tokens.ends - window.tokens.starts
    reads, prominence, quoted, alone = _readings(
        phrases, roles, spellings, widths, max_words, are_prose(roles)
    )
    reads[reads < MIN_READABILITY] = 0
    if labeller.filters:
        for phrase in np.flatnonzero(reads):
            reads[phrase] *= labeller.allows(quoted[phrase], phrases.lengths[phrase])
    kept = np.flatnonzero(reads * ~_fragments(phrases, reads, quoted, len(words)))
    quality = (reads * prominence)[kept]
    lengths, hit_counts = phrases.lengths[kept], phrases.hit_counts[kept]
    return Candidates(quoted[kept], lengths, hit_counts, quality, alone[kept])


@kernel
def _readings(
    phrases: Phrases,
    roles: Roles,
    spellings: NDArray[np.int64],
    widths: Integers,
    max_words: int,
    is_prose: bool,
) -> tuple[Floats, Floats, Integers, Floats]:
    """For each phrase: how well it reads, its prominence, where to quote it, and its standing."""
    reads = np.zeros(len(phrases.lengths), np.float32)
    prominence, alone = np.zeros_like(reads), np.zeros_like(reads)
    quoted = np.zeros(len(reads), np.int32)
    for phrase, length in enumerate(phrases.lengths):
        places = phrases.places[phrases.bounds[phrase] : phrases.bounds[phrase + 1]]
        if roles.tags[places[0]] >= ARTICLE or roles.tags[places[0] + length - 1] >= ARTICLE:
            continue
        places = places[:: 1 + (len(places) - 1) // MAX_READINGS]
        best, in_titles, furniture = 0.0, 0, 0
        for place in places:
            here = _readability(roles, widths, place, place + length, max_words)
            reads[phrase] += here / len(places)
            in_titles += roles.in_title[place]
            furniture += roles.furniture[place]
            if here > 0:
                alike = _spelt_alike(spellings, places, place, length)
                # The shorter form of a word is the less inflected one.
                usual = alike / widths[place + length - 1] ** 2
                if usual > best:
                    quoted[phrase], best = place, usual
        prominence[phrase] = 0.6 + 0.4 * min(1.0, 2 * in_titles / len(places))
        prominence[phrase] *= max(0.1, (1 - furniture / len(places)) ** 2)
        alone[phrase] = _standing(roles, widths, places, is_prose) if length == 1 else 1
    return reads, prominence, quoted, alone


@inner_kernel
def _standing(roles: Roles, widths: Integers, places: Integers, is_prose: bool) -> float:
    """How well one word serves as a whole label.

    In prose a title's subject does, unlike "comparison of". Among goods a brand or a kind does,
    which opens or closes a title.
    """
    tags, flags = roles.tags, roles.flags[places[0]]
    if flags & (PREFERRED | UNSPACED):
        return 1.0
    if flags & CODE:
        return 1.0 if flags & AMOUNT and not is_prose else SCRAP_STANDING
    subjects = opening = closing = 0.0
    for at in places:
        leans = tags[at + 1] == LINK or tags[at + 1] == PREPOSITION or tags[at - 1] <= GERUND
        subjects += roles.in_title[at] * (not roles.furniture[at]) * (0.5 if leans else 1)
        opening += tags[at - 1] == END
        closing += tags[at + 1] > NUMBER or roles.asked[at + 1]
    if widths[places[0]] <= 2 and flags & UNLISTED and 2 * opening < len(places):
        return SCRAP_STANDING
    if not is_prose:
        is_free = flags & (UNLISTED | CAPITAL) or 4 * (opening + closing) >= len(places)
        return (1.0 if is_free else 2 * SCRAP_STANDING) * (0.7 if flags & MODIFIER else 1.0)
    if flags & GENERIC:
        return SCRAP_STANDING
    return 1.0 if flags & UNLISTED else min(1.0, subjects / len(places) / SUBJECT_SHARE)


@inner_kernel
def _readability(roles: Roles, widths: Integers, start: int, end: int, max_words: int) -> float:
    """0 unless the span is a noun phrase, or two with a link between; 1 for a whole, plain one."""
    tags, flags, asked = roles.tags, roles.flags, roles.asked
    first, last = tags[start], tags[end - 1]
    if first > NUMBER or flags[start] & JOINED or flags[end] & JOINED:
        return 0.0
    if last != NOUN and not (last == NUMBER and end - start > 1 and tags[end - 2] == NOUN):
        return 0.0
    if _is_jumbled(roles, start, end) or _is_cut(roles, widths, start, end):
        return 0.0
    words, links, reads, tells = 0.0, 0, 1.0, False
    for at in range(start, end):
        if tags[at] <= NUMBER:
            words += 0.5 if flags[at] & UNSPACED else 1.0
            tells |= roles.telling[at]
            if flags[at] & GENERIC and not asked[at]:
                reads *= 0.7
            if tags[at] == PARTICIPLE or tags[at] == GERUND:
                is_verb = at > start and tags[at - 1] == NOUN and not flags[at] & (JOINED | CAPITAL)
                reads *= 0.0 if is_verb else 0.8
        elif (tags[at] == LINK or tags[at] == PREPOSITION) and tags[at - 1] != ADJECTIVE:
            if not (asked[at - 1] and asked[at + 1]):
                links += tags[at - 1] <= NUMBER
                reads *= 0.8 if tags[at] == LINK else 0.7
        elif tags[at] != ARTICLE or tags[at - 1] <= NUMBER:
            return 0.0
    if not tells or words > max_words or links > 1:
        return 0.0
    return reads * _wholeness(roles, start, end, words)


@inner_kernel
def _is_jumbled(roles: Roles, start: int, end: int) -> bool:
    """Titles of goods string attributes together, as in "Camera Blue" and "6GB 128GB"."""
    flags, asked, last = roles.flags, roles.asked, end - 1
    if last == start:
        return False
    if flags[last] & MODIFIER and (
        end - start > 2 or asked[last] or asked[last - 1] or flags[last - 1] & (CODE | UNLISTED)
    ):
        return True
    for at in range(start + 1, end):
        if roles.stems[at] == roles.stems[at - 1] and not flags[at] & (CAPITAL | UNSPACED | JOINED):
            return True
        if flags[at] & flags[at - 1] & CODE and roles.tags[at] == NOUN and not flags[at] & JOINED:
            return True
        # A unit is joined to its number, and only the two together are an amount.
        if (
            flags[at] & AMOUNT
            and roles.tags[at] == NOUN
            and (at > start + 1 or not flags[at] & JOINED)
        ):
            return True
    if not flags[start] & AMOUNT or flags[last] & JOINED or asked[last]:
        return False
    # An amount describes the noun that ends its phrase, which "256GB Product Red" does not.
    return bool(roles.tags[end] <= NUMBER or flags[last] & (GENERIC | CODE))


@inner_kernel
def _is_cut(roles: Roles, widths: Integers, start: int, end: int) -> bool:
    """Whether either end is the scrap of a code, of a name or of an unspaced word."""
    tags, flags, asked, last = roles.tags, roles.flags, roles.asked, end - 1
    before = start - 1
    if flags[last] & UNSPACED or flags[start] & UNSPACED:
        # A dictionary leaves the words that it lacks in single characters.
        if flags[start] & SHORT and tags[before] < ARTICLE and not asked[before]:
            return bool(flags[before] & SHORT or last == start or not flags[start + 1] & SHORT)
        return bool(flags[last] & flags[end] & SHORT and tags[end] == NOUN)
    if asked[last]:
        return False
    if flags[last] & SHORT and last > start and not asked[last - 1]:
        # "James M" of "James M. Cain", and "Fujifilm X" of "Fujifilm X T2"
        return tags[end] < ARTICLE or (tags[end] == BREAK and flags[last] & CAPITAL > 0)
    # "Sony KD" of "Sony KD 55XF"
    for at in (start, last):
        is_brief = widths[at] <= 2 and flags[at] & (UNLISTED | CAPITAL | UNIT) == UNLISTED
        if is_brief and last > start and not asked[at] and tags[at] == NOUN:
            if (
                tags[end] < ARTICLE
                if at == last
                else tags[before] < ARTICLE and flags[before] & SHORT
            ):
                return True
    return False


@inner_kernel
def _wholeness(roles: Roles, start: int, end: int, words: float) -> float:
    """Less for a span that is cut out of a longer phrase, or has a scrap at either end."""
    tags, flags, asked = roles.tags, roles.flags, roles.asked
    open_left = start > 0 and tags[start - 1] <= ADJECTIVE
    open_right = tags[end] == NOUN
    if words < 1 and flags[start] & SHORT and (open_left or open_right):
        return 0.0
    whole = 0.75 if open_right else 1.0
    if open_left:
        whole *= 0.75 if flags[start] & UNSPACED else 0.9
    # "Carlo Casino" has only half of the query "Monte Carlo".
    before, after = start - 1, end
    while before > 0 and ARTICLE <= tags[before] <= STOP:
        before -= 1
    while ARTICLE <= tags[after] <= STOP:
        after += 1
    if (start > 0 and asked[before] and asked[start]) or (asked[end - 1] and asked[after]):
        whole *= 0.3
    if not asked[start] and (tags[start] == NUMBER or flags[start] & SHORT):
        whole *= 0.6
    if flags[end - 1] & SHORT and flags[end - 1] & UNSPACED and open_right:
        whole *= 0.7
    return whole


@inner_kernel
def _spelt_alike(spellings: NDArray[np.int64], others: Integers, place: int, length: int) -> int:
    alike = 0
    for other in others:
        same = True
        for offset in range(length):
            same &= spellings[other + offset] == spellings[place + offset]
        alike += same
    return alike


@kernel
def _fragments(phrases: Phrases, reads: Floats, quoted: Integers, token_count: int) -> Mask:
    """Phrases that seldom occur but inside one longer phrase that reads about as well."""
    longest = phrases.lengths[-1] if len(reads) else 0
    phrase_at = np.empty((longest + 1, token_count), np.int32)
    for phrase, length in enumerate(phrases.lengths):
        for at in range(phrases.bounds[phrase], phrases.bounds[phrase + 1]):
            phrase_at[length, phrases.places[at]] = phrase
    fragments = np.zeros(len(reads), np.bool_)
    for whole in range(len(reads)):
        for length in range(1, phrases.lengths[whole] if reads[whole] else 0):
            for offset in range(phrases.lengths[whole] - length + 1):
                part = phrase_at[length, quoted[whole] + offset]
                fragments[part] |= (
                    phrases.hit_counts[whole] >= FRAGMENT_SHARE * phrases.hit_counts[part]
                    and reads[whole] >= 0.75 * reads[part]
                )
    return fragments
