"""The terms behind a `product` score, for people to read."""

from typing import Any

from clustercar.offers import known_words as kinds
from clustercar.offers.kinship import SIBLING, kinship, same_amount
from clustercar.offers.matcher import Evidence, Term
from clustercar.offers.profiles import Profiles
from clustercar.offers.reading import AFTER_FOR, KIND
from clustercar.offers.similarity import similarity
from clustercar.offers.weights import Weights

_LIKELY_BRAND = 50


def weigh_up(profiles: Profiles, a: int, b: int, weights: Weights) -> Evidence:
    """Pair off two profiles' terms, the heaviest first: equal, akin, rival, and the rest."""
    ours, theirs = (
        sorted(profiles.features[start:end], key=lambda feature: -feature["weight"])
        for start, end in (profiles.starts[a : a + 2], profiles.starts[b : b + 2])
    )

    def akin(x: Any, y: Any) -> bool:
        x, y = profiles.forms[x["form"]], profiles.forms[y["form"]]
        if {x["kind"], y["kind"]} <= {kinds.CODE, kinds.LONG_NUMBER}:
            return kinship(profiles.text, x, y) > SIBLING
        return kinds.QUANTITY in (x["kind"], y["kind"]) and same_amount(x, y)

    def rival(x: Any, y: Any) -> bool:
        contest = _contest(profiles, x)
        return contest is not None and contest == _contest(profiles, y)

    def pair_off(fits: Any) -> list[tuple[Any, Any]]:
        pairs = []
        for x in list(ours):
            if (y := next((y for y in theirs if fits(x, y)), None)) is not None:
                pairs.append((x, y))
                ours.remove(x)
                theirs.remove(y)
        return pairs

    shared = pair_off(lambda x, y: x["form"] == y["form"]) + pair_off(akin)
    conflicting = [_term(profiles, *pair) for pair in pair_off(rival)]
    unshared: list[Term] = []
    for x, y in [*((x, None) for x in ours), *((None, y) for y in theirs)]:
        term = _term(profiles, x, y)
        (conflicting if term.kind in ("variant", "accessory") else unshared).append(term)
    if shared and all((x["kind"] >= AFTER_FOR) != (y["kind"] >= AFTER_FOR) for x, y in shared):
        own, other = ("for", None) if shared[0][0]["kind"] >= AFTER_FOR else (None, "for")
        conflicting.append(Term(own, other, "accessory", round(weights.for_conflict, 3)))
    score = similarity(profiles, a, b, weights)
    return Evidence(score, [_term(profiles, *pair) for pair in shared], conflicting, unshared)


def _contest(profiles: Profiles, feature: Any) -> str | None:
    """Two unequal terms conflict if they answer the same question."""
    kind = kinds.KIND_NAMES[feature["kind"] & KIND]
    if kind == "quantity":
        return str(kinds.UNIT_NAMES[profiles.forms[feature["form"]]["dimension"]])
    if kind == "word":
        return "brand" if feature["naming"] >= _LIKELY_BRAND else None
    return str(kind)


def _term(profiles: Profiles, x: Any, y: Any) -> Term:
    present = [feature for feature in (x, y) if feature is not None]
    weight = sum(float(feature["weight"]) for feature in present) / len(present)
    kind = kinds.KIND_NAMES[present[0]["kind"] & KIND]
    return Term(_text(profiles, x), _text(profiles, y), kind, round(weight, 3))


def _text(profiles: Profiles, feature: Any) -> str | None:
    if feature is None:
        return None
    form = profiles.forms[feature["form"]]
    if form["kind"] == kinds.QUANTITY:
        return f"{form['amount']:g} {kinds.UNIT_NAMES[form['dimension']]}"
    return profiles.text[form["offset"] : form["offset"] + form["length"]].tobytes().decode()
