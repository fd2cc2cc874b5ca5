"""The default algorithm: find topics among the hits, name them, then fit the hits to the names."""

from typing import NamedTuple

import numpy as np

from clustercar.compiled import kernel
from clustercar.text.tags import ARTICLE
from clustercar.text.tokens import Floats, Indices, Integers, Mask
from clustercar.text.words import PREFERRED, UNLISTED, UNSPACED
from clustercar.topics import neighbours, terms
from clustercar.topics.candidates import Candidates, candidates, least_hits
from clustercar.topics.constants import FITTED, Constants
from clustercar.topics.exactness import are_goods, are_prose, exact_stems
from clustercar.topics.groups import Group
from clustercar.topics.labels import Labeller, second_spelling
from clustercar.topics.linkage import average_link
from clustercar.topics.members import (
    Quotas,
    closest_groups,
    label_loose_hits,
    rejoined,
    trimmed,
)
from clustercar.topics.naming import Names, mark_kin, name_groups, names
from clustercar.topics.neighbours import HitProfiles, group_likeness, product
from clustercar.topics.roles import Roles, roles_in
from clustercar.topics.window import Window

TINY_SIZE, TINY_SHARE = 4, 0.04  # in hits, and of the window
# Groups form around this many phrases, however many are shown.
FORMING_PHRASES = 3
SPARE_GROUPS = 10  # some topics find no name, or lose their hits to others
MANY_GOODS = 50
MAX_RELABELLINGS = 3
# In prose, one common word that this share of a large window holds tells a reader nothing.
BROAD_SHARE, MIN_BROAD_HITS = 0.5, 20


class Limits(NamedTuple):
    max_groups: int
    min_group_size: int
    max_phrases: int
    exact_labels: bool = False


class Wording(NamedTuple):
    """What the hits say, and which of it could be shown."""

    window: Window
    roles: Roles
    phrases: Candidates
    labeller: Labeller


def wording_of(window: Window, labeller: Labeller, max_label_words: int) -> Wording:
    roles = roles_in(window)
    phrases = candidates(window, roles, labeller, max_label_words, least_hits(window.size))
    return Wording(window, roles, phrases, labeller)


def default_groups(
    wording: Wording, embeddings: Floats | None, limits: Limits, constants: Constants = FITTED
) -> list[Group]:
    """Groups, largest first. No hit is in two, and each lists its hits in their given order."""
    window, roles, phrases, labeller = wording
    is_goods = limits.exact_labels or are_goods(roles)
    known = known_names(phrases, roles, is_goods, constants)
    # Two of many offers share all kinds of things by chance.
    least = max(least_hits(window.size), 3 if is_goods and window.size >= MANY_GOODS else 2)
    limits = limits._replace(min_group_size=max(limits.min_group_size, least))
    anchors = neighbours.choose_anchors(window.size)
    profiles = _profiles(window, roles, anchors, embeddings, constants)
    topic_of, likeness = _formed(known, profiles, anchors, limits.max_groups, constants)

    quoted: dict[int, str] = {}

    def shown(name: int) -> str:
        if name not in quoted:
            quoted[name] = labeller.shown(phrases.places.item(name), phrases.lengths.item(name))
        return quoted[name]

    quotas = _quotas(roles, embeddings is not None, constants)
    for _ in range(MAX_RELABELLINGS):
        group_of, labels = _labelled(known, topic_of, likeness, quotas, limits, constants)
        if (twin := second_spelling(list(map(shown, labels.tolist())))) is None:
            break
        banned = np.zeros(len(known.appeal), np.bool_)
        mark_kin(known, labels.item(twin), banned)
        known = known._replace(label_appeal=known.label_appeal * ~banned)
    if not len(labels):
        return []

    likeness = group_likeness(profiles, group_of, len(labels))
    group_of = rejoined(known, labels, group_of, likeness)
    closeness = likeness[group_of, np.arange(window.size)].clip(0, 0.999)
    sums = np.bincount(group_of + 1, closeness)[1:].tolist()
    members: list[list[int]] = [[] for _ in range(len(labels) + 1)]
    for hit, group in enumerate(group_of.tolist()):
        members[group].append(hit)
    chosen = name_groups(known, group_of, labels, limits.max_phrases, constants).chosen.tolist()
    groups = []
    for own, hits, total in zip(chosen, members, sums, strict=False):
        said = tuple([shown(name) for name in own if name >= 0])
        groups.append(Group(said[0], said, round(len(hits) + total / len(hits), 3), tuple(hits)))
    return sorted(groups, key=lambda group: -group.score)


def known_names(phrases: Candidates, roles: Roles, all_exact: bool, constants: Constants) -> Names:
    """Each candidate with its hits and its appeal as a label."""
    holders = terms.postings(roles.stems, roles.hits, (roles.tags < ARTICLE).astype(np.float32))
    is_prose = are_prose(roles)
    exact = np.ones(len(roles.stems), np.bool_) if all_exact else exact_stems(roles, is_prose)
    known = names(phrases, roles, holders, exact, constants.longer_label_appeal)
    if is_prose:
        most = max(MIN_BROAD_HITS, BROAD_SHARE * (roles.hits.item(-1) + 1))
        is_common = roles.flags[phrases.places] & (UNLISTED | PREFERRED) == 0
        known.label_appeal[is_common & (phrases.lengths == 1) & (phrases.hit_counts > most)] = 0
    return known


def _quotas(roles: Roles, has_embeddings: bool, constants: Constants) -> Quotas:
    leeway = constants.embedding_leeway if has_embeddings else 1.0
    is_unspaced = 2 * np.count_nonzero(roles.flags & UNSPACED) > len(roles.flags)
    return (
        constants.unnamed_per_named * max(leeway, constants.ideograph_leeway * is_unspaced),
        constants.unlabelled_per_labelled * leeway,
    )


