"""A partition's ledger in the engine: read whole or in part, and committed in the same way."""

from collections import Counter
from dataclasses import dataclass

from clustercar.catalogue.ledger.ledger import Ledger
from clustercar.catalogue.ledger.segments import Segment, SegmentedLedger
from clustercar.catalogue.report import census
from clustercar.catalogue.state.cache import CACHE, Cached
from clustercar.catalogue.state.segment_arrays import arrays_of, segment_from
from clustercar.engine.client import Json
from clustercar.engine.mapping import Index
from clustercar.jobs.changes.keys import Keys
from clustercar.jobs.state.migrations import Arrays
from clustercar.jobs.state.snapshots import Snapshot
from clustercar.jobs.state.store import Record, Store
from clustercar.offers.lookups import parts_to_keep
from clustercar.offers.versions import Versions

_BYTES_PER_STRING, _BYTES_PER_TERM, _BYTES_PER_ROW, _BYTES_PER_SEGMENT = 64, 16, 56, 32_768


@dataclass(frozen=True)
class StoredLedger:
    snapshot: Snapshot
    segments: SegmentedLedger

    @classmethod
    def opened(
        cls, store: Store, partition: str, head: Record | None = None
    ) -> "StoredLedger | None":
        snapshot, place = Snapshot(store, partition), (store.index, partition)
        cached = CACHE.get(place)
        at_hand = dict(zip(cached.sizes, cached.ledger.segments, strict=True)) if cached else {}
        if not (found := snapshot.load(at_hand, head)):
            return None
        if not cached or list(found) != list(at_hand):
            read_by, sizes = (
                Versions(**snapshot.notes["read_by"]),
                dict(cached.sizes) if cached else {},
            )
            for name, arrays in found.items():
                if arrays is not None:
                    at_hand[name] = segment_from(arrays, read_by)
                    sizes[name] = _size(arrays, at_hand[name].ledger)
            ledger = SegmentedLedger([at_hand[name] for name in found])
            cached = Cached(ledger, {name: sizes[name] for name in found})
        CACHE.put(place, cached)
        return cls(snapshot, cached.ledger)

    @property
    def notes(self) -> Json:
        return self.snapshot.notes

    def has_read(self, indices: list[Index]) -> bool:
        """If not, its sequence numbers are those of other indices, and prove nothing."""
        return {index.uuid for index in indices} <= {*self.notes.get("uuids", ())}

    def is_due(self, changed: int = 0, arriving: int = 0) -> bool:
        """Whether it is to be stored whole again: it is small, or much of it will have changed."""
        if not (statistics := self.segments.statistics):
            return True
        changed += sum(len(each.replaced) for each in self.segments.segments[1:])
        return statistics.are_stale_after(max(changed, self.notes["uncounted"] + arriving))

    def whole(self) -> "Draft":
        return Draft(self.snapshot, self.segments.whole())

    def part(self, products: Keys, identities: Keys) -> "Draft":
        """The whole after all, where that would be little more."""
        if 2 * self.segments.size_of(products) > self.notes["census"]["offers"]:
            return self.whole()
        return _PartialDraft(self, self.segments.part(products, identities))


class Draft:
    """A ledger to change and commit."""

    def __init__(self, snapshot: Snapshot, ledger: Ledger) -> None:
        self.snapshot, self.ledger = snapshot, ledger

    def census(self) -> Json:
        return census(self.ledger)

    def digest(self) -> list[int]:
        return self.ledger.known.digest

    def commit(self, notes: Json) -> None:
        self.snapshot.save(arrays_of(Segment(self.ledger, self.ledger.learnt)), notes)


class _PartialDraft(Draft):
    """It has every offer that was skipped, so its list of those is the whole one."""

    def __init__(self, stored: StoredLedger, before: Ledger) -> None:
        super().__init__(stored.snapshot, before.copy())
        self._all, self._before = stored.segments, before
        self._census, self._kept = stored.notes["census"], len(stored.segments.segments)

    def census(self) -> Json:
        whole, then, now = self._census, census(self._before), census(self.ledger)
        totals = {name: whole[name] - then[name] + now[name] for name in ("offers", "products")}
        sizes = Counter(whole["sizes"]) - Counter(then["sizes"]) + Counter(now["sizes"])
        return now | totals | {"sizes": dict(sizes)}

    def digest(self) -> list[int]:
        digests = (each.known.digest for each in (self._all, self._before, self.ledger))
        return [whole - then + now for whole, then, now in zip(*digests, strict=True)]

    def commit(self, notes: Json) -> None:
        change, earlier = Segment.between(self._before, self.ledger), self._all.segments
        self._kept = min(self._kept, parts_to_keep(list(map(len, earlier)), len(change)))
        merged = SegmentedLedger([*earlier[self._kept :], change]).as_segment()
        self.snapshot.save(arrays_of(merged), notes, self._kept)


def _size(arrays: Arrays, ledger: Ledger) -> int:
    strings = len(ledger.labels) + len(ledger.rows.vocabulary)
    indices = _BYTES_PER_TERM * len(ledger.rows.terms.values) + _BYTES_PER_ROW * len(ledger.rows)
    stored = sum(array.nbytes for array in arrays.values())
    return stored + _BYTES_PER_STRING * strings + indices + _BYTES_PER_SEGMENT
