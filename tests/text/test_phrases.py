import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clustercar.text import nltk_phrases
from clustercar.text import tags as t
from clustercar.text.languages import language
from clustercar.text.noun_phrases import noun_phrases
from clustercar.text.tokens import numbered, tokenize
from clustercar.text.words import FIELD_END, TOKEN, vocabulary

any_tags = st.lists(st.integers(t.NOUN, t.END), max_size=30)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I ate the noodles with sauce", ["noodles", "sauce"]),
        ("The black board. Chalk dust", ["black board", "Chalk dust"]),
        ("A leather cover for high-speed trains", ["leather cover", "high-speed trains"]),
        ("We review the kettle", ["kettle"]),
        ("The probe landed on Mars 3", ["probe", "Mars 3"]),
        ("Watch strap, kettle black", ["Watch strap", "kettle black"]),
    ],
)
def test_noun_phrases(text, expected):
    tokens = tokenize([text], [language("en")])
    assert [tokens.written(*span) for span in noun_phrases(tokens.tags)] == expected


@given(st.lists(st.integers(-(2**63), 2**63 - 1) | st.integers(-3, 3)))
def test_numbering_equals_a_dictionary(keys):
    seen = {}
    expected = [seen.setdefault(key, len(seen)) for key in keys]
    assert numbered(np.array(keys, np.int64)).tolist() == expected


@given(st.lists(st.tuples(st.text("ab ,(-\n\xa0水"), st.sampled_from(["en", "fr"])), min_size=1))
def test_tokens_equal_looking_up_every_chunk(texts):
    expected = [
        (number, record["spelling"], chunk[record["start"] : record["end"]], record["flags"])
        for number, (text, code) in enumerate(texts)
        for chunk in [*text.split(), FIELD_END]
        for record in np.frombuffer(vocabulary(language(code)).tokens(chunk), TOKEN)
    ]
    tokens = tokenize([text for text, _ in texts], [language(code) for _, code in texts])
    written = [tokens.written(at, 1) for at in range(len(tokens.tags))]
    assert list(zip(tokens.texts, tokens.spellings, written, tokens.flags, strict=True)) == expected


@given(any_tags | st.lists(st.integers(t.NOUN, t.VERB), max_size=30))
def test_chunking_equals_its_grammar(tags):
    letter = {t.NOUN: "n", t.ADJECTIVE: "a", t.PARTICIPLE: "p", t.GERUND: "p", t.NUMBER: "d"}
    sentence = "".join(letter.get(tag, ".") for tag in tags)
    matches = re.finditer(r"([apd]*n(?:[adn]*n)?d*)[ad]*p?", sentence)
    expected = [[match.start(), len(match[1])] for match in matches]
    assert noun_phrases(np.array(tags, np.uint8)).tolist() == expected


@given(any_tags | st.lists(st.integers(t.NOUN, t.VERB), max_size=30))
def test_the_compiled_chunker_finds_the_phrases_of_nltks_grammar(tags):
    expected = nltk_phrases.chunks([nltk_phrases.PENN.get(tag, "X") for tag in tags])
    assert noun_phrases(np.array(tags, np.uint8)).tolist() == list(map(list, expected))


@pytest.mark.parametrize(
    ("text", "code", "expected"),
    [
        ("I ate the noodles with sauce", "en", ["noodles", "sauce"]),
        ("The black board. Chalk dust", "en", ["black board", "Chalk dust"]),
        ("A leather cover for high-speed trains", "en", ["leather cover", "high-speed trains"]),
        ("We review the kettle", "en", ["kettle"]),
        ("The probe landed on Mars 3", "en", ["probe", "Mars 3"]),
        (
            "Dr. Orla met John F. Brasko. Kettles too",
            "en",
            ["Dr. Orla", "John F. Brasko", "Kettles"],
        ),
        ("Wasserkocher aus Glas. Deckel", "de", ["Wasserkocher", "Glas", "Deckel"]),
        ("", "en", []),
    ],
)
def test_nltks_noun_phrases(text, code, expected):
    tokens = tokenize([text], [language(code)])
    found = nltk_phrases.noun_phrases(tokens)
    assert [tokens.written(each[0], each[-1] - each[0] + 1) for each in found] == expected


def plain_tag(before, tag, after, ends_in_s):
    closes_clause = after >= t.BREAK
    rules = [
        tag == t.VERB and before in (t.ARTICLE, t.ADJECTIVE, t.PREPOSITION),
        (before, tag) == (t.NOUN, t.VERB)
        and after != t.ARTICLE
        and (closes_clause or not ends_in_s),
        tag == t.GERUND and before != t.STOP and closes_clause,
        tag == t.GERUND and before in (t.NOUN, t.ADJECTIVE) and after >= t.LINK,
        (before, tag) == (t.NOUN, t.ADJECTIVE) and after in (t.DASH, t.END),
    ]
    if (before, tag, after) == (t.SUBJECT, t.NOUN, t.ARTICLE):
        return t.VERB
    return t.NOUN if any(rules) else tag


def test_tags_in_context_equal_the_plain_rules():
    random = np.random.default_rng(1)
    usual, in_s = (
        random.integers(t.END + 1, size=30_000, dtype=np.uint8),
        random.random(30_000) < 0.5,
    )
    expected = [t.END]
    for tag, after, s in zip(usual.tolist(), [*usual[1:].tolist(), t.END], in_s, strict=True):
        expected.append(plain_tag(expected[-1], tag, after, s))
    assert t.tags_in_context(usual, in_s).tolist() == expected[1:]
