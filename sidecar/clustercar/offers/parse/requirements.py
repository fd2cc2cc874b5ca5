"""The values in which two offers must agree, where both have one.

They come from attribute fields, and from a rule's `must_agree` and `exclusive`.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clustercar.offers.collection import key_of, places_in
from clustercar.offers.details import ATTRIBUTE
from clustercar.offers.parse import attributes
from clustercar.offers.parse.kinds import KIND, NEGATED, QUANTITY
from clustercar.offers.parse.phrasebook import phrasebook
from clustercar.offers.parse.reading import Reading
from clustercar.offers.rules import Rules, attributes_named, rule_name

_MIX = np.uint64(0xD6E8FEB86659FD93)
_MOST_PARTS_TRIED = 100
_Stated = tuple[str, NDArray[np.intp], NDArray[Any]]
"""A requirement's name, and offers beside hashes whose sum is an offer's value."""


@dataclass(frozen=True)
class Requirements:
    names: list[str]
    requirement: NDArray[np.int32]
    """Of each value. Those of one requirement have consecutive numbers."""
    offer: NDArray[np.intp]
    value: NDArray[np.intp]
    """That this offer has."""

    def compared(self, row: int, other: int) -> list[tuple[str, bool]]:
        """The name of each that both offers state, and whether they agree in it."""
        ours, theirs = (self.value[self.offer == each].tolist() for each in (row, other))
        stated = set(self.requirement[theirs].tolist())
        asked = (value for value in ours if self.requirement[value] in stated)
        return [(self.names[self.requirement[value]], value in theirs) for value in asked]

    def parting(self, keys: NDArray[np.int64]) -> NDArray[np.int64]:
        """The keys, with further ones where the holders of one contradict each other."""
        has_key = keys[self.offer] != 0
        offer, value = self.offer[has_key], self.value[has_key]
        stated = np.unique(np.column_stack([keys[offer], value]), axis=0)
        asked = self.requirement[stated[:, 1]]
        is_rival = (np.diff(stated[:, 0]) == 0) & (np.diff(asked) == 0)
        if not (is_disputed := np.isin(keys[offer], stated[1:, 0][is_rival])).any():
            return keys
        values = defaultdict[int, dict[int, int]](dict)
        for row, each in zip(offer[is_disputed].tolist(), value[is_disputed].tolist(), strict=True):
            values[row][int(self.requirement[each])] = each
        keys, parts = keys.copy(), defaultdict[int, list[dict[int, int]]](list)
        # Those that say most come first, so that one which says less finds a part that it fits.
        for row in sorted(values, key=lambda row: (-len(values[row]), sorted(values[row].items()))):
            keys[row] += _place_among(parts[int(keys[row])], values[row])
        return keys


def requirements_of(reading: Reading, rules: Rules) -> Requirements:
    names, of_values = list[str](), list[int]()
    offers, values = [np.zeros(0, np.intp)], [np.zeros(0, np.intp)]
    for name, offer, hashes in (*_of_fields(reading), *_of_rules(reading, rules)):
        holders, places = np.unique(offer, return_inverse=True)
        np.add.at(sums := np.zeros(len(holders), np.uint64), places, mixed(hashes))
        distinct, value = np.unique(sums, return_inverse=True)
        offers.append(holders)
        values.append(value + len(of_values))
        of_values += [len(names)] * len(distinct)
        names.append(name)
    return Requirements(
        names, np.array(of_values, np.int32), *map(np.concatenate, (offers, values))
    )


def mixed(numbers: NDArray[np.integer]) -> NDArray[np.uint64]:
    scrambled = numbers.astype(np.uint64) * _MIX
    return np.asarray((scrambled ^ scrambled >> np.uint64(32)) * _MIX)


def _place_among(parts: list[dict[int, int]], own: dict[int, int]) -> int:
    """Of a recent part that agrees with these values, or else of a new one. It takes them in."""
    for place in range(len(parts) - 1, max(-1, len(parts) - 1 - _MOST_PARTS_TRIED), -1):
        if all(parts[place].get(asked, value) == value for asked, value in own.items()):
            parts[place] |= own
            return place
    parts.append(dict(own))
    return len(parts) - 1


def _of_fields(reading: Reading) -> Iterator[_Stated]:
    """A value is its forms in their order, or its very terms where they leave none, as "new"."""
    texts = reading.texts
    for role in (role for role in texts.roles if role.startswith(ATTRIBUTE)):
        rows = texts.titles + texts.values(role)
        owner, at = places_in(reading.read.starts, rows)
        steps = at - reading.read.starts[rows][owner] + (reading.read.kind[at] & NEGATED)
        hashes = np.zeros(len(rows), np.uint64)
        np.add.at(hashes, owner, mixed(reading.forms["hash"][reading.read.form[at]] + mixed(steps)))
        bare = np.flatnonzero(hashes == 0)
        owner, at = places_in(texts.starts, rows[bare])
        terms, which = np.unique(texts.terms[at], return_inverse=True)
        keys = np.array([key_of(reading.vocabulary[term]) for term in terms], np.int64)
        np.add.at(hashes, bare[owner], keys.view(np.uint64)[which])
        offer = texts.offer[rows - texts.titles]
        distinct = np.unique(np.column_stack([offer, hashes.view(np.int64)]), axis=0)
        yield f"the field {role.removeprefix(ATTRIBUTE)}", distinct[:, 0], distinct[:, 1]


def _of_rules(reading: Reading, rules: Rules) -> Iterator[_Stated]:
    if not any(rule.must_agree or rule.exclusive for rule in rules):
        return
    book, every = phrasebook(rules), np.arange(len(reading.scope))
    offer, form = reading.forms_of(every)
    is_attribute = reading.read.kind[: len(form)] & KIND >= QUANTITY
    question = attributes.COMPARED_AS[reading.forms["attribute"][form[is_attribute]]]
    stated = offer[is_attribute], reading.forms["hash"][form[is_attribute]]
    tagged = np.flatnonzero(np.isin(form, list(book.tags.values())))
    tagged = tagged[np.argsort(form[tagged], kind="stable")]
    tags = form[tagged]

    def stating(attribute: int) -> tuple[NDArray[np.intp], NDArray[Any]]:
        holders, hashes = (column[question == attribute] for column in stated)
        # To say nothing of a pack or a condition is to say "one" or "new".
        silent = np.setdiff1d(every, holders) if attributes.IS_MARKED[attribute] else every[:0]
        return np.append(holders, silent), np.append(hashes, np.ones(len(silent), np.uint64))

    def having(phrases: tuple[str, ...]) -> tuple[NDArray[np.intp], NDArray[Any]]:
        wanted = np.unique([book.tags[phrase] for phrase in phrases])
        spans = zip(tags.searchsorted(wanted), tags.searchsorted(wanted, "right"), strict=True)
        chosen = np.concatenate([tagged[start:end] for start, end in spans])
        return offer[chosen], form[chosen] + 1

    for number, rule in enumerate(rules):
        found = [stating(attributes.NUMBER_OF[name]) for name in attributes_named(rule.must_agree)]
        for holders, hashes in [*found, *([having(rule.exclusive)] if rule.exclusive else [])]:
            applies = (reading.scope[holders] == book.scope_of(rule)) | (not rule.category)
            yield rule_name(rules, number), holders[applies], hashes[applies]
