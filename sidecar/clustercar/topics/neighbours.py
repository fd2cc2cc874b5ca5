"""Hits compared through their neighbours, since two snippets on one topic may share no word.

A hit stands for the sum of the anchor hits, each weighted by its cosine with that hit. There are
at most MAX_ANCHORS of them, which keeps the cost linear in the window.
"""

from typing import NamedTuple

import numpy as np

from clustercar.compiled import kernel, vector_kernel
from clustercar.text.tokens import Floats, Integers
from clustercar.topics.constants import Constants
from clustercar.topics.embeddings import of_unit_length
from clustercar.topics.terms import TermPostings

MAX_ANCHORS = 200
MAX_EMBEDDING_SHARE = 0.95
TRUSTED_NEIGHBOUR = 3  # The cosine with it tells how tightly the embeddings cluster.


class HitProfiles(NamedTuple):
    """The likeness of hits `i` and `j` is the cosine `echoes[:, i] · mixes[j]`."""

    mixes: Floats  # hit by anchor: how much of that anchor the hit stands for
    echoes: Floats  # anchor by hit: the dot product of what the hit stands for with that anchor


def choose_anchors(size: int) -> Integers:
    """Every hit, or a fixed scatter of them; an even stride could fall in step with the order."""
    if size <= MAX_ANCHORS:
        return np.arange(size, dtype=np.int32)
    scatter = np.arange(size, dtype=np.uint64) ** 2 * np.uint64(0x9E3779B97F4A7C15)
    return np.sort(np.argsort(scatter)[:MAX_ANCHORS]).astype(np.int32)


@kernel
def cosines(vectors: TermPostings, anchors: Integers, size: int) -> Floats:
    """Hit by anchor."""
    column_of = np.full(size, -1, np.int32)
    for column, hit in enumerate(anchors):
        column_of[hit] = column
    found = np.zeros((size, len(anchors)), np.float32)
    columns, weights = np.empty(len(anchors), np.int32), np.empty(len(anchors), np.float32)
    for term in range(len(vectors.bounds) - 1):
        start, end = vectors.bounds[term], vectors.bounds[term + 1]
        count = 0
        for at in range(start, end):
            if vectors.weights[at] and column_of[vectors.hits[at]] >= 0:
                columns[count], weights[count] = column_of[vectors.hits[at]], vectors.weights[at]
                count += 1
        for at in range(start, end):
            row, weight = found[vectors.hits[at]], vectors.weights[at]
            for number in range(count):
                row[columns[number]] += weight * weights[number]
    return found


def with_embeddings(
    by_words: Floats, anchors: Integers, rows: Floats, constants: Constants
) -> Floats:
    """Blend in the cosines of `rows`: the closer hits are to their neighbours there, the more.

    A hit without a vector keeps the cosines of its words.
    """
    given = np.abs(rows).max(axis=1) > 0
    if not given[anchors].any():
        return by_words
    # All hits of one query lie close together; what sets them apart is the rest.
    centred = of_unit_length((rows - rows[given].mean(axis=0)) * given[:, None])
    by_meaning = np.maximum(product(centred, centred[anchors].T.copy()), 0)
    among_anchors = np.sort(by_meaning[anchors[given[anchors]]], axis=1)
    # The hit itself comes first. A small window has only small topics.
    rank = min(TRUSTED_NEIGHBOUR, len(among_anchors) // 4)
    tightness = float(among_anchors[:, -1 - rank].mean())
    odds = constants.embedding_odds * (2 * tightness) ** constants.embedding_trust_power
    share = np.float32(min(odds / (1 + odds), MAX_EMBEDDING_SHARE))
    kept = 1 - share * np.outer(given, given[anchors])
    # Squared, or the faint likeness of everything with everything would merge the topics.
    blended: Floats = kept * by_words + share * by_meaning**2
    return blended


def profiles(direct: Floats, anchors: Integers, constants: Constants) -> HitProfiles:
    """`direct` has each hit's cosine with each anchor."""
    mixes = direct.copy()
    mixes[anchors, np.arange(len(anchors))] *= constants.own_weight
    echoes = product(mixes, direct if len(anchors) == len(direct) else direct[anchors])
    _centre(mixes, echoes, constants.common_share)
    return HitProfiles(mixes, echoes.T.copy())


@kernel
def _centre(mixes: Floats, echoes: Floats, common: float) -> None:
    """In place, take part of the mean hit off each, and scale it to length 1. Loners stay at 0."""
    linked = np.zeros(len(mixes), np.bool_)
    for hit in range(len(mixes)):
        linked[hit] = _scale(mixes[hit], echoes[hit])
    share = np.float32(common / max(int(linked.sum()), 1))
    for part in (mixes, echoes):
        total = np.zeros(part.shape[1], np.float32)
        for row in part:
            for column in range(len(row)):
                total[column] += row[column]
        for hit, row in enumerate(part):
            for column in range(len(row) * linked[hit]):
                row[column] -= share * total[column]
    for hit in range(len(mixes)):
        _scale(mixes[hit], echoes[hit])


@vector_kernel
def _scale(mix: Floats, echo: Floats) -> bool:
    square = np.float32(0)
    for column in range(len(mix)):
        square += mix[column] * echo[column]
    scale = np.float32(1 / np.sqrt(square) if square > 1e-9 else 0)
    for column in range(len(mix)):
        mix[column] *= scale
        echo[column] *= scale
    return bool(scale > 0)


@kernel
def group_likeness(profiles: HitProfiles, group_of: Integers, count: int) -> Floats:
    """Group by hit: the hit's mean likeness with the group's members."""
    means = np.zeros((count, profiles.mixes.shape[1]), np.float32)
    sizes = np.zeros(count + 1, np.float32)
    for group in group_of:
        sizes[group] += 1
    for hit, group in enumerate(group_of):
        if group >= 0:
            mean, mix, share = means[group], profiles.mixes[hit], np.float32(1) / sizes[group]
            for column in range(len(mean)):
                mean[column] += share * mix[column]
    return product(means, profiles.echoes)


@kernel
def product(left: Floats, right: Floats) -> Floats:
    """A matrix product. BLAS would start threads inside every server worker."""
    found = np.zeros((left.shape[0], right.shape[1]), np.float32)
    whole = left.shape[1] // 4 * 4
    for row in range(left.shape[0]):
        total, factors = found[row], left[row]
        # Four rows at a time, since the loop is bound by its loads and stores of `total`.
        for at in range(0, whole, 4):
            a, b, c, d = factors[at], factors[at + 1], factors[at + 2], factors[at + 3]
            w, x, y, z = right[at], right[at + 1], right[at + 2], right[at + 3]
            if a or b or c or d:
                for n in range(len(total)):
                    total[n] = total[n] + a * w[n] + b * x[n] + c * y[n] + d * z[n]
        for at in range(whole, left.shape[1]):
            for n in range(len(total)):
                total[n] += factors[at] * right[at, n]
    return found
