"""Whether a phrase that reads well says enough to be a group's label, by how the hits use it."""

from clustercar.compiled import inner_kernel
from clustercar.text.tags import (
    ARTICLE,
    BREAK,
    END,
    GERUND,
    LINK,
    NOUN,
    NUMBER,
    PREPOSITION,
    SUBJECT,
)
from clustercar.text.tokens import Integers
from clustercar.text.words import (
    AMOUNT,
    BRIEF,
    CAPITAL,
    CODE,
    DESIGNATOR,
    EVERYDAY,
    GENERIC,
    MODIFIER,
    PREFERRED,
    SHORT,
    UNLISTED,
    UNSPACED,
)
from clustercar.topics.roles import Roles

SCRAP = 0.25
MOSTLY = 0.75  # of a phrase's uses
MODELS = 12  # A neighbour that half of the uses have is sought among this many.
SUBJECT_SHARE = 0.5  # In prose, a common word is a subject if titles have this share of its uses.
# A word's support is the titles that have it, and this much for each other hit that does.
UNTITLED_SUPPORT = 0.5
# In prose, an everyday word needs this much support, or this share of the window. Others need half.
AMPLE_SUPPORT, AMPLE_SUPPORT_SHARE = 4, 0.05
FEW_HITS = 50  # The further a window is below this, the less its titles tell against a word.
MANY_TITLES = 15  # A name that so many have is their subject, whatever follows it.


@inner_kernel
def standing(roles: Roles, places: Integers, length: int, hit_count: int, is_prose: bool) -> float:
    """From 0 to 1, for the phrase that starts at each of `places`."""
    flags = roles.flags[places[0]]
    if flags & PREFERRED:
        return 1.0
    if flags & UNSPACED:
        if _is_glued(roles, places, 0, -1) or _is_glued(roles, places, length - 1, length):
            return SCRAP / 2
        return 2 * SCRAP if length == 1 and flags & SHORT else 1.0
    if is_prose and _is_one_quotation(roles, places, length):
        return SCRAP
    if length > 1:
        return 1.0
    if flags & CODE:
        return 1.0 if flags & AMOUNT and not is_prose else SCRAP
    return _in_prose(roles, places, hit_count) if is_prose else _in_titles(roles, places)


@inner_kernel
def _is_glued(roles: Roles, places: Integers, edge: int, beyond: int) -> bool:
    """Whether a lone ideograph at one edge has the same neighbour in half of its uses.

    The two are then one word that the dictionary lacks. The offsets count from each place.
    """
    if not roles.flags[places[0] + edge] & SHORT or roles.asked[places[0] + edge]:
        return False
    for at in places[:MODELS]:
        if roles.tags[at + beyond] < ARTICLE and roles.flags[at + beyond] & UNSPACED:
            same = 0
            for other in places:
                same += roles.stems[other + beyond] == roles.stems[at + beyond]
            if same > 1 and 2 * same >= len(places):
                return True
    return False


@inner_kernel
def _is_one_quotation(roles: Roles, places: Integers, length: int) -> bool:
    """In no title, and mostly between the same two words: the hits only copy one sentence.

    A term is spared, which unlike a piece of a sentence has no stop word and no generic one.
    """
    stems, tags, model = roles.stems, roles.tags, places[len(places) // 2]
    is_term = True
    for at in range(model, model + length):
        is_term &= tags[at] < ARTICLE and not roles.flags[at] & GENERIC
    # A field of its own may be a category.
    if is_term or (tags[model - 1] == END and tags[model + length] == END):
        return False
    copies = 0
    for at in places:
        if roles.in_title[at] and not roles.furniture[at]:
            return False
        copies += stems[at - 1] == stems[model - 1] and stems[at + length] == stems[model + length]
    return copies >= MOSTLY * len(places)


@inner_kernel
def _in_titles(roles: Roles, places: Integers) -> float:
    """Of one word in short texts. A brand or a kind opens or closes them."""
    tags, flags = roles.tags, roles.flags[places[0]]
    opening = closing = coded = capitals = verbal = 0
    for at in places:
        opening += tags[at - 1] == END
        closing += tags[at + 1] > NUMBER or roles.asked[at + 1]
        coded += roles.flags[at + 1 + (tags[at + 1] == BREAK)] & CODE > 0
        capitals += roles.flags[at] & CAPITAL > 0
        verbal += tags[at - 1] == SUBJECT or tags[at + 1] == SUBJECT or tags[at + 1] == ARTICLE
    opens_codes = 2 * coded >= len(places)
    if flags & BRIEF and 2 * opening < len(places) and (opens_codes or not capitals):
        return SCRAP
    if flags & DESIGNATOR and opens_codes:
        return SCRAP
    if verbal >= MOSTLY * len(places) and not flags & UNLISTED:
        return SCRAP
    is_free = flags & (UNLISTED | CAPITAL) or 4 * (opening + closing) >= len(places)
    return (1.0 if is_free else 2 * SCRAP) * (0.7 if flags & MODIFIER else 1.0)


@inner_kernel
def _in_prose(roles: Roles, places: Integers, hit_count: int) -> float:
    """Of one word. It must be the subject of enough titles, unlike "comparison of"."""
    tags, flags = roles.tags, roles.flags[places[0]]
    titles = leaning = opening = capitals = continued = 0
    for at in places:
        is_titled = roles.in_title[at] and not roles.furniture[at]
        titles += is_titled
        leaning += is_titled and (LINK <= tags[at + 1] <= PREPOSITION or tags[at - 1] <= GERUND)
        opening += tags[at - 1] == END
        capitals += roles.flags[at] & CAPITAL > 0
        continued += (
            roles.flags[at + 1] & CAPITAL > 0 and tags[at + 1] == NOUN and not roles.asked[at + 1]
        )
    if flags & GENERIC or (flags & BRIEF and 2 * opening < len(places)):
        return SCRAP
    if titles >= MANY_TITLES and (flags & UNLISTED or 2 * capitals >= len(places)):
        return 1.0
    support = titles + UNTITLED_SUPPORT * max(hit_count - titles, 0)
    size = roles.hits[-1] + 1
    # "James" is of no use where it goes on with a surname.
    if continued >= MOSTLY * len(places):
        return SCRAP
    enough = min(AMPLE_SUPPORT, AMPLE_SUPPORT_SHARE * size)
    if support < enough:
        is_name = flags & UNLISTED and capitals >= MOSTLY * len(places)
        is_backed = is_name or (titles > 0 and 2 * support >= enough)
        return 1.0 if is_backed and not flags & EVERYDAY else SCRAP
    if flags & UNLISTED:
        return 1.0
    as_subject = (titles - leaning / 2) / len(places) / SUBJECT_SHARE
    return min(1.0, max(as_subject, 1 - size / FEW_HITS))
