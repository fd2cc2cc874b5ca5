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
from clustercar.text import words as w
from clustercar.text.languages import ENGLISH
from clustercar.topics import candidates as c
from clustercar.topics import exactness, members, naming, terms
from clustercar.topics import roles as r
from clustercar.topics import standing as s
from clustercar.topics.constants import FITTED
from clustercar.topics.labels import Labeller
from clustercar.topics.suffixes import shared_phrases
from clustercar.topics.window import read_window

PIECES = [
    *["glass", "Glass lids", "steel lid", "kettle", "tea kettle", "red", "boiled", "Boiled", "7"],
    *[
        "of",
        "of the",
        "for",
        "is",
        "x",
        "page",
        "-",
        ",",
        "\x00",
        "\x00",
        "half-pint",
        "水壶",
        "水",
    ],
    *["Zenta", "kd", "k20", "64gb", "2 kg", "J", "壶", "\x00 glass lid, red lid"],
    *["series", "k-2", "to", "hand", "\x00 x, lid of glass is"],
]
MAX_WORDS = 3
seeds = st.integers(0, 10**6)


def random_window(seed, empty_hits=0):
    random = np.random.default_rng(seed)
    pieces = random.choice(np.array(PIECES, object), 7)
    texts = [" ".join(random.choice(pieces, random.integers(8))) for _ in range(10)]
    texts += [""] * empty_hits
    window = read_window(texts, "tea kettle", [ENGLISH] * len(texts))
    return window, r.roles_in(window)


def found_candidates(window, roles):
    return c.candidates(window, roles, Labeller(window.tokens), MAX_WORDS, 2)


def found_names(window, roles):
    holders = terms.postings(roles.stems, roles.hits, (roles.tags < t.ARTICLE).astype(np.float32))
    exact = exactness.exact_stems(roles, False)
    return naming.names(found_candidates(window, roles), roles, holders, exact, 1.6)


def letters(roles):
    """Noun, adjective, participle, digit, verb, the, of, in, stop, comma, dash, end."""
    return "".join("nappdvvtoiss,-$"[tag] for tag in roles.tags)


def plain_furniture(roles, signed):
    text, uses = letters(roles), defaultdict(list)
    for clause in re.finditer(r"[^,$-]+", text):
        start, end = clause.span()
        is_field = text[start - 1] == text[end] == "$"
        least = r.MIN_STOCK_FIELD_WORDS if is_field else r.MIN_STOCK_WORDS
        if not roles.in_title[start] and end - start >= least:
            uses[tuple(roles.stems[start:end])].append(range(start, end))

    def title(span, only=True):
        return set(roles.stems[(roles.hits == roles.hits[span[0]]) & roles.in_title & only])

    furniture = set(signed)
    subject = (roles.tags < t.NUMBER) & ~roles.asked & ~np.isin(range(len(text)), list(signed))
    for first, *others in uses.values():
        unlike = sum(title(first, subject).isdisjoint(title(other)) for other in others)
        if 2 * unlike > len(others) >= r.MIN_STOCK_HITS - 1:
            furniture.update(first, *others)
    return furniture


def plain_meaning(roles, given, signed, at):
    """A token's flags in context, and whether it is telling."""
    flags, asked = int(given[at]), roles.asked
    if roles.tags[at] >= t.NUMBER or asked[at]:
        return flags, False
    telling = True
    if flags & w.GENERIC:
        uses = np.flatnonzero((roles.stems == roles.stems[at]) & (given & w.GENERIC > 0))
        firsts = {roles.hits[use]: use for use in uses[::-1]}.values()
        titles = sum(roles.in_title[use] and use not in signed for use in firsts)
        telling = titles >= r.SUBJECT_TITLE_SHARE * len(firsts)
        flags ^= w.GENERIC * bool(telling and titles >= r.SUBJECT_HIT_SHARE * 10)
    if flags & w.UNIT and roles.tags[at - 1] == t.NUMBER:
        return flags | w.JOINED | w.AMOUNT, telling
    is_letter = flags & w.SHORT and not flags & w.UNSPACED
    is_code = roles.tags[at + 1] == t.NUMBER and bool(given[at + 1] & w.JOINED)
    return flags, asked[at - 1] or asked[at + 1] or is_code if is_letter else telling


