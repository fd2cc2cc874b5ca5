"""Which words make a label exact: its group then holds only hits that have all of its words.

A page on jaguars may be about the "Big Cat" without saying so. A camera that does not say "Kodak"
is no Kodak.
"""

import numpy as np

from clustercar.compiled import kernel
from clustercar.text.tags import ARTICLE, END, NOUN
from clustercar.text.tokens import Mask
from clustercar.text.words import CAPITAL, CODE, MODIFIER, UNLISTED
from clustercar.topics.roles import Roles

GOODS_CODE_SHARE = 0.4  # Where this share of the titles have a code, the hits are goods.
MAX_TITLE_WORDS = 10  # Hits with more words on average are prose. Stop words do not count.
NAME_SHARE = 0.8  # of a word's uses, that must look like a name's
TITLE_CASE_SHARE = 0.6  # With more capitals than this, they show no name.


def are_goods(roles: Roles) -> bool:
    coded = roles.hits[roles.in_title & (roles.flags & CODE > 0) & (roles.tags == NOUN)]
    return bool(np.count_nonzero(np.bincount(coded)) >= GOODS_CODE_SHARE * (roles.hits[-1] + 1))


def are_prose(roles: Roles) -> bool:
    return bool(np.count_nonzero(roles.tags < ARTICLE) > MAX_TITLE_WORDS * (roles.hits[-1] + 1))


@kernel
def exact_stems(roles: Roles, is_prose: bool) -> Mask:
    """Codes and amounts, and names. In prose, only a name that opens titles, as a brand does."""
    stems, flags = roles.stems, roles.flags
    uses, in_titles, opening, capitals = np.zeros((4, stems.max() + 1), np.int32)
    seen = np.zeros(len(uses), flags.dtype)
    word_count = capital_count = 0
    for at, stem in enumerate(stems):
        if roles.tags[at] < ARTICLE:
            uses[stem] += 1
            in_titles[stem] += roles.in_title[at]
            opens = roles.tags[at - 1] == END and roles.tags[at + 1] != END
            opening[stem] += (
                opens and roles.in_title[at] and flags[at] & (MODIFIER | CAPITAL) != MODIFIER
            )
            capitals[stem] += flags[at] & CAPITAL > 0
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
    return exact
