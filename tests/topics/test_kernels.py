"""Each compiled kernel beside a plain reference."""

from collections import Counter, defaultdict
from itertools import combinations
from math import log

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clustercar.topics import neighbours, terms
from clustercar.topics.constants import FITTED
from clustercar.topics.grouping import largest
from clustercar.topics.linkage import average_link
from clustercar.topics.suffixes import shared_phrases

seeds = st.integers(0, 10**6)
word_lists = st.lists(st.lists(st.integers(-1, 4), max_size=10), min_size=1, max_size=8)


def flat(hits):
    words = np.array([word for hit in hits for word in (*hit, -1)], np.int32)
    return words, np.repeat(np.arange(len(hits), dtype=np.int32), [len(hit) + 1 for hit in hits])


def dense(postings, size):
    matrix = np.zeros((size, len(postings.bounds) - 1))
    columns = np.repeat(np.arange(matrix.shape[1]), np.diff(postings.bounds))
    matrix[postings.hits, columns] = postings.weights
    return matrix


def unit(rows):
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)


@given(word_lists, st.integers(1, 5), st.integers(2, 3))
def test_shared_phrases_equal_counting_every_run(hits, longest, least):
    words, owners = flat(hits)
    runs = defaultdict(list)
    for length in range(1, longest + 1):
        for at in range(len(words)):
            if min(run := words[at : at + length].tolist()) >= 0:
                runs[tuple(run)].append(at)
    expected = {}
    for run, places in runs.items():
        following = {words[at + len(run)] for at in places}
        if (count := len(set(owners[places]))) >= least:
            expected[run] = places, count, following != {max(0, *following)} or len(run) == longest

    found = shared_phrases(words, owners, longest, least)
    actual = {}
    for number, length in enumerate(found.lengths):
        places = found.places[found.bounds[number] : found.bounds[number + 1]].tolist()
        run = tuple(words[places[0] : places[0] + length].tolist())
        actual[run] = places, found.hit_counts[number], found.branches[number]
    assert actual == expected


@given(word_lists)
def test_cosines_equal_dense_tf_idf(hits):
    words, owners = flat(hits)
    size, weights = len(hits), ((words >= 0) * (1 + words / 4)).astype(np.float32)
    counts = np.zeros((size, words.max() + 2))
    np.add.at(counts, (owners, words + 1), weights)
    found = terms.postings(words + 1, owners, weights)
    assert dense(found, size) == pytest.approx(counts)

    holders = (counts > 0).sum(axis=0)
    rarity = [log(1 + size / n) * (1 - (n / size) ** 8) if n > 1 else 0 for n in holders]
    vectors = unit(counts**0.8 * rarity)
    anchors = np.arange(0, size, 2, dtype=np.int32)
    actual = neighbours.cosines(terms.unit_vectors(found, size, 0.8), anchors, size)
    assert actual == pytest.approx(vectors @ vectors[anchors].T, abs=1e-5)


@given(seeds)
def test_profiles_equal_hits_replaced_by_their_neighbours(seed):
    vectors = unit(np.random.default_rng(seed).random((9, 6)) ** 4)
    anchors = np.array([0, 2, 3, 7], np.int32)
    direct = vectors @ vectors[anchors].T
    mixes = direct * np.where(np.arange(9)[:, None] == anchors, FITTED.own_weight, 1)
    smooth = unit(mixes @ vectors[anchors])
    centred = unit(smooth - FITTED.common_share * smooth.mean(axis=0))
    found = neighbours.profiles(direct.astype(np.float32, order="C"), anchors, FITTED)
    likeness = centred @ centred.T
    assert found.mixes @ found.echoes == pytest.approx(likeness, abs=1e-3)
    group_of = np.int32([0, 1, -1, 0, 0, 1, -1, 1, 1])
    means = np.array([likeness[group_of == group].mean(axis=0) for group in (0, 1)])
    assert neighbours.group_likeness(found, group_of, 2) == pytest.approx(means, abs=1e-3)


@given(seeds)
def test_product_equals_numpy(seed):
    random = np.random.default_rng(seed)
    rows, inner, columns = random.integers(0, 20, 3)
    left = random.integers(-1, 2, (rows, inner)).astype(np.float32)
    right = random.integers(-9, 9, (inner, columns)).astype(np.float32)
    assert np.array_equal(neighbours.product(left, right), left @ right)


@given(seeds, st.integers(1, 14), st.floats(0, 1))
def test_average_link_equals_merging_the_best_pair_again_and_again(seed, size, threshold):
    upper = np.triu(np.random.default_rng(seed).random((size, size), np.float32), 1)
    likeness = upper + upper.T
    clusters = [[item] for item in range(size)]
    while len(clusters) > 1:
        mean, a, b = max(
            (likeness[np.ix_(a, b)].mean(), a, b) for a, b in combinations(clusters, 2)
        )
        if mean <= threshold:
            break
        clusters = [*(other for other in clusters if other not in (a, b)), a + b]
    expected = [min(cluster) for item in range(size) for cluster in clusters if item in cluster]
    assert average_link(likeness, threshold).tolist() == expected


def test_average_link_ends_when_every_pair_ties():
    assert average_link(np.ones((9, 9), np.float32), 0.5).tolist() == [0] * 9


@given(st.lists(st.integers(-1, 6), min_size=1), st.integers(1, 8), st.integers(2, 4))
def test_the_largest_groups_equal_those_of_a_counter(groups, most, least_size):
    sizes = Counter(sorted(group for group in groups if group >= 0))
    kept = [group for group, size in sizes.most_common(most) if size >= least_size]
    numbers, count = largest(np.array(groups, np.int32), most, least_size)
    assert count == len(kept)
    assert numbers.tolist() == [kept.index(group) if group in kept else -1 for group in groups]
