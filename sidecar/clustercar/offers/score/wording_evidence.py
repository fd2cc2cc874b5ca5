"""What the order of their words says of two groups: "Football 24" against "Football 25"."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clustercar.compiled import inner_kernel
from clustercar.offers.parse import kinds
from clustercar.offers.parse.phrasebook import NONE
from clustercar.offers.score import columns as c
from clustercar.offers.score.facts import Floats
from clustercar.offers.score.shared_codes import shares_a_model, shares_an_article

_EDGE, _UNKNOWN = -2, -3
_NAMED_BY_AN_EDITION = (kinds.NUMBER, kinds.LONG_NUMBER, kinds.CODE, kinds.VARIANT)
_WORTH_A_LOOK, _RELIABLE = 0.2, 0.5


@inner_kernel
def _line_up(entries: NDArray[Any], notes: NDArray[Any]) -> int:
    """Note the entries of a group's first title in their order, and return how many there are."""
    count = 0
    for entry in entries:
        count = max(count, entry["place"] + 1)
    for place in range(count):
        notes[place]["entry"] = NONE
    for at, entry in enumerate(entries):
        if entry["place"] != NONE:
            notes[entry["place"]]["entry"] = at
    return count


@inner_kernel
def _form_at(entries: NDArray[Any], notes: NDArray[Any], count: int, place: int) -> int:
    if not 0 <= place < count:
        return _EDGE
    return (
        _UNKNOWN if notes[place]["entry"] == NONE else int(entries[notes[place]["entry"]]["form"])
    )


@inner_kernel
def _swaps(
    terms: NDArray[Any],
    ours: NDArray[Any],
    theirs: NDArray[Any],
    own: NDArray[Any],
    their: NDArray[Any],
    counts: tuple[int, int],
    row: Floats,
) -> None:
    """Terms of one kind that stand in each other's place."""
    for i, x in enumerate(ours):
        if own[i]["lacking"] < _WORTH_A_LOOK or x["kind"] > kinds.CODE or x["place"] == NONE:
            continue
        before = _form_at(ours, own, counts[0], x["place"] - 1)
        after = _form_at(ours, own, counts[0], x["place"] + 1)
        for j, y in enumerate(theirs):
            if their[j]["lacking"] < _WORTH_A_LOOK or y["kind"] > kinds.CODE or y["place"] == NONE:
                continue
            follows = before == _form_at(theirs, their, counts[1], y["place"] - 1)
            precedes = after == _form_at(theirs, their, counts[1], y["place"] + 1)
            swap = min(own[i]["lacking"], their[j]["lacking"])
            low, high = min(x["kind"], y["kind"]), max(x["kind"], y["kind"])
            if low >= kinds.NUMBER and high <= kinds.LONG_NUMBER:
                column, swap = (
                    c.NUMBER_SWAP,
                    swap * ((follows and before >= 0) or (precedes and after >= 0)),
                )
            elif high == kinds.WORD:
                trust = min(terms[x["form"]]["reliability"], terms[y["form"]]["reliability"])
                swap *= follows and precedes
                if after != _EDGE and not row[c.SHARED_CODE_LENGTH]:
                    row[c.IN_NAME] = max(row[c.IN_NAME], min(1, swap * trust / _RELIABLE) ** 3)
                column, swap = c.WORD_SWAP, swap * trust
            else:
                column, swap = c.CODE_SWAP, swap * (low > kinds.WORD and follows and precedes)
            row[column] = max(row[column], swap)


