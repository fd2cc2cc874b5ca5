"""What each token is to its hit and to the query, as far as the hits themselves show it."""

from typing import NamedTuple

import numpy as np

from clustercar.compiled import inner_kernel, kernel
from clustercar.text.tags import ADJECTIVE, ARTICLE, BREAK, DASH, END, LINK, NOUN, NUMBER
from clustercar.text.tokens import Bytes, Flags, Integers, Mask, numbered
from clustercar.text.words import AMOUNT, CAPITAL, GENERIC, JOINED, OPENER, SHORT, UNIT, UNSPACED
from clustercar.topics.window import Window

MAX_SIGNATURE_LENGTH = 6
MIN_STOCK_HITS = 3
MIN_STOCK_WORDS, MIN_STOCK_FIELD_WORDS = 2, 5  # A short field of its own may be a category.
# A generic word is a subject if this share of its uses are in titles, in this share of the hits.
SUBJECT_TITLE_SHARE, SUBJECT_HIT_SHARE = 0.65, 0.15


class Roles(NamedTuple):
    """One entry for each token of the hits."""

    stems: Integers
    tags: Bytes
    flags: Flags
    hits: Integers
    asked: Mask  # a word of the query
    telling: Mask  # able to set a group apart, and so to be a label
    in_title: Mask  # in the hit's first field
    furniture: Mask  # in a site's signature, or in a sentence that unlike hits repeat


def roles_in(window: Window) -> Roles:
    tokens, end = window.tokens, window.end
    stems, hits = tokens.stems[:end], tokens.texts[:end]
    tags = whole_names(stems, tokens.tags[:end], tokens.flags[:end])
    asked = window.in_query[stems] & (tags < ARTICLE)
    in_title, signed = layout(tags, hits, asked)
    furniture = signed | stock_sentences(stems, tags, hits, in_title, in_title & ~signed & ~asked)
    flags, telling = _meanings(stems, tags, tokens.flags[:end], hits, asked, in_title & ~signed)
    return Roles(stems, tags, flags, hits, asked, telling, in_title, furniture)


@kernel
def whole_names(stems: Integers, given: Bytes, flags: Flags) -> Bytes:
    """The tags, with "Over" of "Over Zenta" and "Red" of "Red & Orla" as parts of those names.

    They are where the last word is used more than once, and never without them.
    """
    tags = given.copy()
    for at in range(len(stems) - 1):
        if not flags[at] & OPENER or given[at + 1] != NOUN:
            continue
        reach = 2 if given[at] == LINK else 1
        first = at + 1 - reach
        if reach == 2 and (not at or given[first] in (NOUN, NUMBER) or given[first] >= ARTICLE):
            continue
        # In "How About Orla" the capitals are those of a title.
        is_in_title_case = ARTICLE <= given[at - 1] < BREAK and flags[at - 1] & CAPITAL > 0
        if tags[first] != given[first] or is_in_title_case:
            continue
        if _always_follows(stems, flags, at + 1, reach):
            for use in range(reach, len(stems)):
                if stems[use] == stems[at + 1]:
                    tags[use - reach] = NOUN if reach == 2 else ADJECTIVE
    return tags


@inner_kernel
def _always_follows(stems: Integers, flags: Flags, name: int, reach: int) -> bool:
    """Whether all uses of a word, two or more, follow the same `reach` words; one with capitals."""
    uses = 0
    for at, stem in enumerate(stems):
        if stem == stems[name]:
            if at < reach or stems[at - 1] != stems[name - 1]:
                return False
            if stems[at - reach] != stems[name - reach]:
                return False
            if reach == 1 and not flags[at] & flags[at - 1] & CAPITAL:
                return False
            uses += 1
    return uses > 1


