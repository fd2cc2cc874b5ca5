"""Which shared phrases could name a group, and how well each reads."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clustercar.compiled import inner_kernel, kernel
from clustercar.text.tags import (
    ARTICLE,
    STOP,
)
from clustercar.text.tokens import Floats, Integers, Mask
from clustercar.text.words import (
    AMOUNT,
    CODE,
)
from clustercar.topics.exactness import are_prose
from clustercar.topics.labels import Labeller
from clustercar.topics.readability import readability
from clustercar.topics.roles import Roles
from clustercar.topics.standing import standing
from clustercar.topics.suffixes import Phrases, shared_phrases
from clustercar.topics.window import Window

MIN_READABILITY = 0.35
# "York" is a fragment where this share of its hits say "New York".
FRAGMENT_SHARE = 0.8
# A large window has only large groups, of which a rare phrase could name next to nothing.
HITS_PER_HOLDER = 300
MAX_READINGS = 12  # a phrase is judged by this many of its occurrences, evenly spread


class Candidates(NamedTuple):
    """The phrases that could be shown, each quoted from one place in its most usual spelling."""

    places: Integers
    lengths: Integers
    hit_counts: Integers
    quality: Floats  # 1 for a whole, plain noun phrase in titles
    standing: Floats  # less than 1 for one that says little without the phrases after it


def least_hits(window_size: int) -> int:
    """Of a phrase, and of a group."""
    return 2 + window_size // HITS_PER_HOLDER


def telling_hits(roles: Roles) -> list[int]:
    """Those with a word that could be in a label: a telling one, no code, that enough hits have."""
    places = np.flatnonzero(roles.telling & (roles.flags & (CODE | AMOUNT) != CODE))
    stems, hits = np.unique(np.stack([roles.stems[places], roles.hits[places]]), axis=1)
    shared = np.bincount(stems)[stems] >= least_hits(roles.hits.item(-1) + 1)
    return sorted(set(hits[shared].tolist()))


def candidates(
    window: Window, roles: Roles, labeller: Labeller, max_words: int, least_holders: int
) -> Candidates:
    words = (roles.stems + 1) * (roles.tags < STOP) - 1
    # There is room for stop words between the words, and for ideographs, which count half.
    phrases = shared_phrases(words, roles.hits, 2 * max_words, least_holders)
    spellings, widths = window.tokens.spellings, window.tokens.ends - window.tokens.starts
    reads, prominence, quoted, alone = _readings(
        phrases, roles, spellings, widths, max_words, are_prose(roles)
    )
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
    quoted, here = np.zeros(len(reads), np.int32), np.empty(MAX_READINGS)
    for phrase, length in enumerate(phrases.lengths):
        uses = phrases.places[phrases.bounds[phrase] : phrases.bounds[phrase + 1]]
        if roles.tags[uses[0]] >= ARTICLE or roles.tags[uses[0] + length - 1] >= ARTICLE:
            continue
        places = uses[:: 1 + (len(uses) - 1) // MAX_READINGS]
        in_titles = furniture = 0
        for number, place in enumerate(places):
            here[number] = readability(roles, place, place + length, max_words)
            reads[phrase] += here[number] / len(places)
            in_titles += roles.in_title[place]
            furniture += roles.furniture[place]
        if reads[phrase] < MIN_READABILITY:
            reads[phrase] = 0
            continue
        best = 0.0
        for number, place in enumerate(places):
            # Of equal spellings the first wins.
            is_repeat = length == 1 and best > 0 and spellings[place] == spellings[quoted[phrase]]
            if here[number] > 0 and not is_repeat:
                alike = _spelt_alike(spellings, places, place, length)
                # The shorter form of a word is the less inflected one.
                usual = alike / widths[place + length - 1] ** 2
                if usual > best:
                    quoted[phrase], best = place, usual
        prominence[phrase] = 0.6 + 0.4 * min(1.0, 2 * in_titles / len(places))
        prominence[phrase] *= max(0.1, (1 - furniture / len(places)) ** 2)
        alone[phrase] = standing(roles, uses, length, phrases.hit_counts[phrase], is_prose)
    return reads, prominence, quoted, alone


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
                    and reads[whole] >= 0.72 * reads[part]
                )
    return fragments
