import pickle

import pytest

from clustercar import ArteCM
from clustercar.errors import InputError

KETTLE, TOASTER = "Norvik K200 Kettle 1.7L", "Brello T45 Toaster"


def test_partial_fit_keeps_numbers_and_fit_starts_afresh():
    model = ArteCM().fit([KETTLE])
    assert model.partial_fit([TOASTER, "Kettle Norvik K-200", TOASTER]).labels_.tolist() == [
        1,
        0,
        1,
    ]
    assert model.fit_predict([TOASTER]).tolist() == [0]
    assert model.names() == [TOASTER]


def test_predict_learns_nothing():
    model = pickle.loads(pickle.dumps(ArteCM().fit([KETTLE])))
    for _ in range(2):
        assert model.predict([TOASTER, "Norvik K 200 kettle"]).tolist() == [-1, 0]
    assert model.n_clusters_ == 1


def test_partitions_stay_apart():
    model = ArteCM().fit([KETTLE] * 4, partitions=["a", "b", None, "a"])
    assert model.labels_.tolist() == [0, 1, 2, 0]
    assert model.predict([KETTLE] * 2, partitions=["b", "c"]).tolist() == [1, -1]


def test_missing_titles_are_singletons_and_no_titles_is_no_error():
    assert ArteCM().fit_predict([None, float("nan"), ""]).tolist() == [0, 1, 2]
    assert ArteCM().fit_predict(iter([])).tolist() == []


def test_parameters_can_be_read_and_set():
    model = ArteCM(**ArteCM("dice").set_params(epsilon=0.99).get_params())
    assert model.fit_predict([KETTLE, KETTLE + " steel"]).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: ArteCM().fit(KETTLE), "as a list"),
        (lambda: ArteCM().fit([KETTLE, 7]), "Title 1 is of type int"),
        (lambda: ArteCM().fit([KETTLE], merchants=[]), "1 titles but 0 merchants"),
        (lambda: ArteCM().predict([KETTLE]), "Call fit"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
