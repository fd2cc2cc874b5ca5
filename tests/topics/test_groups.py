import doctest
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clustercar import OSFC
from clustercar.demo.sample.documents import generate_documents
from clustercar.errors import InputError
from clustercar.topics import osfc

KETTLES = [f"{material} kettle, free delivery" for material in ("glass", "steel") for _ in range(6)]
GLASS, STEEL = tuple(range(6)), tuple(range(6, 12))
JAGUARS = [document for document in generate_documents() if document["query"] == "jaguar"]
JAGUAR_TEXTS = [(document["title"], document["text"]) for document in JAGUARS]


def labelled(texts, query="", *, languages=None, vectors=None, **settings):
    groups = OSFC(**settings).cluster(texts, query, languages=languages, vectors=vectors)
    return {group.label: group.hits for group in groups}


def phrases(texts, query="", **settings):
    return {phrase for group in OSFC(**settings).cluster(texts, query) for phrase in group.phrases}


def test_the_documented_example():
    assert doctest.testmod(osfc) == (0, 2)


def test_forms_of_a_phrase_make_one_group_and_the_query_makes_none():
    texts = ["travel kettle", "travel kettles", "kettle for the", "kettle for the"]
    assert labelled(texts, "kettle") == {"Travel Kettle": (0, 1)}


@pytest.mark.parametrize("algorithm", osfc.ALGORITHMS)
@pytest.mark.parametrize("excluded", ["free delivery", "Free Deliveries"])
def test_an_excluded_label_frees_its_hits(algorithm, excluded):
    texts = [text.replace(",", "") for text in KETTLES]
    groups = labelled(texts, "kettle", exclude_labels=[excluded], algorithm=algorithm)
    assert groups == {"Glass Kettle": GLASS, "Steel Kettle": STEEL}


def test_an_excluded_phrase_no_longer_holds_a_group_together():
    texts = ["glass jug, spring sale", "steel mug, spring sale", "glass jug", "steel mug"] * 2
    texts += ["spring sale"] * 4
    assert "Spring Sale" in labelled(texts)
    groups = labelled(texts, exclude_labels=["spring sale"])
    assert groups == {"Glass Jug": (0, 2, 4, 6), "Steel Mug": (1, 3, 5, 7)}


def test_what_every_hit_says_neither_joins_nor_names_groups():
    assert labelled(KETTLES) == {"Glass Kettle": GLASS, "Steel Kettle": STEEL}
    assert "Free Delivery" not in phrases(KETTLES)


def test_markup_is_never_a_label():
    texts = ["<em>kettle</em> with&nbsp;glass <br/>lid"] * 3 + ["<p>steel&nbsp;kettle</p>"] * 3
    assert phrases(texts, "kettle") == {"Kettle with Glass", "Lid", "Steel Kettle"}


@pytest.mark.parametrize("algorithm", osfc.ALGORITHMS)
def test_a_phrase_never_spans_two_values(algorithm):
    texts = [["glass kettle", "steel lid"]] * 3 + ["travel mug"] * 3
    assert phrases(texts, algorithm=algorithm) == {"Glass Kettle", "Steel Lid", "Travel Mug"}


def test_page_furniture_names_no_group():
    topics = ["Glass kettle", "Steel kettle", "Travel kettle"]
    pages = ["Home page", "Official website", "Click here for more information"]
    texts = [(f"{topic} - Zentapedia", page) for topic in topics for page in pages]
    assert set(labelled([*texts, "Copper kettle"], "kettle")) == {each.title() for each in topics}


def test_a_label_does_not_cut_a_name_or_the_query_in_two():
    texts = [f"Monte Carlo casino {word}" for word in ("chips", "tables", "dress")]
    texts += [f"{word} Monte Carlo in New York" for word in ("Visit", "Our", "The")]
    assert set(labelled(texts, "monte carlo")) == {"Monte Carlo Casino", "New York"}


@pytest.mark.parametrize(
    ("written", "label"),
    [
        ("iPod case", "iPod Case"),
        ("NASA probe", "NASA Probe"),
        ("COPPER KETTLE", "Copper Kettle"),
        ("Battle Of The Atlantic", "Battle of the Atlantic"),
        ("Wi-Fi router", "Wi-Fi Router"),
        ("Queen's University", "Queen's University"),
    ],
)
def test_a_label_is_written_as_people_write_it(written, label):
    assert labelled([written, written, "lid"]) == {label: (0, 1)}


