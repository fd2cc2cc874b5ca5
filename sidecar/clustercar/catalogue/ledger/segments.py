"""A ledger as it is stored and cached: one large segment, and small ones with what has changed."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from clustercar.catalogue.ledger.learnt import Learnt
from clustercar.catalogue.ledger.ledger import BLANKS, MASTER, Ledger, Rest
from clustercar.catalogue.ledger.rows import FOLLOWS_THE_DOCUMENT
from clustercar.jobs.changes.finding import Known
from clustercar.jobs.changes.keys import Keys, find
from clustercar.jobs.changes.ragged import Places
from clustercar.offers.collection import Offers
from clustercar.offers.link.neighbourhood import Indexed, OfferIndex, nearest_products
from clustercar.offers.lookups import Lookup

NO_KEYS = np.empty(0, np.int64)


@dataclass(frozen=True, eq=False)
class Segment:
    """It never changes, so threads may share it."""

    ledger: Ledger
    learnt: Learnt | None
    """None leaves that of an earlier segment in force."""
    replaced: Keys = field(default_factory=NO_KEYS.copy)
    """The keys of the rows in earlier segments that no longer count."""
    relisted: Keys = field(default_factory=NO_KEYS.copy)
    """The same for the identities of departures."""

    @classmethod
    def between(cls, before: Ledger, after: Ledger) -> "Segment":
        """What makes one part of a ledger into the other."""
        rows, earlier = after.needed, np.arange(len(before.rows))
        was = find(before.rows.key, after.rows.key[rows], earlier)
        is_same = was >= 0
        is_same[is_same] = _are_equal(before, was[is_same], after, rows[is_same])
        left, arrived = ({*map(tuple, each.departures.tolist())} for each in (before, after))
        relisted = np.array([entry[0] for entry in left ^ arrived], np.int64)
        departed = after.departures[np.isin(after.departures[:, 0], relisted)].ravel()
        return cls(
            replace(after.take(rows[~is_same]), departed=departed, statistics=None, rest=None),
            None if after.learnt is before.learnt else after.learnt,
            before.rows.key[np.setdiff1d(earlier, was[is_same])],
            relisted,
        )

    def __len__(self) -> int:
        return len(self.ledger.rows) + len(self.replaced) + 1

    @cached_property
    def by_key(self) -> Lookup:
        return Lookup.of(self.ledger.rows.key)

    @cached_property
    def by_id(self) -> Lookup:
        return Lookup.of(self.ledger.rows.id_hash)

    @cached_property
    def by_product(self) -> Lookup:
        return Lookup.of(self.ledger.product)

    @cached_property
    def index(self) -> OfferIndex:
        return OfferIndex.of(self.ledger.rows.every_offer)

    @cached_property
    def differing(self) -> Places:
        return np.flatnonzero(self.ledger.differing())


class SegmentedLedger:
    """What it gives out is the caller's own, to change."""

    def __init__(self, segments: Sequence[Segment]) -> None:
        self.segments, self.statistics = segments, segments[0].ledger.statistics
        self._counts: list[NDArray[np.bool_]] = []
        """For each segment, whether each row still counts."""
        for number, segment in enumerate(segments):
            counts = segment.ledger.live | (segment.ledger.master != 0)
            if later := [each.replaced for each in segments[number + 1 :]]:
                counts[segment.by_key.rows_with(np.concatenate(later))] = False
            self._counts.append(counts)

    @cached_property
    def known(self) -> Known:
        living = (np.flatnonzero(counts & each.ledger.live) for each, counts in self._each())
        return Known(
            [(each.ledger.rows, rows) for each, rows in zip(self.segments, living, strict=True)]
        )

    @cached_property
    def departures(self) -> Keys:
        table = self.segments[0].ledger.departures
        for each in self.segments[1:]:
            if len(each.relisted):
                table = np.vstack(
                    [table[~np.isin(table[:, 0], each.relisted)], each.ledger.departures]
                )
        return table

    @property
    def indices_in_use(self) -> set[str]:
        return set(+self._offers_by_index)

    @cached_property
    def _offers_by_index(self) -> Counter[str]:
        return _by_index(self.known)

    @property
    def learnt(self) -> Learnt | None:
        return next(filter(None, (each.learnt for each in reversed(self.segments))), None)

    @property
    def unfinished(self) -> Keys:
        """The products whose offers or summary the last run could not bring up to date."""
        found = (
            each.ledger.product[each.differing[counts[each.differing]]]
            for each, counts in self._each()
        )
        return np.concatenate([*found, self.segments[-1].ledger.unsummarised])

    def whole(self) -> Ledger:
        first, *later = (
            replace(each.ledger, live=each.ledger.live & counts, master=each.ledger.master * counts)
            for each, counts in self._each()
        )
        parts = [first, *(each.take(each.needed) for each in later)]
        return self._completed(Ledger.joined(parts) if later else first.copy(), self.departures)

    def as_segment(self) -> Segment:
        """These in one, where they are not the first."""
        ledger = self._completed(
            self._taken(lambda each: np.arange(len(each.ledger.rows))), self.departures
        )
        replaced = np.unique(np.concatenate([each.replaced for each in self.segments]))
        relisted = np.unique(np.concatenate([each.relisted for each in self.segments]))
        return Segment(ledger, self.learnt, replaced, relisted)

    def with_keys(self, keys: Keys) -> Ledger:
        """Single rows, to look at."""
        return self._taken(lambda each: each.by_key.rows_with(keys))

    def with_ids(self, id_hashes: Keys) -> Ledger:
        return self._taken(lambda each: each.by_id.rows_with(id_hashes))

    def keys_with_id(self, id_hash: int) -> list[int]:
        """Of living offers."""
        keys: list[int] = []
        for each, counts in self._each():
            rows = each.by_id.rows_with(np.array([id_hash]))
            keys += each.ledger.rows.key[rows[counts[rows] & each.ledger.live[rows]]].tolist()
        return keys

    def size_of(self, products: Keys) -> int:
        return sum(len(each.by_product.rows_with(products)) for each in self.segments)

    def holds(self, products: Keys) -> NDArray[np.bool_]:
        return np.isin(
            products, self._taken(lambda each: each.by_product.rows_with(products)).product
        )

    def nearest(self, offers: Offers) -> Keys:
        if not len(offers):
            return NO_KEYS
        return nearest_products(offers, self._indexed)

    def products(self, products: Keys) -> Ledger:
        """A part to judge offers by, which is not to be stored."""
        ledger = self._taken(lambda each: each.by_product.rows_with(products))
        return replace(self._completed(ledger, NO_KEYS), rest=Rest(set(), self.holds))

    def part(self, products: Keys, identities: Keys) -> Ledger:
        """With the departures of these products and of these offers."""
        ledger, table = self.products(products), self.departures
        identities = np.append(identities, table[np.isin(table[:, 1], products), 0])
        ledger.departed = table[np.isin(table[:, 0], identities)].ravel()
        others = self._offers_by_index - _by_index(ledger.known)
        return replace(ledger, rest=Rest(set(others), self.holds))

    @cached_property
    def _indexed(self) -> list[Indexed]:
        return [
            Indexed(each.index, each.ledger.product, counts & (each.ledger.master <= MASTER))
            for each, counts in self._each()
        ]

    def _each(self) -> list[tuple[Segment, NDArray[np.bool_]]]:
        return list(zip(self.segments, self._counts, strict=True))

    def _taken(self, choose: Callable[[Segment], Places]) -> Ledger:
        chosen = [(each, (rows := choose(each))[counts[rows]]) for each, counts in self._each()]
        parts = [
            each.ledger.take(rows) for each, rows in [c for c in chosen if len(c[1])] or chosen[:1]
        ]
        return Ledger.joined(parts) if len(parts) > 1 else parts[0]

    def _completed(self, ledger: Ledger, departures: Keys) -> Ledger:
        return replace(
            ledger,
            unsummarised=self.segments[-1].ledger.unsummarised,
            departed=departures.flatten(),
            learnt=self.learnt or Learnt(),
            statistics=self.statistics,
        )


def _by_index(known: Known) -> Counter[str]:
    counts = Counter[str]()
    for rows, places in known.parts:
        counts.update(
            dict(zip(rows.indices, np.bincount(rows.index[places]).tolist(), strict=False))
        )
    return counts


def _are_equal(one: Ledger, rows: Places, other: Ledger, other_rows: Places) -> NDArray[np.bool_]:
    def columns(ledger: Ledger, places: Places) -> list[NDArray[np.generic]]:
        named = {"label": ledger.labels, "skip_reason": ledger.reasons}
        return [
            *(
                getattr(ledger.rows, name)[places]
                for name in (*FOLLOWS_THE_DOCUMENT, "fingerprint")
            ),
            *(getattr(ledger, name)[places] for name in BLANKS if name not in named),
            *(
                np.array([*texts, None])[getattr(ledger, name)[places]]
                for name, texts in named.items()
            ),
        ]

    both = zip(columns(one, rows), columns(other, other_rows), strict=True)
    are_equal = [(a == b) | ((a != a) & (b != b)) for a, b in both]  # NaN is no price.
    return np.asarray(np.all(are_equal, axis=0))
