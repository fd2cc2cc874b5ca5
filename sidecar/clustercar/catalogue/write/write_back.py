"""Bringing the offers in line with their ledger."""

from functools import partial

from clustercar.catalogue.ledger.ledger import Ledger
from clustercar.catalogue.read.scanner import OfferScanner
from clustercar.catalogue.write.fields import fields_for
from clustercar.jobs.executors.executor import Executor
from clustercar.jobs.tally import Tally
from clustercar.jobs.writing.targets import Target
from clustercar.jobs.writing.write_back import write_back


def write_offers(
    executor: Executor,
    scanner: OfferScanner,
    targets: dict[str, Target],
    ledger: Ledger,
    despite_changes: bool,
) -> Tally:
    """Update each document that differs from its row, and note the result in the ledger."""
    rows, fields = ledger.rows, partial(fields_for, ledger)
    fingerprints = None if despite_changes else rows.fingerprint
    written = write_back(executor, scanner, targets, rows, fingerprints, ledger.unwritten(), fields)
    ledger.skip(written.skipped)
    done = written.rows
    rows.written_id[done], rows.written_extras[done] = ledger.product[done], ledger.stamps()[done]
    return written.tally
