"""The kernels that read and choose labels, each beside a plain reference."""

import re
from collections import defaultdict
from math import prod, sqrt
from statistics import fmean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clustercar.text import tags as t
from clustercar.text.languages import language
from clustercar.text.words import CAPITAL, FURNITURE, IDEOGRAPH, JOINED, SHORT
from clustercar.topics import candidates as c
from clustercar.topics import naming, terms
from clustercar.topics.labels import Labeller
from clustercar.topics.roles import MAX_SIGNATURE_LENGTH, roles_in
from clustercar.topics.suffixes import shared_phrases
from clustercar.topics.window import read_window

PIECES = [
    *["glass", "Glass lids", "steel lid", "kettle", "tea kettle", "red", "boiled", "Boiled", "7"],
    *["of", "of the", "for", "is", "x", "page", "-", ",", "\x00", "half-pint", "水壶", "水"],
]
MAX_WORDS = 3
seeds = st.integers(0, 10**6)


def random_window(seed):
    random = np.random.default_rng(seed)
    pieces = random.choice(np.array(PIECES, object), 7)
    texts = [" ".join(random.choice(pieces, random.integers(8))) for _ in range(10)]
    window = read_window(texts, "tea kettle", [language("en")] * len(texts))
    return window, roles_in(window)


def shared(roles):
    return shared_phrases(np.where(roles.tags < t.STOP, roles.stems, -1), roles.hits, 6, 2)


def found_candidates(window, roles):
    return c.candidates(window, roles, Labeller(window.tokens), MAX_WORDS)


def found_names(window, roles):
    holders = terms.postings(roles.stems, roles.hits, (roles.tags < t.ARTICLE).astype(np.float32))
    return naming.names(found_candidates(window, roles), roles, holders)


def letters(roles):
    """Noun, adjective, participle, digit, verb, the, of, in, stop, comma, dash, end."""
    return "".join("nappdvvtoiss,-$"[tag] for tag in roles.tags)


@given(seeds)
def test_layout_and_weights(seed):
    _, roles = random_window(seed)
    text = "".join(
        "q" if asked else x for x, asked in zip(letters(roles), roles.asked, strict=True)
    )
    tails = re.finditer(rf"-([^-q$]{{0,{MAX_SIGNATURE_LENGTH}}})\$", text)
    assert set(np.flatnonzero(roles.signed)) == {at for m in tails for at in range(*m.span(1))}
    for at, weight in enumerate(terms.token_weights(roles)):
        assert roles.in_title[at] == ("$" not in text[roles.hits.searchsorted(roles.hits[at]) : at])
        factors = [
            (terms.TITLE_WEIGHT, roles.in_title[at]),
            (terms.NAME_WEIGHT, roles.flags[at] & CAPITAL),
            (terms.BESIDE_QUERY_WEIGHT, "q" in text[max(0, at - 1) : at + 2]),
            (terms.FURNITURE_WEIGHT, roles.signed[at] or roles.flags[at] & (FURNITURE | SHORT)),
        ]
        base = terms.TAG_WEIGHTS[roles.tags[at]] if text[at] in "napdv" else 0
        assert weight == pytest.approx(base * prod(factor for factor, holds in factors if holds))


def plain_readability(roles, text, start, end):
    span, flags, asked = text[start:end], roles.flags, roles.asked
    inside = range(start, end)
    words = sum(0.5 if flags[at] & IDEOGRAPH else 1 for at in inside if text[at] in "napd")
    links = [at for at in inside if text[at] in "oi" and not (asked[at - 1] and asked[at + 1])]
    participles = [at for at in inside if text[at] == "p"]
    open_left, open_right = start > 0 and text[start - 1] in "na", text[end] == "n"
    if (
        not re.fullmatch(r"(?=[napd])[napdtoi]*nd?", span)
        or re.search(r"a[oi]|[napd]t", span)
        or (flags[start] | flags[end]) & JOINED
        or any(
            text[a - 1] == "n" and a > start and not flags[a] & (JOINED | CAPITAL)
            for a in participles
        )
        or not roles.telling[start:end].any()
        or words > MAX_WORDS
        or sum(text[at - 1] in "napd" for at in links) > 1
        or (words < 1 and (open_left or open_right))
    ):
        return 0
    before, after = len(text[:start].rstrip("tois")) - 1, len(text) - len(text[end:].lstrip("tois"))
    factors = [
        *((0.8, text[at] in "napd" and flags[at] & FURNITURE and not asked[at]) for at in inside),
        *((0.8 if text[at] == "o" else 0.7, True) for at in links),
        (0.8 ** len(participles), True),
        (0.75, open_right),
        (0.75 if flags[start] & IDEOGRAPH else 0.9, open_left),
        (
            0.3,
            (before >= 0 and asked[before] and asked[start]) or (asked[end - 1] and asked[after]),
        ),
        (0.6, not asked[start] and (span[0] == "d" or flags[start] & SHORT)),
    ]
    return prod(factor for factor, holds in factors if holds)


