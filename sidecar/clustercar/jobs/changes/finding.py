"""Finding what changed since a job last looked, without reading what did not.

Every write gives a document a new sequence number. So the engine's histogram of those numbers
is compared with that of the known documents,
and only the buckets that differ are read.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic

import numpy as np
from numpy.typing import NDArray

from clustercar.engine.client import Engine, Json
from clustercar.engine.scan import id_queries, search
from clustercar.jobs.access import search_unless_restricted
from clustercar.jobs.changes.documents import Documents
from clustercar.jobs.changes.keys import Keys
from clustercar.jobs.changes.partitions import Partition, digest_aggs, digest_of
from clustercar.jobs.changes.ragged import Places
from clustercar.jobs.changes.scanning import Columns, Scanner
from clustercar.jobs.executors.executor import Executor

_FEW_DOCUMENTS = 300
_MAX_BUCKETS, _MIN_WIDTH = 4_000, 32
_MAX_RANGES = 400  # An engine refuses a query of over 1,024 clauses.
_INDEX_SHIFT = 40


@dataclass(frozen=True)
class Changes(Generic[Columns]):
    seen: Columns
    """Documents as they are now, changed or not."""
    gone: Keys
    """Of the known documents that have left the partition."""


@dataclass(frozen=True)
class Known:
    """What a job last saw of a partition: some rows of each of these."""

    parts: Sequence[tuple[Documents, Places]]

    def __len__(self) -> int:
        return sum(len(places) for _, places in self.parts)

    @property
    def digest(self) -> list[int]:
        """What `digest_of` gives for the partition while nothing changes."""
        seq_nos = sum(int(rows.seq_no[places].sum()) for rows, places in self.parts)
        ids = sum(int(np.count_nonzero(rows.written_id[places])) for rows, places in self.parts)
        return [len(self), seq_nos, ids]

    @property
    def keys(self) -> Keys:
        return np.concatenate([np.empty(0, np.int64), *(r.key[places] for r, places in self.parts)])

    def where(self, chosen: Callable[[Documents, Places], NDArray[np.bool_]]) -> "Known":
        return Known([(rows, places[chosen(rows, places)]) for rows, places in self.parts])

    def among(self, seen: Documents, invert: bool = False) -> "Known":
        return self.where(lambda rows, places: np.isin(rows.key[places], seen.key, invert=invert))


def read_everything(
    executor: Executor, scanner: Scanner[Columns], partition: Partition, known: Known, expected: int
) -> Changes[Columns]:
    executor.advance("Reading", 0, expected)
    seen = scanner.read(executor, partition.query, expected)
    return Changes(seen, known.among(seen, invert=True).keys)


def read_changes(
    executor: Executor, scanner: Scanner[Columns], partition: Partition, known: Known
) -> Changes[Columns]:
    if len(known) <= _FEW_DOCUMENTS:
        return read_everything(executor, scanner, partition, known, len(known))
    histogram = _Histogram(executor, scanner, partition)
    expected = histogram.of(known)
    differing = histogram.differing(expected)
    known = histogram.within(known, differing)
    # Arrivals first: most explain a gap elsewhere, which then need not be read.
    arrivals = [
        bucket
        for bucket in differing
        if histogram.digests.get(bucket, [0])[0] >= expected.get(bucket, [0])[0]
    ]
    seen = histogram.read(arrivals)
    known = known.among(seen, invert=True)
    expected = histogram.of(Known([*known.parts, (seen, np.arange(len(seen)))]))
    gaps = sorted(set(histogram.differing(expected)).intersection(differing).difference(arrivals))
    seen = seen.joined([seen, histogram.read(gaps)])
    # A document that was updated between two of these searches is in none, yet it is not gone.
    missing = histogram.within(known, arrivals + gaps).among(seen, invert=True)
    again = read_again(executor, scanner, partition, missing)
    return Changes(_latest(seen.joined([seen, again.seen])), again.gone)


def are_unchanged(engine: Engine, source: str, partition: Partition, known: Known) -> bool | None:
    """Of a few documents, at a cost that does not follow the partition's size.

    None for a caller whose role hides documents, even if only others.
    """
    sums = {"size": 0, "track_total_hits": True, "aggs": {"sum": {"sum": {"field": "_seq_no"}}}}
    count = seq_nos = 0
    for query in _by_id(engine, partition, known) or [{"match_none": {}}]:
        if (reply := search_unless_restricted(engine, source, sums | {"query": query})) is None:
            return None
        count += reply["hits"]["total"]["value"]
        seq_nos += reply["aggregations"]["sum"]["value"]
    return [count, seq_nos] == known.digest[:2]


def read_again(
    executor: Executor, scanner: Scanner[Columns], partition: Partition, known: Known
) -> Changes[Columns]:
    parts = [scanner.read(executor, each) for each in _by_id(executor.engine, partition, known)]
    seen = (nothing := scanner.columns(executor.engine, [])).joined([nothing, *parts])
    return Changes(seen, known.among(seen, invert=True).keys)


def _by_id(engine: Engine, partition: Partition, known: Known) -> list[Json]:
    ids = (id_ for rows, places in known.parts for id_ in rows.id.texts(places))
    return [partition.narrowed(query) for query in id_queries(engine, ids)]


class _Histogram(Generic[Columns]):
    """A bucket is one number: its index's place above `_INDEX_SHIFT`, its own place below."""

    def __init__(self, executor: Executor, scanner: Scanner[Columns], partition: Partition) -> None:
        self._executor, self._scanner, self._partition = executor, scanner, partition
        self._indices = scanner.indices
        tops = self._by_index({"top": {"max": {"field": "_seq_no"}}})
        span = sum(int(bucket["top"]["value"]) for bucket in tops.values())
        self._width = max(_MIN_WIDTH, span // _MAX_BUCKETS)
        bars = {"field": "_seq_no", "interval": self._width, "min_doc_count": 1}
        self.digests = {
            (number << _INDEX_SHIFT) + int(bar["key"]) // self._width: digest_of(bar)
            for number, bucket in self._by_index(
                {"bars": {"histogram": bars, "aggs": digest_aggs(scanner.id_field)}}
            ).items()
            for bar in bucket["bars"]["buckets"]
        }

    def buckets(self, rows: Documents, places: Places) -> Keys:
        # An index that has left the source gets a number of its own, whose buckets are all gaps.
        names = {name: n for n, name in enumerate(dict.fromkeys([*self._indices, *rows.indices]))}
        numbers = np.array([names[name] for name in rows.indices], np.int64)
        return (numbers[rows.index[places]] << _INDEX_SHIFT) + rows.seq_no[places] // self._width

    def within(self, known: Known, buckets: list[int]) -> Known:
        return known.where(lambda rows, places: np.isin(self.buckets(rows, places), buckets))

    def of(self, known: Known) -> dict[int, list[int]]:
        """The digests that the engine would give for these documents."""

        def column(pick: Callable[[Documents, Places], NDArray[Any]]) -> NDArray[Any]:
            return np.concatenate([pick(*part) for part in known.parts])

        buckets, numbers = np.unique(column(self.buckets), return_inverse=True)
        weights = (
            None,
            column(lambda rows, places: rows.seq_no[places]),
            column(lambda rows, places: rows.written_id[places] != 0),
        )
        sums = [np.bincount(numbers, each).astype(np.int64).tolist() for each in weights]
        return {bucket: digest for bucket, *digest in zip(buckets.tolist(), *sums, strict=True)}

    def differing(self, expected: dict[int, list[int]]) -> list[int]:
        buckets = expected.keys() | self.digests.keys()
        return sorted(each for each in buckets if expected.get(each) != self.digests.get(each))

    def read(self, buckets: list[int]) -> Columns:
        filled = np.array([bucket for bucket in buckets if bucket in self.digests], np.int64)
        if not len(filled):
            return self._scanner.columns(self._executor.engine, [])
        # Neighbouring buckets share a range, and the narrowest gaps are read over if need be.
        steps = np.diff(filled)
        widest = np.argsort(steps, kind="stable")[-_MAX_RANGES:]
        new_index = np.flatnonzero(np.diff(filled >> _INDEX_SHIFT))
        cuts = np.union1d(widest[steps[widest] > 1], new_index) + 1
        ranges: dict[int, list[Json]] = {}
        for run in np.split(filled, cuts):
            number, first = divmod(int(run[0]), 1 << _INDEX_SHIFT)
            end = first + int(run[-1] - run[0]) + 1
            bounds = {"gte": first * self._width, "lt": end * self._width}
            ranges.setdefault(number, []).append({"range": {"_seq_no": bounds}})
        clauses = [
            {
                "bool": {
                    "filter": [{"term": {"_index": self._indices[n]}}, {"bool": {"should": any_}}]
                }
            }
            for n, any_ in ranges.items()
        ]
        expected = sum(self.digests[bucket][0] for bucket in filled.tolist())
        self._executor.advance("Reading", 0, expected)
        query = self._partition.narrowed({"bool": {"should": clauses}})
        return self._scanner.read(self._executor, query, expected)

    def _by_index(self, aggs: Json) -> dict[int, Json]:
        terms = {"field": "_index", "size": len(self._indices), "include": self._indices}
        body = {
            "size": 0,
            "query": self._partition.query,
            "aggs": {"each": {"terms": terms, "aggs": aggs}},
        }
        reply = search(self._executor.engine, self._scanner.source, body)
        buckets = reply["aggregations"]["each"]["buckets"]
        return {self._indices.index(bucket["key"]): bucket for bucket in buckets}


def _latest(rows: Columns) -> Columns:
    """Each document once, as the last search showed it."""
    _, from_the_end = np.unique(rows.key[::-1], return_index=True)
    return rows.take(np.sort(len(rows) - 1 - from_the_end))
