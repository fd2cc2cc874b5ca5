"""Words that are one slip of the finger apart."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clustercar.compiled import inner_kernel, kernel
from clustercar.offers.parse.kinds import WORD
from clustercar.offers.parse.lexicon import extend_hash
from clustercar.offers.parse.phrasebook import NONE

_FEWEST_LETTERS, _MOST_BYTES = 5, 40


@inner_kernel
def starts_letter(byte: int) -> bool:
    return byte & 0xC0 != 0x80


@inner_kernel
def _shortenings(text: NDArray[np.uint8], form: Any, hashes: NDArray[np.uint64]) -> int:
    """The hashes of a word, and of it without each one of its letters; none for a short one."""
    start, end = form["offset"], form["offset"] + form["length"]
    if (
        form["kind"] != WORD
        or not form["uses"]
        or not _FEWEST_LETTERS <= end - start <= _MOST_BYTES
    ):
        return 0
    hashes[0], count, before, at = form["hash"], 1, np.uint64(0), start
    while at < end:
        after = at + 1
        while after < end and not starts_letter(text[after]):
            after += 1
        hashes[count] = extend_hash(before, text, after, end)
        count, before, at = count + 1, extend_hash(before, text, at, after), after
    return count if count > _FEWEST_LETTERS else 0


@inner_kernel
def _is_commoner(forms: NDArray[Any], one: int, other: int) -> bool:
    x, y = forms[one], forms[other]
    return bool(x["uses"] > y["uses"] or (x["uses"] == y["uses"] and x["hash"] > y["hash"]))


@kernel
def link_slips(forms: NDArray[Any], text: NDArray[np.uint8]) -> None:
    """Set each word's `core` to the commonest word that it is one slip from, if that is commoner.

    Two such words are equal once each has lost at most one letter.
    """
    hashes = np.empty(_MOST_BYTES + 1, np.uint64)
    room = 16
    for number in range(len(forms)):
        room += 2 * (forms[number]["length"] + 1) * (forms[number]["kind"] == WORD)
    mask = (1 << int(np.log2(room) + 1)) - 1
    keys, commonest = np.zeros(mask + 1, np.uint64), np.full(mask + 1, NONE, np.int32)
    for is_reading in (False, True):
        for number in range(len(forms)):
            best = number
            for key in hashes[: _shortenings(text, forms[number], hashes)]:
                slot = np.int64(key >> np.uint64(20)) & mask
                while commonest[slot] != NONE and keys[slot] != key:
                    slot = (slot + 1) & mask
                if is_reading:
                    best = commonest[slot] if _is_commoner(forms, commonest[slot], best) else best
                elif commonest[slot] == NONE or _is_commoner(forms, number, commonest[slot]):
                    keys[slot], commonest[slot] = key, number
            if best != number:
                forms[number]["core"] = best
