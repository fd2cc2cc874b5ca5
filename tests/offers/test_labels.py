from collections import Counter

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from clustercar import ArteCM
from clustercar.offers.collection import Offers
from clustercar.offers.labels import LONGEST, labels
from clustercar.offers.matcher import Clustering
from clustercar.text.casing import Casing


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("SALE! Norvik  K200 kettle - Free UK Delivery", "Norvik K200 Kettle"),
        ("Buy Norvik K200 (steel) | best price | in stock!", "Norvik K200 (Steel)"),
        ("Norvik K200 kettle - K200", "Norvik K200 Kettle"),
        ("Norvik K200 kettle, 1.7 l", "Norvik K200 Kettle, 1.7 L"),
        ("New Balance 574 - grey", "New Balance 574 - Grey"),
        ("Sale", "Sale"),
    ],
)
def test_sales_talk_is_cut_and_the_name_is_not(title, name):
    assert ArteCM().fit([title]).names() == [name]


@pytest.mark.parametrize(
    "name",
    [
        "Norvik WAE24377GB Washing Machine 7kg 1200rpm",
        "Zenta M30 5G 64GB LED TV with USB-C",
        "Dorran's Boot Wax 100 ml",
        "Vellora Cola 24x330ml",
        "Чайник Норвик К-200 1,7 л",
    ],
)
def test_a_label_has_one_casing_whatever_the_titles(name):
    for title in (name, name.lower(), name.upper()):
        assert ArteCM().fit([title]).names() == [name]


def test_a_label_spells_a_word_as_the_catalogues_careful_titles_do():
    titles = [
        "Tavo eBook reader with OIS",
        "norvik ebook case ois",
        "BRELLO Toaster",
        "Brello Iron",
    ]
    assert ArteCM().fit(titles).names()[1:3] == ["Norvik eBook Case OIS", "Brello Toaster"]


def test_a_long_title_is_cut_between_words():
    assert ArteCM().fit(["kettle " * 500]).names() == [" ".join(["Kettle"] * (LONGEST // 7))]


def test_a_shops_signature_is_cut_but_not_the_brand_that_only_it_sells():
    own = [f"Kettle K{n}0 by Norvik - Kitchenbarn online" for n in range(100, 130)]
    own += [f"Norvik toaster T{n}0" for n in range(100, 130)]
    other = [f"Brello mixer M{n}0" for n in range(100, 130)]
    names = ArteCM().fit(own + other, merchants="a" * 60 + "b" * 30).names()
    assert names[0] == "Kettle K1000 by Norvik"


@given(st.lists(st.lists(st.sampled_from("abcdefgh"), min_size=1), min_size=1, max_size=6))
def test_the_label_is_the_title_that_the_others_support_most(rows):
    holders = Counter(word for row in rows for word in set(row))

    def merit(row):
        support = sum(holders[word] - 1 for word in set(row)) / max(len(rows) - 1, 1)
        return support + 0.1 * len(row[:4]) - 0.4 * len(row[4:])

    together = Clustering(*(np.zeros(len(rows), kind) for kind in (np.int32, np.float32, bool)))
    (chosen,) = labels(Offers.from_titles(map(" ".join, rows)), together, str, [0])
    assert merit(rows[int(chosen)]) == pytest.approx(max(map(merit, rows)))


@given(st.text(st.sampled_from("0159xXglm.,-' ßİıé٣²"), min_size=1, max_size=12))
@example("12x9g")
def test_casing_changes_nothing_but_case(name):
    assert Casing([])(name).casefold() == name.casefold()
