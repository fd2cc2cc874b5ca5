"""The values in which two offers must agree, where both have one.

They come from attribute fields, and from a rule's `must_agree` and `exclusive`.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from clustercar.offers.details import ATTRIBUTE
from clustercar.offers.parse import attributes
from clustercar.offers.parse.kinds import KIND, QUANTITY
from clustercar.offers.parse.phrasebook import phrasebook
from clustercar.offers.parse.reading import Reading
from clustercar.offers.rules import Rules, attributes_named, rule_name

_MIX = np.uint64(0xD6E8FEB86659FD93)
_Stated = tuple[str, NDArray[np.intp], NDArray[np.uint64]]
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
        """The keys, with another one for offers that contradict most holders of theirs."""
        has_key = keys[self.offer] != 0
        offer, value = self.offer[has_key], self.value[has_key]
        if not len(offer):
            return keys
        holders = np.unique(keys[offer], return_inverse=True)[1]
        cell = holders * len(self.names) + self.requirement[value]
        _, choice, votes = np.unique(cell << 24 | value, return_inverse=True, return_counts=True)
        order = np.lexsort((value, -votes[choice], cell))
        _, first, own = np.unique(cell[order], return_index=True, return_inverse=True)
        dissents = order[value[order] != value[order[first]][own]]
        keys = keys.copy()
        np.add.at(keys, offer[dissents], mixed(value[dissents] + 1).view(np.int64))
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


def _of_fields(reading: Reading) -> Iterator[_Stated]:
    texts = reading.texts
    for role in texts.roles:
        if role.startswith(ATTRIBUTE):
            values = texts.values(role)
            owner, form = reading.forms_of(texts.titles + values)
            name = f"the field {role.removeprefix(ATTRIBUTE)}"
            yield name, texts.offer[values[owner]], reading.forms["hash"][form]


def _of_rules(reading: Reading, rules: Rules) -> Iterator[_Stated]:
    if not any(rule.must_agree or rule.exclusive for rule in rules):
        return
    offer, form = reading.forms_of(np.arange(len(reading.scope)))
    is_attribute = reading.read.kind[: len(form)] & KIND >= QUANTITY
    stated_by, stated = offer[is_attribute], form[is_attribute]
    question = attributes.COMPARED_AS[reading.forms["attribute"][stated]]
    by_form = np.argsort(form, kind="stable")
    offer, starts = (
        offer[by_form],
        np.append(0, np.bincount(form, None, len(reading.forms)).cumsum()),
    )
    book, text = phrasebook(rules), len(reading.texts.starts) - 1

    def holders_of(phrase: int) -> NDArray[np.intp]:
        needed = reading.forms_of(np.array([phrase]))[1]
        lists = [offer[:0], *(offer[starts[each] : starts[each + 1]] for each in needed)]
        holders, counts = np.unique(np.concatenate(lists), return_counts=True)
        return np.asarray(holders[counts == len(needed)])

    for number, rule in enumerate(rules):
        found = []
        for name in attributes_named(rule.must_agree):
            chosen = question == attributes.NUMBER_OF[name]
            found.append((stated_by[chosen], reading.forms["hash"][stated[chosen]]))
        if rule.exclusive:
            lists = [holders_of(text + at) for at in range(len(rule.exclusive))]
            phrases = np.repeat(np.arange(len(lists), dtype=np.uint64), list(map(len, lists)))
            found.append((np.concatenate(lists), phrases + np.uint64(1)))
            text += len(lists)
        for holders, hashes in found:
            applies = (reading.scope[holders] == book.scope_of(rule)) | (not rule.category)
            yield rule_name(rules, number), holders[applies], hashes[applies]
