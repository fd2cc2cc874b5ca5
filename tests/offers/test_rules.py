import pytest

from clustercar import ArteCM
from clustercar.errors import InputError
from tests.offers.catalogues import groups

COLOURED = ["Zenta M30 128GB black", "Zenta M30 128GB weiß"]
EFFECTS = [
    ({"synonyms": ["settee", "day bed"]}, ["Hemlund settee 200 cm", "Hemlund day bed 200 cm"]),
    ({"ignore": ["refurbished"]}, ["Zenta M30 128GB", "Zenta M30 128GB refurbished"]),
    ({"exclusive": ["unlocked", "Volt Mobile"]}, ["Zenta M30 unlocked", "Zenta M30 volt mobile"]),
    ({"must_agree": ["Length"]}, ["Norvik KGN39VW fridge 186 cm", "Norvik KGN39VW fridge 185 cm"]),
    ({"need_not_agree": ["number"]}, ["Pinebeck chest 3 drawers", "Pinebeck chest 5 drawers"]),
    ({"need_not_agree": ["bundle"]}, ["Zenta M30 128GB phone", "Zenta M30 128GB phone + earbuds"]),
    ({"need_not_agree": ["size"]}, ["Strida running shoe UK 8", "Strida running shoe UK 9"]),
]


def joins(titles, rules=None, **columns):
    first, second = ArteCM(rules=rules).fit_predict(titles, **columns)
    return first == second


@pytest.mark.parametrize(("rule", "titles"), EFFECTS)
def test_a_rule_turns_the_answer_in_its_category_alone(rule, titles):
    usual, scoped = joins(titles), [rule | {"category": "Mixed Goods"}]
    assert joins(titles, [rule]) != usual
    assert joins(titles, scoped, categories=["mixed goods"] * 2) != usual
    assert joins(titles, scoped, partitions=["Mixed Goods"] * 2) != usual
    assert joins(titles, scoped, categories=["Other"] * 2) == usual


@pytest.mark.parametrize(
    ("rule", "ends", "together"),
    [
        ({"exclusive": ["locked", "unlocked"]}, ["locked", "unlocked"], False),
        ({"exclusive": ["new", "open box"]}, ["new", "open box"], False),
        ({"exclusive": ["unlocked", "Orbit Tel"]}, ["unlocked", "orbit unlocked tel"], True),
        ({"exclusive": ["dog", "cat"], "synonyms": ["dog", "hound"]}, ["hounds", "cat"], False),
        ({"must_agree": ["condition"]}, ["new", "refurbished"], False),
    ],
)
def test_a_rule_outranks_a_gtin(rule, ends, together):
    titles = [f"Zenta M30 {end}" for end in ends]
    assert joins(titles, [rule], identifiers=["4006381333931"] * 2) == together


def test_a_categorys_rule_outranks_one_for_all():
    rules = [{"category": "x", "need_not_agree": ["colour"]}, {"must_agree": ["colour"]}]
    assert [joins(COLOURED, rules, categories=each) for each in (["x"] * 2, ["y"] * 2)] == [
        True,
        False,
    ]


def test_rules_and_fields_are_saved(tmp_path):
    (file := tmp_path / "rules.toml").write_text('\ufeff[[rule]]\nmust_agree = ["colour"]')
    ArteCM(rules=file).fit(COLOURED, brands=["Zenta"] * 2, prices=[300, 310]).save(tmp_path / "m")
    file.unlink()
    titles = ["Zenta M30 128 GB white", "Zenta M30 128GB red", "Zenta M30 128GB black strap"]
    found = ArteCM.load(tmp_path / "m").predict(titles, prices=[305, 305, 4])
    assert found.tolist() == [1, -1, -1]


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ('synonym = ["a", "b"]', "Rule 2 .line 4 .*unknown field `synonym`"),
        ('synonyms = ["a, b"]', "line 4 .*at least two phrases"),
        ('ignore = "sale"', "line 4 .*Expected `array`"),
        ('ignore = ["!"]', "line 4 .*'!' must have from 1"),
        ('must_agree = ["hue"]', "line 4 .*no attribute 'hue'. Choose from"),
        ('must_agree = ["size"]\nneed_not_agree = ["waist"]', "line 4 .*'waist' is under both"),
        ('synonyms = ["Sale", "b"]', "line 4 .*rule 1 has 'Sale' too"),
        ('name = "idle"', "line 4 .*needs one of"),
        ("ignore = [sale]", "line 5"),
        ("[[rules]]", "'rules' is in no rule"),
    ],
)
def test_a_mistake_is_named_with_its_place(tmp_path, second, message):
    (file := tmp_path / "rules.toml").write_text(
        f'[[rule]]\nignore = ["sale"]\n\n[[rule]]\n{second}'
    )
    with pytest.raises(InputError, match=message):
        ArteCM(rules=file)


def test_labels_overrule_a_conflict():
    rows = [
        (f"Brello toaster BT{n}X {condition}", n)
        for n in range(1000, 1200)
        for condition in ("", "boxed", "refurbished")
    ]
    titles, truth = zip(*rows, strict=True)
    assert len(set(ArteCM().fit_predict(titles)[-3:])) == 2
    taught = ArteCM().fit_predict(titles, [*truth[:300], *[None] * 300])
    assert groups(taught[300:]) == groups(truth[300:])
