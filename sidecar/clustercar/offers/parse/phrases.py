"""The longest phrase of a phrasebook that starts at a word."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clustercar.compiled import inner_kernel, lean_kernel
from clustercar.offers.parse.kinds import CODE, LONG_NUMBER, NUMBER, QUANTITY
from clustercar.offers.parse.lexicon import Lexicon, amount_of, find, is_digit
from clustercar.offers.parse.phrasebook import (
    AT_END,
    AT_START,
    MOST_NUMBERS,
    NONE,
    ONE_WORD,
    SEVERAL_WORDS,
    Tries,
)

Words = NDArray[np.int32]
Numbers = NDArray[np.float64]
_G, _L, _W, _X = b"glwx"


@inner_kernel
def _child(known: NDArray[Any], edges: NDArray[np.int32], node: int, word: int) -> int:
    if 0 <= word < len(known):
        for edge in range(known[word]["first"], known[word]["end"]):
            if edges[edge, 0] == node:
                return int(edges[edge, 1])
    return NONE


@inner_kernel
def _through_pieces(
    lexicon: Lexicon, tries: Tries, form: Any, node: int, numbers: Numbers, found: int
) -> tuple[int, int]:
    """Step through "24x330ml" as through "24 x 330 ml"."""
    text, start, end = lexicon.text, int(form["offset"]), int(form["offset"] + form["length"])
    while start < end and node != NONE:
        after = start + 1
        while after < end and is_digit(text[after]) == is_digit(text[start]):
            after += 1
        if not is_digit(text[start]):
            node = _child(tries.known, tries.edges, node, find(lexicon, start, after))
        elif found < MOST_NUMBERS:
            node = tries.nodes[node]["after_number"]
            numbers[found], found = amount_of(text, start, after), found + 1
        else:
            node = NONE
        start = after
    return node, found


@inner_kernel
def opens_a_measure(
    lexicon: Lexicon, known: NDArray[Any], words: Words, unit: int, count: int
) -> bool:
    """Whether the word in place `unit` is plainly the unit of the number before it."""
    if unit >= count or not (0 <= words[unit] < len(known) and known[words[unit]]["is_unit"]):
        return False
    form = lexicon.forms[words[unit]]
    return bool(form["length"] > 1 or lexicon.text[form["offset"]] in (_G, _L))


@inner_kernel
def _is_a_code(text: NDArray[np.uint8], form: Any, amount: float) -> bool:
    """A long number with one letter is a code far more often than a measure, unless it is round."""
    end = form["offset"] + form["length"]
    step = 50 if text[end - 1] == _W else 250
    return bool(amount >= 1000 and amount % step and is_digit(text[end - 2]))


@inner_kernel
def _fitting(
    tries: Tries, number: int, numbers: Numbers, found: int, length: int, shown: int, scope: int
) -> int:
    """The first of a node's readings whose conditions hold."""
    while number != NONE:
        reading = tries.readings[number]
        fits = (not reading["needs"] or reading["needs"] & shown) and not reading["unless"] & shown
        fits = fits and (reading["scope"] == 0 or reading["scope"] == scope)
        fits = fits and reading["spacing"] != (ONE_WORD if length > 1 else SEVERAL_WORDS)
        for slot in range(found if fits else 0):
            at = reading["bounds"] + slot
            fits = fits and tries.bounds[at, 0] <= numbers[slot] <= tries.bounds[at, 1]
        if fits:
            break
        number = reading["next"]
    return number


@inner_kernel
def _walk(
    lexicon: Lexicon,
    tries: Tries,
    node: int,
    words: Words,
    first: int,
    count: int,
    shown: int,
    scope: int,
    numbers: Numbers,
    opens_with_numeral: bool,
) -> tuple[int, int]:
    forms, known, nodes = lexicon.forms, tries.known, tries.nodes
    best, best_end, found, has_numeral = NONE, first, 0, False
    for at in range(first, count):
        word = words[at]
        if word == NONE or found == MOST_NUMBERS:
            break
        kind = forms[word]["kind"]
        is_number = NUMBER <= kind <= LONG_NUMBER
        if is_number:
            node = nodes[node]["after_number"]
            start = forms[word]["offset"]
            numbers[found] = amount_of(lexicon.text, start, start + forms[word]["length"])
            found += 1
        elif CODE <= kind <= QUANTITY:
            node, found = _through_pieces(lexicon, tries, forms[word], node, numbers, found)
        else:
            child = _child(known, tries.edges, node, word)
            may_count = opens_with_numeral if at == first else child == NONE
            if may_count and word < len(known) and known[word]["numeral"]:
                child, has_numeral = nodes[node]["after_number"], True
                numbers[found], found = known[word]["numeral"], found + 1
            node = child
        if node == NONE:
            break
        is_last = at + 1 == count or words[at + 1] == NONE
        signs = shown | AT_START * (first == 0) | AT_END * is_last
        number = _fitting(
            tries, nodes[node]["reading"], numbers, found, at + 1 - first, signs, scope
        )
        if number == NONE:
            continue
        if tries.readings[number]["has_unit"] and (
            has_numeral or (kind == CODE and _is_a_code(lexicon.text, forms[word], numbers[0]))
        ):
            continue
        # "pack 500 g" is no pack of 500, but in "no 5 gr 500" the unit has a number of its own.
        # Nor is "size 60 x 45" size 60.
        if is_number and at > first and not is_last:
            after = forms[words[at + 2]]["kind"] if at + 2 < count and words[at + 2] >= 0 else 0
            following = forms[words[at + 1]]
            if NUMBER <= after <= LONG_NUMBER:
                if following["length"] == 1 and lexicon.text[following["offset"]] == _X:
                    continue
            elif opens_a_measure(lexicon, known, words, at + 1, count):
                continue
        best, best_end = number, at + 1
    return best, best_end


@lean_kernel
def longest_phrase(
    lexicon: Lexicon,
    tries: Tries,
    root: int,
    words: Words,
    first: int,
    count: int,
    shown: int,
    scope: int,
    numbers: Numbers,
) -> tuple[int, int]:
    """Its reading or NONE, and where it ends. Its numbers are left in `numbers`."""
    best, end = _walk(lexicon, tries, root, words, first, count, shown, scope, numbers, False)
    if words[first] < len(tries.known) and tries.known[words[first]]["numeral"]:
        other, other_end = _walk(
            lexicon, tries, root, words, first, count, shown, scope, numbers, True
        )
        if other_end > end:
            return other, other_end
    return best, end
