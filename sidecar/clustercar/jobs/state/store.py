"""A small document store in a source's hidden state index."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import orjson

from clustercar.engine import bulk
from clustercar.engine.client import Engine, Json, index_path
from clustercar.engine.errors import PartialReplyError, RefusalError, describe
from clustercar.engine.mapping import create_if_absent, refresh
from clustercar.engine.retry import retrying
from clustercar.engine.scan import scan_all
from clustercar.jobs.names import HIDDEN, state_index

MAPPING: Json = {
    "dynamic": False,
    "properties": {"kind": {"type": "keyword"}, "body": {"type": "object", "enabled": False}},
}


@dataclass(frozen=True)
class Record:
    body: Json
    version: Json
    """Pass it to `swap` to replace exactly this revision."""


@dataclass(frozen=True)
class Store:
    """Records are named by a kind and a key. Reads by name see every finished write."""

    engine: Engine
    source: str

    @property
    def index(self) -> str:
        return state_index(self.source)

    def create(self) -> None:
        create_if_absent(self.engine, self.index, {"settings": HIDDEN, "mappings": MAPPING})

    def get(self, kind: str, key: str = "") -> Record | None:
        return self.get_many(kind, [key])[0]

    def get_many(self, kind: str, keys: Sequence[str]) -> list[Record | None]:
        body = orjson.dumps({"docs": [{"_id": f"{kind}:{key}"} for key in keys]})

        def fetch() -> list[Record | None]:
            reply = self.engine.send("POST", index_path(self.index, "_mget"), body).json()
            return [_record(document) for document in reply["docs"]]

        return retrying(fetch, self.engine.attempts) if keys else []

    def all(self, kind: str, parts: Sequence[str] | None = None) -> dict[str, Json]:
        """Bodies by key, or only the named parts of each; empty where there is no state."""
        wanted = ["kind", *(["body"] if parts is None else [f"body.{part}" for part in parts])]
        query = {"query": {"term": {"kind": kind}}, "_source": wanted, "size": 500}
        try:
            refresh(self.engine, self.index)
            hits = scan_all(self.engine, self.index, query)
        except RefusalError as error:
            if error.kind != "index_not_found_exception":
                raise
            return {}
        return {hit["_id"].partition(":")[2]: hit["_source"].get("body", {}) for hit in hits}

    def put(self, kind: str, key: str, body: Json) -> None:
        self.put_many(kind, [(key, body)])

    def put_many(self, kind: str, bodies: Iterable[tuple[str, Json]]) -> None:
        self._write(
            bulk.action("index", self._target(kind, key), {"kind": kind, "body": body})
            for key, body in bodies
        )

    def swap(self, kind: str, key: str, body: Json, old: Record | None) -> Record | None:
        """Write only if the record is still `old`, or still absent; None if it is not."""
        target = self._target(kind, key) | (old.version if old else {})
        item = bulk.action("index" if old else "create", target, {"kind": kind, "body": body})
        (outcome,) = self._write([item], allow=409)
        if "error" not in outcome:
            return Record(body, _version(outcome))
        # A write whose reply was lost is sent again, and then conflicts with itself.
        now = self.get(kind, key)
        return now if now and now.body == body else None

    def delete(self, kind: str, keys: Iterable[str], old: Record | None = None) -> None:
        version = old.version if old else {}
        items = (bulk.action("delete", self._target(kind, key) | version) for key in keys)
        self._write(items, allow=409)

    def _target(self, kind: str, key: str) -> Json:
        return {"_index": self.index, "_id": f"{kind}:{key}"}

    def _write(self, items: Iterable[bytes], allow: int | None = None) -> list[Json]:
        return [
            outcome
            for batch in bulk.batches(items)
            for outcome in bulk.checked(bulk.write(self.engine, batch, [self.index]), allow)
        ]


def _record(document: Json) -> Record | None:
    if (error := document.get("error")) and error["type"] != "index_not_found_exception":
        if error["type"] == "security_exception":
            raise RefusalError(403, {"error": error, "status": 403})
        raise PartialReplyError(f"Cannot read the stored state: {describe(error)}")
    return (
        Record(document["_source"]["body"], _version(document)) if document.get("found") else None
    )


def _version(item: Json) -> Json:
    return {"if_seq_no": item["_seq_no"], "if_primary_term": item["_primary_term"]}
