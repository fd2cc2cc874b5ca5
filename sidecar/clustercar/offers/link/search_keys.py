"""The keys under which an offer is found. They follow from the offer alone, however it is spaced.

A word is cut where letters meet digits. Each piece is a key, as are two neighbouring pieces of
which one is a number, the whole title, and each code.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clustercar.compiled import inner_kernel, kernel
from clustercar.offers.codes import gtin_of
from clustercar.offers.collection import Offers, key_of
from clustercar.offers.details import BRAND, IDENTIFIER, unpacked
from clustercar.offers.parse.lexicon import extend_hash, is_digit
from clustercar.offers.parse.spelling import is_spelt, spell

ROW_BITS = 26
ROW = np.uint64((1 << ROW_BITS) - 1)
PIECE, TITLE, CODE = range(3)
"""A key's two lowest bits."""
_SPACE, _NEWLINE, _S = b" \ns"
_MOST_KEYS, _MIX = 120, np.uint64(0xD6E8FEB86659FD93)


def search_keys(offers: Offers) -> NDArray[np.uint64]:
    """Each key above the row of an offer that has it, ascending."""
    texts = unpacked(offers)
    spellings = [term if is_spelt(term) else spell(term) for term in offers.vocabulary]
    text = np.frombuffer("\n".join([*spellings, ""]).encode(errors="replace"), np.uint8)
    del spellings
    lines = np.append(0, np.flatnonzero(text == _NEWLINE) + 1)
    codes = texts.values(IDENTIFIER)
    codes = codes[texts.starts[texts.titles + codes + 1] > texts.starts[texts.titles + codes]]
    values = np.append(texts.values(BRAND), codes)
    chosen = np.append(np.arange(texts.titles), texts.titles + values)
    rows = np.append(np.arange(texts.titles), texts.offer[values])
    # Only the part that is filled is ever given memory.
    found = np.empty((_MOST_KEYS + 2) * len(chosen) + len(offers) + len(codes), np.uint64)
    count = _of_texts(text, lines, texts.terms, texts.starts, chosen, rows, found)

    terms, which = np.unique(texts.terms[texts.starts[texts.titles + codes]], return_inverse=True)
    spelt = (offers.vocabulary[term] for term in terms.tolist())
    further = np.array([key_of(gtin_of(code) or code) for code in spelt], np.int64)[which]
    holders = np.flatnonzero(offers.identifiers)
    keys = np.append(offers.identifiers[holders], further).view(np.uint64) * _MIX
    found = found[: count + len(keys)]
    found[count:] = (keys >> ROW_BITS + 2 << 2 | CODE) << ROW_BITS
    found[count:] |= np.append(holders, texts.offer[codes]).astype(np.uint64)
    found.sort()
    return np.asarray(found[np.append(True, found[1:] != found[:-1])[: len(found)]])


@inner_kernel
def _packed(code: Any, kind: int, row: int) -> Any:
    key = code * _MIX >> np.uint64(ROW_BITS + 2) << np.uint64(2) | np.uint64(kind)
    return key << np.uint64(ROW_BITS) | np.uint64(row)


@kernel
def _of_texts(
    text: NDArray[np.uint8],
    lines: NDArray[np.int64],
    terms: NDArray[np.int32],
    starts: NDArray[np.int64],
    chosen: NDArray[np.int64],
    rows: NDArray[np.int64],
    found: NDArray[np.uint64],
) -> int:
    count = 0
    for place, row in enumerate(rows):
        last = whole = np.uint64(0)
        limit, was_number = count + _MOST_KEYS, False
        for term in terms[starts[chosen[place]] : starts[chosen[place] + 1]]:
            start = lines[term]
            while term >= 0 and start < lines[term + 1] and count < limit:
                end, is_number = start, is_digit(text[start])
                while text[end] > _SPACE and is_digit(text[end]) == is_number:
                    end += 1
                if end > start:
                    singular = end - (end - start > 3 and text[end - 1] == _S)
                    code = extend_hash(np.uint64(0), text, start, singular)
                    found[count], count = _packed(code, PIECE, row), count + 1
                    if last and (is_number or was_number):
                        pair = extend_hash(last * _MIX, text, start, singular)
                        found[count], count = _packed(pair, PIECE, row), count + 1
                    last, whole, was_number = code, whole + code, is_number
                start = max(end, start + 1)
        if whole and place == row:
            found[count], count = _packed(whole, TITLE, row), count + 1
    return count
