"""Model-labelled cases in 24 trades and seven languages, worded as shops word them.

In `trades/`, a case opens with its kind, and each further line is one product. Many need knowledge
that the matcher lacks, so the test holds a share of them. `docs/benchmarks.md` has the figures.
"""

from pathlib import Path

import numpy as np
import pytest

from benchmarks.offer_trades import read_cases, verdicts_on
from tests.offers.catalogues import sample

CASES = read_cases(Path(__file__).with_name("trades"))


@pytest.mark.parametrize("others", [None, 2000], ids=["alone", "in a catalogue"])
def test_most_cases_are_wholly_right_and_few_have_a_wrong_merge(others):
    merges, splits = verdicts_on(CASES, others and sample(others))
    assert len(CASES) > 500
    assert np.mean(~merges & ~splits) > 0.65
    assert np.mean(merges) < 0.22
