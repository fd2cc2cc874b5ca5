"""The documents among the lines of a `_bulk` body, and our fields put into those lines."""

import json
from collections.abc import Iterator, Sequence

import msgspec
import orjson

from clustercar.engine.client import Json
from clustercar.engine.stored import masked, unmasked
from clustercar.jobs.writing.sources import MEMBERS, with_our_fields
from clustercar.names import NAMESPACE

_OURS = f'"{NAMESPACE}'.encode()


class _Target(msgspec.Struct, rename={"index": "_index", "id": "_id"}, gc=False):
    index: str | None = None
    id: str | int | None = None
    routing: str | int | None = None


_ACTION = msgspec.json.Decoder(dict[str, _Target])
_SOURCE = json.JSONDecoder()


class Item(msgspec.Struct, gc=False):
    line: int
    """That of its document."""
    destination: str
    id: str | None
    routing: str | None
    member: str
    """Of an update, the one that becomes the document where there is none yet."""


def items_in(lines: Sequence[bytes], index: str | None, routing: str | None) -> Iterator[Item]:
    """Up to an action that cannot be read, for which the engine refuses the whole request."""
    numbers = iter(range(len(lines) - 1))
    for number in numbers:
        if not lines[number].strip():
            continue
        try:
            ((verb, target),) = _ACTION.decode(lines[number]).items()
        except (ValueError, RecursionError):
            return
        if verb == "delete" or (line := next(numbers, None)) is None:
            continue
        member = _upserted(lines[line]) if verb == "update" else ""
        if (name := target.index or index) and member is not None:
            id_ = None if target.id is None else str(target.id)
            yield Item(line, name, id_, str(target.routing or routing or "") or None, member)


def document_of(lines: Sequence[bytes], item: Item) -> Json:
    """Empty where it is no JSON object, which is for the engine to say."""
    try:
        # Unlike orjson, this takes half an emoji.
        parsed = _SOURCE.raw_decode(lines[item.line].decode().lstrip())[0]
    except (ValueError, RecursionError):
        return {}
    document = parsed[item.member] if item.member else parsed
    return document if isinstance(document, dict) else {}


def with_fields(line: bytes, item: Item, fields: Json) -> bytes:
    if not item.member:
        return _added(line, fields)
    members = MEMBERS.decode(masked(line))
    members[item.member] = msgspec.Raw(_added(bytes(members[item.member]), fields))
    return unmasked(msgspec.json.encode(members))


def _added(source: bytes, fields: Json) -> bytes:
    if _OURS in source:
        try:
            keys = MEMBERS.decode(masked(source))
        except (ValueError, RecursionError):
            return source
        if any(key.partition(".")[0] == NAMESPACE for key in keys):
            return with_our_fields(source, fields)
    end = source.rindex(b"}")
    return b'%b,%b":%b%b' % (source[:end], _OURS, orjson.dumps(fields), source[end:])


def _upserted(line: bytes) -> str | None:
    """Any other update leaves our fields as they are."""
    try:
        members = MEMBERS.decode(masked(line)) if b"upsert" in line else {}
    except (ValueError, RecursionError):
        return None
    if bytes(members.get("doc_as_upsert", b"")) == b"true" and "doc" in members:
        return "doc"
    return "upsert" if "upsert" in members else None
