"""An engine with a sidecar before it, for the benchmarks of quality."""

import uuid
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from benchmarks.sidecar_stage import ambient, staged
from clustercar.engine import bulk
from clustercar.engine.client import Engine, Json, index_path
from clustercar.engine.connection import Connection


class Served:
    def __init__(self, engine_url: str, sidecar_url: str, cleanup: ExitStack) -> None:
        self._engine, self._sidecar = (
            Engine(Connection(engine_url)),
            Engine(Connection(sidecar_url)),
        )
        self.engine_url, self._cleanup = engine_url, cleanup

    def index(self, documents: Mapping[str, Json], properties: Json) -> str:
        """A new index of `{id: source}`, which is deleted at the end."""
        name = f"benchmark-{uuid.uuid4().hex[:8]}"
        body = {"settings": {"number_of_replicas": 0}, "mappings": {"properties": properties}}
        self._engine.call("PUT", index_path(name), body)
        self._cleanup.callback(self._delete, name)
        actions = (
            bulk.action("index", {"_index": name, "_id": id_}, source)
            for id_, source in documents.items()
        )
        for batch in bulk.batches(actions):
            assert not any("error" in item for item in bulk.write(self._engine, batch))
        self._engine.call("POST", index_path(name, "_refresh"))
        return name

    def _delete(self, name: str) -> None:
        """With the indices in which a job keeps its state."""
        params = {"expand_wildcards": "all"}
        for index in self._engine.call("GET", index_path(f"*{name}*", "_alias"), params=params):
            self._engine.call("DELETE", index_path(index))

    def search(self, index: str, body: Json) -> Json:
        return self._sidecar.call("POST", index_path(index, "_search"), body)


@contextmanager
def served(folder: Path, url: str | None) -> Iterator[Served]:
    with staged(ambient(folder), url) as stage, ExitStack() as cleanup:
        yield Served(stage.engine_url, stage.sidecar_url, cleanup)
