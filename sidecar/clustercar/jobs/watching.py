"""Running a job's round again whenever its source changes, and leaving the engine alone else."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import suppress

from clustercar.engine.client import Engine, Json
from clustercar.engine.errors import EngineError
from clustercar.engine.mapping import Index, indices_of
from clustercar.errors import StoppedError
from clustercar.jobs.access import whole_source
from clustercar.jobs.changes.partitions import source_digest
from clustercar.jobs.changes.scanning import IndexJoinedError
from clustercar.jobs.leasing import LeasedJob

log = logging.getLogger(__name__)

WATCH_ATTEMPTS = 5
"""The loop itself tries for ever, so that no single request needs to delay a stop."""
_SHORTEST_PAUSE, _LONGEST_PAUSE, _IDLE_SHARE = 1, 5, 0.2
_LOOK_AROUND_SECONDS = 30


def watch_rounds(
    job: LeasedJob,
    id_field: str,
    run_round: Callable[[], Json],
    newsworthy: tuple[str, ...],
    beside: str | None,
) -> Iterator[Json]:
    """The summary of the first round, and of each later one that changed something.

    A change in the index `beside` starts a round too.
    """
    sources = [
        _Source(job.store.engine, name, id_field) for name in (job.store.source, beside) if name
    ]
    last: Json | None = None
    settled, changed_at = None, time.monotonic()
    with suppress(StoppedError):
        while not job.stopped():
            try:
                # What failed, but was not skipped for good, is tried again at each look around.
                retrying = bool(last and last["failed"] > last["skipped"])
                seen = [source.state(retrying) for source in sources]
                if seen != settled:
                    summary = run_round()
                    if not last or _is_news(summary, last, newsworthy):
                        yield summary
                    last, settled, changed_at = summary, seen, time.monotonic()
            except EngineError as error:
                # An engine that is shutting down may answer with any kind of 500.
                if not error.transient and error.status < 500:
                    raise
                log.warning("%s Trying again.", error)
            except IndexJoinedError:
                continue
            idle = time.monotonic() - changed_at
            job.stop.wait(min(max(_SHORTEST_PAUSE, _IDLE_SHARE * idle), _LONGEST_PAUSE))


def _is_news(summary: Json, last: Json, newsworthy: tuple[str, ...]) -> bool:
    has_changed = any(summary[key] != last[key] for key in ("failures", *newsworthy))
    return bool(summary["written"] or summary["removed"] or has_changed)


class _Source:
    """Looks with one search, which the engine answers from its cache until the next refresh."""

    def __init__(self, engine: Engine, name: str, id_field: str) -> None:
        self._engine, self._name, self._id_field = engine, name, id_field
        self._indices: list[Index] = []
        self._looked_around, self._retries = float("-inf"), 0

    def state(self, retrying: bool) -> object:
        """Equal while nothing has changed. New aliases and settings show with a delay."""
        if time.monotonic() - self._looked_around > _LOOK_AROUND_SECONDS:
            self._indices = indices_of(self._engine, self._name)
            self._looked_around, self._retries = time.monotonic(), self._retries + retrying
        engine = whole_source(self._engine, self._indices)
        return source_digest(engine, self._name, self._id_field), self._indices, self._retries
