import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clustercar.errors import InputError
from clustercar.evaluation.metrics import scores
from clustercar.offers.clustering import Clustering, cluster, extend
from clustercar.offers.collection import BREAK, Offers, identifier_key
from clustercar.offers.matcher import NOTHING
from clustercar.offers.parse.spelling import spell
from clustercar.offers.settings import SIMILARITIES, Settings
from tests.offers.catalogues import groups, gtin, offers_of, sample, titles

every_similarity = pytest.mark.parametrize(
    "settings", [*map(Settings, SIMILARITIES)], ids=SIMILARITIES
)


def known(numbers, flags):
    return Clustering(np.int32(numbers), np.full(len(numbers), 0.25, np.float32), np.bool_(flags))


@every_similarity
def test_the_vocabularys_order_and_unused_entries_change_nothing(settings):
    offers = offers_of(sample(600), sample(600, "merchant"))
    vocabulary = [*offers.vocabulary, "norvikkettle", "dualsim", "k200", "7x"]
    random.Random(0).shuffle(vocabulary)
    numbers = np.int32([vocabulary.index(term) for term in offers.vocabulary])
    shuffled = replace(offers, vocabulary=vocabulary, terms=numbers[offers.terms])
    a, b = cluster(offers, settings), cluster(shuffled, settings)
    assert (a.cluster.tolist(), a.score.tolist()) == (b.cluster.tolist(), b.score.tolist())


@every_similarity
@given(titles, st.data())
def test_extending_keeps_known_offers_and_honours_identifiers(settings, texts, data):
    def column(values):
        return data.draw(st.lists(values, min_size=len(texts), max_size=len(texts)))

    # No identifier gets the five offers from which it could be judged a placeholder.
    codes = [
        code and gtin(f"{code}-{row // 4}")
        for row, code in enumerate(column(st.sampled_from(["", "a", "b"])))
    ]
    shops, old = column(st.sampled_from("xyz")), data.draw(st.integers(0, len(texts)))
    before = cluster(offers_of(texts[:old], shops[:old], codes[:old]), settings)
    offers = offers_of(texts, shops, codes)
    after = extend(offers, settings, before.with_room_for(len(texts) - old))
    for name in ("cluster", "score", "representative"):
        assert getattr(after, name)[:old].tolist() == getattr(before, name).tolist()
    assert set(after.cluster[after.representative]) == set(range(after.cluster.max() + 1))
    assert ((after.score >= 0) & (after.score <= 1)).all()
    pairs = {pair for pair in zip(codes, after.cluster, strict=True) if pair[0]}
    assert len(pairs) == len({code for code, _ in pairs}) == len({number for _, number in pairs})


@every_similarity
def test_a_cluster_that_lost_its_representatives_still_attracts(settings):
    offers = Offers.from_titles(
        ["Brello T45 toaster", "Norvik K200 kettle", "Norvik K200 kettle steel"]
    )
    found = extend(offers, settings, known([1, 0, -1], [True, False, False]))
    assert found.cluster.tolist() == [1, 0, 0]


@every_similarity
def test_clusters_split_by_hand_stay_apart(settings):
    offers = Offers.from_titles(["Norvik K200 kettle"] * 3 + ["Brello T45 toaster"] * 2)
    found = extend(offers, settings, known([0, 1, -1, -1, -1], [True] * 5))
    assert found.cluster.tolist() == [0, 1, 0, 2, 2]


def test_a_catalogue_built_in_steps_scores_like_one_built_at_once():
    texts, truth, built = sample(2000), sample(2000, "product"), NOTHING
    for end in range(200, 2001, 200):
        built = extend(Offers.from_titles(texts[:end]), Settings(), built.with_room_for(200))
    at_once = scores(truth, cluster(Offers.from_titles(texts), Settings()).cluster).f
    assert at_once > 0.95
    assert scores(truth, built.cluster).f > at_once - 0.02


def test_no_code_is_joined_across_fields():
    vocabulary, terms = ["k", "200", "k200"], np.int32([0, BREAK, 1, 2, 0, 1])
    offers = Offers(vocabulary, terms, np.int64([0, 3, 4, 6]), *np.zeros((2, 3), np.int64))
    assert groups(cluster(offers, Settings(epsilon=1)).cluster) == groups("abb")


@pytest.mark.parametrize(
    ("term", "spelt"),
    [
        ("K-200", "k 200"), ("1,70L", "1.7l"), ("2.0", "2"), ("1,200", "1200"), ("0.750", "0.75"),
        ("t120.407.11", "t12040711"), ("kühl", "kuhl"), ("fuji’s", "fuji s"), ("١٢٨", "128"),
        ("καφές", "καφεσ"), ("s9pro", "s9 pro"), ("a++", "a"), ("a\nb", "a b"), ("🙂", ""),
    ],
)  # fmt: skip
def test_a_term_has_one_spelling(term, spelt):
    assert spell(term) == spelt


def test_identifiers_are_equal_whatever_their_padding_or_spelling():
    gtins = ["036000291452", "00036000291452", " 0 36000 29145 2", "36000291452.0"]
    assert groups(map(identifier_key, [*gtins, "MB565LL/A", "mb565-lla"])) == groups("aaaabb")
    fillers = ["", "-", "N/A", "null", "9999999999999", "1234567890123", "4.00638E+12"]
    assert set(map(identifier_key, fillers)) == {0}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["cosine"], "no similarity 'cosine'"),
        (["dice", 0], "epsilon must be above 0"),
        (["dice", float("nan")], "epsilon must be above 0"),
        (["dice", 0.8, 0.7], "must be at least epsilon"),
    ],
)
def test_bad_settings_name_their_cause(arguments, cause):
    with pytest.raises(InputError, match=cause):
        Settings(*arguments)
