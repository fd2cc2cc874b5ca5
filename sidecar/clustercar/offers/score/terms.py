"""The terms behind a `product` score, for people to read."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from clustercar.offers.matcher import Term
from clustercar.offers.parse import attributes, kinds
from clustercar.offers.parse.kinds import AFTER_FOR, KIND
from clustercar.offers.parse.kinship import SAME_STEM, kinship, same_amount
from clustercar.offers.score.groups import earliness, prominence
from clustercar.offers.score.parsed import Parsed
from clustercar.offers.score.statistics import CODE_WEIGHT

_LIKELY_BRAND = 0.5


@dataclass(frozen=True, eq=False)
class _Feature:
    number: int
    form: Any
    kind: int
    is_after_for: bool
    attribute: int
    weight: float
    contest: str | None
    """Two unequal terms conflict if they answer the same question."""
    text: str


def paired_terms(offers: Parsed, a: int, b: int) -> tuple[list[Term], list[Term], list[Term]]:
    """Two profiles' shared, conflicting and unshared terms, the heaviest first."""
    ours, theirs = _features(offers, a), _features(offers, b)

    def akin(x: _Feature, y: _Feature) -> bool:
        if {x.kind, y.kind} <= {kinds.CODE, kinds.LONG_NUMBER}:
            return kinship(offers.profiles.text, x.form, y.form) > SAME_STEM
        return kinds.QUANTITY in (x.kind, y.kind) and same_amount(x.form, y.form)

    def pair_off(fits: Callable[[_Feature, _Feature], bool]) -> list[tuple[_Feature, _Feature]]:
        pairs = []
        for x in list(ours):
            if y := next((y for y in theirs if fits(x, y)), None):
                pairs.append((x, y))
                ours.remove(x)
                theirs.remove(y)
        return pairs

    shared = pair_off(lambda x, y: x.number == y.number) + pair_off(akin)
    rivals = pair_off(lambda x, y: x.contest is not None and x.contest == y.contest)
    conflicting, unshared = [_term(*pair) for pair in rivals], list[Term]()
    for each in (*ours, *theirs):
        term = _term(each, None) if each in ours else _term(None, each)
        is_marked = attributes.IS_MARKED[each.attribute] or term.kind in ("variant", "accessory")
        (conflicting if is_marked else unshared).append(term)
    if shared and all(x.is_after_for != y.is_after_for for x, y in shared):
        own, other = ("for", None) if shared[0][0].is_after_for else (None, "for")
        conflicting.append(Term(own, other, "accessory", 1.0))
    return [_term(*pair) for pair in shared], conflicting, unshared


def _features(offers: Parsed, profile: int) -> list[_Feature]:
    start, end = offers.profiles.starts[profile : profile + 2]
    listed = offers.profiles.features[start:end]
    columns = (listed[name].tolist() for name in ("form", "kind", "place"))
    found = (_feature(offers, *each) for each in zip(*columns, strict=True))
    return sorted(found, key=lambda each: -each.weight)


def _feature(offers: Parsed, number: int, flags: int, place: int) -> _Feature:
    form, counted, kind = offers.profiles.forms[number], offers.terms[number], flags & KIND
    attribute = int(form["attribute"]) if kind >= kinds.QUANTITY else 0
    is_code = kinds.LONG_NUMBER <= kind <= kinds.CODE
    weight = float(counted["rarity"]) * (CODE_WEIGHT if is_code else 1)
    weight *= float(prominence(earliness(place)))
    contest: str | None = str(kinds.KIND_NAMES[kind])
    if attribute:
        contest = str(attributes.NAMES[attributes.COMPARED_AS[attribute]])
    elif contest == "word":
        contest = "brand" if counted["opens"] >= _LIKELY_BRAND else None
    text = offers.profiles.text[form["offset"] :][: form["length"]].tobytes().decode()
    text = text or attributes.shown(int(form["attribute"]), float(form["amount"]))
    return _Feature(number, form, kind, bool(flags & AFTER_FOR), attribute, weight, contest, text)


def _term(x: _Feature | None, y: _Feature | None) -> Term:
    present = [feature for feature in (x, y) if feature]
    weight = sum(feature.weight for feature in present) / len(present)
    kind = kinds.KIND_NAMES[present[0].kind]
    if kind == "attribute":
        kind = attributes.NAMES[present[0].attribute].replace("_", " ")
    return Term(x.text if x else None, y.text if y else None, kind, round(weight, 3))
