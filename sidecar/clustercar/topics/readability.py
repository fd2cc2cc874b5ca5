"""How well a span of tokens reads as a label."""

from clustercar.compiled import inner_kernel
from clustercar.text.tags import (
    ADJECTIVE,
    ARTICLE,
    BREAK,
    GERUND,
    LINK,
    NOUN,
    NUMBER,
    PARTICIPLE,
    PREPOSITION,
    STOP,
)
from clustercar.text.words import (
    ABBREVIATION,
    AMOUNT,
    BRIEF,
    CAPITAL,
    CODE,
    DESIGNATOR,
    GENERIC,
    JOINED,
    MODIFIER,
    SHORT,
    UNIT,
    UNLISTED,
    UNSPACED,
)
from clustercar.topics.roles import Roles


@inner_kernel
def readability(roles: Roles, start: int, end: int, max_words: int) -> float:
    """0 unless the span is a noun phrase, or two with a link between; 1 for a whole, plain one."""
    tags, flags, asked = roles.tags, roles.flags, roles.asked
    first, last = tags[start], tags[end - 1]
    if first > NUMBER or flags[start] & JOINED or flags[end] & JOINED:
        return 0.0
    if last != NOUN and not (last == NUMBER and end - start > 1 and tags[end - 2] == NOUN):
        return 0.0
    if _is_jumbled(roles, start, end) or _is_cut(roles, start, end):
        return 0.0
    words, links, reads, tells = 0.0, 0, 1.0, False
    for at in range(start, end):
        if tags[at] <= NUMBER:
            words += 0.5 if flags[at] & UNSPACED else 1.0
            tells |= roles.telling[at]
            if flags[at] & GENERIC and not asked[at]:
                reads *= 0.75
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
    follows_goods = asked[last - 1] or flags[last - 1] & (CODE | UNLISTED) or end - start > 2
    if flags[last] & MODIFIER and (follows_goods or asked[last]):
        return True
    for at in range(start + 1, end):
        if roles.stems[at] == roles.stems[at - 1] and not flags[at] & (CAPITAL | UNSPACED | JOINED):
            return True
        if roles.tags[at] != NOUN:
            continue
        if flags[at] & JOINED:
            # A unit is joined to its number, and the two may only open the phrase.
            if flags[at] & AMOUNT and at > start + 1:
                return True
        elif flags[at] & AMOUNT or flags[at] & flags[at - 1] & CODE:
            return True
    if not flags[start] & AMOUNT or flags[last] & JOINED or asked[last]:
        return False
    # An amount describes the noun that ends its phrase, which "256GB Product Red" does not.
    return bool(roles.tags[end] <= NUMBER or flags[last] & (GENERIC | CODE))


@inner_kernel
def _is_cut(roles: Roles, start: int, end: int) -> bool:
    """Whether either end is the scrap of a code, of a name or of an unspaced word."""
    tags, flags, asked, last = roles.tags, roles.flags, roles.asked, end - 1
    before = start - 1
    if flags[last] & UNSPACED or flags[start] & UNSPACED:
        # A dictionary leaves the words that it lacks in single characters.
        if flags[start] & SHORT and tags[before] < ARTICLE and not asked[before]:
            is_bound = flags[before] & (SHORT | CODE)
            return bool(is_bound or last == start or not flags[start + 1] & SHORT)
        return bool(flags[start] & flags[last] & flags[end] & SHORT and tags[end] == NOUN)
    if flags[start] & DESIGNATOR and flags[before] & CODE and last > start:
        return bool(tags[start + 1] != NUMBER)  # "Series Kettle" of "K2 Series Kettle"
    if asked[last]:
        return False
    if flags[last] & DESIGNATOR and flags[end] & (CODE | SHORT):
        return True  # "Zenta Series" of "Zenta Series 4"
    if flags[last] & (ABBREVIATION | UNIT) == ABBREVIATION and tags[end] == NOUN:
        return True
    if flags[last] & SHORT and _is_stray_letter(roles, last):
        return True
    if flags[last] & SHORT and last > start and not asked[last - 1]:
        # "James M" of "James M. Cain", and "Fujifilm X" of "Fujifilm X T2"
        return bool(tags[end] < ARTICLE or (tags[end] == BREAK and flags[last] & CAPITAL > 0))
    # "Sony KD" of "Sony KD 55XF"
    is_scrap = flags[last] & (BRIEF | CAPITAL | UNIT) == BRIEF
    return bool(
        is_scrap and last > start and tags[end] < ARTICLE and flags[end] & (CODE | UNLISTED)
    )


@inner_kernel
def _is_stray_letter(roles: Roles, at: int) -> bool:
    """One that starts a code or a broken word, or is the unit in "5 zoom x". Not "C 500 mg"."""
    tags, flags = roles.tags, roles.flags
    if at > 1 and flags[at] & UNIT and tags[at - 1] == NOUN and tags[at - 2] == NUMBER:
        return True
    if tags[at + 1] == NUMBER:
        return not flags[at + 2] & UNIT
    is_scrap = flags[at + 1] & (UNLISTED | CAPITAL) == UNLISTED or (
        flags[at + 1] & (CODE | AMOUNT) == CODE
    )
    return bool(is_scrap and not roles.asked[at + 1])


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
    second = flags[start + 1]
    is_paired = second & JOINED or second & (SHORT | UNSPACED) == SHORT | UNSPACED
    is_letter = flags[start] & SHORT and not is_paired
    if not asked[start] and (tags[start] == NUMBER or is_letter):
        whole *= 0.6
    if open_right and flags[end] & SHORT and flags[end] & UNSPACED:
        whole *= 0.7  # One ideograph is mostly the end of the word before it.
    return whole
