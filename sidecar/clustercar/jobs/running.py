"""What every job does around its rounds: the leases, the checks as of now, and the summary."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from threading import Event
from typing import Generic

from clustercar.engine.client import Engine, Json
from clustercar.jobs.access import whole_source
from clustercar.jobs.executors.executor import Executor
from clustercar.jobs.executors.threads import ExecutorFactory, ThreadExecutor, on_threads
from clustercar.jobs.leasing import LeasedJob, leased_job
from clustercar.jobs.requests import Checked
from clustercar.jobs.state.store import Store
from clustercar.jobs.watching import WATCH_ATTEMPTS, watch_rounds
from clustercar.progress import Progress, silent


@dataclass(frozen=True)
class Job(Generic[Checked]):
    id_field: str
    store_of: Callable[[Engine, Checked], Store]
    run_round: Callable[[Executor, Checked], Json]
    """It makes the copy too, where one is asked for, and says what it did."""
    newsworthy: tuple[str, ...] = ()
    """Keys of the summary whose change a watch reports, though it wrote nothing."""

    def run(
        self,
        engine: Engine,
        checked: Checked,
        progress: Progress = silent,
        stop: Event | None = None,
        executor_for: ExecutorFactory = on_threads,
    ) -> Json:
        """The summary of one run. What could not be written is counted in its `failed`."""
        began, stop, store = time.monotonic(), stop or Event(), self.store_of(engine, checked)
        if checked.request.dry_run:
            threads = ThreadExecutor(whole_source(engine, checked.indices), progress, stop.is_set)
            done = self.run_round(executor_for(threads, store, ""), checked)
        else:
            with leased_job(store, progress, stop, executor_for) as job:
                checked, done = self._as_the_writer(engine, job, checked)
        return _summary(checked, done, began)

    def watch(
        self,
        engine: Engine,
        checked: Checked,
        stop: Event,
        executor_for: ExecutorFactory = on_threads,
    ) -> Iterator[Json]:
        """The summary of the first run, and of each later one that changed something."""
        engine = engine.with_attempts(WATCH_ATTEMPTS)

        def next_round() -> Json:
            nonlocal checked
            began = time.monotonic()
            checked, done = self._as_the_writer(engine, job, checked)
            checked = replace(checked, request=replace(checked.request, rebuild=False))
            return _summary(checked, done, began)

        with leased_job(self.store_of(engine, checked), silent, stop, executor_for) as job:
            yield from watch_rounds(job, self.id_field, next_round, self.newsworthy, checked.beside)

    def _as_the_writer(
        self, engine: Engine, job: LeasedJob, checked: Checked
    ) -> tuple[Checked, Json]:
        with job.writing() as executor_on:
            # Another job may have finished while this one waited for the lease.
            checked = checked.as_of_now(engine)
            executor = executor_on(whole_source(engine, checked.indices))
            return checked, self.run_round(executor, checked)


def _summary(checked: Checked, done: Json, began: float) -> Json:
    request, seconds = checked.request, round(time.monotonic() - began, 2)
    return {"index": request.index, "dry_run": request.dry_run, **done, "seconds": seconds}
