"""The ledgers that a long-lived process keeps in memory.

A segment is named by its content, and is used only when a head that the caller has just read names
it. So nothing here can be out of date, or reach one who may not read it.
"""

from collections import OrderedDict
from dataclasses import dataclass
from threading import Lock
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # It is slow to import, and `--help` shows the default.
    from clustercar.catalogue.ledger.segments import SegmentedLedger

DEFAULT_MIB = 1024
Place = tuple[str, str]
"""A state index, and a partition."""


@dataclass(frozen=True)
class Cached:
    ledger: "SegmentedLedger"
    sizes: dict[str, int]
    """By the name of each segment, the bytes that it takes once its indices are built."""


class LedgerCache:
    def __init__(self) -> None:
        self.limit = 0
        self._kept, self._taken, self._lock = OrderedDict[Place, Cached](), 0, Lock()

    def get(self, place: Place) -> Cached | None:
        return self._kept.get(place)

    def put(self, place: Place, cached: Cached) -> None:
        """The one that has gone unused longest makes room."""
        with self._lock:
            self._taken -= _size(self._kept.pop(place, None))
            if _size(cached) <= self.limit:
                self._kept[place], self._taken = cached, self._taken + _size(cached)
            while self._taken > self.limit:
                self._taken -= _size(self._kept.popitem(last=False)[1])


def _size(cached: Cached | None) -> int:
    return sum(cached.sizes.values()) if cached else 0


CACHE = LedgerCache()
"""It keeps nothing until it is given a limit."""
