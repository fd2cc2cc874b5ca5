"""Titles for the tests of matching."""

import random
from collections import defaultdict
from zlib import crc32

from hypothesis import strategies as st
from stdnum import ean

from clustercar.demo.sample.offers import generate_offers
from clustercar.library.columns import details_of
from clustercar.offers.collection import Offers
from clustercar.offers.details import with_details

WORDS = """
    norvik zenta kettle kettles phone steel for case pro black weiss white k200 k-200 k300 k 200 m30
    m30s kgn39vw kgn39vwg kgn39vwgb kgn39xl smkgn39vw 39100 x39100 128gb 256 gb 128 1.7l 1,7 l 7 8 x
    pack men left 2x1l non to +
""".split()  # noqa: SIM905
titles = st.lists(
    st.lists(st.sampled_from(WORDS), max_size=7).map(" ".join), min_size=2, max_size=14
)


def sample(count, column="title"):
    return [offer[column] for offer in generate_offers(count)]


def groups(found):
    """A clustering as sets of rows, whatever its numbers."""
    rows = defaultdict(set)
    for row, cluster in enumerate(found):
        rows[cluster].add(row)
    return {frozenset(held) for held in rows.values()}


def fashion(products, seed=0):
    """Titles and products where colour makes another product, and a shop's stock code does not."""
    chance, rows = random.Random(seed), []

    def word():
        return "".join(chance.choice("bdfgklmnprstvz") + chance.choice("aeiou") for _ in range(3))

    brands = [word() for _ in range(12)]
    for _ in range(products // 3):
        name = f"{chance.choice(brands)} {word()} {chance.choice(['jacket', 'shirt', 'boots'])}"
        for colour in chance.sample(["black", "white", "blue", "red", "green", "grey"], 3):
            for _ in range(4):
                code = f"{chance.choice('ABC')}X{chance.randrange(10_000, 99_999)}"
                rows.append((f"{name} {colour} {code}", f"{name} {colour}"))
    chance.shuffle(rows)
    return [title for title, _ in rows], [product for _, product in rows]


def offers_of(titles, merchants=None, identifiers=None):
    columns = details_of({"merchants": merchants, "identifiers": identifiers}, len(titles))
    return with_details(Offers.from_titles(titles), columns)


def gtin(product):
    digits = f"952{crc32(str(product).encode()) % 10**9:09d}"
    return digits + ean.calc_check_digit(digits)
