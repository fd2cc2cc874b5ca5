from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clustercar.errors import InputError
from clustercar.evaluation.metrics import scores
from tests.offers.catalogues import groups


@given(st.lists(st.tuples(st.sampled_from("abcd"), st.integers(-2, 2)), min_size=1))
def test_scores_equal_their_definitions(rows):
    truth, found = zip(*rows, strict=True)
    true_pairs, found_pairs = (
        {pair for group in groups(side) for pair in combinations(sorted(group), 2)}
        for side in (truth, found)
    )
    both = len(true_pairs & found_pairs)
    f = sum(
        len(product) * max(2 * len(product & c) / (len(product) + len(c)) for c in groups(found))
        for product in groups(truth)
    )
    result = scores(truth, np.array(found))
    assert result.f == pytest.approx(f / len(rows))
    assert result.pair_precision == both / max(len(found_pairs), 1)
    assert result.pair_recall == both / max(len(true_pairs), 1)
    assert result.pair_f1 == 2 * both / max(len(true_pairs) + len(found_pairs), 1)


def test_unequal_lengths_are_refused():
    with pytest.raises(InputError, match="2 true labels but 1 found"):
        scores("ab", "a")
