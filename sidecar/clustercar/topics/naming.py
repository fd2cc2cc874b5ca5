"""The few phrases that are true of most of a group's hits, and of few others."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clustercar.compiled import inner_kernel, kernel, lean_kernel
from clustercar.text.tags import ARTICLE, NOUN, NUMBER
from clustercar.text.tokens import Floats, Integers, Mask, numbered
from clustercar.text.words import AMOUNT, JOINED, PREFERRED
from clustercar.topics.candidates import Candidates
from clustercar.topics.constants import Constants
from clustercar.topics.roles import Roles
from clustercar.topics.terms import TermPostings

MAX_PHRASE_LENGTH = 16
MIN_STRENGTH = 0.25  # of a label: its appeal times its precision
MIN_PHRASE_STRENGTH = 0.05
PREFERRED_APPEAL = 1.5  # of the label of a set of synonyms
NEW_WORDS_WORTH = 0.1  # of a hit that is covered already, to a phrase that says something new


class Names(NamedTuple):
    """Name `n` is true of `hits[bounds[n]:bounds[n + 1]]`: they have all of its words.

    Its numbers stand there as they do in the name.
    """

    bounds: Integers
    hits: Integers
    appeal: Floats
    label_appeal: Floats  # as a group's first phrase
    words: NDArray[np.int64]  # a bit for each word, to tell quickly that two names share none
    senses: Integers  # "Cars" and "Jaguar Car" have one sense where the query is "jaguar"
    stems: Integers  # name by place: its words but the query's, then -1
    exact: Mask  # whether its group may hold only hits of which it is true


class Naming(NamedTuple):
    chosen: Integers  # group by rank: a name, or -1
    holds: Mask  # hit by group: whether one of the group's names is true of the hit
    strength: Floats  # for each group: its label's appeal times its precision


@kernel
def names(
    phrases: Candidates,
    roles: Roles,
    holders: TermPostings,
    exact_stems: Mask,
    longer_appeal: float,
) -> Names:
    """Find the hits of each phrase; `holders` has the hits of each stem."""
    stems, tags = roles.stems, roles.tags
    rarest = np.empty(len(phrases.places), np.int32)
    words, senses = np.zeros(len(rarest), np.int64), np.zeros(len(rarest), np.int64)
    own = np.full((len(rarest), MAX_PHRASE_LENGTH), -1, np.int32)
    exact = np.zeros(len(rarest), np.bool_)
    room = 0
    for name, place in enumerate(phrases.places):
        fewest, filled = len(stems), 0
        for at in range(place, place + phrases.lengths[name]):
            count = holders.bounds[stems[at] + 1] - holders.bounds[stems[at]]
            if tags[at] < ARTICLE and count < fewest:
                rarest[name], fewest = stems[at], count
            if tags[at] < ARTICLE and not roles.asked[at]:
                own[name, filled] = stems[at]
                filled += 1
                exact[name] |= exact_stems[stems[at]]
                words[name] |= 1 << stems[at] % 61
                # A sum of hashes, so that the order of the words does not matter.
                scattered = (stems[at] + 1) * 0x2545F4914F6CDD1D
                scattered = (scattered ^ scattered >> 29) * 0x2545F4914F6CDD1D
                senses[name] += scattered ^ scattered >> 32
        room += fewest
    bounds, hits = np.zeros(len(rarest) + 1, np.int32), np.empty(room, np.int32)
    appeal = phrases.quality.copy()
    firsts = np.full(roles.hits[-1] + 2, len(stems), np.int32)
    for at in range(len(stems) - 1, -1, -1):
        firsts[roles.hits[at]] = at
    for name, place in enumerate(phrases.places):
        start = end = bounds[name]
        for at in range(holders.bounds[rarest[name]], holders.bounds[rarest[name] + 1]):
            hits[end] = holders.hits[at]
            end += 1
        for at in range(place, place + phrases.lengths[name]):
            if tags[at] < ARTICLE and stems[at] != rarest[name]:
                others = holders.hits[holders.bounds[stems[at]] : holders.bounds[stems[at] + 1]]
                end = start + _keep_shared(hits[start:end], others)
        stop = place + phrases.lengths[name]
        for at in range(place, stop if stop > place + 1 else 0):
            if tags[at] == NUMBER or roles.flags[at] & AMOUNT:
                end = start + _keep_agreeing(hits[start:end], roles, firsts, at, place, stop)
        bounds[name + 1] = end
        if roles.flags[place] & PREFERRED and phrases.lengths[name] == 1:
            appeal[name] *= PREFERRED_APPEAL * longer_appeal
        elif phrases.lengths[name] > 1:
            # Words that are seldom written together are no real phrase.
            together = phrases.hit_counts[name] / max(end - start, phrases.hit_counts[name])
            appeal[name] *= longer_appeal * np.sqrt(together)
    return Names(
        bounds,
        hits[: bounds[-1]],
        appeal,
        appeal * phrases.standing,
        words,
        numbered(senses),
        own,
        exact,
    )


@inner_kernel
def _keep_shared(hits: Integers, others: Integers) -> int:
    """Move the hits that are among `others` to the front, and count them. Both are sorted."""
    count = low = 0
    for hit in hits:
        high = len(others)
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if others[middle] < hit else (low, middle)
        if low < len(others) and others[low] == hit:
            hits[count] = hit
            count += 1
    return count


@inner_kernel
def _keep_agreeing(
    hits: Integers, roles: Roles, firsts: Integers, number: int, place: int, stop: int
) -> int:
    """The same for the hits that mean by a number or an amount what the phrase around it means.

    A number must stand beside its unit, or else the word before it. The word after an amount must
    not belong to another amount, as "RAM" does in "16 GB SSD 8 GB RAM".
    """
    stems, flags = roles.stems, roles.flags
    is_number, goes_on = roles.tags[number] == NUMBER, number + 1 < stop
    if not is_number and not (goes_on and roles.tags[number + 1] == NOUN):
        return len(hits)
    leads = not is_number or number == place or (goes_on and flags[number + 1] & JOINED > 0)
    left = number if leads else number - 1
    count = 0
    for hit in hits:
        agrees = False
        for at in range(firsts[hit], firsts[hit + 1]):
            if stems[at] != stems[left + 1]:
                continue
            if stems[at - 1] == stems[left]:
                is_unit = not is_number and flags[left] & JOINED > 0
                agrees |= not is_unit or stems[at - 2] == stems[left - 1]
            else:
                agrees |= not is_number and not flags[at - 1] & AMOUNT
        hits[count] = hit
        count += agrees
    return count


@kernel
def name_groups(
    known: Names, group_of: Integers, labels: Integers, most: int, constants: Constants
) -> Naming:
    """Groups choose in their order, each the best name for the hits that its others leave out.

    `labels` has the name that each group has already, or -1. No sense is used twice, no label is
    part of another, and a name that is true of every hit sets no group apart.
    """
    group_count = len(labels)
    # The last row stands for -1, which is no group.
    inside = np.zeros((group_count + 1, len(known.appeal)), np.int32)
    for name in range(len(known.appeal)):
        for at in range(known.bounds[name], known.bounds[name + 1]):
            inside[group_of[known.hits[at]], name] += 1
    sizes = np.zeros(group_count + 1, np.int64)
    for group in group_of:
        sizes[group] += 1
    chosen = np.full((group_count, most), -1, np.int32)
    holds = np.zeros((len(group_of), group_count), np.bool_)
    strength = np.zeros(group_count, np.float32)
    used, taken = np.zeros(len(known.appeal), np.bool_), np.zeros(len(known.appeal), np.bool_)
    said = np.zeros(group_count, np.int64)
    for label in labels:
        if label >= 0:
            mark_kin(known, label, taken)
    # Every group has its label before any takes a second phrase.
    for rank in range(most):
        for group in range(group_count):
            if rank and chosen[group, rank - 1] < 0:
                continue
            name, size = labels[group], sizes[group]
            if rank:
                name = _best_phrase(
                    known, inside[group], group_of, group, size, holds, used, said[group], constants
                )
            elif name < 0:
                name = best_label(known, inside[group], size, len(group_of), taken, constants)
            if name >= 0:
                chosen[group, rank], used[known.senses[name]] = name, True
                hits = known.hits[known.bounds[name] : known.bounds[name + 1]]
                for hit in hits:
                    holds[hit, group] = True
                said[group] |= known.words[name]
                if rank == 0:
                    mark_kin(known, name, taken)
                    strength[group] = known.label_appeal[name] * inside[group, name] / len(hits)
    return Naming(chosen, holds, strength)


@lean_kernel
def mark_kin(known: Names, label: int, marks: Mask) -> None:
    """Mark the names with no word that `label` lacks, and if it is exact, those with all it has."""
    for name, words in enumerate(known.words):
        both = words & known.words[label]
        if (both == words) | (both == known.words[label]):
            one, other = known.stems[name], known.stems[label]
            marks[name] |= _is_within(one, other) or (known.exact[label] and _is_within(other, one))


@inner_kernel
def _is_within(part: Integers, whole: Integers) -> bool:
    for stem in part:
        if stem < 0:
            break
        found = False
        for other in whole:
            found |= other == stem
        if not found:
            return False
    return True


@inner_kernel
def _precision(known: Names, name: int, count: int, window_size: int, least: float) -> float:
    """The share of a name's hits that are these `count`, or 0 where it could not name them."""
    total = known.bounds[name + 1] - known.bounds[name]
    if count < 2 or count < least * total or count < total == window_size:
        return 0.0
    return float(count / total)


