"""Initials written out: "GTR 5" beside "Grand Tour Racing 5"."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clustercar.compiled import inner_kernel, kernel
from clustercar.offers.parse.kinds import KIND, LETTERS, NUMBER, QUANTITY, WORD
from clustercar.offers.parse.phrasebook import NONE
from clustercar.offers.parse.titles import MOST_FORMS, Titles

_LONGEST, _LAST_PLACE, _MOST_TRIED = 4, 2, 16
_LEAST_SHARED = 0.6
_MIX = 0x2545F4914F6CDD1D


def with_initials_written_out(
    titles: Titles, forms: NDArray[Any], text: NDArray[np.uint8], count: int
) -> Titles:
    """In the first `count` titles, where another one goes on alike after the words in full."""
    found = _long_forms(titles, forms, text, count)
    if not len(found):
        return titles
    rows, places, sources, lengths = found.T
    further = lengths - 1
    steps = np.arange(further.sum()) - np.repeat(np.cumsum(further) - further, further) + 1
    growth = np.zeros_like(titles.starts)
    growth[rows + 1] = further

    def written_out(column: NDArray[Any]) -> NDArray[Any]:
        added = column[np.repeat(sources, further) + steps]
        column[places] = column[sources]
        return np.insert(column[: titles.starts[-1]], np.repeat(places, further) + 1, added)

    return Titles(
        written_out(titles.form), written_out(titles.kind), titles.starts + growth.cumsum()
    )


@inner_kernel
def _slot(letters: int, following: Any, mask: int) -> int:
    return int((letters + np.int64(following["hash"])) * _MIX >> 24 & mask)


@inner_kernel
def _letters(text: NDArray[np.uint8], form: Any) -> int:
    packed = 0
    for at in range(form["offset"], form["offset"] + form["length"]):
        packed = packed << 8 | text[at]
    return packed


@inner_kernel
def _goes_on_alike(titles: Titles, row: int, place: int, other: int, at: int, length: int) -> bool:
    """Whether the initials at `place` stand for the `length` words of the other title from `at`."""
    form, starts, shared = titles.form, titles.starts, 0
    for i in range(starts[row], starts[row + 1]):
        for j in range(starts[other], starts[other + 1]):
            if form[i] == form[j] and (i == place or at <= j < at + length):
                return False
            shared += form[i] == form[j]
    rest = starts[row + 1] - starts[row] - 1
    is_enough = shared >= _LEAST_SHARED * rest and shared + length > 3
    return bool(is_enough and form[place + 1] == form[at + length] and rest + length <= MOST_FORMS)


@kernel
def _long_forms(
    titles: Titles, forms: NDArray[Any], text: NDArray[np.uint8], count: int
) -> NDArray[np.int64]:
    """Rows of a title, the place of its initials, and the place and number of their words."""
    form, kind, starts = titles
    mask = (1 << int(np.log2(count + 1) + 2)) - 1
    heads, earlier = (
        np.full(mask + 1, NONE, np.int32),
        np.empty(count * (_LAST_PLACE + 1), np.int32),
    )
    for row in range(count):
        for at in range(starts[row], min(starts[row] + _LAST_PLACE + 1, starts[row + 1] - 1)):
            if kind[at] <= LETTERS and 1 < forms[form[at]]["length"] <= _LONGEST:
                slot = _slot(_letters(text, forms[form[at]]), forms[form[at + 1]], mask)
                link = row * (_LAST_PLACE + 1) + at - starts[row]
                earlier[link], heads[slot] = heads[slot], link
    found, is_done = [(0, 0, 0, 0)], np.zeros(count, np.bool_)
    for other in range(count):
        for at in range(starts[other], min(starts[other] + _LAST_PLACE + 1, starts[other + 1])):
            initials = 0
            for length in range(1, min(_LONGEST + 1, starts[other + 1] - at)):
                word, word_kind = forms[form[at + length - 1]], kind[at + length - 1] & KIND
                if NUMBER <= word_kind <= QUANTITY or (word_kind != WORD and word["length"] < 3):
                    break
                initials = initials << 8 | text[word["offset"]]
                link = heads[_slot(initials, forms[form[at + length]], mask)]
                for _ in range(_MOST_TRIED * (length > 1)):
                    if link == NONE:
                        break
                    row, place = divmod(int(link), _LAST_PLACE + 1)
                    place += starts[row]
                    if (
                        not is_done[row]
                        and _letters(text, forms[form[place]]) == initials
                        and _goes_on_alike(titles, row, place, other, at, length)
                    ):
                        is_done[row] = True
                        found.append((row, place, at, length))
                    link = earlier[link]
    return np.array(found)[1:]
