"""The rules that bear on two offers, for people to read."""

from collections.abc import Iterator

import numpy as np

from clustercar.offers.collection import Offers
from clustercar.offers.details import unpacked
from clustercar.offers.matcher import AppliedRule
from clustercar.offers.parse import attributes
from clustercar.offers.parse.kinds import KIND, QUANTITY
from clustercar.offers.parse.phrasebook import phrasebook
from clustercar.offers.parse.reading import read, scopes_of
from clustercar.offers.parse.requirements import requirements_of
from clustercar.offers.parse.spelling import spell, spelt_words
from clustercar.offers.rules import Rules, attributes_named, rule_name


def applied_rules(pair: Offers, rules: Rules) -> list[AppliedRule]:
    required = requirements_of(read(pair, rules), rules)
    found = [
        AppliedRule(name, "they agree" if agree else "they differ", not agree)
        for name, agree in required.compared(0, 1)
    ]
    for row in (0, 1) if rules else ():
        found += _on_reading(pair.take(np.array([row])), rules)
    return list(dict.fromkeys(found))


def _on_reading(offer: Offers, rules: Rules) -> Iterator[AppliedRule]:
    book, texts, unruled = phrasebook(rules), unpacked(offer), read(offer, ())
    (scope,) = scopes_of(offer, texts, book)
    words = " ".join(spell(offer.vocabulary[term]) for term in texts.terms if term >= 0)
    form, kind, (_, end) = unruled.titles
    stated = unruled.forms["attribute"][form[:end][kind[:end] & KIND >= QUANTITY]]
    waived = {attributes.NAMES[each] for each in stated if book.waived[scope, each]}

    def is_said(phrase: str) -> bool:
        return any(f" {' '.join(spelt_words(phrase))}{s} " in f" {words} " for s in ("", "s"))

    for number, rule in enumerate(rules):
        if book.scope_of(rule) in (0, scope):
            effects = [
                *(f"{s!r} means {rule.synonyms[0]!r}" for s in filter(is_said, rule.synonyms[1:])),
                *(f"{phrase!r} is ignored" for phrase in filter(is_said, rule.ignore)),
                *(
                    f"{a} need not agree"
                    for a in attributes_named(rule.need_not_agree)
                    if a in waived
                ),
            ]
            yield from (AppliedRule(rule_name(rules, number), effect) for effect in effects)