@given(seeds)
def test_roles_and_weights(seed):
    window, roles = random_window(seed)
    text = "".join("q" if q else x for x, q in zip(letters(roles), roles.asked, strict=True))
    tails = re.finditer(rf"-([^-q$]{{0,{r.MAX_SIGNATURE_LENGTH}}})\$", text)
    signed = {at for tail in tails for at in range(*tail.span(1))}
    assert set(np.flatnonzero(roles.furniture)) == plain_furniture(roles, signed)
    for at, weight in enumerate(terms.token_weights(roles, FITTED)):
        flags, telling = plain_meaning(roles, window.tokens.flags[: window.end], signed, at)
        assert (roles.flags[at], roles.telling[at]) == (flags, telling)
        assert roles.in_title[at] == ("$" not in text[roles.hits.searchsorted(roles.hits[at]) : at])
        is_weak = roles.furniture[at] or flags & w.GENERIC or (flags & w.SHORT and not telling)
        factors = [
            (0, text[at] not in "napdv"),
            (FITTED.adjective_weight, text[at] == "a"),
            (FITTED.verb_weight, text[at] in "pv"),
            (FITTED.number_weight, text[at] == "d"),
            (FITTED.title_weight, roles.in_title[at]),
            (FITTED.capital_weight, flags & w.CAPITAL),
            (FITTED.beside_query_weight, "q" in text[max(0, at - 1) : at + 2]),
            (FITTED.furniture_weight, is_weak),
        ]
        assert weight == pytest.approx(prod(factor for factor, holds in factors if holds))


@given(seeds, st.booleans())
def test_exact_stems(seed, is_prose):
    _, roles = random_window(seed)
    text, flags, words = letters(roles), roles.flags, roles.tags < t.ARTICLE
    raised = flags & w.CAPITAL > 0
    capitals_tell = is_prose or raised[words].sum() <= exactness.TITLE_CASE_SHARE * words.sum()
    exact = exactness.exact_stems(roles, is_prose)
    for stem in set(roles.stems[words]):
        uses = np.flatnonzero((roles.stems == stem) & words)
        titles = uses[roles.in_title[uses]]
        opening = sum(
            text[at - 1] == "$" != text[at + 1] and bool(raised[at] or not flags[at] & w.MODIFIER)
            for at in titles
        )
        leads = opening >= exactness.NAME_SHARE * len(titles) and 2 * len(titles) >= len(uses)
        is_raised = capitals_tell and raised[uses].sum() >= exactness.NAME_SHARE * len(uses)
        signs = leads, is_raised or any(flags[uses] & w.UNLISTED)
        is_name = (all(signs) or plain_is_brand(roles, uses)) if is_prose else any(signs)
        assert exact[stem] == (any(flags[uses] & w.CODE) or is_name)


def plain_is_brand(roles, uses):
    raised = (roles.flags & w.CAPITAL > 0) & (roles.tags < t.ARTICLE)
    opens = raised & np.roll(raised, -1) & ~roles.asked & (roles.flags & w.UNLISTED == 0)
    inside = uses[(roles.tags[uses - 1] < t.BREAK) & ~roles.in_title[uses]]
    return raised[inside].sum() >= max(
        exactness.MIN_RAISED, exactness.RAISED_SHARE * len(inside)
    ) and (
        (raised[uses] & roles.asked[uses + 1]).sum() >= exactness.MAKER_SHARE * len(uses)
        or (opens[uses - 1] | opens[uses]).sum() >= exactness.NAME_SHARE * len(uses)
    )


def plain_is_jumbled(roles, text, start, end):
    flags, asked, last = roles.flags, roles.asked, end - 1
    later = range(start + 1, end)
    nouns = [at for at in later if text[at] == "n"]
    follows_goods = asked[last - 1] or flags[last - 1] & (w.CODE | w.UNLISTED) or len(later) > 1
    doubled = [at for at in later if roles.stems[at] == roles.stems[at - 1]]
    opens_with_amount = flags[start] & w.AMOUNT and not flags[last] & w.JOINED and not asked[last]
    return later and (
        (flags[last] & w.MODIFIER and (follows_goods or asked[last]))
        or any(not flags[at] & (w.CAPITAL | w.UNSPACED | w.JOINED) for at in doubled)
        or any(
            flags[at] & w.AMOUNT and (at > start + 1 or not flags[at] & w.JOINED) for at in nouns
        )
        or any(flags[at] & flags[at - 1] & w.CODE and not flags[at] & w.JOINED for at in nouns)
        or (opens_with_amount and (text[end] in "napd" or flags[last] & (w.GENERIC | w.CODE)))
    )


