"""The terms of many texts, in order, from `_mtermvectors`."""

import random
import re
import string
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import orjson
from numpy.typing import NDArray

from clustercar.engine.client import Engine, Json, index_path
from clustercar.engine.errors import PartialReplyError, RefusalError, describe
from clustercar.engine.retry import retrying

_TEXTS_PER_DOCUMENT = 1_000
# A word that ends each text. It is random so that no text can hold it.
_END = "".join(random.SystemRandom().choices(string.ascii_lowercase, k=14))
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


def read_terms(
    engine: Engine, field: AnalyzedField, texts: Sequence[str], end: int
) -> tuple[list[str], NDArray[np.int32]]:
    """A vocabulary, and all texts' terms as its numbers, with `end` after each text.

    The texts travel as the values of a few artificial documents. A vector then names each
    distinct term once, and describes the text that was scanned, not a later version of it.
    """
    chunks = [
        texts[at : at + _TEXTS_PER_DOCUMENT] for at in range(0, len(texts), _TEXTS_PER_DOCUMENT)
    ]
    vectors = retrying(lambda: _fetch(engine, field, chunks), engine.attempts) if chunks else []
    numbers = {_END: end}
    streams = [np.empty(0, np.int32)]
    for chunk, vector in zip(chunks, vectors, strict=True):
        if len(vector.get(_END, {}).get("tokens", ())) != len(chunk):
            raise RefusalError(400, f"{field.name!r} of {field.index!r} gave no usable terms")
        positions = [token["position"] for term in vector.values() for token in term["tokens"]]
        terms = np.array([numbers.setdefault(term, len(numbers) - 1) for term in vector], np.int32)
        repeats = [len(term["tokens"]) for term in vector.values()]
        streams.append(np.repeat(terms, repeats)[np.argsort(positions, kind="stable")])
    return list(numbers)[1:], np.concatenate(streams)


def _fetch(engine: Engine, field: AnalyzedField, chunks: list[Sequence[str]]) -> list[Json]:
    documents = [
        {
            "doc": {field.source_path: [f"{text} {_END}" for text in chunk]},
            "fields": [field.name],
            # Some mappings demand a routing; distinct ones also spread the work over the shards.
            "routing": str(random.getrandbits(16)),
            **_POSITIONS_ONLY,
        }
        for chunk in chunks
    ]
    body = orjson.dumps({"docs": documents})
    reply = engine.send("POST", index_path(field.index, "_mtermvectors"), body)
    reply.raise_for_status()
    items = orjson.loads(reply.body)["docs"]
    for item in items:
        if error := item.get("error"):
            # An item has no status, so its type has to tell whether the fault may pass.
            kinds = " ".join(each["type"] for each in (error, *error.get("root_cause", ())))
            if not _PASSING.search(kinds):
                raise RefusalError(403 if "security" in kinds else 400, item)
            raise PartialReplyError(f"The engine gave no term vectors: {describe(error)}")
    return [item.get("term_vectors", {}).get(field.name, {}).get("terms", {}) for item in items]
