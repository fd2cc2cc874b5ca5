"""The documents on which topics are found: as many as fit, chosen by a hash of their ids."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from clustercar.corpus.scanner import Content
from clustercar.engine.client import Json
from clustercar.engine.overlap import overlapped
from clustercar.engine.retry import retrying
from clustercar.engine.scan import scan, scan_all
from clustercar.jobs.changes.keys import Keys, stable_hash
from clustercar.jobs.executors.executor import Executor
from clustercar.text.markup import plain
from clustercar.topics.collection.bags import Bags, TermReader
from clustercar.topics.collection.model import Sample
from clustercar.topics.collection.settings import Settings

_FOR_THE_LANGUAGE = 300
_KEPT_FOR_LABELS, _READ_FOR_LABELS = 600, 5_000


def lowest_ids(executor: Executor, source: str, count: int, expected: int) -> list[str]:
    def ids() -> Iterator[str]:
        for hits in scan(executor.engine, source, {"_source": False}):
            executor.advance("Sampling", len(hits))
            yield from (hit["_id"] for hit in hits)

    executor.advance("Sampling", 0, expected)
    lowest = retrying(lambda: heapq.nsmallest(count, ids(), stable_hash), executor.engine.attempts)
    return list(dict.fromkeys(lowest))


@dataclass(frozen=True)
class Sampler:
    executor: Executor
    source: str
    content: Content

    def reader(self, ids: Sequence[str], settings: Settings) -> TermReader:
        pages = map(self._hits, self._pages(ids[:_FOR_THE_LANGUAGE]))
        heads = sorted(" ".join(self._heads(hit)) for hits in pages for hit in hits)
        fields = list({each.probed: each for each in self.content.every_field}.values())
        reader = TermReader.for_texts(heads, settings, not any(each.is_stemmed for each in fields))
        spellings = (each.spellings(self.executor.engine, reader.listed_words) for each in fields)
        return replace(reader, analysed=tuple(sorted(chain(*spellings))))

    def sample(self, ids: Sequence[str], reader: TermReader) -> tuple[Sample, Keys, list[str]]:
        """With the hash of each document's id, and the topic that it has."""
        content, engine = self.content, self.executor.engine

        def read(page: Sequence[str]) -> tuple[Bags, list[tuple[int, list[str], str]]]:
            hits = self._hits(page)
            texts = [content.texts(hit.get("_source", {}), hit["_index"]) for hit in hits]
            facts = [(stable_hash(x["_id"]), self._heads(x), content.written_id(x)) for x in hits]
            return content.bags(engine, hits, texts, reader), facts

        self.executor.advance("Finding topics", 0, len(ids))
        parts = []
        for part in overlapped(read, self._pages(ids) or [[]]):
            self.executor.advance("Finding topics", len(part[0]))
            parts.append(part)
        facts = [each for _, own in parts for each in own]
        order = sorted(range(len(facts)), key=facts.__getitem__)
        bags = Bags.joined([each for each, _ in parts]).take(np.array(order, np.intp))
        facts.sort()
        hashes = np.array([each[0] for each in facts], np.int64)
        return Sample(bags, [each[1] for each in facts]), hashes, [each[2] for each in facts]

    def _pages(self, ids: Sequence[str]) -> list[Sequence[str]]:
        return [ids[at : at + self.content.page] for at in range(0, len(ids), self.content.page)]

    def _hits(self, ids: Sequence[str]) -> list[Json]:
        body = self.content.wanted | {"query": {"ids": {"values": ids}}}
        found = scan_all(self.executor.engine, self.source, body)
        return [hit for hit in found if hit["_index"] in self.content.fields]

    def _heads(self, hit: Json) -> list[str]:
        texts = self.content.texts(hit.get("_source", {}), hit["_index"])
        return [plain(text[:_READ_FOR_LABELS])[:_KEPT_FOR_LABELS] for text in texts]
