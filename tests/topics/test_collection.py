"""`TopicModel`."""

import doctest
import pickle
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

from clustercar import TopicModel
from clustercar.demo.sample.documents import generate_documents
from clustercar.errors import InputError
from clustercar.evaluation.metrics import agreement
from clustercar.library import topic_model
from clustercar.topics.collection import communities
from tests.corpus.tickets import SOLAR, SUBJECTS, tickets

PAGES = list(generate_documents())
TEXTS = [(each["title"], each["text"]) for each in PAGES]


def titles(*arguments):
    return [each["title"] for each in tickets(*arguments).values()]


def labels(model, found=None):
    found = model.labels_ if found is None else found
    return [model.topics_[number]["label"] if number >= 0 else None for number in found]


def test_the_example():
    assert doctest.testmod(topic_model) == (0, 4)


def test_topics_have_distinct_labels_and_the_order_of_the_texts_is_of_no_account():
    model = TopicModel().fit(TEXTS)
    assert agreement([each["topic"] for each in PAGES], model.labels_)["ari"] > 0.85
    assert len({each["label"] for each in model.topics_}) == len(model.topics_)
    assert 1 < len({each["parent_id"] for each in model.topics_}) < len(model.topics_)
    assert TopicModel().fit(TEXTS[::-1]).topics_ == model.topics_
    assert labels(model, pickle.loads(pickle.dumps(model)).predict(TEXTS)) == labels(model)


def test_granularity_gives_fewer_or_more():
    counts = [len(TopicModel(granularity=each).fit(TEXTS).topics_) for each in (0.1, 1, 8)]
    assert counts == sorted({*counts})


@pytest.mark.parametrize(("subjects", "each"), [(2, 20), (2, 600), (4, 300)])
def test_few_subjects_are_not_broken_up(subjects, each):
    found = TopicModel().fit_predict(titles(each, dict(list(SUBJECTS.items())[:subjects])))
    assert agreement(np.arange(len(found)) // each, found)["ari"] == 1


def test_texts_of_many_pages():
    chance, filler = random.Random(0), [f"word{n}" for n in range(3000)]
    texts = [
        ". ".join([*titles(40, {subject: SUBJECTS[subject]}, 40 * n), *chance.sample(filler, 2000)])
        for subject in SUBJECTS
        for n in range(8)
    ]
    assert agreement(np.arange(32) // 8, TopicModel().fit_predict(texts))["ari"] == 1


def test_islands_of_near_copies_find_each_other(monkeypatch):
    monkeypatch.setattr(communities, "MOST_TOPICS", 6)
    texts = [f"{title} x{n} y{n} z{n}" for n, title in enumerate(titles(10)) for _ in range(12)]
    texts = [f"{text} {'abcdefghijkl'[n % 12]}q" for n, text in enumerate(texts)]
    found = TopicModel().fit_predict(texts)
    assert agreement(np.arange(480) // 120, found)["ari"] > 0.9


def test_later_texts_are_placed_or_found_a_topic_and_a_merge_holds():
    model = TopicModel().fit(titles())
    assert labels(model.partial_fit([*titles(3, SOLAR), titles()[0]])) == [None] * 3 + [
        "Password Reset"
    ]
    assert labels(model.partial_fit(titles(6, SOLAR, 3))) == ["Solar Inverter"] * 6
    first, last = model.predict([titles()[0], titles()[-1]])
    model.merge(first, last).rename(first, "IT")
    assert labels(model, model.predict([titles()[-1]])) == ["IT"]
    assert (model.topics_[first]["size"], model.topics_[last]["size"]) == (41, 0)


def test_other_languages():
    things = ("Mai", "Laden", "Verein", "Betrieb", "Kurs", "Garten", "Markt", "Hafen")
    german = [
        f"Die {x} für den {y}{n * 'z'}"
        for n, x in enumerate(("Rechnung", "Lieferung"))
        for y in things
    ]
    assert labels(TopicModel().fit(german)) == ["Rechnung"] * 8 + ["Lieferung"] * 8
    subjects = {"足球比赛": "今天 结果 教练 门票 直播", "股票市场": "上涨 分析 基金 银行 风险"}
    chinese = [subject + word for subject, words in subjects.items() for word in words.split()]
    assert agreement(np.arange(10) // 5, TopicModel().fit_predict(chinese))["ari"] == 1


@settings(max_examples=25)
@given(
    st.lists(
        st.lists(
            st.sampled_from(["", "the", "kettle", "lid", "7", "<b>", "水壶", "\ud83d"]), max_size=3
        ).map(" ".join),
        max_size=12,
    )
)
def test_any_few_texts_get_topics_or_none(texts):
    model = TopicModel().fit(texts).partial_fit(texts)
    assert all(-1 <= each < len(model.topics_) for each in model.labels_)
    assert len(model.labels_) == len(texts)
    assert len({each["label"] for each in model.topics_}) == len(model.topics_)


@pytest.mark.parametrize(
    ("texts", "vectors", "cause"),
    [
        ("a", None, "one string"),
        ([None], None, "texts[0]"),
        (["a"], [], "0 entries"),
        (["a", "b"], [[1], [1, 2]], "one length"),
    ],
)
def test_bad_input(texts, vectors, cause):
    with pytest.raises(InputError, match=cause.replace("[", r"\[")):
        TopicModel().fit(texts, vectors=vectors)


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 4)), min_size=1, max_size=20))
@settings(max_examples=30)
@pytest.mark.filterwarnings("ignore:The number of unique classes")
def test_the_scores_equal_scikit_learns(pairs):
    truth, found = zip(*pairs, strict=True)
    expected = {
        "nmi": normalized_mutual_info_score(truth, found),
        "ari": adjusted_rand_score(truth, found),
    }
    assert agreement(truth, found) == pytest.approx(expected, abs=1e-9)


def test_copies_found_a_topic_only_if_they_are_many():
    model = TopicModel().fit(titles())
    twice = ["ferry timetable", "ferry cabin upgrade", "cabin keys"] * 2
    assert labels(model.partial_fit(twice)) == [None] * 6
    assert labels(model.partial_fit(["Disk quota"] * 6)) == ["Disk Quota"] * 6


def test_a_name_that_is_also_a_verb_can_be_a_label():
    things = ("formula", "cell", "macro", "chart", "column", "filter", "pivot", "printing")
    model = TopicModel().fit([*titles(), *(f"How to Excel the {x}" for x in things)])
    assert labels(model)[-1] == "Excel"


def test_no_change_leaves_two_topics_with_one_label():
    model = TopicModel().fit(titles())
    tree = model.merge(0, 1)._model.tree
    with pytest.raises(InputError, match="Two topics"):
        tree.renamed(tree.topics[0].id, tree.branches[1].label).unmerged(tree.topics[0].id)
    with pytest.raises(InputError, match="no topic -1"):
        model.rename(-1, "None")
