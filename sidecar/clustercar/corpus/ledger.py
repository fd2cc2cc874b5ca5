"""All that is known of an index's documents: where each is, and which topic it has."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from clustercar.engine.client import Json
from clustercar.jobs.changes.documents import Documents
from clustercar.jobs.changes.finding import Changes, Known
from clustercar.jobs.changes.keys import Keys, find, stable_hash
from clustercar.jobs.changes.ragged import Places
from clustercar.jobs.state.migrations import Arrays
from clustercar.topics.collection.tree import Topic, Tree

_DEAD_SHARE = 0.25
_OF_THE_DOCUMENT = ("seq_no", "primary_term", "written_id", "written_stamp")


@dataclass(frozen=True)
class Rows(Documents):
    fingerprint: Keys
    """A hash of the text."""
    vector_hash: Keys
    branch: NDArray[np.int32]
    """A place in the tree, or -1."""
    fit: NDArray[np.float32]
    written_stamp: Keys
    """Of all that the document says of its topic, or 0."""

    @property
    def identity(self) -> Keys:
        """The same for the same document with the same content, in whichever index."""
        return self.id_hash ^ self.fingerprint ^ self.vector_hash


def stamp_of(topic: Any) -> int:
    """Of a document's `clustercar.topic`."""
    if not isinstance(topic, dict):
        return 0 if topic is None else -1
    return stable_hash(*(str(topic.get(name)) for name in Topic._fields))


@dataclass
class Ledger:
    """Rows are appended and die in place, so that a small change alters few stored pieces."""

    rows: Rows
    live: NDArray[np.bool_]
    waits: NDArray[np.bool_]
    """Whether it came after the topics were found, and may yet found one."""
    skipped: dict[int, str] = field(default_factory=dict)
    """Why some rows could not be written as they now stand."""

    @classmethod
    def of(cls, rows: Rows) -> "Ledger":
        return cls(rows, np.ones(len(rows), np.bool_), np.zeros(len(rows), np.bool_))

    @property
    def living(self) -> Places:
        return np.flatnonzero(self.live)

    @property
    def known(self) -> Known:
        return Known([(self.rows, self.living)])

    def absorb(self, changes: Changes[Rows]) -> tuple[Places, Json]:
        """The rows with new content, and counts. One that reads as before keeps its topic."""
        seen, living = changes.seen, self.living
        known, gone = np.split(
            find(self.rows.key, np.append(seen.key, changes.gone), living), [len(seen)]
        )
        is_same = known >= 0
        is_same[is_same] = self.rows.identity[known[is_same]] == seen.identity[is_same]
        kept = known[is_same]
        for row in (
            kept[self.rows.seq_no[kept] != seen.seq_no[is_same]].tolist() if self.skipped else ()
        ):
            self.skipped.pop(row, None)
        for name in _OF_THE_DOCUMENT:
            getattr(self.rows, name)[kept] = getattr(seen, name)[is_same]
        outdated = known[(known >= 0) & ~is_same]
        self.live[outdated] = self.live[gone] = False

        arrivals = self._append(seen.take(seen.in_hash_order(np.flatnonzero(~is_same))))
        # The same document in another index, as after an alias is switched, is not placed again.
        origins = find(self.rows.identity, self.rows.identity[arrivals], gone)
        moved, origins, arrivals = (
            arrivals[origins >= 0],
            origins[origins >= 0],
            arrivals[origins < 0],
        )
        for column in (self.rows.branch, self.rows.fit, self.waits):
            column[moved] = column[origins]
        counts = {"added": len(arrivals) - len(outdated), "changed": len(outdated)}
        return arrivals, counts | {"removed": len(np.setdiff1d(gone, origins))}

    def _append(self, rows: Rows) -> Places:
        first = len(self.rows)
        if len(rows):
            self.rows = Rows.joined([self.rows, rows])
            self.live = np.append(self.live, np.ones(len(rows), np.bool_))
            self.waits = np.append(self.waits, np.zeros(len(rows), np.bool_))
        return np.arange(first, len(self.rows))

    def due(self, tree: Tree) -> tuple[Keys, Keys]:
        """Each row's `written_id` and `written_stamp` once its document is up to date."""
        ids = np.array([*(stable_hash(each.id) for each in tree.topics), 0], np.int64)
        stamps = np.array([*(stamp_of(each._asdict()) for each in tree.topics), 0], np.int64)
        return ids[self.rows.branch], stamps[self.rows.branch]

    def unwritten(self, tree: Tree) -> Places:
        """Those that differ and are worth trying. Reasons for others are forgotten."""
        ids, stamps = self.due(tree)
        differs = self.live & ((ids != self.rows.written_id) | (stamps != self.rows.written_stamp))
        self.skipped = {row: reason for row, reason in self.skipped.items() if differs[row]}
        differs[list(self.skipped)] = False
        return np.flatnonzero(differs)

    def compacted(self) -> "Ledger":
        if len(living := self.living) >= (1 - _DEAD_SHARE) * len(self.rows):
            return self
        skipped = {
            int(living.searchsorted(r)): why for r, why in self.skipped.items() if self.live[r]
        }
        return Ledger(self.rows.take(living), self.live[living], self.waits[living], skipped)

    def arrays(self) -> Arrays:
        skipped = np.frombuffer(orjson.dumps(list(self.skipped.items())), np.uint8)
        return self.rows.arrays() | {"live": self.live, "waits": self.waits, "skipped": skipped}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Ledger":
        skipped = dict(orjson.loads(arrays["skipped"].data))
        return cls(Rows.from_arrays(arrays), arrays["live"], arrays["waits"], skipped)