def _labelled(
    known: Names,
    topic_of: Integers,
    likeness: Floats,
    quotas: Quotas,
    limits: Limits,
    constants: Constants,
) -> tuple[Integers, Integers]:
    """Each hit's group or -1, and each group's label. The groups are numbered by falling size."""
    count = len(likeness)
    labels, group_of = _unlabelled(limits.max_groups + SPARE_GROUPS), topic_of.copy()
    if count:
        naming = name_groups(known, topic_of, labels[:count], FORMING_PHRASES, constants)
        labels[:count] = own = naming.chosen[:, 0].copy()
        group_of = trimmed(known, naming, topic_of, likeness, quotas)
        group_of = rejoined(known, own, group_of, likeness)
        sizes = np.bincount(group_of + 1, minlength=count + 1)[1:]
        dropped = (sizes < 2) | _are_chance(sizes, naming.strength, len(group_of), constants)
        labels[np.flatnonzero(dropped)] = -1
        group_of[labels[group_of] < 0] = -1
    label_loose_hits(known, group_of, labels, _tiny_size(len(group_of)), constants)
    ranked, count = largest(group_of, limits.max_groups, limits.min_group_size)
    kept = _unlabelled(count + 1)
    kept[ranked] = labels[group_of]
    return ranked, kept[:count]


def _profiles(
    window: Window, roles: Roles, anchors: Integers, embeddings: Floats | None, constants: Constants
) -> HitProfiles:
    found = terms.weighted_terms(window.tokens, roles, constants)
    vectors = terms.unit_vectors(found, window.size, constants.repeat_power)
    direct = neighbours.cosines(vectors, anchors, window.size)
    if embeddings is not None:
        direct = neighbours.with_embeddings(direct, anchors, embeddings, constants)
    profiles = neighbours.profiles(direct, anchors, constants)
    # Copies of a hit must fare alike, or the groups would depend on which of them came first.
    copies = np.flatnonzero(window.originals != np.arange(window.size))
    if embeddings is not None:
        copies = copies[(embeddings[copies] == embeddings[window.originals[copies]]).all(axis=1)]
    if len(copies):
        profiles.mixes[copies] = profiles.mixes[window.originals[copies]]
        profiles.echoes[:, copies] = profiles.echoes[:, window.originals[copies]]
    return profiles


def _formed(
    known: Names, profiles: HitProfiles, anchors: Integers, max_groups: int, constants: Constants
) -> tuple[Integers, Floats]:
    """Each hit's group or -1, and group by hit, its mean likeness with the group's topic."""
    size = len(profiles.mixes)
    topic_of = _topics(profiles, anchors, constants.min_likeness)
    group_of, count = largest(topic_of, max_groups + SPARE_GROUPS, 2)
    if size > len(anchors) and count:
        no_pull = np.zeros((size, count), np.bool_)
        likeness = group_likeness(profiles, group_of, count)
        group_of = closest_groups(likeness, no_pull, 0.0, constants.min_closeness)
    group_of, count = largest(_nameable(known, group_of, count, constants), max_groups, 2)
    likeness = group_likeness(profiles, group_of, count)
    if count:
        holds = name_groups(known, group_of, _unlabelled(count), FORMING_PHRASES, constants).holds
        group_of = closest_groups(likeness, holds, constants.name_pull, constants.min_closeness)
    return group_of, likeness


def _unlabelled(count: int) -> Integers:
    return np.full(count, -1, np.int32)


def _topics(profiles: HitProfiles, anchors: Integers, min_likeness: float) -> Integers:
    """A topic for each anchor, and -1 for the other hits."""
    mixes, echoes = profiles
    if len(anchors) < len(mixes):
        mixes, echoes = mixes.take(anchors, 0), echoes.take(anchors, 1)
    likeness = product(mixes, echoes)
    # Where all hits are alike, only what is more alike than the mean makes a topic.
    threshold = max(min_likeness, min(float(likeness.sum()) / likeness.size, 0.99))
    topic_of = np.full(len(profiles.mixes), -1, np.int32)
    topic_of[anchors] = average_link(likeness, threshold)
    return topic_of


@kernel
def largest(group_of: Integers, most: int, least_size: int) -> tuple[Integers, int]:
    """Keep the `most` largest groups, numbered from 0 by falling size."""
    # The last entry of each stands for -1, which is no group.
    sizes = np.zeros(group_of.max() + 2, np.int64)
    numbers = np.full(len(sizes), -1, np.int32)
    for group in group_of:
        sizes[group] += group >= 0
    count = 0
    while count < most and sizes.max() >= least_size:
        group = sizes.argmax()
        numbers[group], sizes[group] = count, 0
        count += 1
    return numbers[group_of], count


def _nameable(known: Names, group_of: Integers, count: int, constants: Constants) -> Integers:
    """Dissolve the groups that find no label, and the tiny ones that a chance word has made."""
    strength = name_groups(known, group_of, _unlabelled(count), 1, constants).strength
    sizes = np.bincount(group_of + 1, minlength=count + 1)[1:]
    kept = ~_are_chance(sizes, strength, len(group_of), constants)
    return np.where(np.append(kept, False)[group_of], group_of, -1)


def _are_chance(sizes: Indices, strength: Floats, window_size: int, constants: Constants) -> Mask:
    return strength <= (sizes <= _tiny_size(window_size)) * constants.min_tiny_strength


def _tiny_size(window_size: int) -> int:
    return min(TINY_SIZE, int(TINY_SHARE * window_size))
