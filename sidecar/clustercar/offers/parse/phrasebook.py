"""The seed phrases and a user's rules as two tries, in flat arrays."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clustercar.offers.parse import kinds
from clustercar.offers.parse.attributes import NAMES, NUMBER_OF
from clustercar.offers.parse.seed_phrases import Output, Phrase, seeds
from clustercar.offers.parse.spelling import as_lines, spelt_words
from clustercar.offers.rules import Rule, Rules, attributes_named

NONE = -1
SEEDS, RULES = 0, 1
"""The two roots."""
MOST_NUMBERS = 8
EITHER, ONE_WORD, SEVERAL_WORDS = 0, 1, 2
# The bits of what a title shows. Languages and the other trades follow.
_FIXED_SIGNS = ("start", "end", "clothing", "ink")
AT_START, AT_END, CLOTHING, INK = (1 << bit for bit in range(len(_FIXED_SIGNS)))
_STEP = re.compile(r"#(?:(\d+)-(\d+))?|([0-9][0-9.]*)|([^#0-9\s_]+)")

READING = np.dtype(
    [
        ("needs", np.int64),
        ("unless", np.int64),
        ("shows", np.int64),
        ("next", np.int32),  # another reading of the same words
        ("scope", np.int32),
        ("bounds", np.int32),
        ("first", np.int32),  # of its outputs
        ("end", np.int32),
        ("spacing", np.int8),
        ("has_unit", np.bool_),
    ],
    align=True,
)
OUTPUT = np.dtype(
    [
        ("scale", np.float64),
        ("form", np.int32),
        ("kind", np.int8),
        ("attribute", np.int8),
        ("slot", np.int8),
    ],
    align=True,
)
NODE = np.dtype([("after_number", np.int32), ("reading", np.int32)])
# One for each known word, which is also the form of that number.
KNOWN = np.dtype(
    [
        ("shows", np.int64),
        ("first", np.int32),  # of the edges that it labels
        ("end", np.int32),
        ("numeral", np.int8),
        ("kind", np.int8),  # where it is the name of a value
        ("attribute", np.int8),
        ("is_unit", np.bool_),
        ("negates", np.bool_),  # as a prefix
    ],
    align=True,
)


class Tries(NamedTuple):
    known: NDArray[Any]
    edges: NDArray[np.int32]  # rows of a parent and its child
    nodes: NDArray[Any]
    readings: NDArray[Any]
    bounds: NDArray[np.float64]  # rows of the least and the most that a number may be
    outputs: NDArray[Any]


@dataclass(frozen=True)
class Phrasebook:
    spellings: bytes
    """Of its words, a line each."""
    tries: Tries
    scopes: dict[str, int]
    """A number from 1 for each category that a rule names."""
    waived: NDArray[np.bool_]
    """By scope and attribute: whether it need not agree."""
    bundle: int
    """The form that a "+" before an accessory stands for."""
    tags: dict[str, int]
    """The form of each exclusive phrase."""

    @cached_property
    def has_rules(self) -> bool:
        return bool((self.tries.edges[:, 0] == RULES).any())

    def scope_of(self, rule: Rule) -> int:
        return self.scopes.get(scope_name(rule.category), 0)


def scope_name(category: str) -> str:
    return _plain(category) or category


@lru_cache(maxsize=8)
def phrasebook(rules: Rules = ()) -> Phrasebook:
    named = dict.fromkeys(scope_name(rule.category) for rule in rules if rule.category)
    scopes, book = dict(zip(named, count(1))), _Builder()
    waived = np.zeros((len(scopes) + 1, len(NAMES)), np.bool_)
    # Of two readings that fit, the one added later wins. So the narrower ones come last.
    for phrase in sorted(seeds().phrases, key=lambda phrase: not phrase.needs)[::-1]:
        book.add(SEEDS, phrase)
    tagged = defaultdict[int, set[str]](set)
    for rule in rules:
        tagged[scopes.get(scope_name(rule.category), 0)].update(map(_tag, rule.exclusive))
    for rule in sorted(rules, key=lambda rule: bool(rule.category)):
        scope = scopes.get(scope_name(rule.category), 0)
        for text, words in _rewritings(rule, tagged[0], tagged[scope]):
            outputs = tuple(Output(kinds.WORD, word) for word in words)
            book.add(RULES, Phrase(_plain(text), outputs, scope=scope))
        for names, is_waived in ((rule.need_not_agree, True), (rule.must_agree, False)):
            attributes = [NUMBER_OF[name] for name in attributes_named(names)]
            waived[scope or slice(None), attributes] = is_waived
    tags = {phrase: book.words[_tag(phrase)] for rule in rules for phrase in rule.exclusive}
    tries = book.tries()
    return Phrasebook(as_lines(book.words), tries, scopes, waived, book.words["bundle"], tags)


def _plain(phrase: str) -> str:
    return " ".join(spelt_words(phrase))


def _tag(phrase: str) -> str:
    """An exclusive phrase becomes one word, which nothing else can spell or read."""
    return f"[{_plain(phrase)}]"


def _rewritings(rule: Rule, *tags: set[str]) -> Iterator[tuple[str, list[str]]]:
    """Each phrase of a rule, and the words that it becomes."""
    yield from ((phrase, []) for phrase in rule.ignore)
    for usual in rule.synonyms[:1]:
        is_exclusive = any(_tag(usual) in each for each in tags)
        words = [_tag(usual)] if is_exclusive else spelt_words(usual)
        yield from ((phrase, words) for phrase in rule.synonyms)
    yield from ((phrase, [_tag(phrase)]) for phrase in rule.exclusive)


@cache
def _steps(token: str) -> tuple[Any, ...]:
    """Words, and for each number its bounds."""
    steps: list[Any] = []
    for low, high, number, letters in _STEP.findall(token):
        if letters:
            steps += [letters] if letters.isascii() else spelt_words(letters)
        else:
            steps.append((float(number or low or 0), float(number or high or 99_999)))
    return tuple(steps)


class _Builder:
    def __init__(self) -> None:
        self.words: defaultdict[str, int] = defaultdict(count().__next__)
        self._signs = defaultdict(count(len(_FIXED_SIGNS)).__next__, zip(_FIXED_SIGNS, count()))
        self._children: dict[tuple[int, int], int] = {}
        self._nodes = [[NONE, NONE], [NONE, NONE]]
        self._readings: list[tuple[Any, ...]] = []
        self._bounds: list[tuple[float, float]] = []
        self._outputs: list[tuple[Any, ...]] = []

    def add(self, node: int, phrase: Phrase) -> None:
        tokens = phrase.pattern.split()
        steps = [step for token in tokens for step in _steps(token)]
        bounds = [step for step in steps if isinstance(step, tuple)]
        for step in steps:
            word = NONE if isinstance(step, tuple) else self.words[step]
            node = self._children.setdefault((word, node), len(self._nodes))
            if node == len(self._nodes):
                self._nodes.append([NONE, NONE])
        spacing = EITHER
        if "#" in phrase.pattern and len(tokens) == 1:
            spacing = SEVERAL_WORDS if "_" in phrase.pattern else ONE_WORD
        signs = (self._bits(*phrase.needs), self._bits(phrase.unless), self._bits(phrase.shows))
        links = (self._nodes[node][1], phrase.scope, len(self._bounds))
        span = (len(self._outputs), len(self._outputs) + len(phrase.outputs))
        self._nodes[node][1] = len(self._readings)
        self._readings.append((*signs, *links, *span, spacing, phrase.has_unit))
        self._bounds += bounds
        for kind, text, attribute, slot, scale in phrase.outputs:
            self._outputs.append((scale, self.words[text] if text else NONE, kind, attribute, slot))

    def tries(self) -> Tries:
        shown = [(self._form(word), self._bits(sign)) for word, sign in seeds().shown_by]
        numerals = {self._form(word): number for word, number in seeds().numerals}
        units = [self._form(unit) for unit in seeds().units if " " not in unit]
        prefixes = list(map(self._form, seeds().negative_prefixes))
        known, outputs = np.zeros(len(self.words), KNOWN), np.array(self._outputs, OUTPUT)
        np.bitwise_or.at(known["shows"], *map(list, zip(*shown, strict=True)))
        known["numeral"][list(numerals)], known["is_unit"][units] = list(numerals.values()), True
        known["negates"][prefixes] = True
        values = outputs[(outputs["form"] != NONE) & (outputs["attribute"] > 0)]
        known["kind"][values["form"]] = values["kind"]
        known["attribute"][values["form"]] = values["attribute"]

        edges = np.array(sorted((*key, child) for key, child in self._children.items()), np.int32)
        nodes = np.array(list(map(tuple, self._nodes)), NODE)
        on_numbers = edges[edges[:, 0] == NONE]
        nodes["after_number"][on_numbers[:, 1]] = on_numbers[:, 2]
        starts = np.searchsorted(edges[:, 0], np.arange(len(known) + 1))
        known["first"], known["end"] = starts[:-1], starts[1:]
        readings, bounds = np.array(self._readings, READING), np.array(self._bounds, np.float64)
        return Tries(known, edges[:, 1:].copy(), nodes, readings, bounds, outputs)

    def _form(self, word: str) -> int:
        return self.words[_steps(word.replace(" ", ""))[0]]

    def _bits(self, *signs: str) -> int:
        return sum(1 << self._signs[sign] for sign in signs if sign)
