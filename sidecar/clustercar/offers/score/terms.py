"""The terms behind a `product` score, for people to read."""

from typing import Any

from clustercar.offers.matcher import Term
from clustercar.offers.parse import attributes, kinds
from clustercar.offers.parse.kinds import AFTER_FOR, KIND
from clustercar.offers.parse.kinship import SAME_STEM, kinship, same_amount
from clustercar.offers.parse.profiles import Profiles
from clustercar.offers.score.groups import earliness, prominence
from clustercar.offers.score.parsed import Parsed
from clustercar.offers.score.statistics import CODE_WEIGHT

_LIKELY_BRAND = 0.5


def paired_terms(offers: Parsed, a: int, b: int) -> tuple[list[Term], list[Term], list[Term]]:
    """Two profiles' shared, conflicting and unshared terms, the heaviest first."""
    profiles = offers.profiles
    ours, theirs = (
        sorted(profiles.features[start:end], key=lambda feature: -_weight(offers, feature))
        for start, end in (profiles.starts[a : a + 2], profiles.starts[b : b + 2])
    )

    def akin(x: Any, y: Any) -> bool:
        both = {x["kind"] & KIND, y["kind"] & KIND}
        x, y = profiles.forms[x["form"]], profiles.forms[y["form"]]
        if both <= {kinds.CODE, kinds.LONG_NUMBER}:
            return kinship(profiles.text, x, y) > SAME_STEM
        return kinds.QUANTITY in both and same_amount(x, y)

    def rival(x: Any, y: Any) -> bool:
        contest = _contest(offers, x)
        return contest is not None and contest == _contest(offers, y)

    def pair_off(fits: Any) -> list[tuple[Any, Any]]:
        pairs = []
        for x in list(ours):
            if (y := next((y for y in theirs if fits(x, y)), None)) is not None:
                pairs.append((x, y))
                ours.remove(x)
                theirs.remove(y)
        return pairs

    shared = pair_off(lambda x, y: x["form"] == y["form"]) + pair_off(akin)
    conflicting = [_term(offers, *pair) for pair in pair_off(rival)]
    unshared: list[Term] = []
    for x, y in [*((x, None) for x in ours), *((None, y) for y in theirs)]:
        term = _term(offers, x, y)
        is_marked = attributes.IS_MARKED[_attribute(offers, y if x is None else x)]
        (conflicting if is_marked or term.kind in ("variant", "accessory") else unshared).append(
            term
        )
    if shared and all((x["kind"] ^ y["kind"]) & AFTER_FOR for x, y in shared):
        own, other = ("for", None) if shared[0][0]["kind"] & AFTER_FOR else (None, "for")
        conflicting.append(Term(own, other, "accessory", 1.0))
    return [_term(offers, *pair) for pair in shared], conflicting, unshared


def _contest(offers: Parsed, feature: Any) -> str | None:
    """Two unequal terms conflict if they answer the same question."""
    kind = kinds.KIND_NAMES[feature["kind"] & KIND]
    if attribute := _attribute(offers, feature):
        return str(attributes.NAMES[attributes.COMPARED_AS[attribute]])
    if kind == "word":
        return "brand" if offers.terms[feature["form"]]["opens"] >= _LIKELY_BRAND else None
    return str(kind)


def _attribute(offers: Parsed, feature: Any) -> int:
    is_one = feature["kind"] & KIND >= kinds.QUANTITY
    return int(offers.profiles.forms[feature["form"]]["attribute"]) if is_one else 0


def _weight(offers: Parsed, feature: Any) -> float:
    is_code = kinds.LONG_NUMBER <= feature["kind"] & KIND <= kinds.CODE
    rarity = float(offers.terms[feature["form"]]["rarity"])
    return float(
        rarity * (CODE_WEIGHT if is_code else 1) * prominence(earliness(int(feature["place"])))
    )


def _term(offers: Parsed, x: Any, y: Any) -> Term:
    present = [feature for feature in (x, y) if feature is not None]
    weight = sum(_weight(offers, feature) for feature in present) / len(present)
    kind = kinds.KIND_NAMES[present[0]["kind"] & KIND]
    if kind == "attribute":
        kind = attributes.NAMES[_attribute(offers, present[0])].replace("_", " ")
    return Term(_text(offers.profiles, x), _text(offers.profiles, y), kind, round(weight, 3))


def _text(profiles: Profiles, feature: Any) -> str | None:
    if feature is None:
        return None
    form = profiles.forms[feature["form"]]
    if not form["length"]:
        return attributes.shown(int(form["attribute"]), float(form["amount"]))
    return profiles.text[form["offset"] : form["offset"] + form["length"]].tobytes().decode()
