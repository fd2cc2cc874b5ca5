"""Work on the threads of this process."""

import gc
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from threading import Event

from clustercar.engine.client import Engine
from clustercar.errors import StoppedError
from clustercar.jobs.executors.executor import Executor, Item, Result
from clustercar.jobs.state.store import Store
from clustercar.progress import Progress, silent


class ThreadExecutor:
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

    def among(self, documents: int) -> Executor:
        return self

    def shares(self, documents: int) -> int:
        return 1

    def spread(
        self, work: Callable[[Executor, Item], Result], items: Sequence[Item]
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


ExecutorFactory = Callable[[ThreadExecutor, Store, str], Executor]
"""Makes a round's executor from this process's own, the job's store, and its lease's holder."""


def on_threads(threads: ThreadExecutor, store: Store, holder: str) -> Executor:
    return threads


def collect_rarely() -> None:
    """Parsed replies hold no cycles, yet looking for some in them took 40% of reading's CPU."""
    gc.set_threshold(200_000)