@inner_kernel
def best_label(
    known: Names, inside: Integers, size: int, window_size: int, taken: Mask, constants: Constants
) -> int:
    """For a group of `size` hits (0: any number), of which `inside[n]` hold name `n`; or -1."""
    best, best_worth = -1, 0.0
    for name, count in enumerate(inside):
        if count < 2 or taken[name]:
            continue
        worth = (
            _precision(known, name, count, window_size, constants.min_precision)
            * known.label_appeal[name]
        )
        if worth < MIN_STRENGTH:
            continue
        worth *= count**constants.label_cover_power
        if known.exact[name] and size:
            worth *= (count / size) ** constants.exact_cover_power
        if worth > best_worth:
            best, best_worth = name, worth
    return best


@inner_kernel
def _best_phrase(
    known: Names,
    inside: Integers,
    group_of: Integers,
    group: int,
    size: int,
    holds: Mask,
    used: Mask,
    said: int,
    constants: Constants,
) -> int:
    best, best_worth = -1, 0.0
    least_news = NEW_WORDS_WORTH * size / 2
    for name, count in enumerate(inside):
        if count < 2 or used[known.senses[name]]:
            continue
        appeal = (
            _precision(known, name, count, len(group_of), constants.min_precision)
            * known.appeal[name]
        )
        if appeal < MIN_PHRASE_STRENGTH:
            continue
        gain = 0
        for at in range(known.bounds[name], known.bounds[name + 1]):
            gain += (group_of[known.hits[at]] == group) & (not holds[known.hits[at], group])
        news = 0.0 if said & known.words[name] else NEW_WORDS_WORTH * count
        if gain or news >= least_news:
            worth = (gain + news) * appeal**constants.phrase_appeal_power
            if worth > best_worth:
                best, best_worth = name, worth
    return best
