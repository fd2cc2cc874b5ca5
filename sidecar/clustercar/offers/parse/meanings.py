"""What a title's words say: phrases read as attributes, and neighbours rejoined into codes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clustercar.compiled import inner_kernel
from clustercar.offers.parse import attributes, kinds
from clustercar.offers.parse.joins import longest_join
from clustercar.offers.parse.kinds import CODE, LONG_NUMBER, NUMBER, QUANTITY, WORD
from clustercar.offers.parse.lexicon import (
    NEGATION,
    Lexicon,
    may_go_on,
    quantity,
)
from clustercar.offers.parse.phrasebook import (
    NONE,
    SEEDS,
    Tries,
)
from clustercar.offers.parse.phrases import Numbers, Words, longest_phrase
from clustercar.offers.parse.seed_phrases import SUM


@inner_kernel
def shown_by(forms: NDArray[Any], known: NDArray[Any], words: Words) -> int:
    """The languages and trades that a title's words give away."""
    shown, previous = 0, WORD
    for word in words:
        kind = forms[word]["kind"] if word >= 0 else WORD
        sign = forms[word]["core"] if kind == QUANTITY else word
        # "g" is a unit only after a number, and "5g" is a network.
        is_measure = NUMBER <= previous <= LONG_NUMBER or (
            kind == QUANTITY and forms[word]["length"] > 2
        )
        if 0 <= sign < len(known):
            is_idle = known[sign]["is_unit"] and forms[sign]["length"] == 1 and not is_measure
            shown |= known[sign]["shows"] * (not is_idle)
        previous = kind
    return shown


@inner_kernel
def _form_of(lexicon: Lexicon, output: Any, numbers: Numbers) -> int:
    if output["kind"] != QUANTITY:
        return int(output["form"])
    slot = output["slot"]
    number = numbers[0] + numbers[1] if slot == SUM else numbers[slot] if slot >= 0 else 1
    amount = output["scale"] * number
    if output["attribute"] == attributes.PACK and amount <= 1:
        return NONE
    # Three digits of a converted amount are what a seller would write: 2 lb is 907 g.
    is_converted = output["scale"] > 1 and output["scale"] % 1
    return quantity(lexicon, output["attribute"], amount, 3 if is_converted else 6)


@inner_kernel
def _read_phrase(
    lexicon: Lexicon,
    outputs: NDArray[Any],
    waived: NDArray[np.bool_],
    numbers: Numbers,
    form_at: Words,
    kind_at: NDArray[np.int8],
    read: int,
) -> int:
    for output in outputs:
        form, attribute = _form_of(lexicon, output, numbers), output["attribute"]
        if attribute == attributes.DIMENSIONS and read and form == form_at[read - 1] != NONE:
            # Forms are distinct, so the second side of a square takes a minus.
            form = quantity(lexicon, attribute, -lexicon.forms[form]["amount"], 6)
        is_link = output["kind"] >= kinds.FOR
        if (form != NONE or is_link) and not waived[attribute]:
            form_at[read], kind_at[read], read = form, output["kind"], read + 1
    return read


@inner_kernel
def _read_word(
    lexicon: Lexicon,
    form: int,
    following: int,
    waived: NDArray[np.bool_],
    form_at: Words,
    kind_at: NDArray[np.int8],
    read: int,
) -> int:
    """One that is in no phrase. `following` is the kind of the next."""
    forms = lexicon.forms
    kind = int(forms[form]["kind"])
    kind = CODE if kind == QUANTITY else kind if kind < QUANTITY else WORD
    if forms[form]["attribute"] == NEGATION:
        form_at[read], kind_at[read], read = NONE, kinds.NOT, read + 1
        form = forms[form]["core"]
    if kind == WORD and forms[form]["stem"] != NONE:
        form = forms[form]["stem"]
    if kind == WORD and forms[form]["length"] <= 3 and lexicon.text[forms[form]["offset"]] < 128:
        before = kind_at[read - 1] if read else WORD
        if NUMBER <= before <= CODE or NUMBER <= following <= LONG_NUMBER:
            kind = kinds.LETTERS
    if kind == NUMBER and waived[attributes.NUMBER]:
        return read
    form_at[read], kind_at[read] = form, kind
    return read + 1


@inner_kernel
def interpret(
    lexicon: Lexicon,
    tries: Tries,
    waived: NDArray[np.bool_],
    words: Words,
    count: int,
    shown: int,
    numbers: Numbers,
    form_at: Words,
    kind_at: NDArray[np.int8],
) -> int:
    """Fill `form_at` and `kind_at` with what the words say, and return how much that is."""
    forms, known = lexicon.forms, tries.known
    at = read = 0
    while at < count:
        form, number, end = int(words[at]), NONE, at + 1
        if form == NONE:
            form_at[read], kind_at[read], read, at = NONE, WORD, read + 1, at + 1
            continue
        kind = int(forms[form]["kind"])
        if form < len(known) or kind != WORD:
            number, end = longest_phrase(lexicon, tries, SEEDS, words, at, count, shown, 0, numbers)
        # A phrase of one plain word gives way to a code that starts with it.
        if number == NONE or (end == at + 1 and not NUMBER <= kind <= QUANTITY):
            end = at + 1
            if end < count and may_go_on(lexicon.beginnings, forms[form]["hash"]):
                form, end = longest_join(lexicon, known, words, at, count)
                number = number if end == at + 1 else NONE
        if number == NONE:
            following = forms[words[end]]["kind"] if end < count and words[end] >= 0 else WORD
            read = _read_word(lexicon, form, following, waived, form_at, kind_at, read)
        else:
            reading = tries.readings[number]
            outputs = tries.outputs[reading["first"] : reading["end"]]
            read = _read_phrase(lexicon, outputs, waived, numbers, form_at, kind_at, read)
            shown |= reading["shows"]
            is_a_count = len(outputs) > 0 and outputs[0]["attribute"] == attributes.COUNT
            if is_a_count and NUMBER <= kind <= LONG_NUMBER:
                end = at + 1  # What is counted is read too: "20 capsules" are no "20 sachets".
        at = end
    return read
