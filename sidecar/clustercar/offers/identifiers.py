"""Which identifiers name a product, and which only fill a required field."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

_FEWEST_OFFERS_TO_JUDGE = 5
_MOST_PAIRS = 24
_RELATED = 0.2
_LEAST_RELATED_SHARE = 0.25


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
