"""The `cluster` job: once, or again whenever the index changes."""

from collections.abc import Iterator
from contextlib import nullcontext, suppress
from dataclasses import replace
from threading import Event

from clustercar.catalogue.copying import copy_into
from clustercar.catalogue.report import Report
from clustercar.catalogue.run.plan import RunPlan, prepare
from clustercar.catalogue.run.request import CheckedRequest
from clustercar.catalogue.run.rounds import run_round
from clustercar.catalogue.state.cache import CACHE, DEFAULT_MIB
from clustercar.catalogue.state.formats import CatalogueStore
from clustercar.catalogue.state.moving import moved_to_alias
from clustercar.catalogue.succession import continue_predecessor, taking_in_newcomers
from clustercar.catalogue.write.summary import name_summary_after
from clustercar.engine.client import Engine, Json
from clustercar.engine.errors import RefusalError
from clustercar.errors import MappingError
from clustercar.jobs.changes.partitions import source_digest
from clustercar.jobs.executors.executor import Executor
from clustercar.jobs.executors.threads import ExecutorFactory, on_threads
from clustercar.jobs.running import Job
from clustercar.names import PRODUCT_ID


def watch(
    engine: Engine, checked: CheckedRequest, stop: Event, executor_for: ExecutorFactory = on_threads
) -> Iterator[Json]:
    CACHE.limit = DEFAULT_MIB * 2**20
    return _JOB.watch(engine, checked, stop, executor_for)


def _store(engine: Engine, checked: CheckedRequest) -> CatalogueStore:
    view = moved_to_alias(engine, checked.view) if checked.request.writes else checked.view
    return CatalogueStore(engine, view.source)


def _round(executor: Executor, checked: CheckedRequest) -> tuple[RunPlan, Report]:
    engine, writes = executor.engine, checked.request.writes
    if checked.request.dry_run:
        return (plan := prepare(engine, checked)), run_round(executor, plan)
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


def _round_and_copy(executor: Executor, checked: CheckedRequest) -> Json:
    view, into, alias = checked.view, checked.request.copies_into, checked.request.alias
    before = source_digest(executor.engine, view.source, PRODUCT_ID) if into else {}
    plan, report = _round(executor, checked)
    copy = copy_into(executor, view, plan, into, alias, before, report) if into else {}
    return {
        **report.to_json(),
        "own_labels": not plan.scanner.audiences.are_known,
        "rebuild_would_gain": plan.catalogue.rebuild_would_gain,
        **copy,
    }


_JOB = Job(PRODUCT_ID, _store, _round_and_copy)
run = _JOB.run
