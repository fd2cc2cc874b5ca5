"""The same work on the workers of a Dask cluster. Only plans and reports reach the driver."""
# mypy: allow-untyped-calls

import logging
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import distributed
from dask.system import CPU_COUNT

from clustercar.engine.client import Engine, ScanSettings
from clustercar.engine.connection import Connection
from clustercar.engine.scan import PAGE
from clustercar.errors import ClustercarError, StoppedError
from clustercar.jobs.executors.executor import Executor, Item, Result
from clustercar.jobs.executors.threads import ExecutorFactory, ThreadExecutor
from clustercar.jobs.state.lease import LEASE, WRITER
from clustercar.jobs.state.store import Store

_WAIT_FOR_A_WORKER = 60
_POLL_SECONDS, _CHECK_SECONDS = 0.1, 0.5


@contextmanager
def dask_workers(scheduler: str, workers: int | None) -> Iterator[ExecutorFactory]:
    """Connect to a scheduler, or for "local" start one with its workers on loopback."""
    with ExitStack() as stack:
        address: Any = scheduler
        if scheduler == "local":
            address = stack.enter_context(
                distributed.LocalCluster(
                    n_workers=workers or CPU_COUNT,
                    threads_per_worker=1,
                    # A partition cannot spill to disk, so a limit could only kill its worker.
                    memory_limit=0,
                    host="127.0.0.1",
                    dashboard_address="127.0.0.1:0",
                    scheduler_kwargs={"dashboard": False},
                    silence_logs=logging.ERROR,
                )
            )
        try:
            client = stack.enter_context(distributed.Client(address, set_as_default=False))
            client.wait_for_workers(1, timeout=_WAIT_FOR_A_WORKER)
        except (OSError, ValueError) as error:
            raise ClustercarError(f"Cannot find Dask workers at {scheduler}: {error}") from error
        yield lambda threads, store, holder: _DriverExecutor(
            client,
            threads,
            _TaskExecutor(
                threads.engine.url, threads.engine.scanning, type(store), store.source, holder
            ),
        )


@dataclass(frozen=True)
class _TaskExecutor:
    """The executor inside a task. It travels, so it names the engine and carries no credentials."""

    url: str
    scanning: ScanSettings
    store: type[Store]
    source: str
    holder: str
    topic: str = ""
    workers: int = 1
    documents: int = 0
    checked: list[float] = field(default_factory=lambda: [0.0])

    @property
    def engine(self) -> Engine:
        return _engine(self.url).with_scanning(self.scanning)

    def advance(self, stage: str, finished: int, expected: int = 0) -> None:
        if finished or expected:
            distributed.get_worker().log_event(self.topic, [stage, finished, expected])
        if finished and time.monotonic() - self.checked[0] < _CHECK_SECONDS:
            return
        self.checked[0] = time.monotonic()
        if distributed.Event(self.topic).is_set() or not self._holds_the_lease():
            raise StoppedError

    def among(self, documents: int) -> Executor:
        return self

    def shares(self, documents: int) -> int:
        """Only a partition that would leave other workers idle is divided."""
        return (
            max(1, min(self.workers, documents // PAGE))
            if documents * self.workers > self.documents
            else 1
        )

    def spread(
        self, work: Callable[[Executor, Item], Result], items: Sequence[Item]
    ) -> Iterator[Result]:
        if len(items) == 1:
            yield work(self, items[0])
            return
        waiting = list(items)
        while waiting:
            with distributed.worker_client() as client:
                # Scattered from worker to worker, since a task's arguments cross the scheduler.
                parcels = client.scatter(waiting, direct=True, hash=False)
                futures = [client.submit(work, self, parcel, pure=False) for parcel in parcels]
                lost = []
                for item, future in zip(waiting, futures, strict=True):
                    try:
                        yield future.result()
                    except distributed.CancelledError:  # Its parcel died with a worker.
                        self.advance("", 0)
                        lost.append(item)
            waiting = lost

    def _holds_the_lease(self) -> bool:
        """A task outlives a driver that is killed, and must not outlive that driver's lease."""
        if not self.holder:
            return True
        lease = self.store(self.engine, self.source).get(LEASE, WRITER)
        return lease is not None and lease.body["holder"] == self.holder


@dataclass(frozen=True)
class _DriverExecutor:
    client: Any
    threads: ThreadExecutor
    worker: _TaskExecutor

    @property
    def engine(self) -> Engine:
        return self.threads.engine

    def advance(self, stage: str, finished: int, expected: int = 0) -> None:
        self.threads.advance(stage, finished, expected)

    def among(self, documents: int) -> Executor:
        return replace(self, worker=replace(self.worker, documents=documents))

    def shares(self, documents: int) -> int:
        return 1

    def spread(
        self, work: Callable[[Executor, Item], Result], items: Sequence[Item]
    ) -> Iterator[Result]:
        topic = f"clustercar-{uuid.uuid4().hex}"
        executor = replace(self.worker, topic=topic, workers=len(self.client.nthreads()))
        self.client.subscribe_topic(topic, lambda event: self.threads.report(*event[1]))
        futures = [
            self.client.submit(work, executor, item, pure=False, priority=-place)
            for place, item in enumerate(items)
        ]
        running = distributed.as_completed(futures, loop=self.client.loop)
        try:
            while not running.is_empty():
                self.threads.check()
                if not running.has_ready():
                    time.sleep(_POLL_SECONDS)
                for future in running.next_batch(block=False):
                    yield future.result()
        except distributed.KilledWorker as error:
            raise ClustercarError(
                "A partition killed every worker that tried it, most likely for lack of memory. "
                "Give the workers more, or choose a finer --partition-field."
            ) from error
        finally:
            self._wind_down(topic, futures)

    def _wind_down(self, topic: str, futures: list[Any]) -> None:
        """The lease is held until the tasks have stopped writing."""
        if unfinished := [future for future in futures if not future.done()]:
            stop = distributed.Event(topic, client=self.client)
            stop.set()
            try:
                with self.client.as_current():
                    distributed.wait(unfinished, timeout=_WAIT_FOR_A_WORKER)
                stop.clear()
            except TimeoutError:
                self.client.cancel(unfinished)
        self.client.unsubscribe_topic(topic)


@cache
def _engine(url: str) -> Engine:
    return Engine(Connection.from_environment(url))
