"""What prices, brands, part numbers, descriptions and required values say of two groups."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clustercar.compiled import inner_kernel
from clustercar.offers.parse import kinds
from clustercar.offers.parse.kinship import SAME_STEM, kinship
from clustercar.offers.parse.particulars import (
    BRAND,
    DESCRIBED,
    MISTYPED,
    PART_NUMBER,
    PRICED,
    REQUIRED,
    ROLE,
    ROLE_BITS,
)
from clustercar.offers.score import columns as c
from clustercar.offers.score.facts import Facts, Floats
from clustercar.offers.score.shared_codes import shares_a_model

# A conflict in price sets in at the first of these ratios, and is whole at the second.
_DOUBTFUL, _ABSURD = np.log(4), np.log(8)
_USUAL_GAP, _UNLIKE = 0.15, 0.25


@inner_kernel
def _first_of(particulars: NDArray[Any], form: int) -> int:
    low, high = 0, len(particulars)
    while low < high:
        middle = (low + high) >> 1
        is_below = particulars[middle]["key"] >> ROLE_BITS < form
        low, high = (middle + 1, high) if is_below else (low, middle)
    return low


@inner_kernel
def _share(particulars: NDArray[Any], form: int, first_role: int, last_role: int) -> float:
    most = 0.0
    for each in particulars[_first_of(particulars, form) :]:
        if each["key"] > form << ROLE_BITS | last_role:
            break
        most = max(most, each["share"] * (each["key"] & ROLE >= first_role))
    return most


@inner_kernel
def _share_in_titles(entries: NDArray[Any], form: int) -> float:
    for entry in entries:
        if entry["form"] == form:
            return float(entry["share"])
    return 0.0


@inner_kernel
def vouch(ours: NDArray[Any], own: NDArray[Any], theirs: NDArray[Any]) -> None:
    """A title lacks nothing that its brand or part number says."""
    for at, entry in enumerate(ours):
        own[at]["across"] = max(own[at]["across"], _share(theirs, entry["form"], BRAND, MISTYPED))


@inner_kernel
def _named(
    facts: Facts, ours: NDArray[Any], theirs: NDArray[Any], their_title: NDArray[Any], role: int
) -> tuple[bool, float, float]:
    """Whether we have a name of this role, how well they confirm it, and how telling that is."""
    has_one, confirmed, telling = False, 0.0, 0.0
    for each in ours:
        if each["key"] & ROLE != role:
            continue
        number = each["key"] >> ROLE_BITS
        form, has_one = facts.forms[number], True
        found = max(_share(theirs, number, role, role), _share_in_titles(their_title, number))
        found = max(found, _share(theirs, number, DESCRIBED, DESCRIBED) / 2)
        for other in theirs[: len(theirs) * (role == PART_NUMBER and not found)]:
            if other["key"] & ROLE == role:
                relation = kinship(facts.text, form, facts.forms[other["key"] >> ROLE_BITS])
                found = max(found, other["share"] * (relation > SAME_STEM) / 2)
        for other in theirs[: len(theirs) * (role == BRAND and not found)]:
            if other["key"] & ROLE == role:
                found = max(
                    found, _open_alike(facts, form, facts.forms[other["key"] >> ROLE_BITS]) / 2
                )
        found = np.sqrt(found * each["share"])
        confirmed = max(confirmed, found)
        telling = max(telling, found * min(form["length"], 8) / 8)
    return has_one, confirmed, telling


@inner_kernel
def _open_alike(facts: Facts, x: Any, y: Any) -> bool:
    """As a brand does and its misspelling or its longer name."""
    is_alike = min(x["length"], y["length"]) >= 4
    for at in range(4 * is_alike):
        is_alike &= facts.text[x["offset"] + at] == facts.text[y["offset"] + at]
    return bool(is_alike)


@inner_kernel
def _names(
    facts: Facts,
    ours: NDArray[Any],
    theirs: NDArray[Any],
    our_title: NDArray[Any],
    their_title: NDArray[Any],
    row: Floats,
) -> None:
    for role in (BRAND, PART_NUMBER, MISTYPED):
        we_have, x, our_telling = _named(facts, ours, theirs, their_title, role)
        they_have, y, their_telling = _named(facts, theirs, ours, our_title, role)
        differs = we_have and they_have and not (x or y)
        if role == BRAND:
            row[c.SAME_BRAND], row[c.OTHER_BRAND] = max(x, y), differs
        else:
            row[c.SHARED_PART_NUMBER] = max(row[c.SHARED_PART_NUMBER], our_telling, their_telling)
            row[c.OTHER_PART_NUMBER] += differs and role == PART_NUMBER
    is_one_brand = max(row[c.SAME_BRAND], row[c.SHARED_OPENING]) * (1 - row[c.OTHER_BRAND])
    row[c.PART_NUMBER_IN_BRAND] = row[c.SHARED_PART_NUMBER] * is_one_brand
    if row[c.PART_NUMBER_IN_BRAND]:
        row[c.IN_NAME] = row[c.IN_NUMBER] = 0
    if not shares_a_model(row):
        row[c.IN_BRAND], row[c.IN_PART_NUMBER] = row[c.OTHER_BRAND], row[c.OTHER_PART_NUMBER]
    if row[c.SHARED_PART_NUMBER] and not is_one_brand and row[c.PLAIN_COSINE] < _UNLIKE:
        row[c.IN_BRAND] = 1  # Two makers may well use one number.


@inner_kernel
def _prices_and_requirements(
    requirement: NDArray[np.int32], ours: NDArray[Any], theirs: NDArray[Any], row: Floats
) -> None:
    gap = np.inf
    for x in ours:
        role, value = x["key"] & ROLE, x["key"] >> ROLE_BITS
        for y in theirs[: len(theirs) * (role >= REQUIRED)]:
            if role == PRICED and x["key"] == y["key"]:
                gap = min(gap, abs(x["share"] - y["share"]))
            elif role == y["key"] & ROLE == REQUIRED and x["key"] != y["key"]:
                is_broken = requirement[value] == requirement[y["key"] >> ROLE_BITS]
                row[c.IN_RULE] = max(row[c.IN_RULE], is_broken)
    if gap < np.inf:
        row[c.HAS_PRICES], row[c.PRICE_GAP] = 1, min(gap, _ABSURD)
        row[c.NEAR_PRICE], row[c.SAME_PRICE] = np.exp(-gap / _USUAL_GAP), gap < 1e-4
        row[c.IN_PRICE] = min(1, max(0, gap - _DOUBTFUL) / (_ABSURD - _DOUBTFUL))


@inner_kernel
def _descriptions(
    facts: Facts, ours: NDArray[Any], theirs: NDArray[Any], row: Floats
) -> tuple[float, float, float]:
    """Our squared norm, the dot product, and our rarest code that they lack."""
    norm = dot = stray = 0.0
    at = 0
    for each in ours:
        if each["key"] & ROLE != DESCRIBED:
            continue
        while at < len(theirs) and theirs[at]["key"] < each["key"]:
            at += 1
        found = theirs[at]["share"] if at < len(theirs) and theirs[at]["key"] == each["key"] else 0
        form = facts.forms[each["key"] >> ROLE_BITS]
        weight = (facts.terms[each["key"] >> ROLE_BITS]["described_rarity"] / 100) ** 2
        norm, dot = norm + weight * each["share"] ** 2, dot + weight * each["share"] * found
        if form["kind"] == kinds.CODE:
            code = weight * each["share"] * min(form["length"], 8) / 8
            row[c.DESCRIBED_CODE] = max(row[c.DESCRIBED_CODE], code * found)
            stray = max(stray, code * (found == 0))
    return norm, dot, stray


@inner_kernel
def _explain(
    terms: NDArray[Any],
    title: NDArray[Any],
    notes: NDArray[Any],
    theirs: NDArray[Any],
    side: Floats,
) -> None:
    """How much of what their titles lack their descriptions say."""
    mass = 0.05
    for at, entry in enumerate(title):
        rarity = terms[entry["form"]]["rarity"]
        mass += entry["share"] * rarity
        lacking = notes[at]["lacking"] * rarity
        if lacking:
            found = np.sqrt(_share(theirs, entry["form"], DESCRIBED, DESCRIBED))
            side[c.EXPLAINED] += lacking * found
            side[c.UNEXPLAINED] += lacking * (1 - found)
            if kinds.LONG_NUMBER <= entry["kind"] <= kinds.CODE:
                side[c.CODE_EXPLAINED] = max(side[c.CODE_EXPLAINED], lacking * found)
    side[c.EXPLAINED] /= mass
    side[c.UNEXPLAINED] /= mass


@inner_kernel
def compare_fields(
    facts: Facts,
    ours: NDArray[Any],
    theirs: NDArray[Any],
    our_title: NDArray[Any],
    their_title: NDArray[Any],
    own: NDArray[Any],
    their: NDArray[Any],
    row: Floats,
    small: Floats,
    large: Floats,
) -> None:
    _prices_and_requirements(facts.requirement, ours, theirs, row)
    for column in (c.HAS_PRICES, c.PRICE_GAP, c.NEAR_PRICE, c.SAME_PRICE, c.IN_PRICE):
        row[column] *= facts.price_trust
    _names(facts, ours, theirs, our_title, their_title, row)
    our_norm, dot, our_stray = _descriptions(facts, ours, theirs, row)
    their_norm, _, their_stray = _descriptions(facts, theirs, ours, row)
    if our_norm and their_norm:
        row[c.HAS_DESCRIPTIONS], row[c.DESCRIPTION_COSINE] = 1, dot / np.sqrt(our_norm * their_norm)
        row[c.OTHER_DESCRIBED_CODE] = min(our_stray, their_stray)
    if their_norm:
        _explain(facts.terms, our_title, own, theirs, small)
    if our_norm:
        _explain(facts.terms, their_title, their, ours, large)
