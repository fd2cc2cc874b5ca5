import numpy as np
import pytest

from clustercar.errors import InputError
from clustercar.evaluation.tuning import tune
from clustercar.offers.collection import Offers, name_key
from clustercar.offers.settings import Settings
from tests.offers.catalogues import sample


def labelled(count):
    """The sample, with a truth on two offers in three."""
    truth = np.int64([name_key(str(product)) for product in sample(count, "product")])
    truth[::3] = 0
    return Offers.from_titles(sample(count)), truth


def test_a_poor_setting_is_replaced_by_one_that_wins_on_held_out_products():
    tuning = tune([labelled(600)], Settings(epsilon=0.995, eta=1))
    assert (tuning.default.epsilon, tuning.labelled_offers) == (0.995, 400)
    assert tuning.recommended.epsilon <= 0.9
    assert tuning.recommended.held_out.f > tuning.default.held_out.f + 0.1
    loose, strict = tuning.trials[0].scores, tuning.trials[-1].scores
    assert loose.pair_recall > strict.pair_recall


def test_the_default_stays_when_nothing_beats_it():
    titles = [f"Norvik K{number}00 kettle" for number in range(1, 7) for _ in range(2)]
    tuning = tune([(Offers.from_titles(titles), np.arange(12) // 2 + 1)], Settings())
    assert tuning.recommended == tuning.default
    assert tuning.default.scores.f == 1


def test_clusters_of_two_partitions_are_never_the_same():
    offers, truth = labelled(300)
    once = tune([(offers, truth)], Settings())
    twice = tune([(offers, truth), (offers, -truth)], Settings())
    assert twice.default.scores.pair_f1 == once.default.scores.pair_f1


def test_too_few_labels_are_refused():
    with pytest.raises(InputError, match="at least 4 labelled products"):
        tune([(Offers.from_titles(["a", "a"]), np.int64([1, 1]))], Settings())
