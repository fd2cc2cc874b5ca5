"""Which of a collection's codes name a product, and which are only evidence."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from clustercar.offers.codes import gtin_of, is_in_store, is_long, may_be_a_barcode
from clustercar.offers.collection import Offers, key_of
from clustercar.offers.details import IDENTIFIER, Unpacked
from clustercar.offers.verdicts import components

_FEWEST_OFFERS_TO_JUDGE = 5
_MOST_PAIRS = 24
_RELATED = 0.2
_LEAST_RELATED_SHARE = 0.25


@dataclass(frozen=True)
class Codes:
    gtin: NDArray[np.int64]
    """A key for each offer, or 0. GTINs that one offer lists together have one key."""
    in_store: NDArray[np.int64]
    """The same for a shop's own barcode, which differs from shop to shop."""
    part_numbers: NDArray[np.intp]
    """Places among the values, as are the next."""
    mistyped: NDArray[np.intp]
    """Barcodes with a wrong check digit."""


def sorted_codes(offers: Offers, texts: Unpacked) -> Codes:
    values = texts.values(IDENTIFIER)
    values = values[np.diff(texts.starts)[texts.titles + values] > 0]
    terms, which = np.unique(texts.terms[texts.starts[texts.titles + values]], return_inverse=True)
    codes = [offers.vocabulary[term] for term in terms.tolist()]
    beside_a_gtin = np.bincount(which, offers.identifiers[texts.offer[values]] != 0, len(codes)) > 0
    gtins = _gtins_among(codes, beside_a_gtin.tolist())
    key = np.array(list(map(key_of, gtins)), np.int64)[which]
    is_own = np.array([bool(gtin) and is_in_store(gtin) for gtin in gtins], np.bool_)[which]
    is_barcode = np.array([is_long(c) and may_be_a_barcode(c) for c in codes], np.bool_)[which]
    offer, in_store = texts.offer[values], np.zeros(len(offers), np.int64)
    own = np.flatnonzero(is_own)[np.argsort(key[is_own])]
    in_store[offer[own]] = key[own] * offers.merchants[offer[own]]
    is_gtin = (key != 0) & ~is_own
    return Codes(
        _united(offers.identifiers, offer[is_gtin], key[is_gtin]),
        in_store,
        values[(key == 0) & ~is_barcode],
        values[(key == 0) & is_barcode],
    )


def _gtins_among(codes: list[str], beside_a_gtin: list[bool]) -> list[str]:
    """A short number may check by chance.

    So it is a barcode only if no offer lists it beside one, and half of those as long check too.
    """
    gtins, balance = list(map(gtin_of, codes)), Counter[int]()
    for code, gtin in zip(codes, gtins, strict=True):
        balance[len(code)] += (1 if gtin else -1) * may_be_a_barcode(code)
    return [
        gtin if is_long(code) or (balance[len(code)] >= 0 and not is_extra) else ""
        for code, gtin, is_extra in zip(codes, gtins, beside_a_gtin, strict=True)
    ]


def _united(
    first: NDArray[np.int64], offer: NDArray[np.intp], further: NDArray[np.int64]
) -> NDArray[np.int64]:
    if not len(offer):
        return first
    first = first.copy()
    first[offer] = np.where(first[offer] == 0, further, first[offer])
    keys, numbers = np.unique(np.concatenate([first, further]), return_inverse=True)
    own, others = np.split(numbers, [len(first)])
    return np.asarray(keys[components(len(keys), own[offer], others)[own]])


def trusted_identifiers(
    keys: NDArray[np.int64], similarity: Callable[[int, int], float]
) -> NDArray[np.int32]:
    """Keys as numbers from 1, with 0 for none and for one that many unrelated offers share."""
    numbers = np.zeros(len(keys), np.int32)
    rows = np.flatnonzero(keys)
    if not len(rows):
        return numbers
    rows = rows[np.argsort(keys[rows], kind="stable")]
    _, starts, sizes = np.unique(keys[rows], return_index=True, return_counts=True)
    numbers[rows] = np.repeat(np.arange(1, len(sizes) + 1), sizes)
    judged = sizes >= _FEWEST_OFFERS_TO_JUDGE
    for start, size in zip(starts[judged].tolist(), sizes[judged].tolist(), strict=True):
        holders = rows[start : start + size]
        if not _related(holders[:: 1 + size // _MOST_PAIRS].tolist(), similarity):
            numbers[holders] = 0
    return numbers


def _related(rows: list[int], similarity: Callable[[int, int], float]) -> bool:
    missing = _LEAST_RELATED_SHARE * len(rows)
    for row, other in zip(rows, rows[1:] + rows[:1], strict=True):
        missing -= similarity(row, other) >= _RELATED
        if missing <= 0:
            return True
    return False


def joined_by_identifier(
    identifier: NDArray[np.int32], cluster: NDArray[np.int32]
) -> NDArray[np.bool_]:
    """The offers whose identifier another offer of their cluster has too."""
    joined = np.zeros(len(cluster), np.bool_)
    rows = np.flatnonzero(identifier)
    pairs = identifier[rows].astype(np.int64) << 32 | cluster[rows]
    _, pair, counts = np.unique(pairs, return_inverse=True, return_counts=True)
    joined[rows] = counts[pair] > 1
    return joined
