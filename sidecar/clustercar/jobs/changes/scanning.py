"""From the engine's hits to a job's columns."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from clustercar.engine.client import Engine, Json
from clustercar.engine.overlap import overlapped
from clustercar.engine.retry import retrying
from clustercar.engine.scan import scan
from clustercar.errors import MappingError
from clustercar.jobs.changes.audiences import Audiences
from clustercar.jobs.changes.documents import Documents
from clustercar.jobs.changes.keys import Keys
from clustercar.jobs.executors.executor import Executor

Columns = TypeVar("Columns", bound=Documents)


class IndexJoinedError(MappingError):
    """An alias gained an index after the run had checked its indices."""


@dataclass(frozen=True)
class Scanner(ABC, Generic[Columns]):
    """It holds no credentials, so it can travel to other workers."""

    source: str
    audiences: Audiences = field(default=Audiences(), kw_only=True)

    @property
    @abstractmethod
    def indices(self) -> list[str]:
        """Those that the job has checked."""

    @property
    @abstractmethod
    def id_field(self) -> str:
        """Where the job writes each document's cluster."""

    @property
    @abstractmethod
    def wanted(self) -> Json:
        """The keys of a search that returns what `columns` needs."""

    @abstractmethod
    def columns(self, engine: Engine, hits: list[Json]) -> Columns: ...

    @abstractmethod
    def fingerprints(self, sources: list[Json], index: str) -> Keys:
        """A hash of what the job reads in each of these."""

    def read(self, executor: Executor, query: Json, expected: int = 0) -> Columns:
        """Every document that matches, by as many workers as `expected` documents get."""
        count, query = executor.shares(expected), self.audiences.naming(query)
        slices = [{"slice": {"id": n, "max": count}} for n in range(count)] if count > 1 else [{}]
        parts = executor.spread(self._read_slice, [{"query": query, **each} for each in slices])
        return self.columns(executor.engine, []).joined(parts)

    def _read_slice(self, executor: Executor, search: Json) -> Columns:
        engine = executor.engine
        body = search | self.wanted | {"seq_no_primary_term": True}
        nothing = self.columns(engine, [])

        def convert(hits: list[Json]) -> Columns:
            if strangers := {hit["_index"] for hit in hits}.difference(self.indices):
                raise IndexJoinedError(
                    f"Index {min(strangers)!r} joined {self.source!r} just now. Run again."
                )
            return self.columns(engine, hits)

        def parts() -> Iterator[Columns]:
            yield nothing
            for part in overlapped(convert, scan(engine, self.source, body)):
                executor.advance("Reading", len(part))
                yield part

        return retrying(lambda: nothing.joined(parts()), engine.attempts)
