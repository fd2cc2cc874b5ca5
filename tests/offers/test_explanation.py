import orjson
import pytest

from clustercar.offers.clustering import cluster
from clustercar.offers.collection import Offers
from clustercar.offers.explanation import Explainer
from clustercar.offers.settings import SIMILARITIES, Settings
from tests.offers.catalogues import gtin, offers_of

TITLES = [
    "Zenta M30 128GB",
    "Smartphone Zenta M30 128 GB black",
    "Zenta M30 256GB",
    "Norvik K200 kettle",
    "Wasserkocher",
    "",
]


def explainer(similarity="product"):
    offers = offers_of(TITLES, identifiers=[None, None, None, gtin(1), f"0{gtin(1)}", None])
    return Explainer(offers, Settings(similarity), cluster(offers, Settings(similarity)))


def test_a_match_lists_what_is_shared_heaviest_first():
    explanation = explainer().explain(0)
    assert (explanation.same_product, explanation.other_row) == (True, 1)
    assert [term.term for term in explanation.shared] == ["m30", "zenta", "128 gb"]
    assert {term.other_term for term in explanation.unshared} == {"smartphone", "black"}
    assert explanation.score >= explanation.epsilon


def test_a_non_match_names_its_conflict_and_is_the_runner_up():
    explanation = explainer().explain(0, 2)
    assert [(term.term, term.other_term) for term in explanation.conflicting] == [
        ("128 gb", "256 gb")
    ]
    assert "128 gb against 256 gb" in explanation.reason
    (runner_up,) = explainer().candidates(0, 3)
    assert runner_up.cluster == 1
    assert 0 < runner_up.score < explanation.epsilon


@pytest.mark.parametrize("similarity", SIMILARITIES)
def test_identifiers_and_empty_titles_are_given_as_reasons(similarity):
    reasons = [orjson.loads(orjson.dumps(explainer(similarity).explain(row))) for row in (4, 5)]
    assert [each["reason"] for each in reasons] == ["Same identifier.", "Its text has no terms."]


def test_published_weights_add_up_to_the_score():
    explanation = explainer("typed").explain(0, 2)
    assert sum(term.weight for term in explanation.shared) == pytest.approx(0.75, abs=0.002)
    assert explanation.score == 0.75


def test_a_new_title_is_told_where_it_would_go():
    def joined(title, identifier=None):
        (found,) = explainer().match(offers_of([title], None, [identifier]), 5)
        return [each.cluster for each in found if each.joins]

    assert joined("zenta m-30 256 gb phone") == [1]
    assert joined("zenta m30 512gb") == joined("") == []
    assert joined("bouilloire", gtin(1)) == [2]


def test_the_evidence_adds_up_to_the_probability_and_one_id_picks_the_weakest_link():
    titles = [
        "Norvik K200 kettle 1.7L",
        "Norvik K200 kettle 1.7 l steel",
        "Norvik K200",
        "Norvik K300 kettle 1.7L",
    ]
    offers = Offers.from_titles(titles)
    explainer = Explainer(offers, Settings(), cluster(offers, Settings()))
    against = {row: explainer.explain(0, row) for row in (1, 2, 3)}
    for why in against.values():
        moved = sum(each.change for each in why.evidence)
        assert why.prior + moved == pytest.approx(why.score, abs=0.005)
    assert min(against[3].evidence, key=lambda each: each.log_odds).name == "codes"
    assert explainer.explain(0).other_row == min((1, 2), key=lambda row: against[row].score)