def plain_is_stray(roles, text, at):
    flags, after = roles.flags, roles.flags[at + 1]
    if flags[at] & w.UNIT and text[:at].endswith("dn"):
        return True
    if text[at + 1] == "d":
        return not flags[at + 2] & w.UNIT
    is_broken = after & w.UNLISTED and not after & w.CAPITAL
    return (is_broken or (after & w.CODE and not after & w.AMOUNT)) and not roles.asked[at + 1]


def plain_is_cut(roles, text, start, end):
    flags, asked, last = roles.flags, roles.asked, end - 1
    short = flags & w.SHORT > 0
    if (flags[start] | flags[last]) & w.UNSPACED:
        if short[start] and text[start - 1] in "napdv" and not asked[start - 1]:
            return flags[start - 1] & (w.SHORT | w.CODE) or last == start or not short[start + 1]
        return short[[start, last, end]].all() and text[end] == "n"
    if flags[start] & w.DESIGNATOR and flags[start - 1] & w.CODE and last > start:
        return text[start + 1] != "d"
    if asked[last]:
        return False
    if flags[last] & w.DESIGNATOR and flags[end] & (w.CODE | w.SHORT):
        return True
    if short[last] and plain_is_stray(roles, text, last):
        return True
    if last == start:
        return False
    if short[last] and not asked[last - 1]:
        return text[end] in "napdv" or (text[end] == "," and flags[last] & w.CAPITAL)
    is_scrap = flags[last] & w.BRIEF and not flags[last] & (w.CAPITAL | w.UNIT)
    return is_scrap and text[end] in "napdv" and flags[end] & (w.CODE | w.UNLISTED)


def plain_readability(roles, text, start, end):
    span, flags, asked = text[start:end], roles.flags, roles.asked
    inside = range(start, end)
    words = sum(0.5 if flags[at] & w.UNSPACED else 1 for at in inside if text[at] in "napd")
    links = [at for at in inside if text[at] in "oi" and not (asked[at - 1] and asked[at + 1])]
    participles = [at for at in inside if text[at] == "p"]
    open_left, open_right = start > 0 and text[start - 1] in "na", text[end] == "n"
    if (
        not re.fullmatch(r"(?=[napd])[napdtoi]*nd?", span)
        or re.search(r"a[oi]|[napd]t", span)
        or (flags[start] | flags[end]) & w.JOINED
        or plain_is_jumbled(roles, text, start, end)
        or plain_is_cut(roles, text, start, end)
        or any(
            text[a - 1] == "n" and a > start and not flags[a] & (w.JOINED | w.CAPITAL)
            for a in participles
        )
        or not roles.telling[start:end].any()
        or words > MAX_WORDS
        or sum(text[at - 1] in "napd" for at in links) > 1
        or (words < 1 and flags[start] & w.SHORT and (open_left or open_right))
    ):
        return 0
    before, after = len(text[:start].rstrip("tois")) - 1, len(text) - len(text[end:].lstrip("tois"))
    cuts_query = (before >= 0 and asked[before] and asked[start]) or (
        asked[end - 1] and asked[after]
    )
    second = flags[start + 1]
    is_paired = second & w.JOINED or (second & w.SHORT and second & w.UNSPACED)
    is_letter = flags[start] & w.SHORT and not is_paired
    factors = [
        *((0.75, text[at] in "napd" and flags[at] & w.GENERIC and not asked[at]) for at in inside),
        *((0.8 if text[at] == "o" else 0.7, True) for at in links),
        (0.8 ** len(participles), True),
        (0.75, open_right),
        (0.7, open_right and flags[end] & w.SHORT and flags[end] & w.UNSPACED),
        (0.75 if flags[start] & w.UNSPACED else 0.9, open_left),
        (0.3, cuts_query),
        (0.6, not asked[start] and (span[0] == "d" or is_letter)),
    ]
    return prod(factor for factor, holds in factors if holds)


def first_that_holds(*rules):
    return next(value for holds, value in rules if holds)


def plain_in_titles(roles, at):
    flags, tags, own = roles.flags, roles.tags, roles.flags[at[0]]
    opening = np.mean(tags[at - 1] == t.END)
    closing = np.mean((tags[at + 1] > t.NUMBER) | roles.asked[at + 1])
    coded = np.mean(flags[at + 1 + (tags[at + 1] == t.BREAK)] & w.CODE > 0) >= 0.5
    verbal = np.mean((tags[at - 1] == t.SUBJECT) | np.isin(tags[at + 1], [t.SUBJECT, t.ARTICLE]))
    is_free = own & (w.UNLISTED | w.CAPITAL) or opening + closing > 0.2499
    return first_that_holds(
        (own & w.BRIEF and opening < 0.5 and (coded or not any(flags[at] & w.CAPITAL)), s.SCRAP),
        (own & w.DESIGNATOR and coded, s.SCRAP),
        (verbal >= s.MOSTLY and not own & w.UNLISTED, s.SCRAP),
        (True, (1 if is_free else 2 * s.SCRAP) * (0.7 if own & w.MODIFIER else 1)),
    )


