"""What a title is read as."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clustercar.offers.clustering import cluster
from clustercar.offers.collection import Offers
from clustercar.offers.explanation import Explainer
from clustercar.offers.parse import attributes
from clustercar.offers.parse.lexicon import read_vocabulary
from clustercar.offers.parse.phrasebook import MOST_NUMBERS, RULES, phrasebook
from clustercar.offers.parse.phrases import longest_phrase
from clustercar.offers.rules import Rule
from clustercar.offers.settings import Settings
from clustercar.text.signs import spell_out_signs


def read(title):
    offers = Offers.from_titles([title])
    terms = Explainer(offers, Settings(), cluster(offers, Settings())).explain(0).unshared
    return {term.term: term.kind for term in terms}


@pytest.mark.parametrize(
    ("title", "terms"),
    [
        ("TV 4K 5G", {"tv", "4k", "5g"}),
        ("24x0,33l", {"pack 24", "330 ml"}),
        ("500 g (4 x 125 g)", {"pack 4", "125 g"}),
        ("10 000 mAh 200mg 2 lbs", {"10 ah", "200 mg", "907 g"}),
        ("chino pants 32/34", {"chino", "pants", "waist 32", "leg 34"}),
        ("lens -2.50", {"lens", "-2.5"}),
        ("Ryzen 3200G", {"ryzen", "3200g"}),
        ("One Piece", {"one", "piece"}),
    ],
)
def test_amounts_are_read_and_names_are_not(title, terms):
    assert read(title).keys() == terms


@pytest.mark.parametrize(
    ("title", "word"),
    [
        ("silver cuff links", "links"),
        ("timber rot treatment for sheds", "rot"),
        ("pour over dripper", "pour"),
        ("Stephen King novel", "king"),
        ("cable de red para router", "red"),
        ("kinder chocolate", "kinder"),
        ("Donna Karan perfume", "donna"),
    ],
)
def test_a_word_of_one_language_does_not_misread_another(title, word):
    assert read(title)[word] == "word"


def test_a_set_of_attributes_fits_into_a_machine_word():
    assert len(attributes.NAMES) <= 63


@given(st.lists(st.text("ab19 +-./%\"'×½°Ⅲüf", max_size=6), max_size=4))
def test_signs_read_the_same_whole_as_chunk_by_chunk(chunks):
    text = " ".join(chunks)
    assert spell_out_signs(text).split() == " ".join(map(spell_out_signs, text.split())).split()


PHRASES = ("qa", "qa qb", "qb 7 qc", "qc7", "qa qb qc 12")


@given(st.lists(st.sampled_from(["qa", "qb", "qc", "7", "12", "qc7", "qc12", "qb7qc"]), min_size=1))
def test_the_trie_finds_the_longest_phrase_that_a_scan_would(words):
    def pieces(some):
        return re.findall(r"\d+|[a-z]+", " ".join(some))

    offers, book = Offers.from_titles([" ".join(words)]), phrasebook((Rule(ignore=PHRASES),))
    lexicon, spelt = read_vocabulary(offers.vocabulary, offers.terms, book)
    forms, numbers = spelt.words[offers.terms], np.empty(MOST_NUMBERS, np.float64)
    _, end = longest_phrase(lexicon, book.tries, RULES, forms, 0, len(forms), 0, 0, numbers)
    listed = [pieces([phrase]) for phrase in PHRASES]
    assert end == max((n for n in range(len(words) + 1) if pieces(words[:n]) in listed), default=0)
