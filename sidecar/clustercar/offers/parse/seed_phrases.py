"""The phrases of `word_lists/offers/`, and what each says. None is a brand or a shop's habit."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from clustercar.offers.parse import kinds
from clustercar.offers.parse.attributes import (
    DIMENSIONS,
    IS_PACKED,
    LENGTH,
    MASS,
    NUMBER_OF,
    PACK,
    SPECS,
    VOLUME,
)
from clustercar.text import word_lists

_CONDITIONS = re.compile(r"( \?)?(?: @([a-z|]+))?(?: -([a-z]{2}))?$")
_KIND_OF = {"edition": kinds.VARIANT, "colour": kinds.COLOUR, "accessory": kinds.ACCESSORY}
_LINKS = {
    "for": kinds.FOR,
    "to": kinds.TO,
    "with": kinds.WITH,
    "and": kinds.AND,
    "not": kinds.NOT,
    "attributes_only": kinds.ATTRIBUTES_ONLY,
}
_SHORTEST_SIGN_OF_A_LANGUAGE = 4
SUM = -2
"""As a slot: the first two numbers together."""
_LEAST_AFTER_A_UNIT = {"g": 61}  # Below that, "gr 44" is a German size.


class Output(NamedTuple):
    """A word, or else an amount: the phrase's number in `slot` times `scale`, or `scale` itself."""

    kind: int
    word: str = ""
    attribute: int = 0
    slot: int = -1
    scale: float = 1


@dataclass(frozen=True, slots=True)
class Phrase:
    pattern: str
    outputs: tuple[Output, ...]
    needs: tuple[str, ...] = ()
    """The title must show one of these languages or trades."""
    unless: str = ""
    shows: str = ""
    has_unit: bool = False
    scope: int = 0


@dataclass(frozen=True)
class Seeds:
    phrases: list[Phrase]
    shown_by: list[tuple[str, str]]
    """A word, and the language or trade that it shows."""
    numerals: list[tuple[str, int]]
    units: list[str]
    negative_prefixes: list[str]


@cache
def seeds() -> Seeds:
    languages = [_Language(*each) for each in word_lists.offer_phrases().items()]
    phrases, shown_by = list[Phrase](), list[tuple[str, str]]()
    signs = []
    for language in languages:
        phrases += (own := list(language.phrases()))
        trades = [(word, trade) for trade, word in language.listed("trades")]
        words = {each.pattern for each in own if not each.needs} | {word for word, _ in trades}
        signs.append({w for w in words if w.isalpha() and len(w) >= _SHORTEST_SIGN_OF_A_LANGUAGE})
        shown_by += trades + [(word, language.code) for word in language.split("common")]
    users = Counter(word for words in signs for word in words)
    for language, words in zip(languages, signs, strict=True):
        shown_by += [(word, language.code) for word in sorted(words) if users[word] == 1]
    units = [(_bare(unit), _unit(symbol)[0]) for each in languages for symbol, unit in each.units()]
    shown_by += [(unit, "measured") for unit, attribute in units if attribute in (MASS, VOLUME)]
    numerals = [(_bare(w), int(n)) for each in languages for n, w in each.listed("numerals")]
    prefixes = [word for each in languages for word in each.split("roles", "negative_prefix")]
    return Seeds(phrases, shown_by, numerals, [unit for unit, _ in units if unit != "in"], prefixes)


def _bare(phrase: str) -> str:
    return _CONDITIONS.sub("", phrase, count=1)


@cache
def _unit(symbol: str) -> tuple[int, float]:
    name = next(name for name, spec in SPECS.items() if symbol in spec.get("units", ()))
    return NUMBER_OF[name], SPECS[name]["units"][symbol]


def _amount(attribute: int, slot: int, scale: float = 1) -> Output:
    return Output(kinds.QUANTITY, "", attribute, slot, scale)


