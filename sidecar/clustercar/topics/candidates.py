"""Which shared phrases could name a group, and how well each reads."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clustercar.compiled import kernel
from clustercar.text.tags import (
    ADJECTIVE,
    ARTICLE,
    GERUND,
    LINK,
    NOUN,
    NUMBER,
    PARTICIPLE,
    PREPOSITION,
    STOP,
)
from clustercar.text.tokens import Floats, Integers, Mask
from clustercar.text.words import CAPITAL, FURNITURE, IDEOGRAPH, JOINED, SHORT
from clustercar.topics.labels import Labeller
from clustercar.topics.roles import Roles
from clustercar.topics.suffixes import Phrases, shared_phrases
from clustercar.topics.window import Window

MIN_READABILITY = 0.35
# "York" is a fragment where this share of its hits say "New York".
FRAGMENT_SHARE = 0.8
# A large window has only large groups, of which a rare phrase could name next to nothing.
HITS_PER_HOLDER = 250
MAX_READINGS = 12  # a phrase is judged by this many of its occurrences, evenly spread


class Candidates(NamedTuple):
    """The phrases that could be shown, each quoted from one place in its most usual spelling."""

    places: Integers
    lengths: Integers
    hit_counts: Integers
    quality: Floats  # 1 for a whole, plain noun phrase in titles


def candidates(window: Window, roles: Roles, labeller: Labeller, max_words: int) -> Candidates:
    words = np.where(roles.tags < STOP, roles.stems, -1)
    least_hits = max(2, window.size // HITS_PER_HOLDER)
    # There is room for stop words between the words, and for ideographs, which count half.
    phrases = shared_phrases(words, roles.hits, 2 * max_words, least_hits)
    spellings, widths = window.tokens.spellings, window.tokens.ends - window.tokens.starts
    reads, prominence, quoted = _readings(phrases, roles, spellings, widths, max_words)
    reads[reads < MIN_READABILITY] = 0
    if labeller.filters:
        for phrase in np.flatnonzero(reads):
            reads[phrase] *= labeller.allows(quoted[phrase], phrases.lengths[phrase])
    kept = np.flatnonzero(reads * ~_fragments(phrases, reads, quoted, len(words)))
    quality = (reads * prominence)[kept]
    return Candidates(quoted[kept], phrases.lengths[kept], phrases.hit_counts[kept], quality)


@kernel
def _readings(
    phrases: Phrases, roles: Roles, spellings: NDArray[np.int64], widths: Integers, max_words: int
) -> tuple[Floats, Floats, Integers]:
    """For each phrase: how well it reads, how prominently it stands, and where to quote it."""
    reads = np.zeros(len(phrases.lengths), np.float32)
    prominence = np.zeros_like(reads)
    quoted = np.zeros(len(reads), np.int32)
    for phrase, length in enumerate(phrases.lengths):
        places = phrases.places[phrases.bounds[phrase] : phrases.bounds[phrase + 1]]
        if roles.tags[places[0]] >= ARTICLE or roles.tags[places[0] + length - 1] >= ARTICLE:
            continue
        places = places[:: 1 + (len(places) - 1) // MAX_READINGS]
        best, in_titles, signed = 0.0, 0, 0
        for place in places:
            here = _readability(roles, place, place + length, max_words)
            reads[phrase] += here / len(places)
            in_titles += roles.in_title[place]
            signed += roles.signed[place]
            if here > 0:
                alike = _spelt_alike(spellings, places, place, length)
                # The shorter form of a word is the less inflected one.
                usual = alike / widths[place + length - 1] ** 2
                if usual > best:
                    quoted[phrase], best = place, usual
        prominence[phrase] = 0.6 + 0.4 * min(1.0, 2 * in_titles / len(places))
        prominence[phrase] *= max(0.1, (1 - signed / len(places)) ** 2)
    return reads, prominence, quoted


@kernel
def _readability(roles: Roles, start: int, end: int, max_words: int) -> float:
    """0 unless the span is a noun phrase, or two with a link between; 1 for a whole, plain one."""
    tags, flags, asked = roles.tags, roles.flags, roles.asked
    first, last = tags[start], tags[end - 1]
    if first > NUMBER or flags[start] & JOINED or flags[end] & JOINED:
        return 0.0
    if last != NOUN and not (last == NUMBER and end - start > 1 and tags[end - 2] == NOUN):
        return 0.0
    words, links, reads, tells = 0.0, 0, 1.0, False
    for at in range(start, end):
        if tags[at] <= NUMBER:
            words += 0.5 if flags[at] & IDEOGRAPH else 1.0
            tells |= roles.telling[at]
            if flags[at] & FURNITURE and not asked[at]:
                reads *= 0.8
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


@kernel
def _wholeness(roles: Roles, start: int, end: int, words: float) -> float:
    """Less for a span that is cut out of a longer phrase, or has a scrap at either end."""
    tags, flags, asked = roles.tags, roles.flags, roles.asked
    open_left = start > 0 and tags[start - 1] <= ADJECTIVE
    open_right = tags[end] == NOUN
    if words < 1 and (open_left or open_right):
        return 0.0
    whole = 0.75 if open_right else 1.0
    if open_left:
        whole *= 0.75 if flags[start] & IDEOGRAPH else 0.9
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
    return whole


@kernel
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
