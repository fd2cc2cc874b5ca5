import pytest

from clustercar.engine.client import index_path
from clustercar.offers.collection import Offers
from clustercar.resources import shipped_json
from clustercar.text.offer_terms import offer_terms
from clustercar.text.signs import spell_out_signs
from tests.support.indices import create_index

TITLES = [
    "Kettle NORVIK K-200 1,7 l, stainless-steel (2200W)",
    "Zenta S9+ 6/128GB A+++ black+white 460426-001 T120.407.11 w/F238F 2.5\" it's_new",
    "Kühlschrank STRAẞE Größe Œuvre Ørsted Łódź İSTANBUL ışık Điện thoại ﬁlter Nº5 5µm m² ½",
    "Cafe\u0301 cre\u0300me \u0301 no\u00a0break",
    "ＺＥＮＴＡ　Ｍ－３０　１．７Ｌ ｶﾞﾗｽ ケトルK200の電気ケトル・白",
    "玻璃电热水壶1.7L 삼성 갤럭시 S9 Чайник Ёлка ΒΡΑΣΤΗΡΑΣ καφές غلاية ١٢٨ केतली กาต้มน้ำ 🙂",
    "".join(f"{chr(letter)} " for letter in [*range(0xC0, 0x180), *range(0x1EA0, 0x1EFA)]),
    "x" * 200 + " " + "1-" * 200,
    "... ---",
]


def test_codes_numbers_and_units_stay_whole():
    assert offer_terms("Café-Set K-200, 1,7L ＳＳＤ S9+") == [
        *("cafe", "set", "k-200", "1,7l", "ssd", "s9+")
    ]


@pytest.mark.modules
def test_the_library_makes_the_terms_of_the_analyzer(engine, own_name):
    settings = {"analysis": shipped_json("analyzers/offer.json")}
    index = create_index(engine, own_name(), {}, settings=settings)
    for title in TITLES:
        body = {"analyzer": "clustercar_offer", "text": title}
        tokens = engine.call("POST", index_path(index, "_analyze"), body)["tokens"]
        expected = [token["token"] for token in tokens]
        assert offer_terms(title) == expected
        offers = Offers.from_titles([title])
        assert [offers.vocabulary[term] for term in offers.terms] == offer_terms(
            spell_out_signs(title)
        )
