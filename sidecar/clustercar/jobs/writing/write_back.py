"""Writing our fields onto the offers, and never over somebody else's write."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from clustercar.engine import bulk
from clustercar.engine.client import Engine, Json
from clustercar.engine.errors import PartialReplyError, RefusalError, describe
from clustercar.engine.retry import retrying
from clustercar.errors import NotFoundError
from clustercar.jobs.ledger.ledger import Ledger
from clustercar.jobs.ledger.ragged import Places, Ragged
from clustercar.jobs.ledger.rows import Keys
from clustercar.jobs.ledger.stamps import our_fields
from clustercar.jobs.reading.reader import Offer, Reader
from clustercar.jobs.report import Report
from clustercar.jobs.site import Site, overlapped

_ROUNDS = 5
_INDEX_WIDE = (403, 429, 503)


@dataclass(frozen=True)
class _Share:
    """The columns that some updates need, small enough to hand to another worker."""

    reader: Reader
    places: Places
    indices: list[str]
    labels: list[str]
    id: Ragged
    routing: Ragged
    columns: dict[str, NDArray[Any]]


@dataclass
class _Written:
    report: Report = field(default_factory=Report)
    versions: list[Keys] = field(default_factory=list)
    """Tables of place, sequence number and primary term, for the offers now up to date."""


def write_back(site: Site, reader: Reader, ledger: Ledger) -> Report:
    """Update each document that differs from its row, and note the result in the ledger."""
    places, rows, report = ledger.unwritten(), ledger.rows, Report()
    if not len(places):
        return report
    site.advance("Writing", 0, len(places))
    shares = [
        _Share(
            reader,
            some,
            rows.indices,
            ledger.labels,
            rows.id.take(some),
            rows.routing.take(some),
            {
                name: getattr(rows, name)[some]
                for name in ("index", "seq_no", "primary_term", "fingerprint")
            }
            | {name: getattr(ledger, name)[some] for name in ("product", "label", "score")},
        )
        for some in np.array_split(places, site.shares(len(places)))
    ]
    stamps = ledger.stamps()
    for written in site.spread(_write_share, shares):
        report += written.report
        for done, seq_no, primary_term in (table.T for table in written.versions):
            rows.seq_no[done], rows.primary_term[done] = seq_no, primary_term
            rows.written_product[done], rows.written_extras[done] = (
                ledger.product[done],
                stamps[done],
            )
    return report


def _write_share(site: Site, share: _Share) -> _Written:
    total = _Written()
    every = np.arange(len(share.places))
    batches = np.split(every, range(bulk.MAX_ITEMS, len(every), bulk.MAX_ITEMS))
    for written in overlapped(lambda batch: _write_batch(site.engine, share, batch), batches):
        total.report += written.report
        total.versions += written.versions
        site.advance("Writing", written.report.written)
    return total


def _write_batch(engine: Engine, share: _Share, batch: Places) -> _Written:
    column = {name: values[batch].tolist() for name, values in share.columns.items()}
    targets: list[Json] = [
        {"_index": share.indices[index], "_id": id_} | ({"routing": routing} if routing else {})
        for index, id_, routing in zip(
            column["index"], share.id.texts(batch), share.routing.texts(batch), strict=True
        )
    ]
    values = our_fields(
        column["product"], [share.labels[n] for n in column["label"]], column["score"]
    )
    read_at = list(zip(column["seq_no"], column["primary_term"], strict=True))
    guards = dict(enumerate(read_at))
    report, done = Report(), []
    for round_ in range(_ROUNDS):
        actions = [
            bulk.action(
                "update",
                {**targets[n], "if_seq_no": seq_no, "if_primary_term": term},
                # An equal value that was stored before it was mapped still has to be indexed.
                {"doc": {"clustercar": values[n]}, "detect_noop": False},
            )
            for n, (seq_no, term) in guards.items()
        ]
        outcomes = bulk.write(engine, actions, {targets[n]["_index"] for n in guards})
        _refuse_if_hopeless(outcomes)
        conflicts = []
        for n, outcome in zip(guards, outcomes, strict=True):
            if "error" not in outcome:
                # After a conflict the old number stays, so that the next run reads the offer again.
                version = read_at[n] if round_ else (outcome["_seq_no"], outcome["_primary_term"])
                done.append((n, *version))
            elif outcome["status"] == 409:
                conflicts.append(n)
            elif outcome["error"]["type"] == "document_missing_exception":
                report.vanished += 1
            else:
                report.fail(targets[n]["_index"], targets[n]["_id"], describe(outcome["error"]))
        guards = {}
        current = _read_again(engine, share.reader, [targets[n] for n in conflicts])
        for n, document in zip(conflicts, current, strict=True):
            if not document["found"]:
                report.vanished += 1
                continue
            offer = Offer.of(document.get("_source", {}), share.reader.paths[document["_index"]])
            if offer.fingerprint == column["fingerprint"][n]:
                guards[n] = document["_seq_no"], document["_primary_term"]
            else:
                report.waiting += 1
        if not guards:
            break
    report.written, report.waiting = len(done), report.waiting + len(guards)
    versions = np.array(done, np.int64).reshape(-1, 3)
    versions[:, 0] = share.places[batch[versions[:, 0]]]
    return _Written(report, [versions])


def _refuse_if_hopeless(outcomes: list[Json]) -> None:
    """What holds for the whole index would fail every later batch too."""
    for outcome in outcomes:
        _refuse_if_deleted(outcome)
    if all(outcome["status"] in _INDEX_WIDE for outcome in outcomes):
        raise RefusalError(outcomes[0]["status"], outcomes[0])


def _refuse_if_deleted(item: Json) -> None:
    if "error" in item and item["error"]["type"] == "index_not_found_exception":
        raise NotFoundError(f"Index {item['error'].get('index')!r} was deleted during the run.")


def _read_again(engine: Engine, reader: Reader, targets: list[Json]) -> list[Json]:
    def fetch() -> list[Json]:
        body = orjson.dumps({"docs": [target | {"_source": reader.wanted} for target in targets]})
        documents: list[Json] = engine.send("POST", "/_mget", body).json()["docs"]
        for document in documents:
            _refuse_if_deleted(document)
            if "error" in document:
                raise PartialReplyError(
                    f"Cannot read an offer again: {describe(document['error'])}"
                )
        return documents

    return retrying(fetch, engine.attempts) if targets else []
