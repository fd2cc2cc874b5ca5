"""The `topics` job: once, or again whenever the index changes."""

from dataclasses import replace
from functools import partial

from clustercar.corpus.request import CheckedRequest, Request, checked_request
from clustercar.corpus.rounds import Report, fields_of, run_round
from clustercar.corpus.state import CorpusStore, StoredCorpus
from clustercar.engine.client import Engine, Json
from clustercar.jobs.changes.partitions import source_digest
from clustercar.jobs.copying import Copy, copy_rows
from clustercar.jobs.executors.executor import Executor
from clustercar.jobs.hidden_indices import OF_PRODUCTS
from clustercar.jobs.running import Job
from clustercar.jobs.tally import Tally
from clustercar.jobs.writing.targets import Target
from clustercar.names import TOPIC_FIELDS, TOPIC_ID


def _store(engine: Engine, checked: CheckedRequest) -> CorpusStore:
    return CorpusStore(engine, checked.view.source)


def _round_and_copy(executor: Executor, checked: CheckedRequest) -> Json:
    into = checked.request.copies_into
    before = source_digest(executor.engine, checked.view.source, TOPIC_ID) if into else {}
    report = run_round(executor, checked)
    copy = _copy(executor, checked, into, before, report) if into else {}
    return vars(report) | copy


def _copy(
    executor: Executor, checked: CheckedRequest, name: str, before: Json, report: Report
) -> Json:
    engine, source = executor.engine, checked.view.source
    copy = Copy(engine, source, checked.view.indices, name, TOPIC_FIELDS, TOPIC_ID, OF_PRODUCTS)
    sent = copy.made(
        lambda targets: executor.spread(partial(_send, source=source, name=name), [targets])
    )
    report += replace(sent, written=0)
    alias = None if sent.failed else checked.request.alias
    if alias != source and (corpus := StoredCorpus(engine, source).load()):
        # The copy starts with the same topics, names and merges.
        CorpusStore(engine, name).create()
        notes = replace(corpus.notes, consented=())
        StoredCorpus(engine, name).commit(notes, corpus.model, corpus.ledger)
    outcome = copy.concluded(before, sent, alias)
    # A round that writes no document, so that the ledger and the summary describe the copies.
    following = checked_request(engine, Request(alias if alias == source else name, dry_run=True))
    run_round(
        executor, replace(following, request=replace(following.request, dry_run=False, into=name))
    )
    return outcome


def _send(executor: Executor, targets: dict[str, Target], source: str, name: str) -> Tally:
    if not (corpus := StoredCorpus(executor.engine, source).load()):
        return Tally()
    _, model, ledger = corpus
    fields = partial(fields_of, model.tree, ledger.rows.branch)
    return copy_rows(executor, source, targets, name, ledger.rows, ledger.living, fields)


_JOB = Job(TOPIC_ID, _store, _round_and_copy, newsworthy=("without_topic",))
run, watch = _JOB.run, _JOB.watch
