"""What identifiers and verdicts teach, on a catalogue whose idea of a product is its own."""

import random
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clustercar import ArteCM
from clustercar.evaluation.metrics import scores
from clustercar.offers.clustering import full_run
from clustercar.offers.settings import Settings
from clustercar.offers.verdicts import Verdicts
from tests.offers import references
from tests.offers.catalogues import fashion, gtin, offers_of, sample

TITLES, TRUTH = fashion(450)
EVERY_THIRD = [product if row % 3 == 0 else None for row, product in enumerate(TRUTH)]
verdict_lists = st.lists(
    st.tuples(st.integers(0, 7), st.integers(0, 7), st.booleans()), max_size=14
)


def identified(titles, products):
    return offers_of(titles, None, [each and gtin(each) for each in products])


def pair_f1(found, given=None):
    """Over the offers for which nothing was given."""
    rows = [row for row in range(len(TRUTH)) if not (given and given[row])]
    return scores([TRUTH[row] for row in rows], np.asarray(found)[rows]).pair_f1


@pytest.fixture(scope="module")
def untaught():
    return pair_f1(ArteCM().fit_predict(TITLES))


def dirtied(dirt):
    chance = random.Random(1)
    if dirt == "5% wrong":
        return [
            each and (chance.choice(TRUTH) if chance.random() < 0.05 else each)
            for each in EVERY_THIRD
        ]
    if dirt == "in some shops":
        return [each if " AX" in title else None for each, title in zip(TRUTH, TITLES, strict=True)]
    if dirt == "several":
        return [each and each + " second" * (chance.random() < 0.2) for each in EVERY_THIRD]
    return EVERY_THIRD


@pytest.mark.parametrize("dirt", ["clean", "5% wrong", "in some shops", "several"])
def test_identifiers_teach_the_offers_that_have_none(untaught, dirt):
    codes = dirtied(dirt)
    run = full_run(identified(TITLES, codes), Settings())
    assert run.models.from_identifiers
    assert pair_f1(run.clustering.cluster, codes) > max(0.8, untaught + 0.2)


def test_the_estimate_is_near_what_the_other_offers_score():
    run = full_run(identified(TITLES, EVERY_THIRD), Settings())
    estimate = run.estimate
    estimated = 2 * estimate.right / (estimate.found + estimate.true)
    assert estimated == pytest.approx(pair_f1(run.clustering.cluster, EVERY_THIRD), abs=0.1)


def test_identifiers_that_no_two_offers_share_teach_nothing():
    codes = [f"sku-{row}" if row % 3 == 0 else None for row in range(3000)]
    assert not full_run(identified(sample(3000), codes), Settings()).models.in_use


def test_partial_labels_bind_and_teach(untaught):
    found = ArteCM().fit_predict(TITLES, EVERY_THIRD)
    assert scores(TRUTH[::3], found[::3]).pair_f1 == 1
    assert pair_f1(found, EVERY_THIRD) > untaught + 0.2


def test_judged_pairs_teach_also_about_later_offers(untaught):
    rows = sorted(range(len(TRUTH)), key=TRUTH.__getitem__)
    pairs = [(a, b, TRUTH[a] == TRUTH[b]) for a, b in pairwise(rows[:300])]
    model = ArteCM().fit(TITLES, pairs=pairs)
    assert pair_f1(model.labels_) > untaught + 0.2
    assert model.score(*fashion(450, seed=5)) > untaught + 0.2


@given(verdict_lists)
def test_of_contradicting_verdicts_the_later_hold(verdicts):
    table = np.array(verdicts, np.int32).reshape(-1, 3)
    assert Verdicts(table[:, :2], table[:, 2] == 1).in_force().tolist() == references.in_force(
        verdicts
    )


@pytest.mark.parametrize("similarity", ["product", "dice"])
@given(
    verdict_lists, st.lists(st.sampled_from([None, None, gtin(1), gtin(2)]), min_size=8, max_size=8)
)
def test_verdicts_bind_over_titles_and_identifiers(similarity, verdicts, codes):
    titles = ["Norvik K200 kettle"] * 3 + [
        "Norvik K200",
        "Zenta M30",
        "Zenta M30 phone",
        "",
        "lamp",
    ]
    found = ArteCM(similarity).fit_predict(titles, pairs=verdicts, identifiers=codes)
    for (a, b, same), holds in zip(verdicts, references.in_force(verdicts), strict=True):
        assert not holds or (found[a] == found[b]) == same


def test_a_product_of_5000_wordings_is_one():
    chance, words = random.Random(0), "bluetooth foldable travel bass microphone padded studio"
    words = f"{words} comfort genuine stereo over-ear 30h usb-c sale boxed new".split()
    tails = (" ".join(chance.sample(words, chance.randint(2, 7))) for _ in range(5000))
    titles = [f"Orla HX-720 headphones {tail}" for tail in tails]
    for others in ([], sample(3000)):
        assert len(set(ArteCM().fit_predict(titles + others)[:5000])) == 1


def test_offers_that_stand_alone_are_not_forced_together():
    titles = list(dict(zip(sample(6000, "product"), sample(6000), strict=True)).values())
    assert ArteCM().fit(titles).n_clusters_ > 0.95 * len(titles)
