"""Each compiled kernel against its plain reference."""

import math
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clustercar import compiled
from clustercar.offers.clustering import cluster, matcher_for
from clustercar.offers.collection import Offers
from clustercar.offers.link.seeds import seeded
from clustercar.offers.matcher import NOTHING
from clustercar.offers.score import columns
from clustercar.offers.score.model import shipped_model
from clustercar.offers.score.parsed import parsed
from clustercar.offers.settings import Settings
from clustercar.offers.verdicts import NO_VERDICTS
from tests.offers import references
from tests.offers.catalogues import sample, titles

epsilons = st.sampled_from([0.2, 0.35, 0.5, 0.75])
etas = st.sampled_from([0.75, 0.9, 1.0])


@pytest.mark.parametrize("similarity", ["dice", "typed"])
@given(titles, epsilons, etas)
def test_the_published_pass_equals_a_scan_of_all_clusters(similarity, texts, epsilon, eta):
    offers, settings = Offers.from_titles(texts), Settings(similarity, epsilon, eta)
    measure, found = getattr(references, similarity), cluster(offers, settings)
    numbers, means, flags = zip(*references.algorithm_1(texts, measure, epsilon, eta), strict=True)
    assert found.cluster.tolist() == list(numbers)
    assert found.score.tolist() == pytest.approx(means)
    assert found.representative.tolist() == list(flags)
    a, b = (set(references.PIECE.findall(" ".join(references.words_of(t)))) for t in texts[:2])
    _, evidence = matcher_for(offers, settings).compare(0, [1], found)
    assert evidence.score == pytest.approx(measure(a, b))


def grouped(texts):
    """Each distinct title as a group, and all pairs of them."""
    unplaced, none = NOTHING.with_room_for(len(texts)), np.zeros(len(texts), np.int32)
    grouping = seeded(parsed(Offers.from_titles(texts)), unplaced, none, NO_VERDICTS)
    grouping.neighbours(grouping.living)
    return grouping, np.array(list(combinations(grouping.living, 2)), np.int32).reshape(-1, 2)


def forms_of(grouping, number):
    start, length = grouping.groups[["start", "length"]][number]
    return set(grouping.facts.entries["form"][start : start + length].tolist())


@given(titles)
def test_the_compiled_network_equals_numpys_from_either_side(texts):
    grouping, pairs = grouped(texts)
    expected = shipped_model().probabilities(grouping.evidence(pairs))
    for each in (pairs, pairs[:, ::-1].copy()):
        assert grouping.probabilities(shipped_model(), each) == pytest.approx(expected, abs=1e-4)


@given(titles)
def test_shared_terms_are_counted_as_sets_would_count_them(texts):
    grouping, pairs = grouped(texts)
    for (a, b), row in zip(pairs, grouping.evidence(pairs), strict=True):
        ours, theirs = forms_of(grouping, a), forms_of(grouping, b)
        cosine = len(ours & theirs) / math.sqrt(len(ours) * len(theirs) or 1)
        assert np.isfinite(row).all()
        assert row[columns.SHARED_COUNT] ** 2 == pytest.approx(len(ours & theirs), rel=1e-4)
        assert row[columns.PLAIN_COSINE] == pytest.approx(cosine, rel=1e-4)


@given(titles)
def test_within_its_limits_the_search_finds_what_a_scan_of_all_pairs_would(texts):
    grouping, pairs = grouped(texts)
    all_cosines = grouping.evidence(pairs)[:, columns.COSINE]
    for number, found in enumerate(grouping.neighbours(grouping.living, 4)[1]):
        own = all_cosines[(pairs == number).any(axis=1)]
        assert found[found > 0] == pytest.approx(np.sort(own[own > 0])[::-1], abs=1e-5)


def test_the_number_of_cores_changes_nothing(monkeypatch):
    offers, found = Offers.from_titles(sample(4000)), []
    for cores in (1, 3):
        monkeypatch.setattr(compiled, "_CORES", cores)
        result = cluster(offers, Settings())
        found.append((result.cluster.tolist(), result.score.tolist()))
    assert found[0] == found[1]