@dataclass(frozen=True)
class _Language:
    code: str
    file: dict[str, Any]

    def split(self, *keys: str) -> list[str]:
        """The phrases under these keys, with each ending in the place of "~"."""
        endings = self.file.get("endings", "").split(", ")
        return [
            phrase.strip().replace("~", ending)
            for phrase in (self._at(keys) or "").split(",")
            for ending in (endings if "~" in phrase else [""])
            if phrase
        ]

    def listed(self, *keys: str) -> list[tuple[str, str]]:
        return [(key, phrase) for key in self._at(keys) or () for phrase in self.split(*keys, key)]

    def units(self) -> list[tuple[str, str]]:
        specs = SPECS.values() if self.code == "en" else ()
        symbols = [(symbol, symbol) for spec in specs for symbol in spec.get("units", ())]
        return symbols + self.listed("units")

    def phrases(self) -> Iterator[Phrase]:
        for step in (self._roles, self._words, self._numbers, self._compounds, self._measures):
            for text, *outputs in step():
                conditions = _CONDITIONS.search(text)
                assert conditions
                is_ambiguous, trades, unless = conditions.groups("")
                yield Phrase(
                    text[: conditions.start()],
                    tuple(outputs),
                    (self.code,) if is_ambiguous else tuple(filter(None, trades.split("|"))),
                    unless,
                    shows="tyres" if outputs and outputs[-1].attribute == NUMBER_OF["rim"] else "",
                    has_unit=step == self._measures,
                )

    def _at(self, keys: tuple[str, ...]) -> Any:
        found = self.file
        for key in keys:
            found = found.get(key, {})
        return found

    def _roles(self) -> Iterator[tuple[Any, ...]]:
        for role, phrase in self.listed("roles"):
            if role in _LINKS:
                yield phrase, Output(_LINKS[role], "", NUMBER_OF["bundle"] * (role == "and"))
            elif role == "copy_for":
                yield phrase, Output(kinds.ACCESSORY, "compatible"), Output(kinds.FOR)
            elif role == "ignored":
                yield (phrase,)
            elif role == "plain":
                yield phrase, *(Output(kinds.WORD, word) for word in _bare(phrase).split())
            elif role == "minus":
                yield f"{phrase} #", _amount(NUMBER_OF["signed"], 0, -1)

    def _words(self) -> Iterator[tuple[Any, ...]]:
        for word, phrase in self.listed("words"):
            yield phrase, Output(kinds.WORD, word)
        for number, phrase in self.listed("numerals"):
            yield phrase, Output(kinds.NUMBER, number)
        for name in self._at(("values",)):
            kind, attribute = _KIND_OF.get(name, kinds.TRAIT), NUMBER_OF.get(name, 0)
            for value, phrase in self.listed("values", name):
                yield phrase, Output(kind, value, attribute)

    def _numbers(self) -> Iterator[tuple[Any, ...]]:
        for name, phrase in self.listed("numbers"):
            yield phrase, _amount(NUMBER_OF[name], 0)
            if SPECS[name]["conflict"] == "number" and phrase.startswith("#"):
                for ending in self.split("roles", "ordinal"):
                    yield phrase.replace(" ", f" {ending} ", 1), _amount(NUMBER_OF[name], 0)
        for name in self._at(("constants",)):
            for number, phrase in self.listed("constants", name):
                yield phrase, _amount(NUMBER_OF[name], -1, int(number))

    def _compounds(self) -> Iterator[tuple[Any, ...]]:
        for phrase in self._at(("compounds",)):
            parts = [part.partition("=") for part in self.split("compounds", phrase)]
            outputs = [
                Output(kinds.TRAIT, value, NUMBER_OF[name])
                if value
                else _amount(NUMBER_OF[name], slot)
                for slot, (name, _, value) in enumerate(parts)
            ]
            yield phrase, *outputs

    def _measures(self) -> Iterator[tuple[Any, ...]]:
        for symbol, unit in self.units():
            attribute, scale = _unit(symbol)
            is_glued = unit == "in"  # "2 in 1" and "4 in black" are no lengths.
            yield f"#{unit}" if is_glued else f"# {unit}", _amount(attribute, 0, scale)
            if is_glued:
                continue
            yield f"#1-999 #0-0 {unit}", _amount(attribute, 0, 1000 * scale)
            if IS_PACKED[attribute] or attribute == LENGTH:
                yield f"#1-99 fractionsign # {unit}", _amount(attribute, SUM, scale)
            if IS_PACKED[attribute]:
                yield f"#1-250 x # {unit}", _amount(PACK, 0), _amount(attribute, 1, scale)
            if attribute == LENGTH:
                # Sellers often leave their unit out, so dimensions are kept as they are written.
                sides = [_amount(DIMENSIONS, slot) for slot in range(3)]
                for times in ("x", f"{_bare(unit)} x"):
                    yield f"# {times} # {unit}", *sides[:2]
                    yield f"# {times} # {times} # {unit}", *sides
        for symbol, unit in self.listed("unit_first"):
            bounds = f"{_LEAST_AFTER_A_UNIT.get(symbol, 0)}-99999"
            pattern = unit.replace(_bare(unit), f"{_bare(unit)} #{bounds}", 1)
            yield pattern, _amount(_unit(symbol)[0], 0, _unit(symbol)[1])
