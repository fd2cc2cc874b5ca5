"""Small inputs with their right answers, alone and inside a catalogue."""

import csv
import random
from itertools import groupby
from pathlib import Path

import pytest

from clustercar import ArteCM
from tests.offers.catalogues import groups, sample
from tests.offers.kinds import KINDS

PHONE = "Smartphone Zenta M30 128 GB black dual SIM"
# Each inner list is one product.
CASES = {
    "spellings of a code": [["Norvik K200 kettle 1.7L", "Kettle NORVIK K-200 1,7 l"]],
    "variants": [["Zenta M30 128GB", PHONE], ["Zenta M30s 128GB"], ["Zenta M30 256GB"]],
    "long titles": [[PHONE], [PHONE.replace("128", "256")], [PHONE.replace("M30", "M40")]],
    "capacity under one code": [["Zenta ZM3045DS phone 128GB"], ["Zenta ZM3045DS phone 256GB"]],
    "another edition": [["Zenta M30 128GB"], ["Zenta M30 Pro 128GB"]],
    "a plus": [["Zenta M30 128GB"], ["Zenta M30+ 128GB", "Zenta M30 Plus 128 GB"]],
    "a numbered range": [["Zenta Phone 7 64GB black"], ["Zenta Phone 8 64GB black"]],
    "an accessory for it": [["Zenta M30 128GB"], ["Leather case for Zenta M30"]],
    "an accessory after it": [["Zenta M30 128GB"], ["Zenta M30 leather case"]],
    "an accessory in German": [["Zenta M30 128GB"], ["Panzerglas für Zenta M30"]],
    "a region's suffix": [["Norvik KGN39VW fridge", "Norvik KGN39VWGB fridge white"]],
    "boilerplate": [["Norvik K200 kettle 1.7L", "Norvik K200 electric kettle, free delivery"]],
    "units": [
        ["Alpina organic olive oil 500ml", "Organic olive oil Alpina 0,5 l"],
        ["Alpina organic olive oil 1L"],
    ],
    "no codes": [["Alpina ground coffee 500g"], ["Alpina green tea 500g"]],
    "languages": [["Norvik WM7140 washing machine 7kg", "Norvik WM7140 Waschmaschine 7 kg"]],
    "Cyrillic": [["Чайник Норвик К200 1,7 л", "НОРВИК К-200 чайник 1.7л"], ["Чайник Норвик К300"]],
    "Chinese": [["诺维克K200电热水壶", "电热水壶 诺维克 Ｋ２００ 正品"], ["诺维克K300电热水壶"]],
} | KINDS
with Path(__file__).with_name("small-catalogues.csv").open(encoding="utf-8") as file:
    FILES = {name: list(rows) for name, rows in groupby(csv.DictReader(file), lambda r: r["case"])}


@pytest.fixture(scope="module", params=[0, 2000], ids=["alone", "in a catalogue"])
def found(request):
    """Clusters titles among the sample's offers of other brands."""
    others = [t for t in sample(request.param) if not {"zenta", "norvik"} & {*t.lower().split()}]

    def run(titles, **columns):
        columns = {name: [*values, *[None] * len(others)] for name, values in columns.items()}
        if "sizes" in columns:
            columns["attributes"] = {"size": columns.pop("sizes")}
        return ArteCM().fit_predict([*titles, *others], **columns)[: len(titles)].tolist()

    return run


@pytest.mark.parametrize("name", CASES)
def test_case(found, name):
    truth = [number for number, product in enumerate(CASES[name]) for _ in product]
    titles = [title for product in CASES[name] for title in product]
    assert groups(found(titles)) == groups(truth)
    assert groups(found(titles, merchants=range(len(titles)))) == groups(truth)


@pytest.mark.parametrize("name", FILES)
def test_small_catalogue(found, name):
    titles, codes, truth = (
        [row[key] for row in FILES[name]] for key in ("title", "gtin", "product")
    )
    assert groups(found(titles, identifiers=codes)) == groups(truth)


WASHER, DRILL, GTIN = "Norvik W240 washing machine", "Cordless drill 18V", "4006381333931"