@given(seeds)
def test_candidates(seed):
    window, roles = random_window(seed)
    text, phrases, tokens = letters(roles), shared(roles), window.tokens
    judged = {}
    for number, length in enumerate(phrases.lengths.tolist()):
        places = phrases.places[phrases.bounds[number] : phrases.bounds[number + 1]].tolist()
        places = places[:: -(-len(places) // c.MAX_READINGS)]
        reads = {at: plain_readability(roles, text, at, at + length) for at in places}
        if fmean(reads.values()) < c.MIN_READABILITY:
            continue
        spelt = {at: tokens.spellings[at : at + length].tolist() for at in places}
        width = {at: len(tokens.written(at + length - 1, 1)) for at in places}
        usual = {
            at: list(spelt.values()).count(spelt[at]) / width[at] ** 2 for at in places if reads[at]
        }
        prominence = 0.6 + 0.4 * min(1, 2 * roles.in_title[places].mean())
        prominence *= max(0.1, (1 - roles.signed[places].mean()) ** 2)
        key = "".join(chr(65 + stem) for stem in roles.stems[places[0] : places[0] + length])
        count = phrases.hit_counts[number]
        judged[key] = max(usual, key=usual.get), count, fmean(reads.values()), prominence
    expected = {
        (place, len(key)): reads * prominence
        for key, (place, count, reads, prominence) in judged.items()
        if not any(
            key != whole and key in whole and n >= c.FRAGMENT_SHARE * count and r > 0.7499 * reads
            for whole, (_, n, r, _) in judged.items()
        )
    }
    found = found_candidates(window, roles)
    spans = zip(found.places.tolist(), found.lengths.tolist(), strict=True)
    assert dict(zip(spans, found.quality, strict=True)) == pytest.approx(expected, abs=1e-5)


@given(seeds)
def test_names(seed):
    window, roles = random_window(seed)
    phrases, known = found_candidates(window, roles), found_names(window, roles)
    words_of = defaultdict(set)
    for at in np.flatnonzero(roles.tags < t.ARTICLE):
        words_of[roles.hits[at]].add(roles.stems[at])
    senses = {}
    for name, (place, length, count, quality) in enumerate(zip(*phrases, strict=True)):
        own = [at for at in range(place, place + length) if roles.tags[at] < t.ARTICLE]
        hits = [hit for hit, words in words_of.items() if words >= set(roles.stems[own])]
        sense = tuple(sorted(roles.stems[at] for at in own if not roles.asked[at]))
        bonus = naming.LONGER_LABEL_APPEAL * sqrt(count / len(hits)) if length > 1 else 1
        assert known.hits[known.bounds[name] : known.bounds[name + 1]].tolist() == hits
        assert known.senses[name] == senses.setdefault(sense, len(senses))
        assert known.appeal[name] == pytest.approx(quality * bonus)


def plain_worth(known, name, members, earlier, size):
    def hits_of(name):
        return set(known.hits[known.bounds[name] : known.bounds[name + 1]].tolist())

    hits = hits_of(name)
    count = len(hits & members)
    if count < 2 or count / len(hits) < naming.MIN_PRECISION or count < len(hits) == size:
        return 0
    appeal = count / len(hits) * float(known.appeal[name])
    if not earlier:
        return count**naming.LABEL_COVER_POWER * appeal
    gain = len((hits & members).difference(*map(hits_of, earlier)))
    is_new = not any(known.words[name] & known.words[other] for other in earlier)
    if not gain and not (is_new and 2 * count >= len(members)):
        return 0
    return (gain + is_new * naming.NEW_WORDS_WORTH * count) * appeal**naming.PHRASE_APPEAL_POWER


@given(seeds)
def test_naming_takes_the_worthiest_unused_name_in_turn(seed):
    window, roles = random_window(seed)
    known = found_names(window, roles)
    group_of = np.random.default_rng(seed).choice(np.int32([-1, 0, 0, 0, 1, 1]), window.size)
    found = naming.name_groups(known, group_of, 2, 3)
    chosen, used = ([], []), set()
    for _ in range(3):
        for group, earlier in enumerate(chosen):
            members = set(np.flatnonzero(group_of == group).tolist())
            worth = {
                name: plain_worth(known, name, members, earlier, window.size)
                for name, sense in enumerate(known.senses)
                if sense not in used
            }
            if any(worth.values()):
                earlier.append(max(worth, key=worth.get))
                used.add(known.senses[earlier[-1]])
    for group, own in enumerate(chosen):
        holders = {hit for n in own for hit in known.hits[known.bounds[n] : known.bounds[n + 1]]}
        assert found.chosen[group].tolist() == [*own, -1, -1, -1][:3]
        assert set(np.flatnonzero(found.holds[:, group])) == holders
