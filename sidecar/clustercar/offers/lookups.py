"""Finding rows by a column's values, in time that follows the answer."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Lookup:
    values: NDArray[Any]
    """Ascending."""
    rows: NDArray[np.int32]

    @classmethod
    def of(cls, column: NDArray[Any]) -> "Lookup":
        order = np.argsort(column).astype(np.int32)
        return cls(column[order], order)

    def rows_with(self, wanted: NDArray[Any]) -> NDArray[np.intp]:
        """Ascending."""
        wanted = np.unique(wanted).astype(self.values.dtype)
        first, end = (self.values.searchsorted(wanted, side) for side in ("left", "right"))
        lengths = end - first
        places = np.arange(lengths.sum()) + np.repeat(end - np.cumsum(lengths), lengths)
        return np.sort(self.rows[places]).astype(np.intp)


def parts_to_keep(sizes: list[int], added: int) -> int:
    """Of a list that grows at its end. The others join the new part, and the first never does.

    Each part stays twice as large as the next, so there are few, and a row is seldom copied.
    """
    kept = len(sizes)
    while kept > 1 and sizes[kept - 1] <= 2 * added:
        kept, added = kept - 1, added + sizes[kept - 1]
    return kept
