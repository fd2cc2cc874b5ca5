"""Where a job's work runs: here, on threads of this process."""

import gc
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from threading import Event
from typing import Protocol, TypeVar

from clustercar.engine.client import Engine
from clustercar.errors import ClustercarError
from clustercar.progress import Progress, silent

Item = TypeVar("Item")
Result = TypeVar("Result")
_REQUESTS_IN_FLIGHT = 3


class StoppedError(ClustercarError):
    def __init__(
        self, message: str = "The job was stopped. The next run goes on from here."
    ) -> None:
        super().__init__(message)


class Site(Protocol):
    """The same work runs in one process or on Dask workers, and sees only this."""

    @property
    def engine(self) -> Engine: ...

    def advance(self, stage: str, finished: int, expected: int = 0) -> None:
        """Report progress, and raise StoppedError if the job is to stop."""

    def among(self, offers: int) -> "Site":
        """This site, for a round that covers this many offers."""

    def shares(self, offers: int) -> int:
        """Among how many workers to divide the reading or writing of this many offers."""

    def spread(
        self, work: Callable[["Site", Item], Result], items: Sequence[Item]
    ) -> Iterator[Result]:
        """Start the items in order, and yield their results as they come."""


class ThisProcess:
    def __init__(
        self, engine: Engine, progress: Progress = silent, stopped: Callable[[], bool] = bool
    ) -> None:
        self.engine, self._progress, self._stopped = engine, progress, stopped
        self._totals: dict[str, int] = {}
        self._failed = Event()

    def advance(self, stage: str, finished: int, expected: int = 0) -> None:
        self.check()
        if finished or expected:
            self.report(stage, finished, expected)

    def check(self) -> None:
        if self._stopped() or self._failed.is_set():
            raise StoppedError

    def report(self, stage: str, finished: int, expected: int) -> None:
        if expected:
            self._totals[stage] = self._totals.get(stage, 0) + expected
        self._progress(stage, finished, self._totals.get(stage))

    def among(self, offers: int) -> Site:
        return self

    def shares(self, offers: int) -> int:
        return 1

    def spread(
        self, work: Callable[[Site, Item], Result], items: Sequence[Item]
    ) -> Iterator[Result]:
        if len(items) == 1:
            yield work(self, items[0])
            return
        # Threads fill the cores, since the kernels and the waits on the engine release the GIL.
        with ThreadPoolExecutor(max(2, os.cpu_count() or 1)) as pool:
            try:
                for future in as_completed([pool.submit(work, self, item) for item in items]):
                    yield future.result()
            except BaseException:
                self._failed.set()
                pool.shutdown(cancel_futures=True)
                raise


Hire = Callable[[ThisProcess, str, str], Site]
"""Turns this process into the site of a round, given the source and the holder of its lease."""


def stay_here(here: ThisProcess, source: str, holder: str) -> Site:
    return here


def collect_rarely() -> None:
    """Parsed replies hold no cycles, yet looking for some in them took 40% of reading's CPU."""
    gc.set_threshold(200_000)


def overlapped(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """`map` with a few items under way at once, so that the engine is never left waiting."""
    with ThreadPoolExecutor(_REQUESTS_IN_FLIGHT) as pool:
        running: deque[Future[Result]] = deque()
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) == _REQUESTS_IN_FLIGHT:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