@pytest.mark.parametrize(
    ("titles", "fields", "truth"),
    [
        ([WASHER, f"{WASHER} white", f"{WASHER} drawer"], {"prices": [399, 379, 12.99]}, "aab"),
        ([WASHER] * 2, {"prices": [399, 52_000], "currencies": ["EUR", "JPY"]}, "aa"),
        ([WASHER] * 4, {"prices": [399, 0, None, 99_999]}, "aaaa"),
        ([DRILL] * 3, {"brands": ["Torvekk", "TORVEKK GmbH", "Makorra"]}, "aab"),
        ([DRILL] * 2, {"brands": ["Torvekk", "n/a"]}, "aa"),
        ([DRILL, f"Torvekk {DRILL}"], {"brands": ["Torvekk", None]}, "aa"),
        (["", ""], {"brands": ["n/a", "n/a"]}, "ab"),
        (["Dorran wool socks"] * 3, {"sizes": ["XL", "xl", "M"]}, "aab"),
        (["Vellora syrup"] * 3, {"sizes": ["500 ml", "0,5l", "1 l"]}, "aab"),
        (["Dorran wool socks"] * 2, {"sizes": ["XL", "N/A"]}, "aa"),
        (["Dorran wool socks"] * 2, {"sizes": ["XL", "M"], "identifiers": [GTIN] * 2}, "ab"),
        (["Brixo police car toy", "Axlon wheel bearing"], {"identifiers": ["60316"] * 2}, "ab"),
        (
            ["Norvik kettle", "Norvik Wasserkocher"],
            {"identifiers": [[GTIN, "NK-88421"], "nk88421"]},
            "aa",
        ),
        (["Alpi shirt"] * 3, {"sizes": [["S", "M"], "M, S", "S"]}, "aab"),
        (["Alpi shirt"] * 4, {"sizes": ["XL", "X-Large", 42, "EU 42"]}, "aabb"),
        (["Alpi shirt"] * 4, {"sizes": ["new", "NEW", "Yes", "No"]}, "aabc"),
        (["Alpi shirt"] * 5, {"sizes": ["A", "A+", "A++", "32x34", "34x32"]}, "abcde"),
        (["Alpi shirt"] * 2, {"sizes": ["lined", "unlined"]}, "ab"),
        (
            ["Toy", "Bearing"],
            {"identifiers": [[GTIN, "10000007"], ["036000291452", "10000007"]]},
            "ab",
        ),
        (["Soup", "Softener"], {"identifiers": ["AB-88421-X7"] * 2}, "ab"),
        (["Norvik steel kettle"] * 2, {"identifiers": ["NK-88421", "NK-70355"]}, "ab"),
        (
            ["Soup", "Broth", "Softener"],
            {"identifiers": ["2045777800000"] * 3, "merchants": "xxy"},
            "aab",
        ),
        (
            ["Montal jam 370 g"] * 2,
            {"identifiers": ["2045777800000", GTIN], "merchants": "xy"},
            "aa",
        ),
        (
            ["Salt Orchard", "Ashlake novel"],
            {"identifiers": ["ISBN 1-86197-271-7", 9781861972712.0]},
            "aa",
        ),
    ],
)
def test_further_fields(found, titles, fields, truth):
    assert groups(found(titles, **fields)) == groups(truth)


def test_under_one_gtin_a_missing_attribute_parts_nothing():
    attributes = {"size": "SSMM", "colour": ["red", "red", "blue", None]}
    clusters = ArteCM().fit_predict(
        ["Alpi shirt"] * 4, identifiers=[GTIN] * 4, attributes=attributes
    )
    assert groups(clusters) == groups("aabb")


def test_a_description_makes_up_for_a_title_that_names_no_model(found):
    titles = ["Norvik steel kettle", "Norvik KS2400X steel kettle", "Norvik KS3100B steel kettle"]
    for row, code in ((1, "KS2400X"), (2, "KS3100B")):
        said = f"<p>The Norvik {code} boils water fast.</p>"
        clusters = found(titles, descriptions=[said, None, None])
        assert clusters[0] == clusters[row] != clusters[3 - row]


