"""A partition's arrays in the engine: pieces named by their content, and one head that lists them.

The arrays come in segments, so that a small change adds a small one. A segment's table of columns
is a piece too, which keeps the head short.

Replacing the head is the commit. A piece that did not change is not sent again. A new piece also
names the head that its writer means to replace. So once a head has moved on, a piece that it does
not list can never be listed again, and may be deleted whatever a stalled job does later.
"""

import zlib
from base64 import b64decode, b64encode
from collections.abc import Container
from dataclasses import dataclass, field
from hashlib import sha1
from itertools import groupby
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from clustercar.engine.client import Json
from clustercar.engine.errors import PartialReplyError
from clustercar.engine.overlap import overlapped
from clustercar.engine.retry import retrying
from clustercar.errors import BusyError
from clustercar.jobs.state.migrations import Arrays
from clustercar.jobs.state.store import Record, Store

HEAD, PIECE = "partition", "piece"
_PIECE_BYTES, _INLINE_BYTES = 512 * 1024, 16 * 1024
_PIECES_PER_REQUEST = 8
_NO_HEAD = -1


@dataclass
class Snapshot:
    """The place of one partition's arrays, with the revision last read or written."""

    store: Store
    partition: str
    record: Record | None = field(default=None, init=False)
    _tables: dict[str, Json] = field(default_factory=dict, init=False)

    @property
    def notes(self) -> Json:
        """What the last save recorded beside the arrays."""
        return self.record.body["notes"] if self.record else {}

    @property
    def _segments(self) -> list[Json]:
        return self.record.body["segments"] if self.record else []

    def load(
        self, at_hand: Container[str] = (), head: Record | None = None
    ) -> dict[str, Arrays | None]:
        """The segments by their names, oldest first, with None for those that are `at_hand`.

        `head` spares a request where it has just been read.
        """
        heads = [head] if head else []

        def attempt() -> dict[str, Arrays | None]:
            self.record = heads.pop() if heads else self.store.get(HEAD, self.partition)
            return {
                each["name"]: None if each["name"] in at_hand else self._arrays(each)
                for each in self._segments
            }

        # A job may commit, and drop the old pieces, between the reads.
        return retrying(attempt, limit=3)

    def save(self, arrays: Arrays, notes: Json, kept: int = 0) -> None:
        """These arrays replace all segments but the first `kept`."""
        stored = self.piece_names(kept)
        by_content = {key.partition("@")[0]: key for key in stored}
        base = self.record.version["if_seq_no"] if self.record else _NO_HEAD
        listed: dict[str, memoryview] = {}

        def key_of(piece: memoryview) -> str:
            content = f"{self.partition}-{_digest(piece)}"
            listed[key := by_content.get(content, f"{content}@{base}")] = piece
            return key

        def with_table_as_piece(segment: Json) -> Json:
            if "columns" not in segment:
                return segment
            table = key_of(memoryview(orjson.dumps(segment["columns"])))
            return {"name": segment["name"], "format": segment["format"], "table": table}

        columns: Json = {}
        for name, array in arrays.items():
            data = np.ascontiguousarray(array).view(np.uint8).data
            columns[name] = {"dtype": array.dtype.str}
            if len(data) <= _INLINE_BYTES:
                columns[name]["inline"] = _pack(data)
            else:
                pieces = (data[at : at + _PIECE_BYTES] for at in range(0, len(data), _PIECE_BYTES))
                columns[name]["pieces"] = list(map(key_of, pieces))
        last = segment_of(columns, self.store.format)
        self._tables[last["name"]] = columns
        if listed or len(orjson.dumps(columns)) > _INLINE_BYTES:
            last = with_table_as_piece(last)
        segments = [*map(with_table_as_piece, self._segments[:kept]), last]

        def send(keys: list[str]) -> None:
            self.store.put_many(PIECE, [(key, {"data": _pack(listed[key])}) for key in keys])

        list(overlapped(send, _requests([key for key in listed if key not in stored])))
        head = {"notes": notes, "segments": segments}
        record = self.store.swap(HEAD, self.partition, head, self.record)
        if record is None:
            raise BusyError(f"Another job changed the state of {self.store.source!r}. Run again.")
        self.record = record
        self.store.delete(PIECE, stored - listed.keys())

    def delete(self) -> None:
        self.record = self.store.get(HEAD, self.partition)
        if self.record:
            pieces = self.piece_names()
            self.store.delete(HEAD, [self.partition])
            self.store.delete(PIECE, pieces)

    def piece_names(self, first_segment: int = 0) -> set[str]:
        segments = self._segments[first_segment:]
        columns = (column for each in segments for column in self._columns(each).values())
        tables = {each["table"] for each in segments if "table" in each}
        return tables.union(*(column.get("pieces", ()) for column in columns))

    def _columns(self, segment: Json) -> Json:
        if (name := segment["name"]) not in self._tables:
            self._tables[name] = segment.get("columns") or orjson.loads(
                self._fetch([segment["table"]])
            )
        return self._tables[name]

    def _arrays(self, segment: Json) -> Arrays:
        columns = self._columns(segment)
        arrays = dict(zip(columns, overlapped(self._array, columns.values()), strict=True))
        for migration in self.store.migrations_from(segment["format"]):
            arrays = migration.arrays(arrays)
        return arrays

    def _array(self, column: Json) -> NDArray[Any]:
        if "inline" in column:
            data = bytearray(_unpack(column["inline"]))
        else:
            data = bytearray().join(map(self._fetch, _requests(column["pieces"])))
        return np.frombuffer(data, column["dtype"])

    def _fetch(self, keys: list[str]) -> bytes:
        pieces = [piece for piece in self.store.get_many(PIECE, keys) if piece]
        if len(pieces) < len(keys):
            raise PartialReplyError(
                f"Part of the state in {self.store.index!r} is missing. Restore that index, or "
                "delete it and cluster again: the ids on the offers are then kept."
            )
        return b"".join(_unpack(piece.body["data"]) for piece in pieces)


def partition_notes(store: Store) -> dict[str, Json]:
    return {key: head["notes"] for key, head in store.all(HEAD, ["notes"]).items()}


def drop_unlisted_pieces(store: Store) -> None:
    """A job that dies between sending pieces and committing them leaves some behind."""
    for partition, keys in groupby(sorted(store.all(PIECE, [])), lambda key: key.split("-")[0]):
        snapshot = Snapshot(store, partition)
        snapshot.record = head = store.get(HEAD, partition)
        pending = f"@{head.version['if_seq_no'] if head else _NO_HEAD}"
        unlisted = set(keys) - snapshot.piece_names()
        store.delete(PIECE, [key for key in unlisted if not key.endswith(pending)])


def segment_of(columns: Json, format_: int) -> Json:
    return {"name": _digest(orjson.dumps(columns)), "format": format_, "columns": columns}


def _digest(data: bytes | memoryview) -> str:
    return sha1(data, usedforsecurity=False).hexdigest()


def _requests(keys: list[str]) -> list[list[str]]:
    return [keys[at : at + _PIECES_PER_REQUEST] for at in range(0, len(keys), _PIECES_PER_REQUEST)]


def _pack(data: memoryview) -> str:
    return b64encode(zlib.compress(data, 1)).decode()


def _unpack(text: str) -> bytes:
    return zlib.decompress(b64decode(text))