def plain_in_prose(roles, at):
    flags, tags, own, size = roles.flags, roles.tags, roles.flags[at[0]], roles.hits[-1] + 1
    titled, raised = roles.in_title[at] & ~roles.furniture[at], flags & w.CAPITAL > 0
    leans = np.isin(tags[at + 1], [t.LINK, t.PREPOSITION]) | (tags[at - 1] <= t.GERUND)
    continued = np.mean(raised[at + 1] & (tags[at + 1] == t.NOUN) & ~roles.asked[at + 1])
    support = titled.sum() + s.UNTITLED_SUPPORT * max(len({*roles.hits[at]}) - titled.sum(), 0)
    share = support / min(s.AMPLE_SUPPORT, s.AMPLE_SUPPORT_SHARE * size)
    is_name = own & w.UNLISTED and raised[at].mean() >= s.MOSTLY
    is_backed = (is_name or (titled.any() and share >= 0.5)) and not own & w.EVERYDAY
    as_subject = np.mean(titled * (1 - leans / 2)) / s.SUBJECT_SHARE
    return first_that_holds(
        (own & w.GENERIC or (own & w.BRIEF and np.mean(tags[at - 1] == t.END) < 0.5), s.SCRAP),
        (titled.sum() >= s.MANY_TITLES and (own & w.UNLISTED or raised[at].mean() >= 0.5), 1),
        (continued >= s.MOSTLY, s.SCRAP),
        (share < 1, 1 if is_backed else s.SCRAP),
        (own & w.UNLISTED, 1),
        (True, min(1, max(as_subject, 1 - size / s.FEW_HITS))),
    )


