"""A small document store in a source's hidden state index."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar

import orjson

from clustercar.engine import bulk
from clustercar.engine.client import Engine, Json, index_path
from clustercar.engine.errors import PartialReplyError, RefusalError, describe
from clustercar.engine.mapping import refresh
from clustercar.engine.retry import retrying
from clustercar.engine.scan import scan_all
from clustercar.errors import MappingError
from clustercar.jobs.hidden_indices import create_hidden, state_index
from clustercar.jobs.state.migrations import Migration

MAPPING: Json = {
    "dynamic": False,
    "properties": {"kind": {"type": "keyword"}, "body": {"type": "object", "enabled": False}},
}


@dataclass(frozen=True)
class Record:
    body: Json
    version: Json
    """Pass it to `swap` to replace exactly this revision."""
    format: int
    """The one in which it is stored. `body` is always in today's."""


@dataclass(frozen=True)
class Store:
    """Records are named by a kind and a key. Reads by name see every finished write."""

    MIGRATIONS: ClassVar[Sequence[Migration]] = ()
    """From format 1 onwards. A job names its own in a subclass."""

    engine: Engine
    source: str

    @property
    def format(self) -> int:
        return len(self.MIGRATIONS) + 1

    def migrations_from(self, stored: int) -> Sequence[Migration]:
        # The plain store reads only records that every format shares.
        if type(self) is not Store and stored > self.format:
            raise MappingError(
                f"The state in {self.index!r} has format {stored}, and this version of clustercar "
                f"reads formats up to {self.format}. Upgrade clustercar."
            )
        return self.MIGRATIONS[stored - 1 :]

    @property
    def index(self) -> str:
        return state_index(self.source)

    def create(self) -> None:
        create_hidden(self.engine, self.index, MAPPING)

    def get(self, kind: str, key: str = "") -> Record | None:
        return self.get_many(kind, [key])[0]

    def get_many(self, kind: str, keys: Sequence[str]) -> list[Record | None]:
        return self.get_each([(kind, key) for key in keys])

    def get_each(self, names: Sequence[tuple[str, str]]) -> list[Record | None]:
        """Each name is a kind and a key."""
        body = orjson.dumps({"docs": [{"_id": f"{kind}:{key}"} for kind, key in names]})

        def fetch() -> list[Record | None]:
            reply = self.engine.send("POST", index_path(self.index, "_mget"), body).json()
            found = zip(names, reply["docs"], strict=True)
            return [self._record(kind, document) for (kind, _), document in found]

        return retrying(fetch, self.engine.attempts) if names else []

    def all(self, kind: str, parts: Sequence[str] | None = None) -> dict[str, Json]:
        """Bodies by key, or only the named parts of each; empty where there is no state."""
        wanted = ["body"] if parts is None else [f"body.{part}" for part in (*parts, "format")]
        query = {"query": {"term": {"kind": kind}}, "_source": ["kind", *wanted], "size": 500}
        try:
            refresh(self.engine, self.index)
            hits = scan_all(self.engine, self.index, query)
        except RefusalError as error:
            if error.kind != "index_not_found_exception":
                raise
            return {}
        stored = {hit["_id"].partition(":")[2]: hit["_source"].get("body", {}) for hit in hits}
        if parts is None:
            return {key: self._upgraded(kind, body) for key, body in stored.items()}
        if not parts:
            return {key: {} for key in stored}
        # A migration needs the whole record.
        older = [key for key, body in stored.items() if self.migrations_from(body.pop("format", 1))]
        whole = zip(older, self.get_many(kind, older), strict=True)
        return stored | {key: record.body for key, record in whole if record}

    def put(self, kind: str, key: str, body: Json) -> None:
        self.put_many(kind, [(key, body)])

    def put_many(self, kind: str, bodies: Iterable[tuple[str, Json]]) -> None:
        self._write(
            bulk.action("index", self._target(kind, key), self._document(kind, body))
            for key, body in bodies
        )

    def swap(self, kind: str, key: str, body: Json, old: Record | None) -> Record | None:
        """Write only if the record is still `old`, or still absent; None if it is not."""
        target = self._target(kind, key) | (old.version if old else {})
        item = bulk.action("index" if old else "create", target, self._document(kind, body))
        (outcome,) = self._write([item], allow=409)
        if "error" not in outcome:
            return Record(body, _version(outcome), self.format)
        # A write whose reply was lost is sent again, and then conflicts with itself.
        now = self.get(kind, key)
        return now if now and now.body == body else None

    def delete(self, kind: str, keys: Iterable[str], old: Record | None = None) -> None:
        version = old.version if old else {}
        items = (bulk.action("delete", self._target(kind, key) | version) for key in keys)
        self._write(items, allow=409)

    def _document(self, kind: str, body: Json) -> Json:
        return {"kind": kind, "body": {"format": self.format} | body}

    def _record(self, kind: str, document: Json) -> Record | None:
        if (error := document.get("error")) and error["type"] != "index_not_found_exception":
            if error["type"] == "security_exception":
                raise RefusalError(403, {"error": error, "status": 403})
            raise PartialReplyError(f"Cannot read the stored state: {describe(error)}")
        if not document.get("found"):
            return None
        body = document["_source"]["body"]
        return Record(self._upgraded(kind, body), _version(document), body.get("format", 1))

    def _upgraded(self, kind: str, stored: Json) -> Json:
        body = dict(stored)
        for migration in self.migrations_from(body.pop("format", 1)):
            body = migration.records.get(kind, dict)(body)
        return body

    def _target(self, kind: str, key: str) -> Json:
        return {"_index": self.index, "_id": f"{kind}:{key}"}

    def _write(self, items: Iterable[bytes], allow: int | None = None) -> list[Json]:
        return [
            outcome
            for batch in bulk.batches(items)
            for outcome in bulk.checked(bulk.write(self.engine, batch, [self.index]), allow)
        ]


def _version(item: Json) -> Json:
    return {"if_seq_no": item["_seq_no"], "if_primary_term": item["_primary_term"]}