@kernel
def layout(tags: Bytes, hits: Integers, asked: Mask) -> tuple[Mask, Mask]:
    """`in_title`, and the few words after a field's last dash or bar, where a site names itself.

    What holds a word of the query is no signature.
    """
    in_title, signed = np.ones(len(tags), np.bool_), np.zeros(len(tags), np.bool_)
    dash = -1
    for at, tag in enumerate(tags):
        if at and hits[at] == hits[at - 1]:
            in_title[at] = in_title[at - 1] and tags[at - 1] != END
        if tag == END and dash >= 0 and at - dash - 1 <= MAX_SIGNATURE_LENGTH:
            signed[dash + 1 : at] = True
        if tag >= DASH or asked[at]:
            dash = at if tag == DASH else -1
    return in_title, signed


@kernel
def stock_sentences(
    stems: Integers, tags: Bytes, hits: Integers, in_title: Mask, in_subject: Mask
) -> Mask:
    """Clauses below the title that recur, mostly under titles that share no word with the first."""
    starts, ends = np.empty(len(tags), np.int32), np.empty(len(tags), np.int32)
    keys, hit_starts = np.empty(len(tags), np.int64), np.empty(hits[-1] + 1, np.int32)
    count = start = key = 0
    for at, tag in enumerate(tags):
        if not at or hits[at] != hits[at - 1]:
            hit_starts[hits[at]] = at
        if tag < BREAK:
            key = (key ^ key >> 32 ^ stems[at]) * 0x2545F4914F6CDD1D + 1
            continue
        is_field = tag == END and tags[start - 1] == END
        starts[count], ends[count], keys[count] = start, at, key
        least = MIN_STOCK_FIELD_WORDS if is_field else MIN_STOCK_WORDS
        count += not in_title[at] and at - start >= least
        start, key = at + 1, 0
    clauses = numbered(keys[:count])
    first = np.full(count, -1, np.int32)
    alike, unlike = np.zeros(count, np.int32), np.zeros(count, np.int32)
    for number, clause in enumerate(clauses):
        own = hit_starts[hits[starts[number]]]
        if first[clause] < 0:
            first[clause] = own
        elif _share_a_word(stems, tags, in_subject, first[clause], own):
            alike[clause] += 1
        else:
            unlike[clause] += 1
    stock = np.zeros(len(tags), np.bool_)
    for number, clause in enumerate(clauses):
        if unlike[clause] > alike[clause] and 1 + alike[clause] + unlike[clause] >= MIN_STOCK_HITS:
            stock[starts[number] : ends[number]] = True
    return stock


@inner_kernel
def _share_a_word(stems: Integers, tags: Bytes, counted: Mask, one: int, other: int) -> bool:
    """Of the two fields that start there."""
    while tags[one] != END:
        at = other
        while tags[one] < NUMBER and counted[one] and tags[at] != END:
            if stems[at] == stems[one]:
                return True
            at += 1
        one += 1
    return False


@kernel
def _meanings(
    stems: Integers, tags: Bytes, given: Flags, hits: Integers, asked: Mask, in_subject: Mask
) -> tuple[Flags, Mask]:
    """The flags in context, and `telling`. A word that titles are about is not generic."""
    last = np.full(len(stems), -1, np.int32)
    holders, titles = np.zeros(len(stems), np.int32), np.zeros(len(stems), np.int32)
    for at, stem in enumerate(stems):
        if given[at] & GENERIC and last[stem] != hits[at]:
            last[stem] = hits[at]
            holders[stem] += 1
            titles[stem] += in_subject[at]
    flags, telling = given.copy(), np.zeros(len(stems), np.bool_)
    for at, stem in enumerate(stems):
        if tags[at] >= NUMBER or asked[at]:
            continue
        telling[at] = True
        if flags[at] & GENERIC:
            telling[at] = titles[stem] >= SUBJECT_TITLE_SHARE * holders[stem]
            if telling[at] and titles[stem] >= SUBJECT_HIT_SHARE * (hits[-1] + 1):
                flags[at] ^= GENERIC
        if flags[at] & UNIT and tags[at - 1] == NUMBER:
            flags[at] |= JOINED | AMOUNT
        elif flags[at] & (SHORT | UNSPACED) == SHORT:
            # "Vitamin C", "R Developer" and "K-20"
            is_code = tags[at + 1] == NUMBER and given[at + 1] & JOINED > 0
            telling[at] = asked[at - 1] or asked[at + 1] or is_code
    return flags, telling
