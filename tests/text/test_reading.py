import pytest
from hypothesis import given
from hypothesis import strategies as st

from clustercar.errors import InputError
from clustercar.text import chunk_cache, tags, words
from clustercar.text.excerpts import needles, readable
from clustercar.text.inflections import other_forms
from clustercar.text.languages import find_language, known_languages, language
from clustercar.text.markup import plain
from clustercar.text.tokens import tokenize

ENGLISH = language("en")


def meaningful(text, code="en"):
    tokens = tokenize([text], [language(code)])
    return [tokens.written(at, 1) for at, tag in enumerate(tokens.tags) if tag < tags.ARTICLE]


def stem_count(text, code):
    tokens = tokenize([text], [language(code)])
    return len(set(tokens.stems[tokens.tags < tags.ARTICLE]))


@pytest.mark.parametrize("name", ["German", "german", "de", "DE", "deu", "de-AT", " de_CH "])
def test_a_language_goes_by_name_or_code(name):
    assert (language(name).name, language(name).code) == ("German", "de")


def test_an_unknown_language_lists_the_known_ones():
    assert find_language("Klingon") is find_language(7) is None
    with pytest.raises(InputError, match=r"'Klingon'.*Danish"):
        language("Klingon")


@pytest.mark.parametrize(
    ("name", "code"),
    [("Vietnamese", "vi"), ("tam", "ta"), ("ger", "de"), ("nb-NO", "no"), ("zh-Hant", "zh")],
)
def test_any_language_that_the_detector_knows_is_accepted(name, code):
    assert language(name).code == code


def test_every_language_can_be_read():
    for each in set(known_languages().values()):
        assert len(words.Vocabulary(each).tokens("kettle")) == words.TOKEN.itemsize


@pytest.mark.parametrize(
    ("name", "forms", "stop_word"),
    [
        ("Danish", "kedel kedelen", "og"),
        ("Dutch", "ketel ketels", "het"),
        ("English", "kettle Kettles kettle's", "the"),
        ("Finnish", "kattila kattilassa", "ja"),
        ("French", "hôtel hôtels l'hôtel hotel", "les"),
        ("German", "Straße Straßen STRASSE", "und"),
        ("Hungarian", "asztal asztalok", "és"),
        ("Italian", "albero alberi dell'albero", "della"),
        ("Norwegian", "kjele kjelen", "og"),
        ("Portuguese", "chaleira chaleiras", "uma"),
        ("Romanian", "ceainic ceainicul", "și"),
        ("Russian", "чайник Чайники чайников", "для"),
        ("Spanish", "tetera teteras", "los"),
        ("Swedish", "kanna kannor", "och"),
        ("Turkish", "IŞIK ışık Işıklar", "ve"),
        ("Turkish", "İZMİR izmir İzmir'de", "İÇİN"),
    ],
)
def test_forms_of_a_word_share_a_stem(name, forms, stop_word):
    assert meaningful(stop_word, name) == []
    assert len(meaningful(forms, name)) == len(forms.split())
    assert stem_count(forms, name) == 1


@pytest.mark.parametrize(("code", "noun"), [("ru", "машина"), ("de", "Uhr"), ("en", "computer")])
def test_a_common_noun_is_no_stop_word(code, noun):
    assert meaningful(noun, code) == [noun]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<em>kettle</em> with&nbsp;glass <br/>lid", ["kettle", "glass", "lid"]),
        ("<b>ket</b>tle &amp;amp; &lt;i&gt;lid&lt;/i&gt;", ["kettle", "lid"]),
        ("<style>p {color: red}</style>lid<!-- a note --><script>x()</script>", ["lid"]),
        ('<a href="https://example.com/?a=1&amp;b=2">caf&eacute;</a> &#x41;&#66;', ["café", "AB"]),
        ("lid < 5 cm, base > 9", ["lid", "5", "cm", "base", "9"]),
        ("AT&T C++ C# .NET 1.7L node.js", ["AT&T", "C++", "C#", ".NET", "1.7L", "node.js"]),
        ("kettle www.example.com shop@example.org https://example.com/lid", ["kettle"]),
        ("don't boil bald_eagle US", ["boil", "bald", "eagle", "US"]),
    ],
)
def test_only_words_are_left(text, expected):
    assert meaningful(plain(text)) == expected


def test_width_and_composition_do_not_change_a_word():
    assert stem_count("café cafe\u0301 ＣＡＦＥ", "en") == 1


def test_a_long_field_is_cut_to_where_the_query_words_meet():
    text = "A kettle. " + "Some filler. " * 3000 + "The glass kettles boil. " + "More. " * 3000
    part = readable(["Title", text], needles("the glass kettle", ENGLISH), 200, ENGLISH)
    assert part.startswith("Title")
    assert "glass kettles boil" in part
    assert len(part) < 220
    assert set(meaningful(part)) == {"Title", "filler", "glass", "kettles", "boil"}


def test_a_long_array_is_cut_too():
    values = ["Title", *["filler"] * 5000, "glass kettle", *["filler"] * 5000]
    part = readable(values, needles("kettle", ENGLISH), 200, ENGLISH)
    assert "Title" in part
    assert "glass kettle" in part
    assert len(part) < 620


def test_the_word_cache_is_bounded(monkeypatch):
    monkeypatch.setattr(chunk_cache, "MAX_TOKENS", 3000)
    for first, count in (
        (0, 10_000),
        (0, 1400),
        (1000, 1400),
        (1500, 2900),
        (3000, 2900),
        (0, 3100),
    ):
        text = " ".join(f"w{number}" for number in range(first, first + count))
        assert len(set(tokenize([text], [ENGLISH]).stems[:-1])) == count
        assert len(chunk_cache.CHUNKS) <= 3000


@given(st.text(), st.sampled_from(["en", "fr", "tr", "ja"]))
def test_every_word_is_quoted_from_the_text(text, code):
    assert all(word and word in text for word in meaningful(text, code))


def test_other_forms_start_with_the_singular_or_plural():
    assert other_forms("boundary")[0] == "boundaries"
    assert other_forms("flows")[0] == "flow"
    assert "heated" in other_forms("heating")
    assert other_forms("kettle") == ["kettles"]
    assert other_forms("ogives") == ["ogive"]
