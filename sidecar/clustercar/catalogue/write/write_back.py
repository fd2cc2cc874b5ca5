"""Bringing the offers in line with their ledger."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np

from clustercar.catalogue.ledger.ledger import Ledger
from clustercar.catalogue.read.scanner import OfferScanner
from clustercar.catalogue.report import Report
from clustercar.catalogue.write.fields import Placement, updates_of
from clustercar.engine import bulk
from clustercar.engine.client import Engine, Json
from clustercar.engine.overlap import overlapped
from clustercar.jobs.changes.documents import Documents
from clustercar.jobs.changes.keys import Keys
from clustercar.jobs.changes.ragged import Places
from clustercar.jobs.executors.executor import Executor
from clustercar.jobs.writing.fetching import Portions
from clustercar.jobs.writing.targets import Target
from clustercar.jobs.writing.updates import GuardedUpdates


@dataclass(frozen=True)
class _Share:
    """The columns that some updates need, small enough to hand to another worker."""

    places: Places
    documents: Documents
    fingerprints: Keys
    placement: Placement


@dataclass(frozen=True)
class _Writer:
    scanner: OfferScanner
    targets: dict[str, Target]
    despite_changes: bool

    def write_share(self, executor: Executor, share: _Share) -> "_Written":
        total, portions = _Written(), Portions(executor.engine)
        every = np.arange(len(share.places))
        batches = np.split(every, range(bulk.MAX_ITEMS, len(every), bulk.MAX_ITEMS))
        write = partial(self._write_batch, executor.engine, share, portions)
        for written in overlapped(write, batches):
            total.report += written.report
            total.revisions += written.revisions
            total.skipped |= written.skipped
            executor.advance("Writing", written.report.written)
        return total

    def _write_batch(
        self, engine: Engine, share: _Share, portions: Portions, batch: Places
    ) -> "_Written":
        updates = updates_of(share.documents, share.placement, batch)

        def is_unchanged(place: int, source: Json) -> bool:
            (fingerprint,) = self.scanner.fingerprints([source], updates[place].address.index)
            return self.despite_changes or fingerprint == share.fingerprints[batch[place]]

        guarded = GuardedUpdates(engine, self.scanner.source, self.targets, updates, is_unchanged)
        outcomes, rows = guarded.write(portions), share.places[batch].tolist()
        report = Report(
            written=outcomes.written, waiting=outcomes.waiting, vanished=outcomes.vanished
        )
        for place, reason in outcomes.failed.items():
            report.fail(updates[place].address, reason)
        done = [(rows[place], *revision) for place, revision in outcomes.done.items()]
        skipped = {rows[place]: reason for place, reason in outcomes.skipped.items()}
        return _Written(report, [np.array(done, np.int64).reshape(-1, 3)], skipped)


@dataclass
class _Written:
    report: Report = field(default_factory=Report)
    revisions: list[Keys] = field(default_factory=list)
    """Tables of row, sequence number and primary term, for the offers now up to date."""
    skipped: dict[int, str] = field(default_factory=dict)


def write_back(
    executor: Executor,
    scanner: OfferScanner,
    targets: dict[str, Target],
    ledger: Ledger,
    despite_changes: bool,
) -> Report:
    """Update each document that differs from its row, and note the result in the ledger."""
    places, rows, report = ledger.unwritten(), ledger.rows, Report()
    executor.advance("Writing", 0, len(places))
    shares = [
        _Share(some, rows.documents(some), rows.fingerprint[some], Placement.of(ledger, some))
        for some in np.array_split(places, executor.shares(len(places)))
    ]
    stamps = ledger.stamps()
    for written in executor.spread(_Writer(scanner, targets, despite_changes).write_share, shares):
        report += written.report
        ledger.skip(written.skipped)
        for done, seq_no, primary_term in (table.T for table in written.revisions):
            rows.seq_no[done], rows.primary_term[done] = seq_no, primary_term
            rows.written_id[done], rows.written_extras[done] = ledger.product[done], stamps[done]
    return report
