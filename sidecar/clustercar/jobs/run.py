"""The `cluster` job: once, or again whenever the index changes."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from threading import Event

from clustercar.engine.client import Engine, Json
from clustercar.engine.errors import EngineError
from clustercar.errors import BusyError, InputError, MappingError
from clustercar.jobs.planning import Plan, Request, checked_view, prepare
from clustercar.jobs.reading.partitions import source_digest
from clustercar.jobs.reading.reader import IndexJoinedError
from clustercar.jobs.recipe import Recipe
from clustercar.jobs.report import Report
from clustercar.jobs.rounds import run_round
from clustercar.jobs.site import Hire, Site, StoppedError, ThisProcess, stay_here
from clustercar.jobs.state.catalogue import View
from clustercar.jobs.state.lease import JOB, WRITER, Lease
from clustercar.jobs.state.ledgers import drop_unlisted_pieces
from clustercar.jobs.state.moving import moved_to_alias
from clustercar.jobs.state.store import Store
from clustercar.jobs.writing.copying import check_copy, copy_into
from clustercar.progress import Progress, silent

log = logging.getLogger(__name__)

_WATCH_ATTEMPTS = 5
_FAILURES_RETRIED_AFTER = 30


def run(
    engine: Engine,
    request: Request,
    progress: Progress = silent,
    stop: Event | None = None,
    hire: Hire = stay_here,
) -> Json:
    """The summary of one run. Offers that could not be written are counted in its `failed`."""
    began, stop = time.monotonic(), stop or Event()
    view = checked_view(engine, request)
    if request.into:
        check_copy(engine, view, request.into, request.alias)
    extras: Json = {}
    if request.dry_run:
        site = hire(ThisProcess(engine, progress, stop.is_set), view.source, "")
        report = run_round(site, prepare(engine, request, view))
    else:
        view = moved_to_alias(engine, view) if request.writes else view
        with _job(engine, view, progress, stop, hire) as job, job.writing() as site:
            before = source_digest(engine, view.source) if request.into else {}
            plan, report = job.round(site, request)
            if request.into:
                extras = copy_into(site, view, plan, request.into, request.alias, before)
    return _summary(view, request, report, began) | extras


def watch(
    engine: Engine, request: Request, stop: Event, interval: float = 1, hire: Hire = stay_here
) -> Iterator[Json]:
    """The summary of the first run, and of each later one that changed something."""
    if not request.writes:
        raise InputError(
            "--watch keeps an index itself current, so it takes no --dry-run or --into."
        )
    view = moved_to_alias(engine, checked_view(engine, request))
    # The loop itself tries for ever, so that no single request needs to delay a stop.
    engine = engine.with_attempts(_WATCH_ATTEMPTS)
    settled, retry_at, first = None, float("inf"), True
    with _job(engine, view, silent, stop, hire) as job, suppress(StoppedError):
        while not job.stopped():
            began = time.monotonic()
            try:
                digest = source_digest(engine, view.source)
                if digest != settled or began > retry_at:
                    with job.writing() as site:
                        _, report = job.round(site, request, sample=not first)
                    request = replace(request, rebuild=False)
                    settled = digest
                    retry_at = began + _FAILURES_RETRIED_AFTER if report.failed else float("inf")
                    if first or report.written or report.removed or report.failed:
                        yield _summary(view, request, report, began)
                    first = False
            except EngineError as error:
                # An engine that is shutting down may answer with any kind of 500.
                if not error.transient and error.status < 500:
                    raise
                log.warning("%s Trying again.", error)
            except IndexJoinedError:
                continue
            stop.wait(interval)


@dataclass(frozen=True)
class _Job:
    store: Store
    lease: Lease
    progress: Progress
    stop: Event
    hire: Hire

    def stopped(self) -> bool:
        return self.stop.is_set() or self.lease.lost

    @contextmanager
    def writing(self) -> Iterator[Site]:
        holder = self.lease.holder
        # A job takes over the writing of the dead job whose lease it has just taken over.
        writer = Lease(
            self.store,
            WRITER,
            holder=holder,
            heir_of=self.lease.predecessor,
            patience=float("inf"),
            stopped=self.stopped,
        )
        with writer:
            if writer.predecessor:
                drop_unlisted_pieces(self.store)
            here = ThisProcess(
                self.store.engine, self.progress, lambda: self.stopped() or writer.lost
            )
            yield self.hire(here, self.store.source, holder)

    def round(self, site: Site, request: Request, sample: bool = False) -> tuple[Plan, Report]:
        # Looked at again, since another job may have finished while this one waited.
        view = checked_view(site.engine, request, sample)
        stored = view.catalogue.recipe if view.catalogue else None
        if stored and not request.recipe.over(stored).reads_like(stored):
            # Only the old settings can tell which offers have changed, and restore wiped ids.
            with suppress(MappingError):
                as_before = replace(request, recipe=Recipe(), rebuild=False)
                run_round(site, prepare(site.engine, as_before, view))
        plan = prepare(site.engine, request, view)
        return plan, run_round(site, plan)


@contextmanager
def _job(engine: Engine, view: View, progress: Progress, stop: Event, hire: Hire) -> Iterator[_Job]:
    store = Store(engine, view.source)
    store.create()
    lease = Lease(store, JOB, stopped=stop.is_set)
    try:
        with lease:
            yield _Job(store, lease, progress, stop, hire)
    except StoppedError:
        if not lease.lost:
            raise
    if lease.lost:
        raise BusyError(f"This job has lost its lease on {view.source!r}, and has stopped.")


def _summary(view: View, request: Request, report: Report, began: float) -> Json:
    seconds = round(time.monotonic() - began, 2)
    return {"index": view.name, "dry_run": request.dry_run, **report.to_json(), "seconds": seconds}
