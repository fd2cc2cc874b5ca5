"""Offers that no master takes at epsilon."""

import numpy as np
import pytest

from clustercar.demo.sample.offers import generate_offers
from clustercar.offers.clustering import Clustering, full_run
from clustercar.offers.product import ProductMatcher
from clustercar.offers.settings import Settings
from clustercar.offers.verdicts import NO_VERDICTS, Verdicts
from tests.offers.catalogues import gtin, offers_of

# Every fifth offer keeps only three of its words.
OFFERS = list(generate_offers(2000))
_, FIRST, TRUTH = np.unique([each["product"] for each in OFFERS], True, True)
TITLES = [
    each["title"] if row % 5 or row in FIRST else " ".join(each["title"].split()[1:4])
    for row, each in enumerate(OFFERS)
]


def masters_at(rows, count):
    cluster = np.full(count, -1, np.int32)
    cluster[rows] = np.arange(len(rows))
    return Clustering(cluster, np.ones(count, np.float32), cluster >= 0)


def adopted(rows):
    """The offers that only the last step places, and all offers' clusters."""
    offers, masters = offers_of(TITLES), masters_at(rows, len(TITLES))
    before = ProductMatcher(offers).place(masters, *Settings().thresholds).cluster
    after = full_run(offers, Settings(), masters=masters).clustering.cluster
    assert len({*after[rows]}) == len(rows)
    return np.flatnonzero((before >= len(rows)) & np.isin(after, after[rows])), after


def test_doubtful_offers_join_a_master_only_where_most_products_have_one():
    rows, cluster = adopted(FIRST)
    assert np.mean(cluster[rows] == cluster[FIRST][TRUTH[rows]]) > 0.5
    assert len(rows) > 10 * len(adopted(FIRST[::10])[0])
    assert len(rows) > 20


@pytest.mark.parametrize("parted_by", ["identifier", "verdict"])
def test_what_parts_an_offer_from_a_master_still_does(parted_by):
    rows, cluster = adopted(FIRST)
    rows = rows[np.unique(cluster[rows], return_index=True)[1]][:5]
    hosts = np.array([FIRST[cluster[FIRST] == cluster[row]][0] for row in rows])
    pairs, codes = np.column_stack([rows, hosts]).astype(np.int32), [None] * len(TITLES)
    for row in pairs.ravel().tolist() if parted_by == "identifier" else ():
        codes[row] = gtin(row)
    verdicts = Verdicts(pairs, np.zeros(len(pairs), np.bool_))
    verdicts = verdicts if parted_by == "verdict" else NO_VERDICTS
    offers, masters = offers_of(TITLES, identifiers=codes), masters_at(FIRST, len(TITLES))
    cluster = full_run(offers, Settings(), verdicts, masters=masters).clustering.cluster
    assert len(rows)
    assert (cluster[rows] != cluster[hosts]).all()


def test_another_capacity_is_not_adopted():
    titles = [*TITLES, "Quorva Lumen R77 tablet 128GB", "Quorva Lumen R77 tablet 256GB"]
    masters = masters_at([*FIRST, len(TITLES)], len(titles))
    cluster = full_run(offers_of(titles), Settings(), masters=masters).clustering.cluster
    assert cluster[-1] not in cluster[:-1]