def plain_standing(roles, text, at, length, is_prose):
    flags, stems, own, model = roles.flags, roles.stems, roles.flags[at[0]], at[len(at) // 2]
    span = slice(model, model + length)
    copies = (stems[at - 1] == stems[model - 1]) & (stems[at + length] == stems[span.stop])
    is_quotation = (
        (re.search("[tois]", text[span]) or any(flags[span] & w.GENERIC))
        and text[model - 1] + text[span.stop] != "$$"
        and not any(roles.in_title[at] & ~roles.furniture[at])
        and copies.mean() >= s.MOSTLY
    )
    is_glued = any(
        flags[at[0] + edge] & w.SHORT
        and flags[use] & w.UNSPACED
        and np.sum(stems[at + beyond] == stems[use]) >= max(2, len(at) / 2)
        for edge, beyond in ((0, -1), (length - 1, length))
        for use in at[: s.MODELS] + beyond
    )
    return first_that_holds(
        (own & w.UNSPACED and is_glued, s.SCRAP / 2),
        (own & w.UNSPACED, 2 * s.SCRAP if length == 1 and own & w.SHORT else 1),
        (is_prose and is_quotation, s.SCRAP),
        (length > 1, 1),
        (own & w.CODE, 1 if own & w.AMOUNT and not is_prose else s.SCRAP),
        (True, (plain_in_prose if is_prose else plain_in_titles)(roles, at)),
    )


@given(seeds, st.booleans(), st.sampled_from([0, 90]))
def test_candidates(seed, is_prose, empty_hits):
    window, roles = random_window(seed, empty_hits)
    text, tokens = letters(roles), window.tokens
    phrases = shared_phrases(np.where(roles.tags < t.STOP, roles.stems, -1), roles.hits, 6, 2)
    judged = {}
    for number, length in enumerate(phrases.lengths.tolist()):
        uses = phrases.places[phrases.bounds[number] : phrases.bounds[number + 1]]
        places = uses[:: -(-len(uses) // c.MAX_READINGS)].tolist()
        reads = {at: plain_readability(roles, text, at, at + length) for at in places}
        if fmean(reads.values()) < c.MIN_READABILITY - 1e-6:
            continue
        spelt = {at: tokens.spellings[at : at + length].tolist() for at in places}
        width = {at: len(tokens.written(at + length - 1, 1)) for at in places}
        usual = {
            at: list(spelt.values()).count(spelt[at]) / width[at] ** 2 for at in places if reads[at]
        }
        prominence = 0.6 + 0.4 * min(1, 2 * roles.in_title[places].mean())
        prominence *= max(0.1, (1 - roles.furniture[places].mean()) ** 2)
        alone = plain_standing(roles, text, uses, length, is_prose)
        key = "".join(chr(65 + stem) for stem in roles.stems[places[0] : places[0] + length])
        count = phrases.hit_counts[number]
        judged[key] = max(usual, key=usual.get), count, fmean(reads.values()), prominence, alone
    expected = {
        (place, len(key)): pytest.approx((reads * prominence, alone), abs=1e-5)
        for key, (place, count, reads, prominence, alone) in judged.items()
        if not any(
            key != whole and key in whole and n >= c.FRAGMENT_SHARE * count and r > 0.7199 * reads
            for whole, (_, n, r, *_) in judged.items()
        )
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(c, "are_prose", lambda _: is_prose)
        found = found_candidates(window, roles)
    rows = zip(*(column.tolist() for column in found), strict=True)
    assert {(place, length): (*worth,) for place, length, _, *worth in rows} == expected


def hits_of(known, name):
    return set(known.hits[known.bounds[name] : known.bounds[name + 1]].tolist())


def plain_agrees(roles, span, hit):
    def uses(first, last):
        """Where the hit has the run of tokens, by its last one."""
        run = roles.stems[first : last + 1].tolist()
        places = np.flatnonzero(roles.hits == hit)
        return [at for at in places if roles.stems[at + first - last : at + 1].tolist() == run]

    for at in span if len(span) > 1 else ():
        joins = roles.flags[at : at + 2] & w.JOINED > 0
        if roles.tags[at] == t.NUMBER:
            leads = at == span[0] or (at + 1 in span and joins[1])
            if not (uses(at, at + 1) if leads else uses(at - 1, at)):
                return False
        elif roles.flags[at] & w.AMOUNT and at + 1 in span and roles.tags[at + 1] == t.NOUN:
            is_claimed = all(roles.flags[use - 1] & w.AMOUNT for use in uses(at + 1, at + 1))
            if is_claimed and not uses(at - int(joins[0]), at + 1):
                return False
    return True


@given(seeds)
def test_names(seed):
    window, roles = random_window(seed)
    phrases, known = found_candidates(window, roles), found_names(window, roles)
    words_of, exact = defaultdict(set), exactness.exact_stems(roles, False)
    for at in np.flatnonzero(roles.tags < t.ARTICLE):
        words_of[roles.hits[at]].add(roles.stems[at])
    senses = {}
    for name, (place, length, count, quality, alone) in enumerate(zip(*phrases, strict=True)):
        own = [at for at in range(place, place + length) if roles.tags[at] < t.ARTICLE]
        hits = {hit for hit, words in words_of.items() if words >= set(roles.stems[own])}
        hits = {hit for hit in hits if plain_agrees(roles, range(place, place + length), hit)}
        sense = sorted(roles.stems[at] for at in own if not roles.asked[at])
        appeal = quality * (1.6 * sqrt(count / max(count, len(hits))) if length > 1 else 1)
        assert hits_of(known, name) == hits
        assert known.senses[name] == senses.setdefault(tuple(sense), len(senses))
        assert (set(known.stems[name]), known.exact[name]) == ({*sense, -1}, exact[sense].any())
        assert known.appeal[name] == pytest.approx(appeal)
        assert known.label_appeal[name] == pytest.approx(appeal * alone)


def plain_precision(known, name, group):
    hits = hits_of(known, name)
    count = len(hits & group)
    fails = count < max(2, FITTED.min_precision * len(hits)) or count < len(hits) == 10
    return count, 0 if fails else count / len(hits)


def plain_label(known, group, labels, barred=(), is_topic=True):
    worth = {-1: 1e-9}
    for name, stems in enumerate(map(set, known.stems)):
        others = [(set(known.stems[label]), known.exact[label]) for label in labels if label >= 0]
        count, precision = plain_precision(known, name, group)
        strength = precision * float(known.label_appeal[name])
        is_kin = any(stems <= other or (exact and other <= stems) for other, exact in others)
        if strength >= naming.MIN_STRENGTH and not is_kin and name not in barred:
            power = FITTED.exact_cover_power * (is_topic and known.exact[name])
            worth[name] = strength * count**FITTED.label_cover_power * (count / len(group)) ** power
    return max(worth, key=worth.get)


def plain_phrase(known, group, earlier, used):
    worth = {-1: 1e-9}
    for name, sense in enumerate(known.senses):
        count, precision = plain_precision(known, name, group)
        appeal = precision * float(known.appeal[name])
        gain = len((hits_of(known, name) & group).difference(*(hits_of(known, n) for n in earlier)))
        is_new = not any(known.words[name] & known.words[other] for other in earlier)
        adds = gain or (is_new and 2 * count >= len(group))
        if sense not in used and appeal >= naming.MIN_PHRASE_STRENGTH and adds:
            news = is_new * naming.NEW_WORDS_WORTH * count
            worth[name] = (gain + news) * appeal**FITTED.phrase_appeal_power
    return max(worth, key=worth.get)


def random_groups(seed):
    known = found_names(*random_window(seed))
    group_of = np.random.default_rng(seed).choice(np.int32([-1, 0, 0, 0, 1, 1]), 10)
    groups = [set(np.flatnonzero(group_of == group).tolist()) for group in (0, 1)]
    return (
        known,
        group_of,
        groups,
        naming.name_groups(known, group_of, np.int32([-1, -1]), 3, FITTED),
    )


@given(seeds)
def test_naming_takes_the_worthiest_unused_name_in_turn(seed):
    known, _, groups, found = random_groups(seed)
    chosen = []
    for group in groups:
        chosen.append([plain_label(known, group, [own[0] for own in chosen])])
    for _ in range(2):
        for group, own in zip(groups, chosen, strict=True):
            used = {known.senses[name] for names in chosen for name in names if name >= 0}
            own.append(-1 if own[-1] < 0 else plain_phrase(known, group, own, used))
    assert found.chosen.tolist() == chosen
    for holds, own in zip(found.holds.T, chosen, strict=True):
        assert set(np.flatnonzero(holds)) == set().union(
            *(hits_of(known, n) for n in own if n >= 0)
        )


@given(seeds)
def test_members_are_trimmed_rejoined_and_labelled_when_loose(seed):
    known, group_of, groups, named = random_groups(seed)
    likeness = np.random.default_rng(seed).integers(4, size=(2, 10)).astype(np.float32) / 8
    pulled = likeness + 0.25 * named.holds.T
    closest = np.where(pulled.max(axis=0) > 0.2, pulled.argmax(axis=0), -1)
    assert members.closest_groups(likeness, named.holds, 0.25, 0.2).tolist() == closest.tolist()

    labels, expected = named.chosen[:, 0].copy(), np.full(10, -1, np.int32)
    holders = [hits_of(known, label) if label >= 0 else set() for label in labels]
    for number, (group, label) in enumerate(zip(groups, labels, strict=True)):
        close = likeness[number] + named.holds[:, number]
        for has, quota in (set(np.flatnonzero(named.holds[:, number])), 0.5), (holders[number], 1):
            room = 0 if label < 0 or known.exact[label] else int(len(group & has) * quota + 0.5)
            lacking = list(group - has)
            group = group - {hit for hit in lacking if sum(close[lacking] >= close[hit]) > room}
        expected[list(group)] = number
    group_of = members.trimmed(known, named, group_of, likeness, (0.5, 1.0))
    assert group_of.tolist() == expected.tolist()

    for hit in np.flatnonzero(expected < 0):
        choices = [number for number in (0, 1) if hit in holders[number]]
        expected[hit] = max(choices, key=likeness[:, hit].__getitem__, default=-1)
    group_of = members.rejoined(known, labels, group_of, likeness)
    assert group_of.tolist() == expected.tolist()

    all_labels, barred = [*labels.tolist(), -1], set()
    for number in [number for number, label in enumerate(all_labels) if label < 0]:
        loose = set(np.flatnonzero(expected < 0).tolist())
        for name, appeal in enumerate(known.label_appeal):
            count = len(hits_of(known, name) & loose)
            least = FITTED.min_tiny_strength if count <= 2 else members.MIN_LOOSE_STRENGTH
            barred |= {name} if float(appeal) * count < least * len(hits_of(known, name)) else set()
        all_labels[number] = label = plain_label(known, loose, all_labels, barred, is_topic=False)
        if label < 0:
            break
        expected[list(hits_of(known, label) & loose)] = number
    labels = np.append(labels, np.int32(-1))
    members.label_loose_hits(known, group_of, labels, 2, FITTED)
    assert (labels.tolist(), group_of.tolist()) == (all_labels, expected.tolist())