@pytest.mark.parametrize("seed", range(3))
def test_offers_without_an_attribute_bridge_no_two_values(found, seed):
    chance = random.Random(seed)
    titles = [f"Tavo RX-900M4 headphones {chance.choice(['', 'boxed', 'new'])}" for _ in range(60)]
    sizes = chance.choices([None, None, "S", "M", "L"], k=60)
    stated = {pair for pair in zip(found(titles, sizes=sizes), sizes, strict=True) if pair[1]}
    assert 3 <= len(stated) == len({cluster for cluster, _ in stated}) < 6


@pytest.mark.parametrize("seed", range(5))
def test_a_bare_title_bridges_nothing(found, seed):
    variants = ["Zenta M30 128GB", "Zenta M30s 128GB", "Zenta M30 256GB"]
    titles = [*variants, PHONE, "Zenta M30", "Zenta M30 phone", "Smartphone Zenta M30"]
    random.Random(seed).shuffle(titles)
    product = dict(zip(titles, found(titles), strict=True))
    assert len({product[title] for title in variants}) == 3
    assert product[PHONE] == product[variants[0]]


def test_identifiers_join_unlike_titles_and_part_equal_ones(found):
    titles = ["Norvik K200", "Wasserkocher Edelstahl", "Zenta M30", "Zenta M30"]
    codes = ["036000291452", "0036000291452", "4006381333931", "4006381333948"]
    assert groups(found(titles, identifiers=codes)) == groups("aabc")


def test_a_title_without_an_identifier_does_not_bridge_two(found):
    first, _, second = found(["Zenta M30"] * 3, identifiers=["4006381333931", None, "036000291452"])
    assert first != second


@pytest.mark.parametrize("filler", ["0000000000000", "n/a", "Does not apply", "5012345678900"])
def test_placeholders_and_empty_titles_join_nothing(found, filler):
    titles = [f"{letter * 3}ex {letter}{n}{n}7" for n, letter in enumerate("abcdefghijklmnopqrst")]
    assert len(set(found([*titles, "", " - "], identifiers=[filler] * 22))) == 22


@pytest.mark.parametrize("seed", range(5))
def test_identical_titles_are_together_in_any_order(found, seed):
    titles = [*sample(24), *["Glass kettle"] * 3, *["Zenta M30"] * 3]
    random.Random(seed).shuffle(titles)
    for columns in ({}, {"merchants": ["one shop"] * 30}):
        assert len(set(zip(titles, found(titles, **columns), strict=True))) == len(set(titles))


def test_table_1_of_the_paper_gives_its_two_clusters():
    table = [
        "I-MATE Smartphone SP3 Windows",
        "IMATE I-MATE SP3 TRI BAND BLUETOOTH ITAL",
        "Palm Z22 32Mb Palm os 5.4",
        "Palm Z22 - Palm OS Garnet 5.4 200 MHz - ROM: 32 MB STN (160 x 160) - IrDA",
    ]
    assert ArteCM("typed", epsilon=0.5).fit_predict(table).tolist() == [0, 0, 1, 1]
    assert ArteCM().fit_predict(table).tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize(("copies", "together"), [(1, False), (3, True)])
def test_a_shops_habit_decides_whether_its_like_offers_are_one_product(copies, together):
    rows = [(f"Brello toaster BT{n}X", shop) for n in range(1000, 1100) for shop in "ab" * copies]
    rows += [("Norvik kettle steel", "a"), ("Norvik kettle", "a")]
    rows += [("Washing machine", "a")] * 2
    titles, shops = zip(*rows, strict=True)
    *_, steel, plain, washer, other_washer = ArteCM().fit_predict(titles, merchants=shops)
    assert (steel == plain, washer == other_washer) == (together, together)


@pytest.mark.parametrize("similarity", ["product", "dice"])
def test_many_equal_titles_and_a_very_long_one(similarity):
    long_title = " ".join(f"w{n}" for n in range(20_000)) + " " + "x" * 50_000
    titles = [*["Norvik K200 kettle"] * 50_000, long_title, long_title, "\ud83d 1e999 " + "9" * 400]
    assert ArteCM(similarity, eta=1).fit_predict(titles)[-4:].tolist() == [0, 1, 1, 2]
