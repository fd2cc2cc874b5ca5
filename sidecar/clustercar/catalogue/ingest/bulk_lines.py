"""The documents among the lines of a `_bulk` body, and our fields put into those lines."""

import json
import re
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence

import msgspec
import orjson

from clustercar.engine.client import Json
from clustercar.engine.stored import masked, unmasked
from clustercar.jobs.writing.sources import MEMBERS, with_our_fields
from clustercar.names import NAMESPACE

UNREAD = "_unread"
"""A destination that no index can have as its name."""
_OURS = f'"{NAMESPACE}'.encode()
_DELETE = re.compile(rb'\W*"delete"')


class _Target(msgspec.Struct, rename={"index": "_index", "id": "_id"}, gc=False):
    index: str | None = None
    id: str | int | float | None = None
    routing: str | int | float | None = None


_ACTION = msgspec.json.Decoder(dict[str, _Target])
_SOURCE, _PAIRS = json.JSONDecoder(), json.JSONDecoder(object_pairs_hook=list)


class Item(msgspec.Struct, gc=False):
    line: int
    """That of its document."""
    destination: str
    id: str | None
    routing: str | None
    member: str
    """Of an update, the one that becomes the document where there is none yet."""


def items_in(lines: Sequence[bytes], index: str | None, routing: str | None) -> Iterator[Item]:
    """The engine reads some actions that are no strict JSON. Their documents are for UNREAD."""
    numbers = iter(range(len(lines) - 1))
    for number in numbers:
        if not lines[number].strip():
            continue
        try:
            ((verb, target),) = _ACTION.decode(lines[number].removeprefix(BOM_UTF8)).items()
        except (ValueError, RecursionError):
            verb, target = "delete" if _DELETE.match(lines[number]) else "index", _Target(UNREAD)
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
    if (item.member or _OURS in line) and _repeats_a_key(line):
        return line  # The engine refuses it, and writing it anew would hide that.
    if not item.member:
        return _added(line, fields)
    members = MEMBERS.decode(masked(line))
    members[item.member] = msgspec.Raw(_added(bytes(members[item.member]), fields))
    return unmasked(msgspec.json.encode(members))


def _repeats_a_key(line: bytes) -> bool:
    pairs = _PAIRS.raw_decode(line.decode().lstrip())[0]
    return len(pairs) > len(dict(pairs))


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
    if bytes(members.get("doc_as_upsert", b"")).strip(b'"') == b"true" and "doc" in members:
        return "doc"
    return "upsert" if "upsert" in members else None