@pytest.mark.parametrize(
    ("language", "texts", "labels"),
    [
        (
            "zh",
            "玻璃电热水壶|玻璃电热水壶大容量|不锈钢保温杯|不锈钢保温杯便携",
            "玻璃电热水壶|不锈钢保温杯",
        ),
        (
            "en",
            "玻璃电热水壶|玻璃电热水壶大容量|不锈钢保温杯|不锈钢保温杯便携",
            "玻璃电热水壶|不锈钢保温杯",
        ),
        ("zh", "我们需要人工智能|人工智能的应用|我们可以买房地产|可以看房地产", "人工智能|房地产"),
        (
            "ja",
            "電気ケトルを買う|赤い電気ケトル|東京の観光案内|京都の観光案内です",
            "電気ケトル|観光案内",
        ),
        (
            "tr",
            "izmir oteli|İZMİR OTELLERİ|ılık süt satılmaktadır|ILIK SÜTLER",
            "İzmir oteli|Ilık süt",
        ),
        (
            "fr",
            "l'hôtel de ville|Un hôtel de ville|pomme de terre|pommes de terre",
            "Hôtel de ville|Pomme de terre",
        ),
    ],
)
def test_other_languages(language, texts, labels):
    first, second = labels.split("|")
    for named in (language, "auto"):
        assert labelled(texts.split("|"), language=named) == {first: (0, 1), second: (2, 3)}


def test_each_hit_may_have_its_own_language():
    texts = ["war Kanne", "war Kannen", "war film", "war films"]
    groups = labelled(texts, languages=["de", "German", None, None])
    assert groups == {"Kanne": (0, 1), "War Film": (2, 3)}


def test_vectors_join_hits_that_share_no_word():
    texts = ["sofa", "sofa", "couch", "couch", "kettle", "kettle", "teapot", "teapot"]
    vectors = [[1.0, 0.1]] * 4 + [[0.1, 1.0]] * 3 + [None]
    assert len(labelled(texts)) == 4
    assert sorted(labelled(texts, vectors=vectors).values()) == [(0, 1, 2, 3), (4, 5, 6, 7)]


def test_vectors_that_say_little_leave_the_words_to_decide():
    noise = np.random.default_rng(0).normal(size=(len(JAGUAR_TEXTS), 200))
    assert labelled(JAGUAR_TEXTS, "jaguar", vectors=noise) == labelled(JAGUAR_TEXTS, "jaguar")


def test_vectors_that_are_all_the_same_change_nothing():
    assert labelled(KETTLES, vectors=[[0.3, 0.7]] * 12) == labelled(KETTLES)


def test_a_long_field_is_read_around_the_query():
    filler = " ".join(f"word{number}" for number in range(4000))
    texts = [f"{filler}. The {kind} kettle. {filler}" for kind in ("glass", "steel") * 2]
    assert labelled(texts, "kettle") == {"Glass Kettle": (0, 2), "Steel Kettle": (1, 3)}


def test_the_samples_topics_are_found_in_any_order():
    for seed in range(3):
        hits = random.Random(seed).sample(JAGUARS, len(JAGUARS))
        groups = OSFC().cluster([(hit["title"], hit["text"]) for hit in hits], "jaguar")
        topics = [{hits[place]["topic"] for place in group.hits} for group in groups]
        assert sorted(map(list, topics)) == [
            [topic] for topic in sorted({h["topic"] for h in hits})
        ]
        assert sum(len(group.hits) for group in groups) >= 0.9 * len(hits)


@pytest.mark.parametrize("kinds", [2, 5, 8])
def test_a_large_window_in_a_regular_order_loses_no_topic(kinds):
    names = ["Glass", "Steel", "Copper", "Travel", "Camping", "Enamel", "Iron", "Tea"][:kinds]
    texts = [f"{names[hit % kinds]} kettle K{hit}" for hit in range(1000)]
    expected = {f"{name} Kettle": tuple(range(at, 1000, kinds)) for at, name in enumerate(names)}
    assert labelled(texts, "kettle") == expected


def test_small_topics_are_found_in_a_large_window():
    rare = ["Copper", "Travel", "Camping", "Enamel", "Iron", "Tea"]
    names = ["Glass", "Steel"] * 485 + rare * 5
    groups = labelled([f"{name} kettle K{hit}" for hit, name in enumerate(names)], "kettle")
    sizes = {label.removesuffix(" Kettle"): len(hits) for label, hits in groups.items()}
    assert sizes == {"Glass": 485, "Steel": 485} | dict.fromkeys(rare, 5)


