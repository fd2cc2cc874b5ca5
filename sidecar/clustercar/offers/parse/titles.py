"""Titles as their distinct forms."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clustercar.compiled import inner_kernel, kernel
from clustercar.offers.parse import attributes, kinds
from clustercar.offers.parse.kinds import CODE, NUMBER, QUANTITY, WORD
from clustercar.offers.parse.lexicon import (
    Lexicon,
    Spelt,
    read_vocabulary,
)
from clustercar.offers.parse.meanings import interpret, shown_by
from clustercar.offers.parse.phrasebook import (
    CLOTHING,
    INK,
    MOST_NUMBERS,
    NONE,
    RULES,
    Phrasebook,
    Tries,
)
from clustercar.offers.parse.phrases import Numbers, Words, longest_phrase

MOST_FORMS = 63
"""A title counts up to this many distinct forms, so that a set of them is one machine word."""
_MOST_WORDS = 256
_MOST_READ = 4 * _MOST_WORDS
_REACH_OF_WITH = 4


class Titles(NamedTuple):
    """Text `i` has the distinct forms `form[starts[i]:starts[i + 1]]`, in its own order."""

    form: NDArray[np.int32]
    kind: NDArray[np.uint8]
    starts: NDArray[np.int64]


def read_titles(
    vocabulary: Sequence[str],
    terms: NDArray[np.int32],
    starts: NDArray[np.int64],
    book: Phrasebook,
    scopes: NDArray[np.int32],
) -> tuple[Lexicon, Titles]:
    lexicon, spelt = read_vocabulary(vocabulary, terms, book)
    # Only the part that is filled is ever given memory.
    room = MOST_FORMS * (len(starts) - 1)
    titles = Titles(np.empty(room, np.int32), np.empty(room, np.uint8), np.zeros_like(starts))
    _read(
        lexicon,
        spelt,
        book.tries,
        book.waived,
        book.bundle,
        book.has_rules,
        terms,
        starts,
        scopes,
        titles,
    )
    return lexicon, titles


@inner_kernel
def _gather_words(
    spelt: Spelt, forms: NDArray[Any], known_count: int, terms: NDArray[np.int32], words: Words
) -> int:
    count = 0
    for entry in terms:
        if entry < 0 and count < _MOST_WORDS:
            words[count], count = NONE, count + 1
        elif entry >= 0:
            for at in range(spelt.starts[entry], spelt.starts[entry + 1]):
                word = spelt.words[at]
                if word >= known_count and forms[word]["kind"] == WORD:
                    word = word if forms[word]["stem"] == NONE else forms[word]["stem"]
                if count < _MOST_WORDS:
                    words[count], count = word, count + 1
    return count


@inner_kernel
def _apply_rules(
    lexicon: Lexicon,
    tries: Tries,
    words: Words,
    count: int,
    scope: int,
    numbers: Numbers,
    new: Words,
) -> int:
    at = kept = 0
    while at < count and kept < _MOST_WORDS:
        number, end = NONE, at
        if words[at] != NONE:
            number, end = longest_phrase(lexicon, tries, RULES, words, at, count, 0, scope, numbers)
        if number == NONE:
            new[kept], kept, at = words[at], kept + 1, at + 1
            continue
        for output in tries.outputs[
            tries.readings[number]["first"] : tries.readings[number]["end"]
        ]:
            if kept < _MOST_WORDS:
                new[kept], kept = output["form"], kept + 1
        at = end
    return kept


@inner_kernel
def _drop_totals(forms: NDArray[Any], form_at: Words, kind_at: NDArray[np.int8]) -> None:
    """The 500 g of "500 g (4 x 125 g)" say nothing more."""
    for at in range(len(form_at)):
        if (
            kind_at[at] != QUANTITY
            or attributes.COMPARED_AS[forms[form_at[at]]["attribute"]] != attributes.PACK
        ):
            continue
        for i in range(len(form_at)):
            for j in range(len(form_at) if kind_at[i] == QUANTITY else 0):
                if kind_at[j] == QUANTITY and i != j and i != at:
                    each, total = forms[form_at[i]], forms[form_at[j]]
                    gap = abs(each["amount"] * forms[form_at[at]]["amount"] - total["amount"])
                    if each["attribute"] == total["attribute"] and gap < 0.02 * total["amount"]:
                        form_at[j], kind_at[j] = NONE, WORD


@inner_kernel
def _colour_is_the_name(
    forms: NDArray[Any], form_at: Words, kind_at: NDArray[np.int8], shown: int
) -> bool:
    """As with clothes, and with goods that have no model. A device is one in any colour."""
    for at in range(0 if shown & (CLOTHING | INK) else len(form_at)):
        if NUMBER <= kind_at[at] <= CODE:
            return False
        if kind_at[at] == QUANTITY and attributes.IS_TECHNICAL[forms[form_at[at]]["attribute"]]:
            return False
    return True


@inner_kernel
def _move_behind(titles: Titles, start: int, last: int, predecessor: int) -> None:
    """An attribute from a second reading takes its place in the first: "S9", "plus"."""
    form, kind, _ = titles
    for place in range(start, last - 1):
        if form[place] == predecessor:
            for at in range(last, place + 1, -1):
                form[at], form[at - 1] = form[at - 1], form[at]
                kind[at], kind[at - 1] = kind[at - 1], kind[at]
            break


@inner_kernel
def _keep(
    forms: NDArray[Any],
    form_at: Words,
    kind_at: NDArray[np.int8],
    shown: int,
    bundle: int,
    last_row: Words,
    row: int,
    titles: Titles,
) -> None:
    """Store a title's distinct forms, each marked with the link that it follows."""
    start = filled = titles.starts[row]
    link, least_kind, included_until, negated = 0, WORD, NONE, NONE
    for at in range(len(form_at)):
        form, kind = form_at[at], int(kind_at[at])
        if kind == kinds.ATTRIBUTES_ONLY:
            link, least_kind = 0, QUANTITY
        elif kind == kinds.NOT:
            negated = at + 1
        elif kind == kinds.WITH:
            included_until = at + _REACH_OF_WITH
        elif kind >= kinds.FOR:
            flag = kinds.AFTER_FOR if kind == kinds.FOR else kinds.AFTER_TO
            link |= (kinds.AFTER_AND if kind == kinds.AND else flag) * (filled > start)
        elif form == NONE:
            link = 0
        elif kind >= least_kind:
            is_part = kind == kinds.TRAIT and forms[form]["attribute"] == attributes.PART
            if (is_part or kind == kinds.ACCESSORY) and link & kinds.AFTER_AND:
                form, kind = bundle, kinds.TRAIT
            elif is_part and at <= included_until:
                kind = kinds.ACCESSORY
            elif kind == kinds.COLOUR and _colour_is_the_name(forms, form_at, kind_at, shown):
                kind = kinds.TRAIT
            if last_row[form] != row and filled - start < MOST_FORMS:
                last_row[form] = row
                titles.kind[filled] = kind + link + kinds.NEGATED * (at == negated)
                titles.form[filled], filled = form, filled + 1
                if least_kind != WORD:
                    _move_behind(titles, start, filled - 1, form_at[at - 1])
            elif kind >= QUANTITY:
                for place in range(start, filled):
                    if titles.form[place] == form and titles.kind[place] & kinds.KIND < QUANTITY:
                        titles.kind[place] = titles.kind[place] & ~kinds.KIND | kind
    titles.starts[row + 1] = filled


