"""The `product` similarity of two profiles."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clustercar.compiled import kernel
from clustercar.offers.known_words import (
    ACCESSORY,
    CODE,
    COLOUR,
    LETTERS,
    LONG_NUMBER,
    NUMBER,
    QUANTITY,
    VARIANT,
    WORD,
)
from clustercar.offers.lexicon import NONE, is_digit
from clustercar.offers.profiles import Profiles
from clustercar.offers.reading import AFTER_FOR, KIND
from clustercar.offers.weights import Weights

SIBLING = -1.0


@kernel
def kinship(text: NDArray[np.uint8], x: Any, y: Any, w: Weights) -> float:
    """How far two different forms stand for each other: 0 to 1, or SIBLING for rival codes."""
    if x["kind"] == QUANTITY or y["kind"] == QUANTITY:
        if x["kind"] == CODE or y["kind"] == CODE:
            return 0.0
        if x["kind"] != y["kind"]:
            return w.bare_number if x["amount"] == y["amount"] else 0.0
        near = abs(x["amount"] - y["amount"]) < 0.012 * max(x["amount"], y["amount"])
        return w.bare_number if near and x["dimension"] == y["dimension"] else 0.0
    if x["length"] > y["length"]:
        x, y = y, x
    short, long, i, j = int(x["length"]), int(y["length"]), int(x["offset"]), int(y["offset"])
    if x["kind"] == NUMBER or y["kind"] == NUMBER:
        return 0.0
    trust = min(1.0, (short - 3) / w.full_length)
    for shift in range(long - short + 1 if short > 2 else 0):
        same = 0
        while same < short and text[i + same] == text[j + shift + same]:
            same += 1
        if same < short:
            continue
        # 100 is no part of 1000.
        if (
            shift + short < long
            and is_digit(text[i + short - 1])
            and is_digit(text[j + shift + short])
        ):
            continue
        if shift and is_digit(text[i]) and is_digit(text[j + shift - 1]) and short < 6:
            continue
        if shift:
            return w.contained * min(1.0, (short - 1) / w.full_length)
        return w.extended * trust if trust > 0 else SIBLING
    if x["stem"] == y["stem"] != NONE and short > 4:
        return w.same_stem * trust
    if x["core"] == y["core"] != NONE:
        return w.same_core
    if long - short > 1 or x["kind"] != y["kind"]:
        return 0.0
    same = 0
    for at in range(short):
        same += text[i + at] == text[j + at]
    return SIBLING if 2 * same >= long else 0.0


@kernel
def _leftover(
    features: NDArray[Any],
    forms: NDArray[Any],
    text: NDArray[np.uint8],
    start: int,
    end: int,
    matched: int,
    other_start: int,
    other_end: int,
    other_matched: int,
    w: Weights,
) -> tuple[float, float, float, float, float, float, float, int, int]:
    """What one profile has beside the forms that it shares with the other."""
    credited = rest = code_rest = code_shared = sibling = word = brand = 0.0
    kinds = dimensions = 0
    for i in range(start, end):
        feature = features[i]
        if matched >> (i - start) & 1:
            continue
        kind, weight, credit, rival = feature["kind"] & KIND, feature["weight"], 0.0, False
        if NUMBER <= kind <= QUANTITY:
            form = forms[feature["form"]]
            for j in range(other_start, other_end):
                if NUMBER <= features[j]["kind"] & KIND <= QUANTITY:
                    kin = kinship(text, form, forms[features[j]["form"]], w)
                    credit = max(credit, kin)
                    rival |= kin == SIBLING and not other_matched >> (j - other_start) & 1
            if kind == QUANTITY and not credit:
                dimensions |= 1 << form["dimension"]
            elif LONG_NUMBER <= kind <= CODE:
                code_rest = max(code_rest, weight * (1 - credit))
                code_shared = max(code_shared, weight * credit)
                if rival and not credit:
                    sibling = max(sibling, weight)
        credited += weight * credit
        rest += weight * (1 - credit)
        if not credit:
            kinds |= 1 << kind
        if kind == WORD:
            word, brand = max(word, weight), max(brand, feature["brand"] / 100)
    return credited, rest, code_rest, code_shared, sibling, word, brand, kinds, dimensions


@kernel
def similarity(profiles: Profiles, a: int, b: int, w: Weights) -> float:
    features, forms, text = profiles.features, profiles.forms, profiles.text
    a0, a1 = profiles.starts[a], profiles.starts[a + 1]
    b0, b1 = profiles.starts[b], profiles.starts[b + 1]
    if a == b:
        return 1.0 if a1 > a0 else 0.0
    shared = code = fitted = head = top = long_code = 0.0
    in_a = in_b = 0
    i, j = a0, b0
    while i < a1 and j < b1:
        x, y = features[i], features[j]
        if x["form"] == y["form"]:
            weight = (x["weight"] + y["weight"]) / 2
            shared += weight
            top = max(top, weight)
            if LONG_NUMBER <= x["kind"] & KIND <= CODE:
                code = max(code, weight)
                if forms[x["form"]]["length"] > 5:
                    long_code = max(long_code, weight)
            if (x["kind"] >= AFTER_FOR) != (y["kind"] >= AFTER_FOR):
                fitted += weight
            elif x["kind"] < AFTER_FOR:
                head += weight
            in_a |= 1 << (i - a0)
            in_b |= 1 << (j - b0)
        i += x["form"] <= y["form"]
        j += x["form"] >= y["form"]
    credit_a, rest_a, code_a, kin_a, sibling_a, word_a, brand_a, kinds_a, dimensions_a = _leftover(
        features, forms, text, a0, a1, in_a, b0, b1, in_b, w
    )
    credit_b, rest_b, code_b, kin_b, sibling_b, word_b, brand_b, kinds_b, dimensions_b = _leftover(
        features, forms, text, b0, b1, in_b, a0, a1, in_a, w
    )
    shared += (credit_a + credit_b) / 2
    if not shared:
        return 0.0
    code = max(code, min(kin_a, kin_b))
    top = max(top, code)
    rest = w.fewer * min(rest_a, rest_b) + w.more * max(rest_a, rest_b) + w.vague
    score = shared / (shared + rest / (1 + w.code_bonus * code * code))
    both, either = kinds_a & kinds_b, kinds_a ^ kinds_b
    doubt = (w.code_conflict * min(code_a, code_b) + w.sibling * min(sibling_a, sibling_b)) / (
        1 + w.forgiven * code
    )
    doubt += w.code_missing * max(code_a, code_b) / (1 + 4 * code)
    doubt += w.number_conflict * (both >> NUMBER & 1) / (1 + w.number_forgiven * code)
    doubt += w.letters_conflict * (both >> LETTERS & 1)
    doubt += w.colour_conflict * (both >> COLOUR & 1)
    doubt += (w.brand_conflict * min(brand_a, brand_b) + w.word_conflict * min(word_a, word_b)) / (
        1 + w.words_forgiven * code
    )
    doubt += w.common * max(0.0, 1 - top)
    doubt += (
        w.variant_conflict * ((both | either) >> VARIANT & 1) / (1 + w.variant_forgiven * long_code)
    )
    doubt += w.accessory_conflict * (either >> ACCESSORY & 1)
    doubt += (
        w.quantity_conflict
        * (dimensions_a & dimensions_b != 0)
        / (1 + w.quantity_forgiven * long_code)
    )
    doubt += w.for_conflict * (fitted > 3 * head)
    return float(score * np.exp(-doubt))
