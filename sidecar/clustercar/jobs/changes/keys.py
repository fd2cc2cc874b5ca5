"""Names as 63-bit keys, and looking keys up in a column."""

import numpy as np
from numpy.typing import NDArray

from clustercar.hashing import SEPARATOR as SEPARATOR
from clustercar.hashing import stable_hash as stable_hash
from clustercar.jobs.changes.ragged import Places

Keys = NDArray[np.int64]


def find(keys: Keys, wanted: Keys, among: Places) -> Places:
    """For each wanted key a row of `among` that holds it, or -1."""
    if not len(among):
        return np.full(len(wanted), -1, np.intp)
    rows = among[np.argsort(keys[among], kind="stable")]
    found = rows[np.searchsorted(keys[rows], wanted).clip(max=len(rows) - 1)]
    return np.where(keys[found] == wanted, found, -1)