@kernel
def _read(
    lexicon: Lexicon,
    spelt: Spelt,
    tries: Tries,
    waived: NDArray[np.bool_],
    bundle: int,
    has_rules: bool,
    terms: NDArray[np.int32],
    starts: NDArray[np.int64],
    scopes: NDArray[np.int32],
    titles: Titles,
) -> None:
    forms, known = lexicon.forms, tries.known
    words, spare = np.empty(_MOST_WORDS, np.int32), np.empty(_MOST_WORDS, np.int32)
    form_at, kind_at = np.empty(_MOST_READ, np.int32), np.empty(_MOST_READ, np.int8)
    numbers, last_row = np.empty(MOST_NUMBERS, np.float64), np.full(len(forms), NONE, np.int32)
    for row in range(len(starts) - 1):
        scope = scopes[row]
        count = _gather_words(spelt, forms, len(known), terms[starts[row] : starts[row + 1]], words)
        if has_rules:
            count = _apply_rules(lexicon, tries, words, count, scope, numbers, spare)
            words, spare = spare, words
        shown = shown_by(forms, known, words[:count])
        read = interpret(
            lexicon, tries, waived[scope], words, count, shown, numbers, form_at, kind_at
        )
        _drop_totals(forms, form_at[:read], kind_at[:read])
        _keep(forms, form_at[:read], kind_at[:read], shown, bundle, last_row, row, titles)