def test_limits_on_groups_and_labels():
    assert len(labelled(JAGUAR_TEXTS, "jaguar", max_groups=2)) == 2
    assert [len(hits) > 20 for hits in labelled(JAGUAR_TEXTS, min_group_size=21).values()] == [True]
    assert {len(group.phrases) for group in OSFC(max_phrases=1).cluster(JAGUAR_TEXTS)} == {1}
    assert set(labelled(KETTLES, max_label_words=1)) == {"Glass", "Steel"}
    assert set(labelled(KETTLES, stop_words=["Kettles"])) == {"Glass", "Steel"}


@pytest.mark.parametrize(
    ("glob", "label"),
    [
        ("GLASS kettle", "Glass"),
        ("glass +", "Glass"),
        ("glass ?", "Glass"),
        ("glass", "Glass Kettle"),
        ("gl*", "Glass Kettle"),
        ("* " * 90 + "lid", "Glass Kettle"),
    ],
)
def test_a_label_filter_matches_whole_words(glob, label):
    assert labelled(KETTLES, "kettle", label_filters=[glob]) == {
        label: GLASS,
        "Steel Kettle": STEEL,
    }


@pytest.mark.parametrize("algorithm", osfc.ALGORITHMS)
@pytest.mark.parametrize(
    "texts",
    [[], ["glass kettle"], ["", ""], [[], []], ["kettle"] * 100, ["the", "of the"], ["\ud83d"] * 2],
)
def test_nothing_to_group(algorithm, texts):
    assert labelled(texts, "kettle", algorithm=algorithm) == {}


def test_identical_hits_are_one_group():
    assert labelled(["glass kettle"] * 100, "kettle") == {"Glass Kettle": tuple(range(100))}


@pytest.mark.parametrize("piece", ["a", "<a ", "<!--", "a.", "&#", "&amp;", "9", "水", "-"])
def test_a_long_run_of_one_piece_is_no_trouble(piece):
    groups = labelled([*KETTLES, "&#" + piece * 60_000], "kettle")
    assert groups == {"Glass Kettle": GLASS, "Steel Kettle": STEEL}


def test_threads_share_an_instance():
    shared = OSFC()
    windows = [JAGUAR_TEXTS[start:] for start in range(24)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(shared.cluster, windows)) == list(map(shared.cluster, windows))


pieces = st.sampled_from(
    "glass steel kettle kettles lid of the for red boiled 7 x page - , <br> 水 壶 の".split()  # noqa: SIM905
)


@given(st.lists(st.lists(pieces, max_size=9).map(" ".join), max_size=30))
def test_groups_are_disjoint_and_their_phrases_distinct_and_whole(texts):
    groups = OSFC().cluster(texts, "kettle")
    hits = [hit for group in groups for hit in group.hits]
    shown = [phrase.lower() for group in groups for phrase in group.phrases]
    assert len(hits) == len(set(hits))
    assert len(shown) == len(set(shown))
    assert all(len(group.hits) > 1 and group.label == group.phrases[0] for group in groups)
    assert [group.score for group in groups] == sorted((g.score for g in groups), reverse=True)
    for words in map(str.split, shown):
        assert set(words) - {"kettle", "kettles", "of", "the", "for", "7"}
        assert not {words[0], words[-1]} & {"of", "the", "for", "の"}
        assert words[-1] != "boiled"


@pytest.mark.parametrize(
    "setting",
    [
        {"algorithm": "lingo"},
        {"language": "xx"},
        {"max_groups": 0},
        {"max_groups": True},
        {"min_group_size": 1},
        {"max_label_words": "4"},
        {"exclude_labels": "free delivery"},
        {"stop_words": [1]},
        {"label_filters": ["a"] * 1001},
        {"depth": 3},
        {"exact_labels": "yes"},
    ],
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        OSFC(**setting)


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"texts": "one string"}, "texts"),
        ({"texts": ["lid", None]}, r"texts\[1\]"),
        ({"query": None}, "query"),
        ({"languages": ["en"]}, "languages"),
        ({"languages": ["en", "xx"]}, "'xx'"),
        ({"vectors": [[1.0], [1.0, 2.0]]}, "vectors"),
        ({"vectors": [[1.0], [float("nan")]]}, "vectors"),
        ({"vectors": [["a"], ["b"]]}, "vectors"),
    ],
)
def test_a_bad_argument_is_named(arguments, named):
    with pytest.raises(InputError, match=named):
        OSFC().cluster(**{"texts": ["lid", "lid"]} | arguments)


def test_french_nouns_on_the_published_stop_list_name_groups():
    titles = ["Sac à dos rouge", "Sac à dos bleu", "Tente légère", "Tente familiale"]
    assert labelled(titles, "sac", language="fr") == {"Sac à dos": (0, 1), "Tente": (2, 3)}
