"""Each compiled kernel against its plain reference."""

import math
import re
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clustercar.offers import known_words as kinds
from clustercar.offers.clustering import cluster, matcher_for
from clustercar.offers.collection import Offers
from clustercar.offers.neighbours import neighbours, post
from clustercar.offers.profiles import profile_offers
from clustercar.offers.settings import Settings
from clustercar.offers.similarity import judge
from clustercar.offers.weights import WEIGHTS
from tests.offers import references
from tests.offers.catalogues import groups, titles

epsilons = st.sampled_from([0.2, 0.35, 0.5, 0.75])
few_words = st.sampled_from(["kettle", "steel", "k", "200", "k200", "128", "gb"])
etas = st.sampled_from([0.75, 0.9, 1.0])


def profiled(texts):
    profiles, profile = profile_offers(Offers.from_titles(texts), WEIGHTS)
    plain = {p: references.unpack(profiles, p) for p in profile.tolist()}
    return profiles, profile.tolist(), plain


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
    assert matcher_for(offers, settings).compare(0, 1).score == pytest.approx(measure(a, b))


@given(
    st.lists(
        st.lists(few_words, min_size=1),
        min_size=1,
    )
)
def test_titles_are_read_and_weighed_as_plain_strings_would_be(rows):
    texts = [" ".join(row) for row in rows]
    glued = any("k200" in text for text in texts)
    expected = []
    for text in texts:
        found = re.findall(r"\d+ (?:gb|k)\b|" + "k 200|" * glued + r"\w+", text)
        words = (re.sub(r"(\d) k", r"\g<1>000 rpm", word.replace("k 2", "k2")) for word in found)
        expected.append(list(dict.fromkeys(words)))
    _, profile, plain = profiled(texts)
    assert [{term["text"] for term in plain[p].values()} for p in profile] == [*map(set, expected)]
    assert groups(profile) == groups(map(frozenset, expected))
    uses = Counter(word for words in set(map(frozenset, expected)) for word in words)
    total = len(plain) + 1000
    for p, terms in plain.items():
        for term in (term for term in terms.values() if term["kind"] == kinds.WORD):
            rarity = math.log(total / max(2, uses[term["text"]])) / math.log(total / 2)
            decay = 1 + WEIGHTS.position_decay * expected[profile.index(p)].index(term["text"])
            assert term["weight"] == pytest.approx(rarity**WEIGHTS.rarity_power / decay)


@given(titles)
def test_the_product_similarity_equals_its_reference_both_ways(texts):
    profiles, _, plain = profiled(texts)
    for p, q in combinations(plain, 2):
        score, veto = references.product(plain[p], plain[q])
        for pair in ((p, q), (q, p)):
            assert judge(profiles, *pair, WEIGHTS) == (pytest.approx(score, rel=1e-4), veto)


@given(titles)
def test_within_its_limits_the_search_finds_every_title_that_shares_a_term(texts):
    profiles, _, plain = profiled(texts)
    found = neighbours(profiles, post(profiles), np.arange(len(plain), dtype=np.int32), WEIGHTS, 4)
    for p, terms in plain.items():
        listed = found.score[p] > 0
        scores = dict(zip(found.profile[p][listed], found.score[p][listed], strict=True))
        assert scores.keys() >= {q for q in plain if q != p and plain[q].keys() & terms}
        expected = [references.product(terms, plain[q])[0] for q in scores]
        assert list(scores.values()) == pytest.approx(sorted(expected, reverse=True), rel=1e-4)


@given(titles, epsilons, etas)
def test_the_sinking_passes_equal_their_reference(texts, epsilon, eta):
    texts = list(dict(zip(profiled(texts)[1], texts, strict=True)).values())
    profiles, profile, plain = profiled(texts)
    if len(plain) < len(texts):
        return  # without its twin, a title may be read otherwise and get another
    found = neighbours(profiles, post(profiles), np.arange(len(plain), dtype=np.int32), WEIGHTS)
    near = {
        p: [*zip(found.score[p].tolist(), found.profile[p].tolist(), strict=True)] for p in plain
    }

    def verdict(p, q):
        return judge(profiles, p, q, WEIGHTS)

    expected = references.passes(profile, verdict, near, epsilon, eta)
    result = cluster(Offers.from_titles(texts), Settings("product", epsilon, eta))
    assert {
        frozenset(profile[row] for row in rows): {
            profile[row] for row in rows if result.representative[row]
        }
        for rows in groups(result.cluster)
    } == expected
    for held, stand_ins in expected.items():
        for p in held:
            fits = [verdict(p, q)[0] for q in stand_ins - {p}]
            assert result.score[profile.index(p)] == pytest.approx(np.mean(fits or [1.0]))