@inner_kernel
def _additions(
    ours: NDArray[Any],
    theirs: NDArray[Any],
    own: NDArray[Any],
    their: NDArray[Any],
    counts: tuple[int, int],
    row: Floats,
    side: Floats,
) -> None:
    """Terms that one side adds to a name which both have."""
    for i, x in enumerate(ours):
        lacking, place = own[i]["lacking"], x["place"]
        if lacking < _WORTH_A_LOOK or place < 1:
            continue
        if x["link"] & kinds.AFTER_AND:
            side[c.ADDED] = max(
                side[c.ADDED],
                lacking * (_what_it_fits(ours, own, counts[0], kinds.AFTER_AND)[0] == x["form"]),
            )
        previous = own[place - 1]["entry"]
        if previous == NONE or own[previous]["across"] < _WORTH_A_LOOK:
            continue
        if x["kind"] == kinds.VARIANT and ours[previous]["kind"] in _NAMED_BY_AN_EDITION:
            row[c.IN_EDITION] = max(row[c.IN_EDITION], lacking * (not shares_an_article(row)))
        elif x["kind"] == kinds.NUMBER:
            side[c.SEQUEL] = max(side[c.SEQUEL], lacking * x["early"] / 100)
        elif x["kind"] <= kinds.LETTERS and place + 1 < counts[0]:
            after = _form_at(ours, own, counts[0], place + 1)
            for y in theirs:
                if y["form"] == ours[previous]["form"] and y["place"] != NONE:
                    is_between = after == _form_at(theirs, their, counts[1], y["place"] + 1)
                    side[c.INSERTED] = max(side[c.INSERTED], lacking * is_between)


@inner_kernel
def _what_it_fits(ours: NDArray[Any], own: NDArray[Any], count: int, link: int) -> tuple[Any, bool]:
    """The form right after a link, or NONE; and whether what stands before it is another thing.

    It is if the other side has none of that but the brand, or lacks the accessory that ends it.
    """
    is_strange, ends_in_an_accessory = False, False
    for place in range(count):
        at = own[place]["entry"]
        if at == NONE:
            continue
        if ours[at]["link"] & link:
            return np.int64(ours[at]["form"]), is_strange or ends_in_an_accessory
        is_lacking = own[at]["lacking"] > _WORTH_A_LOOK
        is_strange = is_lacking and (is_strange or place <= 1)
        ends_in_an_accessory = is_lacking and ours[at]["kind"] == kinds.ACCESSORY
    return np.int64(NONE), False


@inner_kernel
def _is_the_subject(entries: NDArray[Any], form: int, link: int) -> bool:
    """Whether these have the form, and before any such link."""
    is_found = False
    for entry in entries:
        is_found |= entry["form"] == form and entry["share"] > 0.5 and not entry["link"] & link
    return is_found


@inner_kernel
def _links_of(entries: NDArray[Any]) -> int:
    links = 0
    for entry in entries:
        links |= entry["link"]
    return links


@inner_kernel
def compare_wording(
    terms: NDArray[Any],
    ours: NDArray[Any],
    theirs: NDArray[Any],
    own: NDArray[Any],
    their: NDArray[Any],
    row: Floats,
    small: Floats,
    large: Floats,
) -> None:
    m, n = _line_up(ours, own), _line_up(theirs, their)
    _swaps(terms, ours, theirs, own, their, (m, n), row)
    _additions(ours, theirs, own, their, (m, n), row, small)
    _additions(theirs, ours, their, own, (n, m), row, large)
    if not shares_an_article(row):
        row[c.IN_BUNDLE] = max(row[c.IN_BUNDLE], abs(small[c.ADDED] - large[c.ADDED]))
    if not shares_a_model(row):
        row[c.IN_NUMBER] = max(row[c.IN_NUMBER], row[c.NUMBER_SWAP])
    links = _links_of(ours) | _links_of(theirs)
    for link in (kinds.AFTER_FOR, kinds.AFTER_TO):
        if not links & link:
            continue
        x, we_are_another = _what_it_fits(ours, own, m, link)
        y, they_are_another = _what_it_fits(theirs, their, n, link)
        we_fit = x != NONE and _is_the_subject(theirs, x, link)
        they_fit = y != NONE and _is_the_subject(ours, y, link)
        is_an_accessory = (we_fit and we_are_another) or (they_fit and they_are_another)
        if (we_fit and they_fit) or (link == kinds.AFTER_FOR and is_an_accessory):
            row[c.IN_FIT] = 1
