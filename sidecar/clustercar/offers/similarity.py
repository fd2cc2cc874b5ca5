"""The `product` similarity: the share of weight that two titles have in common, less doubt."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clustercar.compiled import kernel
from clustercar.offers.kinship import (
    CONTAINED,
    EXTENDED,
    SIBLING,
    another_size,
    kinship,
    same_amount,
)
from clustercar.offers.known_words import (
    ACCESSORY,
    CODE,
    COLOUR,
    LONG_NUMBER,
    NUMBER,
    QUANTITY,
    VARIANT,
    WORD,
)
from clustercar.offers.profiles import Profiles
from clustercar.offers.reading import AFTER_FOR, KIND
from clustercar.offers.weights import Weights

LONG_CODE = 6
"""From this many characters on, a code names one model and not a whole range."""


class _Shared(NamedTuple):
    """The forms that two profiles have in common. Sets of features are bits, by position."""

    weight: float
    heaviest: float
    code: float
    long_code: float
    fitted: bool  # one title names the other's product only after "for"
    ours: int
    theirs: int


class _Leftover(NamedTuple):
    """What one profile has beside the shared forms. The last five are the heaviest of a sort."""

    credited: float
    weight: float
    kinds: int
    dimensions: int
    naming: bool
    resized: bool
    brand: float
    word: float
    code: float
    sibling: float
    kindred_code: float


@kernel
def _shared(ours: NDArray[Any], theirs: NDArray[Any], forms: NDArray[Any]) -> _Shared:
    total = heaviest = code = long_code = fitted = head = 0.0
    in_ours = in_theirs = i = j = 0
    while i < len(ours) and j < len(theirs):
        x, y = ours[i], theirs[j]
        if x["form"] == y["form"]:
            weight = (x["weight"] + y["weight"]) / 2
            total, heaviest = total + weight, max(heaviest, weight)
            if LONG_NUMBER <= x["kind"] & KIND <= CODE:
                code = max(code, weight)
                long_code = max(long_code, weight * (forms[x["form"]]["length"] >= LONG_CODE))
            fitted += weight * ((x["kind"] ^ y["kind"]) >= AFTER_FOR)
            head += weight * ((x["kind"] | y["kind"]) < AFTER_FOR)
            in_ours, in_theirs = in_ours | 1 << i, in_theirs | 1 << j
        i += x["form"] <= y["form"]
        j += x["form"] >= y["form"]
    return _Shared(total, heaviest, code, long_code, fitted > 3 * head, in_ours, in_theirs)


@kernel
def _credit(relation: int, length: int, other_length: int, w: Weights) -> float:
    """How far a related code stands in for an equal one: the longer, the further."""
    shorter = min(length, other_length)
    if relation == CONTAINED:
        return w.contained * min(1.0, (shorter - 1) / w.full_length)
    most = w.same_stem
    if relation == EXTENDED:
        most = w.one_more if abs(length - other_length) == 1 else 1.0
    return most * min(1.0, (shorter - 3) / w.full_length)


@kernel
def _leftover(
    ours: NDArray[Any],
    theirs: NDArray[Any],
    matched: int,
    their_matched: int,
    forms: NDArray[Any],
    text: NDArray[np.uint8],
    w: Weights,
) -> _Leftover:
    credited = rest = brand = word = code = sibling = kindred_code = 0.0
    kinds = dimensions = 0
    naming = resized = False
    for i in range(len(ours)):
        if matched >> i & 1:
            continue
        kind, weight, credit, rival = ours[i]["kind"] & KIND, ours[i]["weight"], 0.0, False
        if kind == WORD:
            word, brand = max(word, weight), max(brand, ours[i]["naming"] / 100)
        elif NUMBER <= kind <= QUANTITY:
            form, coded = forms[ours[i]["form"]], LONG_NUMBER <= kind <= CODE
            for j in range(len(theirs)):
                other_kind = theirs[j]["kind"] & KIND
                if coded and LONG_NUMBER <= other_kind <= CODE:
                    other = forms[theirs[j]["form"]]
                    relation = kinship(text, form, other)
                    if relation > SIBLING:
                        credit = max(credit, _credit(relation, form["length"], other["length"], w))
                    rival |= relation == SIBLING and not their_matched >> j & 1
                elif QUANTITY in (kind, other_kind):
                    other = forms[theirs[j]["form"]]
                    credit = max(credit, same_amount(form, other))
                    rival |= another_size(form, other) and not their_matched >> j & 1
            if coded:
                code = max(code, weight * (1 - credit))
                kindred_code = max(kindred_code, weight * credit)
                sibling = max(sibling, weight * (rival and not credit))
            elif kind == QUANTITY and not credit:
                dimensions |= 1 << form["dimension"]
                resized |= rival
        credited, rest = credited + weight * credit, rest + weight * (1 - credit)
        if not credit:
            kinds |= 1 << kind
            naming |= kind != WORD and ours[i]["naming"] > 0
    return _Leftover(
        credited, rest, kinds, dimensions, naming, resized, brand, word, code, sibling, kindred_code
    )


@kernel
def _doubt(shared: _Shared, code: float, a: _Leftover, b: _Leftover, w: Weights) -> float:
    """The sum of the conflicts. A shared code outweighs most of them, a long one more so."""
    both, one = a.kinds & b.kinds, a.kinds ^ b.kinds
    minor = (
        w.code_conflict * min(a.code, b.code)
        + w.sibling_conflict * min(a.sibling, b.sibling)
        + w.brand_conflict * min(a.brand, b.brand)
        + w.word_conflict * min(a.word, b.word)
        + w.naming_conflict * (a.naming and b.naming)
        + w.number_conflict * (both >> NUMBER & 1)
    )
    major = (
        w.quantity_conflict * (a.dimensions & b.dimensions != 0)
        + w.variant_conflict * ((both | one) >> VARIANT & 1)
        + w.accessory_conflict * (one >> ACCESSORY & 1)
    )
    return float(
        minor / (1 + w.code_excuse * code)
        + major / (1 + w.long_code_excuse * shared.long_code)
        + w.colour_conflict * (both >> COLOUR & 1)
        + w.size_conflict * (a.resized and b.resized)
        + w.for_conflict * shared.fitted
        + w.nothing_rare * max(0.0, 1 - max(shared.heaviest, code))
    )


@kernel
def judge(profiles: Profiles, a: int, b: int, w: Weights) -> tuple[float, bool]:
    """The similarity, and whether the two plainly name different variants."""
    features, starts, forms, text = profiles
    ours, theirs = features[starts[a] : starts[a + 1]], features[starts[b] : starts[b + 1]]
    if a == b:
        return (1.0 if len(ours) else 0.0), False
    shared = _shared(ours, theirs, forms)
    x = _leftover(ours, theirs, shared.ours, shared.theirs, forms, text, w)
    y = _leftover(theirs, ours, shared.theirs, shared.ours, forms, text, w)
    common = shared.weight + (x.credited + y.credited) / 2
    if not common:
        return 0.0, False
    code = max(shared.code, min(x.kindred_code, y.kindred_code))
    # Saying more than the other title costs less than saying something else.
    rest = w.fewer * min(x.weight, y.weight) + w.more * max(x.weight, y.weight) + w.unsaid
    overlap = common / (common + rest / (1 + w.code_bonus * code * code))
    score = float(np.float32(overlap * np.exp(-_doubt(shared, code, x, y, w))))
    return score, (x.resized and y.resized) or (min(x.sibling, y.sibling) > 0 and not code)


@kernel
def similarity(profiles: Profiles, a: int, b: int, w: Weights) -> float:
    """From 0 to 1, and 1 only for equal profiles. Two empty titles are not alike."""
    return judge(profiles, a, b, w)[0]
