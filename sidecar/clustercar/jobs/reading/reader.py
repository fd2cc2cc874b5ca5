"""From the engine's hits to rows."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np

from clustercar.engine.client import Engine, Json
from clustercar.engine.retry import retrying
from clustercar.engine.scan import scan
from clustercar.engine.source import values_at
from clustercar.errors import MappingError
from clustercar.jobs.ledger.ragged import Ragged
from clustercar.jobs.ledger.rows import SEPARATOR, Rows, joined, stable_hash
from clustercar.jobs.ledger.stamps import extras_stamp, product_number
from clustercar.jobs.names import ID_FIELD
from clustercar.jobs.reading.analysis import Analysis
from clustercar.jobs.reading.fields import Paths, SourcePaths
from clustercar.jobs.site import Site, overlapped
from clustercar.jobs.writing.preflight import check_version
from clustercar.offers.collection import BREAK, identifier_key, merchant_key

# Past these an offer is a description, not a title, and the rest does not help to match it.
MAX_VALUES, MAX_CHARACTERS = 32, 1_000
_merchant_key = lru_cache(maxsize=65_536)(merchant_key)


class IndexJoinedError(MappingError):
    """An alias gained an index after the run had checked its indices."""


@dataclass(frozen=True)
class Reader:
    source: str
    paths: dict[str, SourcePaths]
    analysis: Analysis | None
    """None leaves the terms out."""
    versions_in: frozenset[str] = frozenset()
    """The indices in which an external version is refused."""
    identifier_is_truth: bool = False
    """A truth value is kept as it is, where an identifier may be a placeholder."""

    @property
    def wanted(self) -> list[str]:
        # A filter on a dotted path also matches a key that holds those dots.
        return sorted(
            {"clustercar", *chain.from_iterable(each.all for each in self.paths.values())}
        )

    def read(self, site: Site, query: Json, expected: int = 0) -> Rows:
        """Every offer that matches, by as many workers as the site gives `expected` offers."""
        count = site.shares(expected)
        slices = [{"slice": {"id": n, "max": count}} for n in range(count)] if count > 1 else [{}]
        return joined(site.spread(self._read_slice, [{"query": query, **each} for each in slices]))

    def _read_slice(self, site: Site, search: Json) -> Rows:
        body = search | {
            "_source": self.wanted,
            # The id as it is indexed: one that is only in _source cannot be collapsed on.
            "docvalue_fields": [ID_FIELD],
            "seq_no_primary_term": True,
            "version": True,
        }

        def parts() -> Iterator[Rows]:
            yield self.rows(site.engine, [])
            pages = scan(site.engine, self.source, body)
            for part in overlapped(lambda hits: self.rows(site.engine, hits), pages):
                site.advance("Reading", len(part))
                yield part

        return retrying(lambda: joined(parts()), site.engine.attempts)

    def rows(self, engine: Engine, hits: list[Json]) -> Rows:
        for hit in hits:
            if hit["_index"] in self.versions_in:
                check_version(hit)
        indices = {name: number for number, name in enumerate({hit["_index"] for hit in hits})}
        if strangers := indices.keys() - self.paths.keys():
            raise IndexJoinedError(
                f"Index {min(strangers)!r} joined {self.source!r} just now. Run again."
            )
        sources = [hit.get("_source", {}) for hit in hits]
        offers = [
            Offer.of(source, self.paths[hit["_index"]])
            for hit, source in zip(hits, sources, strict=True)
        ]
        ids, routings = [hit["_id"] for hit in hits], [hit.get("_routing", "") for hit in hits]
        vocabulary, terms = self._terms(engine, offers)
        to_key = stable_hash if self.identifier_is_truth else identifier_key
        return Rows(
            list(indices),
            vocabulary,
            index=np.array([indices[hit["_index"]] for hit in hits], np.int32),
            id=Ragged.from_texts(ids),
            routing=Ragged.from_texts(routings),
            seq_no=_keys([hit["_seq_no"] for hit in hits]),
            primary_term=np.array([hit["_primary_term"] for hit in hits], np.int32),
            id_hash=_keys(list(map(stable_hash, ids))),
            key=_keys(list(map(stable_hash, [hit["_index"] for hit in hits], routings, ids))),
            text=Ragged.from_texts([SEPARATOR.join(offer.texts) for offer in offers]),
            terms=terms,
            merchant=_keys([_merchant_key(o.merchant) if o.merchant else 0 for o in offers]),
            identifier=_keys([_first_key(to_key, offer.identifiers) for offer in offers]),
            fingerprint=_keys([offer.fingerprint for offer in offers]),
            price=np.array([offer.price for offer in offers], np.float64),
            written_product=_keys([_indexed_product(hit) for hit in hits]),
            written_extras=_keys([extras_stamp(source.get("clustercar")) for source in sources]),
        )

    def _terms(self, engine: Engine, offers: list["Offer"]) -> tuple[list[str], Ragged]:
        if self.analysis is None or not offers:
            return [], Ragged.from_lengths(np.empty(0, np.int32), [0] * len(offers))
        texts = [text for offer in offers for text in offer.texts]
        vocabulary, stream = self.analysis.terms(engine, texts)
        # The BREAK after an offer's last text marks where its row ends, and is then dropped.
        ends = np.flatnonzero(stream == BREAK)[
            np.cumsum([len(offer.texts) for offer in offers]) - 1
        ]
        lengths = np.diff(ends, prepend=-1) - 1
        return vocabulary, Ragged.from_lengths(np.delete(stream, ends), lengths)


@dataclass(slots=True)
class Offer:
    """What one document says, in the roles of the recipe."""

    texts: list[str]
    merchant: str
    identifiers: list[str]
    partitions: list[str]
    price: float

    @classmethod
    def of(cls, source: Json, paths: SourcePaths) -> "Offer":
        merchants = _strings(source, paths.merchant)
        return cls(
            _strings(source, paths.texts) or [""],
            merchants[0] if merchants else "",
            _strings(source, paths.identifier),
            _strings(source, paths.partition),
            _price(_strings(source, paths.price)),
        )

    @property
    def fingerprint(self) -> int:
        return stable_hash(*self.texts, "", self.merchant, *self.identifiers, "", *self.partitions)


def _strings(source: Json, paths: Paths) -> list[str]:
    if not paths:
        return []
    values = [_plain(value) for path in paths for value in values_at(source, path)]
    return [value for value in values if value][:MAX_VALUES]


def _plain(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)  # An exported table writes the GTIN 4006381333931 as 4006381333931.0.
    text = str(value)[:MAX_CHARACTERS].replace(SEPARATOR, " ").strip()
    return text if text.isascii() else text.encode(errors="replace").decode()


def _price(values: list[str]) -> float:
    try:
        price = float(values[0]) if values else math.nan
    except ValueError:
        return math.nan
    return price if math.isfinite(price) else math.nan


def _first_key(to_key: Any, values: list[str]) -> int:
    return next(filter(None, map(to_key, values)), 0) if values else 0


def _indexed_product(hit: Json) -> int:
    return product_number(hit["fields"][ID_FIELD][0]) if ID_FIELD in hit.get("fields", ()) else 0


def _keys(numbers: list[int]) -> Any:
    return np.array(numbers, np.int64)
