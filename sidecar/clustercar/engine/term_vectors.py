"""The terms of many texts, in order or counted, from `_mtermvectors`."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import msgspec
import numpy as np
import orjson
from numpy.typing import NDArray

from clustercar.engine.client import Engine, Json, index_path
from clustercar.engine.errors import PartialReplyError, RefusalError, describe
from clustercar.engine.retry import retrying
from clustercar.engine.stored import Address

_TEXTS_PER_DOCUMENT = 1_000
# A character takes up to six bytes, and small engines refuse a request of over 10 MB.
_CHARACTERS_PER_REQUEST = 1_000_000
# A word that ends each text. It is random so that no text can hold it, and of letters that
# stemmers leave alone.
_END = "".join(random.SystemRandom().sample("bcfhjkpqvwz", k=11))
_PASSING = re.compile(
    "rejected_execution|circuit_breaking|shard|node_|connect|timeout|already_closed"
)
_POSITIONS_ONLY = {
    "positions": True,
    "offsets": False,
    "payloads": False,
    "field_statistics": False,
}


@dataclass(frozen=True)
class AnalyzedField:
    """A text field whose analyzer is borrowed."""

    index: str
    name: str
    source_path: str
    routed: bool = False
    """Some mappings demand a routing, and distinct ones spread the work over several shards."""


# As structs, a reply's million tokens are read faster than as dicts.
class _Token(msgspec.Struct, gc=False):
    position: int


class _Term(msgspec.Struct, gc=False):
    term_freq: int = 0
    tokens: list[_Token] = []


class _Field(msgspec.Struct):
    terms: dict[str, _Term] = {}


class _Item(msgspec.Struct):
    term_vectors: dict[str, _Field] = {}
    error: Json | None = None


class _Reply(msgspec.Struct):
    docs: list[_Item]


def read_terms(
    engine: Engine, field: AnalyzedField, texts: Sequence[str], end: int
) -> tuple[list[str], NDArray[np.int32]]:
    """A vocabulary, and all texts' terms as its numbers, with `end` after each text.

    The texts travel as the values of a few artificial documents. A vector then names each
    distinct term once, and describes the text that was scanned, not a later version of it.
    """
    chunks: list[Sequence[str]] = []
    vectors: list[dict[str, _Term]] = []
    for request in _requests(texts):
        chunks += request
        ended = ([f"{text} {_END}" for text in chunk] for chunk in request)
        vectors += _vectors(
            engine, field, [_artificial(field, each) | _POSITIONS_ONLY for each in ended]
        )
    numbers = {_END: end}
    streams = [np.empty(0, np.int32)]
    for chunk, vector in zip(chunks, vectors, strict=True):
        if len(vector.get(_END, _Term()).tokens) != len(chunk):
            raise RefusalError(400, f"{field.name!r} of {field.index!r} gave no usable terms")
        positions = [token.position for term in vector.values() for token in term.tokens]
        terms = np.array([numbers.setdefault(term, len(numbers) - 1) for term in vector], np.int32)
        repeats = [len(term.tokens) for term in vector.values()]
        streams.append(np.repeat(terms, repeats)[np.argsort(positions, kind="stable")])
    return list(numbers)[1:], np.concatenate(streams)


def count_terms(engine: Engine, field: AnalyzedField, texts: Sequence[str]) -> list[dict[str, int]]:
    """Each text is a document of its own, which any analyzer can take."""
    chunks = (chunk for request in _requests(texts) for chunk in request)
    requests = ([_artificial(field, [text]) for text in chunk] for chunk in chunks)
    return [counts for items in requests for counts in _counts(engine, field, items)]


def count_stored_terms(
    engine: Engine, field: AnalyzedField, addresses: Sequence[Address]
) -> list[dict[str, int]]:
    """As of the last refresh, since a later version would force one. Empty where there are none."""
    items = [each.target() | {"fields": [field.name]} for each in addresses]
    starts = range(0, len(items), _TEXTS_PER_DOCUMENT)
    return [
        x for at in starts for x in _counts(engine, field, items[at : at + _TEXTS_PER_DOCUMENT])
    ]


def _counts(engine: Engine, field: AnalyzedField, items: list[Json]) -> list[dict[str, int]]:
    vectors = _vectors(
        engine, field, [each | _POSITIONS_ONLY | {"positions": False} for each in items]
    )
    return [{term: each.term_freq for term, each in vector.items()} for vector in vectors]


def _artificial(field: AnalyzedField, values: list[str]) -> Json:
    routing = {"routing": str(random.getrandbits(16))} if field.routed else {}
    return {"doc": {field.source_path: values}, "fields": [field.name], **routing}


def _vectors(engine: Engine, field: AnalyzedField, items: list[Json]) -> list[dict[str, _Term]]:
    return retrying(partial(_fetch, engine, field, orjson.dumps({"docs": items})), engine.attempts)


def _requests(texts: Sequence[str]) -> Iterator[list[Sequence[str]]]:
    """For each request, the texts of each of its documents."""
    sizes = np.fromiter(map(len, texts), np.int64, len(texts)) + len(_END)
    cuts = np.flatnonzero(np.diff(sizes.cumsum() // _CHARACTERS_PER_REQUEST)) + 1
    for first, end in pairwise([0, *cuts.tolist(), len(texts)] if texts else []):
        starts = range(first, end, _TEXTS_PER_DOCUMENT)
        yield [texts[at : min(at + _TEXTS_PER_DOCUMENT, end)] for at in starts]


def _fetch(engine: Engine, field: AnalyzedField, body: bytes) -> list[dict[str, _Term]]:
    target = index_path(field.index, "_mtermvectors")
    reply = engine.send("POST", target, body, params={"realtime": "false"})
    reply.raise_for_status()
    items = msgspec.json.decode(reply.body, type=_Reply).docs
    for item in items:
        if error := item.error:
            # An item has no status, so its type has to tell whether the fault may pass.
            kinds = " ".join(each["type"] for each in (error, *error.get("root_cause", ())))
            if not _PASSING.search(kinds):
                raise RefusalError(403 if "security" in kinds else 400, {"error": error})
            raise PartialReplyError(f"The engine gave no term vectors: {describe(error)}")
    return [item.term_vectors.get(field.name, _Field()).terms for item in items]
