"""Neighbouring words that some title spells as one, such as "k 200"."""

from typing import Any

from numpy.typing import NDArray

from clustercar.compiled import inner_kernel
from clustercar.offers.parse.kinds import CODE, LONG_NUMBER, NUMBER, QUANTITY
from clustercar.offers.parse.lexicon import Lexicon, extend_hash, is_digit, may_go_on, slot_of
from clustercar.offers.parse.phrasebook import NONE
from clustercar.offers.parse.phrases import Words, opens_a_measure

_MOST_JOINED = 6
_LONGEST_CODE = 24


@inner_kernel
def _has_digit(kind: int) -> bool:
    return NUMBER <= kind <= QUANTITY


@inner_kernel
def longest_join(
    lexicon: Lexicon,
    known: NDArray[Any],
    words: Words,
    first: int,
    count: int,
) -> tuple[int, int]:
    """The longest run of words from `first` that occurs as one form, and where it ends."""
    text, forms, _, slots, beginnings = lexicon
    best, best_end = words[first], first + 1
    last = forms[best]
    code, length, rarest = last["hash"], int(last["length"]), last["uses"]
    coded, seam = _has_digit(last["kind"]), False
    plain = last["kind"] == QUANTITY or (not coded and length > 4)
    for at in range(first + 1, min(count, first + _MOST_JOINED)):
        if words[at] == NONE or not may_go_on(beginnings, code):
            break
        word = forms[words[at]]
        length += word["length"]
        coded |= _has_digit(word["kind"])
        if length > _LONGEST_CODE or (at > first + 2 and not coded):
            break
        seam |= is_digit(text[last["offset"] + last["length"] - 1]) and is_digit(
            text[word["offset"]]
        )
        plain |= word["kind"] == QUANTITY or (not _has_digit(word["kind"]) and word["length"] > 4)
        rarest, last = min(rarest, word["uses"]), word
        code = extend_hash(code, text, word["offset"], word["offset"] + word["length"])
        joined = slots[slot_of(slots, forms, code)]
        if joined == NONE or not (forms[joined]["uses"] or forms[joined]["kind"] == CODE):
            continue
        if (seam and length < 7) or forms[joined]["kind"] == QUANTITY:
            continue
        # One shop's missing space must not glue two everyday words together everywhere.
        if (plain or not coded) and 20 * forms[joined]["uses"] + 10 * coded < rarest:
            continue
        measured = opens_a_measure(lexicon, known, words, at + 1, count)
        if not (measured and NUMBER <= word["kind"] <= LONG_NUMBER and word["length"] < 5):
            best, best_end = joined, at + 1
    return best, best_end
