"""The hits of one request, read once for whichever algorithm groups them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, repeat
from operator import attrgetter

import numpy as np

from clustercar.text import tags
from clustercar.text.excerpts import MAX_QUERY_LENGTH, Text, needles, readable
from clustercar.text.languages import Language
from clustercar.text.tokens import Indices, Mask, Tokens, numbered, tokenize
from clustercar.text.words import CAPITAL, CODE, JOINED, PREFERRED

FIELD_LENGTH = 500


@dataclass(frozen=True)
class Window:
    """The first `size` texts of `tokens` are the hits; the query follows, once in each language."""

    tokens: Tokens
    size: int
    end: int  # the tokens before this one belong to hits
    in_query: Mask  # for each stem
    originals: Indices  # for each hit, the first one with the same text


def read_window(
    texts: Sequence[Text],
    query: str,
    languages: Sequence[Language],
    *,
    excluded: Sequence[str] = (),
    synonyms: Sequence[Sequence[str]] = (),
    field_length: int = FIELD_LENGTH,
) -> Window:
    """Strip, cut and tokenize the hits, blank out excluded phrases, and join synonyms.

    Each set of `synonyms` starts with the phrase that stands for them all.
    """
    query = query[:MAX_QUERY_LENGTH]
    spoken = list(dict.fromkeys(languages))
    sought = {language.code: needles(query, language) for language in spoken}
    own = map(sought.__getitem__, map(attrgetter("code"), languages))
    plain = list(map(readable, texts, own, repeat(field_length), languages))
    listed = [query, *excluded, *(phrase for phrases in synonyms for phrase in phrases)]
    extra = [text for text in listed for _ in spoken]
    tokens = tokenize(plain + extra, [*languages, *spoken * len(listed)])
    first_excluded = len(texts) + len(spoken)
    first_synonym = first_excluded + len(excluded) * len(spoken)
    if excluded:
        unwanted = range(first_excluded, first_synonym)
        sets = _excluded_sets(tokens, unwanted, synonyms, len(spoken)) if synonyms else []
        tokens = _blanked(tokens, len(texts), [unwanted, *sets])
    if synonyms:
        labels = [phrases[0] for phrases in synonyms for _ in phrases for _ in spoken]
        tokens = _joined(tokens, first_excluded, dict(enumerate(labels, first_synonym)))
    end, query_end = np.searchsorted(tokens.texts, [len(texts), first_excluded])
    in_query = np.zeros(len(tokens.stems), np.bool_)
    in_query[tokens.stems[end:query_end]] = True
    firsts: dict[str, int] = {}
    originals = np.fromiter(map(firsts.setdefault, plain, range(len(plain))), np.intp, len(plain))
    return Window(tokens, len(texts), int(end), in_query, originals)


def _occurrences(tokens: Tokens, searched: int, phrases: range) -> Iterator[tuple[int, Indices]]:
    """For each text among `phrases`, where it occurs in the first texts: a row of places each."""
    words = np.flatnonzero(tokens.tags < tags.BREAK)
    bounds = np.searchsorted(tokens.texts[words], [searched, *phrases, phrases.stop]).tolist()
    places = words[: bounds[0]]
    stems = tokens.stems[places]
    present = set(stems.tolist())
    for text, start, end in zip(phrases, bounds[1:], bounds[2:], strict=False):
        phrase = words[start:end]
        if not 0 < len(phrase) <= len(stems) or tokens.stems[phrase[0]] not in present:
            continue
        starts = np.flatnonzero(stems[: len(stems) - len(phrase) + 1] == tokens.stems[phrase[0]])
        for offset, place in enumerate(phrase):
            same = stems[starts + offset] == tokens.stems[place]
            # No more punctuation between the words than the phrase has itself.
            starts = starts[same & (places[starts + offset] - places[starts] <= place - phrase[0])]
        yield text, places[starts[:, None] + np.arange(len(phrase))]


def _excluded_sets(
    tokens: Tokens, excluded: range, synonyms: Sequence[Sequence[str]], copies: int
) -> list[range]:
    """The texts of each set that has an excluded phrase, or whose label would show one.

    The sets follow `excluded`, with each phrase in `copies` languages.
    """
    words = np.flatnonzero((tokens.tags < tags.BREAK) & (tokens.texts >= excluded.start))
    said: dict[int, tuple[int, ...]] = defaultdict(tuple)
    for text, stem in zip(tokens.texts[words].tolist(), tokens.stems[words].tolist(), strict=True):
        said[text] += (stem,)
    # An excluded "of" is no reason to lose "Bill of Sale".
    meaningful = set(tokens.texts[words[tokens.tags[words] < tags.ARTICLE]].tolist())
    whole = {said[text] for text in excluded if said[text]}
    parts = {said[text] for text in excluded if text in meaningful}
    found, start = [], excluded.stop
    for phrases in synonyms:
        own = range(start, start + copies * len(phrases))
        shown = (
            said[text][first:end]
            for text in own[:copies]
            for first, end in combinations(range(len(said[text]) + 1), 2)
        )
        if any(said[text] in whole for text in own) or not parts.isdisjoint(shown):
            found.append(own)
        start = own.stop
    return found


def _blanked(tokens: Tokens, searched: int, lists: Sequence[range]) -> Tokens:
    new_tags = tokens.tags.copy()
    for phrases in lists:
        for _, places in _occurrences(tokens, searched, phrases):
            new_tags[places] = tags.BREAK
    return replace(tokens, tags=new_tags)


def _joined(tokens: Tokens, searched: int, labels: dict[int, str]) -> Tokens:
    """Each occurrence of a text of `labels` becomes one noun, written as its label."""
    phrases = range(min(labels), max(labels) + 1)
    found = sorted(
        (row[0], -row[-1], labels[text])
        for text, places in _occurrences(tokens, searched, phrases)
        for row in places.tolist()
    )
    stems, spellings = tokens.stems.astype(np.int64), tokens.spellings.copy()
    new_tags, flags = tokens.tags.copy(), tokens.flags.copy()
    kept, growth = np.ones(len(stems), np.bool_), np.zeros(len(stems), np.int32)
    ends, parts, copied, free = tokens.ends.copy(), [], 0, 0
    for first, negative_last, label in found:
        if first < free:  # Of two that overlap, the earlier wins, and then the longer.
            continue
        free = 1 - negative_last
        start, end = tokens.starts.item(first), tokens.ends.item(free - 1)
        parts += [tokens.joined[copied:start], label]
        copied, ends[first], growth[first] = end, end, len(label) - (end - start)
        stems[first] = spellings[first] = hash(label)
        new_tags[first], kept[first + 1 : free] = tags.NOUN, False
        has_code = any(map(str.isdigit, label))
        flags[first] = flags[first] & (JOINED | CAPITAL) | PREFERRED | CODE * has_code
    shifts = growth.cumsum(dtype=np.int32)
    return Tokens(
        numbered(stems[kept]),
        spellings[kept],
        new_tags[kept],
        flags[kept],
        tokens.texts[kept],
        (tokens.starts + shifts - growth)[kept],
        (ends + shifts)[kept],
        "".join([*parts, tokens.joined[copied:]]),
        tokens.languages,
    )
