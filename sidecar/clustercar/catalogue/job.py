"""The `cluster` job: once, or again whenever the index changes."""

import time
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from dataclasses import replace
from threading import Event

from clustercar.catalogue.copying import copy_into
from clustercar.catalogue.report import Report
from clustercar.catalogue.run.plan import RunPlan, prepare
from clustercar.catalogue.run.request import CheckedRequest, Request
from clustercar.catalogue.run.rounds import run_round
from clustercar.catalogue.state.cache import CACHE, DEFAULT_MIB
from clustercar.catalogue.state.formats import CatalogueStore
from clustercar.catalogue.state.moving import moved_to_alias
from clustercar.catalogue.succession import continue_predecessor, taking_in_newcomers
from clustercar.catalogue.write.summary import name_summary_after
from clustercar.engine.client import Engine, Json
from clustercar.engine.errors import RefusalError
from clustercar.errors import MappingError
from clustercar.jobs.access import whole_source
from clustercar.jobs.changes.partitions import source_digest
from clustercar.jobs.executors.executor import Executor
from clustercar.jobs.executors.threads import ExecutorFactory, ThreadExecutor, on_threads
from clustercar.jobs.leasing import leased_job
from clustercar.jobs.watching import WATCH_ATTEMPTS, watch_rounds
from clustercar.names import PRODUCT_ID
from clustercar.progress import Progress, silent


def run(
    engine: Engine,
    checked: CheckedRequest,
    progress: Progress = silent,
    stop: Event | None = None,
    executor_for: ExecutorFactory = on_threads,
) -> Json:
    """The summary of one run. Offers that could not be written are counted in its `failed`."""
    began, stop, request = time.monotonic(), stop or Event(), checked.request
    if request.dry_run:
        threads = ThreadExecutor(whole_source(engine, checked.view.indices), progress, stop.is_set)
        plan = prepare(threads.engine, checked)
        report = run_round(executor_for(threads, _store(engine, checked), ""), plan)
        return _summary(request, plan, report, began)
    store = _store(engine, checked)
    with leased_job(store, progress, stop, executor_for) as job, job.writing() as executor_on:
        # Another job may have finished while this one waited for the lease.
        checked = checked.as_of_now(engine)
        executor = executor_on(whole_source(engine, checked.view.indices))
        before = source_digest(executor.engine, store.source, PRODUCT_ID) if request.into else {}
        plan, report = _round(executor, checked)
        copy: Json = {}
        if request.into:
            copy = copy_into(
                executor, checked.view, plan, request.into, request.alias, before, report
            )
    return _summary(request, plan, report, began) | copy


def watch(
    engine: Engine, checked: CheckedRequest, stop: Event, executor_for: ExecutorFactory = on_threads
) -> Iterator[Json]:
    """The summary of the first run, and of each later one that changed something."""
    engine, CACHE.limit = engine.with_attempts(WATCH_ATTEMPTS), DEFAULT_MIB * 2**20

    def next_round() -> Json:
        nonlocal checked
        began = time.monotonic()
        with job.writing() as executor_on:
            checked = checked.as_of_now(engine)
            plan, report = _round(executor_on(whole_source(engine, checked.view.indices)), checked)
        checked = replace(checked, request=replace(checked.request, rebuild=False))
        return _summary(checked.request, plan, report, began)

    with leased_job(_store(engine, checked), silent, stop, executor_for) as job:
        yield from watch_rounds(job, PRODUCT_ID, next_round, checked.recipe.master)


def _store(engine: Engine, checked: CheckedRequest) -> CatalogueStore:
    view = moved_to_alias(engine, checked.view) if checked.request.writes else checked.view
    return CatalogueStore(engine, view.source)


def _round(executor: Executor, checked: CheckedRequest) -> tuple[RunPlan, Report]:
    engine, writes = executor.engine, checked.request.writes
    is_new = writes and not checked.view.catalogue
    if is_new and continue_predecessor(engine, checked.view, checked.recipe):
        checked = checked.as_of_now(engine)
    stored = checked.view.catalogue
    if stored and not checked.recipe.reads_like(stored.recipe):
        # Only the old settings can tell which offers have changed, and restore wiped ids.
        with suppress(MappingError):
            as_before = replace(checked.request, rebuild=False)
            earlier = replace(checked, request=as_before, recipe=stored.recipe)
            run_round(executor, prepare(engine, earlier))
    with taking_in_newcomers(engine, checked.view) if writes else nullcontext() as newcomer:
        plan = prepare(engine, checked)
        report = run_round(executor, replace(plan, copy=newcomer or plan.copy))
    view = checked.view
    if view.name != view.source and all(view.name in index.aliases for index in view.indices):
        with suppress(RefusalError):  # It takes a privilege that a run does not otherwise need.
            name_summary_after(engine, view.name, view.source)
    return plan, report


def _summary(request: Request, plan: RunPlan, report: Report, began: float) -> Json:
    return {
        "index": request.index,
        "dry_run": request.dry_run,
        **report.to_json(),
        "own_labels": not plan.scanner.audiences.are_known,
        "rebuild_would_gain": plan.catalogue.rebuild_would_gain,
        "seconds": round(time.monotonic() - began, 2),
    }
