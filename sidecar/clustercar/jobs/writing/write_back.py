"""Bringing many documents in line with what a job has found."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from clustercar.engine import bulk
from clustercar.engine.client import Engine, Json
from clustercar.engine.overlap import overlapped
from clustercar.jobs.access import roles_may_hide
from clustercar.jobs.changes.documents import Documents
from clustercar.jobs.changes.keys import Keys
from clustercar.jobs.changes.ragged import Places
from clustercar.jobs.changes.scanning import Scanner
from clustercar.jobs.executors.executor import Executor
from clustercar.jobs.tally import Tally
from clustercar.jobs.writing.fetching import Portions
from clustercar.jobs.writing.targets import Target
from clustercar.jobs.writing.updates import GuardedUpdates, Resending, Update

Fields = Callable[[Places], list[Json]]
"""Our fields for some places among chosen rows. It is small enough to hand to another worker."""


@dataclass
class Written:
    tally: Tally = field(default_factory=Tally)
    revisions: list[Keys] = field(default_factory=lambda: [np.zeros((0, 3), np.int64)])
    """Tables of row, sequence number and primary term, for the documents now up to date."""
    skipped: dict[int, str] = field(default_factory=dict)

    @property
    def rows(self) -> Places:
        return np.vstack(self.revisions)[:, 0]

    def __iadd__(self, other: "Written") -> "Written":
        self.tally += other.tally
        self.revisions += other.revisions
        self.skipped |= other.skipped
        return self


@dataclass(frozen=True)
class _Share:
    rows: Places
    documents: Documents
    fingerprints: Keys | None
    fields: Fields


@dataclass(frozen=True)
class _Writer:
    scanner: Scanner[Any]
    targets: dict[str, Target]

    def write_share(self, executor: Executor, share: _Share) -> Written:
        total, portions = Written(), Portions(executor.engine)
        indices = [target.index for target in self.targets.values()]
        are_many = len(share.rows) > bulk.MAX_ITEMS
        resending = Resending(are_many and not roles_may_hide(executor.engine, indices))
        write = partial(self._write_batch, executor.engine, share, portions, resending)
        for written in overlapped(write, in_batches(len(share.rows))):
            total += written
            executor.advance("Writing", written.tally.written)
        return total

    def _write_batch(
        self, engine: Engine, share: _Share, portions: Portions, resending: Resending, batch: Places
    ) -> Written:
        updates = updates_of(share.documents, batch, share.fields(batch))

        def is_unchanged(place: int, source: Json) -> bool:
            (fingerprint,) = self.scanner.fingerprints([source], updates[place].address.index)
            return share.fingerprints is None or fingerprint == share.fingerprints[batch[place]]

        guarded = GuardedUpdates(
            engine, self.scanner.source, self.targets, updates, is_unchanged, resending
        )
        outcomes, rows = guarded.write(portions), share.rows[batch].tolist()
        tally = Tally(
            written=outcomes.written, waiting=outcomes.waiting, vanished=outcomes.vanished
        )
        for place, reason in outcomes.failed.items():
            tally.fail(updates[place].address, reason)
        done = [(rows[place], *revision) for place, revision in outcomes.done.items()]
        skipped = {rows[place]: reason for place, reason in outcomes.skipped.items()}
        return Written(tally, [np.array(done, np.int64).reshape(-1, 3)], skipped)


def write_back(
    executor: Executor,
    scanner: Scanner[Any],
    targets: dict[str, Target],
    documents: Documents,
    fingerprints: Keys | None,
    rows: Places,
    fields_of: Callable[[Places], Fields],
) -> Written:
    """Update these rows' documents, and note their new revisions in `documents`.

    One that has changed since it was read is written only if it still has its fingerprint, or if
    none are given.
    """
    executor.advance("Writing", 0, len(rows))
    shares = [
        _Share(
            some,
            documents.documents(some),
            None if fingerprints is None else fingerprints[some],
            fields_of(some),
        )
        for some in np.array_split(rows, executor.shares(len(rows)))
    ]
    total = Written()
    for written in executor.spread(_Writer(scanner, targets).write_share, shares):
        total += written
    done, seq_no, primary_term = np.vstack(total.revisions).T
    documents.seq_no[done], documents.primary_term[done] = seq_no, primary_term
    return total


def in_batches(count: int) -> list[Places]:
    return np.split(np.arange(count), range(bulk.MAX_ITEMS, count, bulk.MAX_ITEMS))


def updates_of(documents: Documents, rows: Places, fields: list[Json]) -> list[Update]:
    revisions = zip(
        documents.seq_no[rows].tolist(), documents.primary_term[rows].tolist(), strict=True
    )
    return list(map(Update, documents.addresses(rows), revisions, fields))
