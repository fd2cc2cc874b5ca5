"""The `topics` job: once, or again whenever the index changes."""

import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from threading import Event

from clustercar.corpus.request import CheckedRequest, Request, checked_request
from clustercar.corpus.rounds import Report, fields_of, run_round
from clustercar.corpus.state import CorpusStore, StoredCorpus
from clustercar.engine.client import Engine, Json
from clustercar.jobs.access import whole_source
from clustercar.jobs.changes.partitions import source_digest
from clustercar.jobs.copying import Copy, copy_rows
from clustercar.jobs.executors.executor import Executor
from clustercar.jobs.executors.threads import ExecutorFactory, ThreadExecutor, on_threads
from clustercar.jobs.hidden_indices import OF_PRODUCTS
from clustercar.jobs.leasing import leased_job
from clustercar.jobs.tally import Tally
from clustercar.jobs.watching import WATCH_ATTEMPTS, watch_rounds
from clustercar.jobs.writing.targets import Target
from clustercar.names import TOPIC_FIELDS, TOPIC_ID
from clustercar.progress import Progress, silent


def run(
    engine: Engine,
    checked: CheckedRequest,
    progress: Progress = silent,
    stop: Event | None = None,
    executor_for: ExecutorFactory = on_threads,
) -> Json:
    """The summary of one run. Documents that could not be written are counted in its `failed`."""
    began, stop, request = time.monotonic(), stop or Event(), checked.request
    store = CorpusStore(engine, checked.view.source)
    if request.dry_run:
        threads = ThreadExecutor(whole_source(engine, checked.view.indices), progress, stop.is_set)
        return _summary(request, run_round(executor_for(threads, store, ""), checked), began)
    with leased_job(store, progress, stop, executor_for) as job, job.writing() as executor_on:
        # Another job may have finished while this one waited for the lease.
        checked = checked.as_of_now(engine)
        executor = executor_on(whole_source(engine, checked.view.indices))
        before = source_digest(executor.engine, store.source, TOPIC_ID) if request.into else {}
        report = run_round(executor, checked)
        copy = _copy(executor, checked, request.into, before, report) if request.into else {}
    return _summary(request, report, began) | copy


def watch(
    engine: Engine, checked: CheckedRequest, stop: Event, executor_for: ExecutorFactory = on_threads
) -> Iterator[Json]:
    """The summary of the first run, and of each later one that changed something."""
    engine = engine.with_attempts(WATCH_ATTEMPTS)

    def next_round() -> Json:
        nonlocal checked
        began = time.monotonic()
        with job.writing() as executor_on:
            checked = checked.as_of_now(engine)
            report = run_round(executor_on(whole_source(engine, checked.view.indices)), checked)
        checked = replace(checked, request=replace(checked.request, rebuild=False))
        return _summary(checked.request, report, began)

    with leased_job(CorpusStore(engine, checked.view.source), silent, stop, executor_for) as job:
        yield from watch_rounds(job, TOPIC_ID, next_round)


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
        StoredCorpus(engine, name).commit(replace(corpus[0], consented=()), *corpus[1:])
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


def _summary(request: Request, report: Report, began: float) -> Json:
    seconds = round(time.monotonic() - began, 2)
    return {
        "index": request.index,
        "dry_run": request.dry_run,
        **vars(report),
        "found_afresh": bool(report.found_afresh),
        "seconds": seconds,
    }
