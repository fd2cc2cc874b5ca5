"""A job's hold on its source: one lease while it lives, and another while it writes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Event

from clustercar.engine.client import Engine
from clustercar.errors import BusyError, StoppedError
from clustercar.jobs.executors.executor import Executor
from clustercar.jobs.executors.threads import ExecutorFactory, ThreadExecutor
from clustercar.jobs.state.lease import JOB, WRITER, Lease
from clustercar.jobs.state.snapshots import drop_unlisted_pieces
from clustercar.jobs.state.store import Store
from clustercar.progress import Progress


@dataclass(frozen=True)
class LeasedJob:
    store: Store
    lease: Lease
    progress: Progress
    stop: Event
    executor_for: ExecutorFactory

    def stopped(self) -> bool:
        return self.stop.is_set() or self.lease.lost

    @contextmanager
    def writing(self) -> Iterator[Callable[[Engine], Executor]]:
        """Holds the writer's lease, and gives what makes an executor on an engine."""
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

        def executor_on(engine: Engine) -> Executor:
            threads = ThreadExecutor(engine, self.progress, lambda: self.stopped() or writer.lost)
            return self.executor_for(threads, self.store, holder)

        with writer:
            yield executor_on
            if writer.predecessor:
                drop_unlisted_pieces(self.store)


@contextmanager
def leased_job(
    store: Store, progress: Progress, stop: Event, executor_for: ExecutorFactory
) -> Iterator[LeasedJob]:
    store.create()
    lease = Lease(store, JOB, stopped=stop.is_set)
    try:
        with lease:
            yield LeasedJob(store, lease, progress, stop, executor_for)
    except StoppedError:
        if not lease.lost:
            raise
    if lease.lost:
        raise BusyError(f"This job has lost its lease on {store.source!r}, and has stopped.")
