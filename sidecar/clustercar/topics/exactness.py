"""Which words make a label exact: its group then holds only hits that have all of its words.

A page on jaguars may be about the "Big Cat" without saying so. A camera that does not say "Kodak"
is no Kodak.
"""

import numpy as np

from clustercar.compiled import inner_kernel, kernel
from clustercar.text.tags import ARTICLE, BREAK, END, NOUN
from clustercar.text.tokens import Integers, Mask
from clustercar.text.words import CAPITAL, CODE, MODIFIER, UNLISTED
from clustercar.topics.roles import Roles

GOODS_CODE_SHARE = 0.4  # Where this share of the titles have a code, the hits are goods.
MAX_TITLE_WORDS = 10  # Hits with more words on average are prose. Stop words do not count.
NAME_SHARE = 0.8  # of a word's uses, that must look like a name's
TITLE_CASE_SHARE = 0.6  # With more capitals than this, they show no name.
RAISED_SHARE, MIN_RAISED = 0.9, 2  # of a word's uses inside the sentences below the title
MAKER_SHARE = 0.3  # of a name's uses, that stand before a word of the query


def are_goods(roles: Roles) -> bool:
    coded = roles.hits[roles.in_title & (roles.flags & CODE > 0) & (roles.tags == NOUN)]
    return bool(np.count_nonzero(np.bincount(coded)) >= GOODS_CODE_SHARE * (roles.hits[-1] + 1))


def are_prose(roles: Roles) -> bool:
    return bool(np.count_nonzero(roles.tags < ARTICLE) > MAX_TITLE_WORDS * (roles.hits[-1] + 1))


@kernel
def exact_stems(roles: Roles, is_prose: bool) -> Mask:
    """Codes and amounts, and names. In prose, only a name that is used as a brand is."""
    stems, flags = roles.stems, roles.flags
    uses, in_titles, opening, capitals = np.zeros((4, stems.max() + 1), np.int32)
    inside, raised, leading, paired = np.zeros((4, len(uses)), np.int32)
    seen = np.zeros(len(uses), flags.dtype)
    word_count = capital_count = 0
    for at, stem in enumerate(stems):
        if roles.tags[at] < ARTICLE:
            uses[stem] += 1
            in_titles[stem] += roles.in_title[at]
            if roles.tags[at - 1] == END and roles.tags[at + 1] != END and roles.in_title[at]:
                opening[stem] += flags[at] & (MODIFIER | CAPITAL) != MODIFIER
            capitals[stem] += flags[at] & CAPITAL > 0
            is_inside = (roles.tags[at - 1] < BREAK) & (not roles.in_title[at])
            inside[stem] += is_inside
            raised[stem] += is_inside & (flags[at] & CAPITAL > 0)
            seen[stem] |= flags[at]
            word_count += 1
            capital_count += flags[at] & CAPITAL > 0
    capitals_tell = is_prose or capital_count <= TITLE_CASE_SHARE * word_count
    exact = np.zeros(len(uses), np.bool_)
    for stem, count in enumerate(uses):
        leads = opening[stem] >= NAME_SHARE * in_titles[stem] and 2 * in_titles[stem] >= count > 0
        is_name = seen[stem] & UNLISTED > 0 or (
            capitals_tell and capitals[stem] >= NAME_SHARE * count > 0
        )
        exact[stem] = seen[stem] & CODE > 0 or (leads and is_name if is_prose else leads or is_name)
        if exact[stem] or raised[stem] < max(MIN_RAISED, RAISED_SHARE * inside[stem]):
            raised[stem] = 0
    if is_prose:
        _mark_brands(roles, uses, raised, leading, paired, exact)
    return exact


@inner_kernel
def _mark_brands(
    roles: Roles, uses: Integers, raised: Integers, leading: Integers, paired: Integers, exact: Mask
) -> None:
    """Of the words that are `raised` inside sentences: a maker before the query, or "Red Orla".

    Other such words are mostly the people and places that a topic's pages need not all name.
    `leading` and `paired` are room for counts.
    """
    for at, stem in enumerate(roles.stems):
        if raised[stem] and roles.tags[at] < ARTICLE and roles.flags[at] & CAPITAL:
            leading[stem] += roles.asked[at + 1]
            paired[stem] += _opens_a_name(roles, at - 1) or _opens_a_name(roles, at)
    for stem, count in enumerate(uses):
        if raised[stem]:
            exact[stem] = leading[stem] >= MAKER_SHARE * count or paired[stem] >= NAME_SHARE * count


@inner_kernel
def _opens_a_name(roles: Roles, at: int) -> bool:
    """A common word with a capital, before another word with one."""
    if roles.tags[at] >= ARTICLE or roles.tags[at + 1] >= ARTICLE or roles.asked[at]:
        return False
    return bool(roles.flags[at] & (CAPITAL | UNLISTED) == CAPITAL and roles.flags[at + 1] & CAPITAL)
