"""A large catalogue that takes a few more offers."""

from collections import defaultdict

import numpy as np
import pytest
from stdnum import ean

from clustercar import ArteCM
from clustercar.demo.sample.offers import generate_offers
from clustercar.library import growing
from clustercar.offers.clustering import Clustering, extend
from clustercar.offers.collection import Offers
from clustercar.offers.link.neighbourhood import Indexed, OfferIndex, nearest_products
from clustercar.offers.link.search_keys import ROW, search_keys
from clustercar.offers.settings import Settings
from tests.offers.catalogues import gtin, offers_of

TITLES = [offer["title"] for offer in generate_offers(3000, 5)]
OLD, NEW = TITLES[:2800], TITLES[2800:]


def indexed(titles, first=0):
    products = 1 + first + np.arange(len(titles))
    return Indexed(OfferIndex.of(Offers.from_titles(titles)), products, products > 0)


def keys_by_row(titles):
    keys = defaultdict(set)
    for posting in search_keys(Offers.from_titles(titles)):
        keys[int(posting & ROW)].add(int(posting & ~ROW))
    return keys


@pytest.mark.parametrize("spelling", ["Norvik K 200 kettle", "NORVIK K-200 Kettles"])
def test_keys_do_not_depend_on_how_a_code_is_spaced(spelling):
    keys = keys_by_row(["norvik k200 kettle", spelling, "norvik k201 kettle"])
    assert keys[0] == keys[1] != keys[2]


def test_the_search_equals_a_plain_one_wherever_the_index_is_cut():
    old = OLD[:400]
    keys, parts = keys_by_row(old), [indexed(old[:250]), indexed(old[250:], 250)]
    for title in NEW[:25]:
        scores = np.zeros(len(old))
        for key in keys_by_row([title])[0]:
            if holders := [row for row, own in keys.items() if key in own]:
                is_the_whole_title = key >> 26 & 1
                scores[holders] += np.log1p(len(old) / len(holders)) ** 2 * (1 + is_the_whole_title)
        scores /= np.sqrt([1 + len(keys[row]) for row in range(len(old))])
        best = np.sort(scores)[::-1][:8]
        found = np.sort(scores[nearest_products(Offers.from_titles([title]), parts) - 1])[::-1]
        assert found == pytest.approx(best[best > best[1] / 4], rel=1e-4)


def test_neighbours_and_fixed_statistics_decide_nearly_as_the_whole_catalogue_does(monkeypatch):
    model = ArteCM().fit(OLD)
    near = model.predict(NEW)
    monkeypatch.setattr(growing, "STALE_SHARE", 0)
    assert np.mean(near == model.predict(NEW)) > 0.97
    assert np.mean(near >= 0) > 0.5


def test_offers_that_came_one_by_one_are_found_and_saved(tmp_path):
    model = ArteCM().fit(OLD)
    labels = [model.partial_fit([title]).labels_[0] for title in NEW[:40]]
    assert model.predict(NEW[:40]).tolist() == labels
    model.save(tmp_path / "model")
    assert ArteCM.load(tmp_path / "model").predict(NEW).tolist() == model.predict(NEW).tolist()
    assert len(model.names()) == model.n_clusters_


def test_the_holder_of_a_gtin_is_found_whatever_the_titles():
    title = "Vexor ProBook 450 G9 15.6in i5-1235U 16GB DDR4 512GB BT5.2 MX570 2GB 51Wh USB3.2 RJ45"
    gtins = [f"40063813{n:04}" + ean.calc_check_digit(f"40063813{n:04}") for n in range(12)]
    titles = ["Ordinateur portable gris argent", *[title] * 11, *OLD]
    model = ArteCM().fit(titles, identifiers=gtins + [None] * len(OLD))
    assert model.predict([title], identifiers=gtins[:1]) == model.labels_[0]


KETTLES = ["Norvik K200 kettle", "Kettle Norvik K200 1.7 l", "Norvik K200 electric kettle"]


def grown(old, clusters, new, decided=(), identifiers=None):
    """The clusters of these new offers, which come among many."""
    titles = [*old, *new, *NEW]
    known = Clustering(np.array(clusters, np.int32), np.ones(len(old), "f"), np.ones(len(old), "?"))
    known = known.with_room_for(len(titles) - len(old))
    offers = offers_of(titles, identifiers=identifiers and identifiers + [None] * len(NEW))
    is_decided = np.isin(np.arange(len(titles)), decided)
    found = extend(offers, Settings(), known, decided=is_decided).cluster.tolist()
    assert found[: len(old)] == clusters
    return found[len(old) : len(old) + len(new)]


def test_among_many_new_offers_only_the_larger_half_of_a_product_grows():
    old, new = [*KETTLES, "Norvik K200 water kettle"], ["Water kettle Norvik K200 electric"]
    assert grown(old, [0, 0, 0, 1], new) == [0]
    assert grown(old, [0, 0, 0, 1], new, decided=[3]) == [1]


def test_among_many_new_offers_a_product_that_is_really_two_grows_as_one_of_them():
    old = [*KETTLES, "Orla DW450 dishwasher"]
    new = ["Norvik K-200 water kettle", "Dishwasher Orla DW450 white", "Orla DW450 dishwasher"]
    kettle, dishwasher, same_title = grown(old, [0, 0, 0, 0], new)
    assert kettle == same_title == 0 != dishwasher


def test_many_new_offers_keep_to_earlier_identifiers():
    old, new = [*KETTLES, "Orla DW450 dishwasher"], ["Geschirrspüler", "Norvik K200 water kettle"]
    codes = [None, None, None, gtin(1), gtin(1), gtin(2)]
    joins, parts = grown(old, [0, 0, 0, 0], new, identifiers=codes)
    assert joins == 0 != parts
