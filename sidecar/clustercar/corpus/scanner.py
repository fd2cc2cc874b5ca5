"""From the engine's hits to rows with their topics, a page at a time."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from zlib import crc32

import numpy as np
from scipy import sparse

from clustercar.corpus.ledger import Rows, stamp_of
from clustercar.corpus.terms import TextField
from clustercar.engine.client import Engine, Json
from clustercar.engine.source import values_at
from clustercar.jobs.changes.documents import address_columns
from clustercar.jobs.changes.keys import Keys, stable_hash
from clustercar.jobs.changes.scanning import Scanner
from clustercar.jobs.writing.sources import dotted_keys
from clustercar.names import NAMESPACE, TOPIC, TOPIC_ID
from clustercar.text.tokens import Floats
from clustercar.topics.collection.bags import Bags, TermReader, unit_vectors
from clustercar.topics.collection.model import Model

MAX_CHARACTERS = 500_000
"""Of one field of one document, those that are analysed."""


@dataclass(frozen=True)
class Content:
    """Where a source keeps its texts and vectors."""

    fields: dict[str, list[TextField]]
    """By index."""
    vector_path: str | None
    source_options: Json
    """What makes the engine return vectors that it keeps out of `_source`."""
    ids_are_keywords: bool
    page: int
    """As many documents as make a reply of moderate size."""
    dimensions: int = 0

    @property
    def wanted(self) -> Json:
        paths = {path for field in self.every_field for path in field.paths}
        includes = sorted(filter(None, {*paths, self.vector_path, f"{NAMESPACE}.{TOPIC}"}))
        return {
            "_source": {"includes": includes} | self.source_options,
            # The id as it is indexed: one that is only in _source makes no facet.
            "docvalue_fields": [TOPIC_ID] if self.ids_are_keywords else [],
            "size": self.page,
        }

    @property
    def every_field(self) -> list[TextField]:
        return [field for own in self.fields.values() for field in own]

    def texts(self, source: Json, index: str) -> list[str]:
        """One for each field."""
        return [text_at(source, field.paths) for field in self.fields[index]]

    def vector(self, hit: Json) -> list[float] | None:
        """None too for one that is not a list of numbers."""
        source, path = hit.get("_source", {}), self.vector_path or ""
        values = source[path] if isinstance(source.get(path), list) else values_at(source, path)
        return values if values and {*map(type, values)} <= {int, float} else None

    def vectors(self, hits: Sequence[Json]) -> Floats:
        found = map(self.vector, hits) if self.dimensions else [None] * len(hits)
        return unit_vectors([x if x and len(x) == self.dimensions else None for x in found])

    def bags(
        self, engine: Engine, hits: Sequence[Json], texts: Sequence[list[str]], reader: TermReader
    ) -> Bags:
        terms, parts = list[str](), [sparse.csr_array((len(hits), 0), dtype=np.float32)]
        for index, fields in self.fields.items():
            rows = [at for at, hit in enumerate(hits) if hit["_index"] == index]
            to_rows = sparse.eye_array(len(hits), dtype=np.float32, format="csc")[:, rows]
            for number, field in enumerate(fields if rows else ()):
                own = [hits[at] for at in rows], [texts[at][number] for at in rows]
                found, counts = field.counts(engine, *own)
                terms += found
                parts.append(to_rows @ counts)
        return reader.bags(terms, sparse.hstack(parts, "csr"), self.vectors(hits))

    def written_id(self, hit: Json) -> str:
        place = hit.get("fields" if self.ids_are_keywords else "_source", {})
        ids = place.get(TOPIC_ID) if self.ids_are_keywords else values_at(place, TOPIC_ID)
        return str(ids[0]) if ids else ""


@dataclass(frozen=True)
class TopicScanner(Scanner[Rows]):
    content: Content
    model: Model

    @property
    def indices(self) -> list[str]:
        return list(self.content.fields)

    @property
    def id_field(self) -> str:
        return TOPIC_ID

    @property
    def wanted(self) -> Json:
        return self.content.wanted

    def columns(self, engine: Engine, hits: list[Json]) -> Rows:
        content, sources = self.content, [hit.get("_source", {}) for hit in hits]
        texts = [
            content.texts(each, hit["_index"]) for each, hit in zip(sources, hits, strict=True)
        ]
        bags = content.bags(engine, hits, texts, self.model.reader)
        branch, fit = self.model.place(bags)
        return Rows(
            **address_columns(hits, self.audiences),
            written_id=_keys(
                (id_ and stable_hash(id_)) or 0 for id_ in map(content.written_id, hits)
            ),
            fingerprint=_keys(stable_hash(*each) for each in texts),
            vector_hash=_keys(crc32(each) if each.any() else 0 for each in bags.vectors)
            if bags.vectors.size
            else np.zeros(len(hits), np.int64),
            branch=branch.astype(np.int32),
            fit=fit,
            written_stamp=_keys(map(_written_stamp, sources)),
        )

    def fingerprints(self, sources: list[Json], index: str) -> Keys:
        return _keys(stable_hash(*self.content.texts(each, index)) for each in sources)


def _written_stamp(source: Json) -> int:
    if dotted_keys(source, [TOPIC]):
        return -1  # A feed has sent our fields back with dots in their keys.
    ours = source.get(NAMESPACE)
    return stamp_of(ours.get(TOPIC)) if isinstance(ours, dict) else 0


def text_at(source: Json, paths: tuple[str, ...]) -> str:
    text = source.get(paths[0]) if len(paths) == 1 and "." not in paths[0] else None
    if not isinstance(text, str):
        text = " . ".join(str(value) for path in paths for value in values_at(source, path))
    text = text[:MAX_CHARACTERS]
    return text if text.isascii() else text.encode(errors="replace").decode()


def _keys(numbers: Iterable[int]) -> Keys:
    return np.fromiter(numbers, np.int64)
