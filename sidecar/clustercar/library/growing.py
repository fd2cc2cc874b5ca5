"""A partition that takes a few more offers in time that does not follow its size."""

from dataclasses import dataclass, field, replace
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from clustercar.library.partition import Partition
from clustercar.offers.clustering import extend, statistics_to_fix
from clustercar.offers.collection import Offers
from clustercar.offers.link.neighbourhood import nearest_products
from clustercar.offers.lookups import parts_to_keep
from clustercar.offers.matcher import Clustering
from clustercar.offers.score.fixed_statistics import STALE_SHARE, Statistics
from clustercar.offers.settings import Settings


@dataclass(frozen=True)
class GrowingPartition:
    parts: tuple[Partition, ...] = ()
    """The first has the verdicts and models. Clusters are numbered through all of them."""
    products: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))
    """The number that callers see, for each cluster."""
    counted: int = 0
    """The statistics are those of this many first offers."""
    _statistics: dict[Settings, Statistics | None] = field(default_factory=dict)

    @property
    def whole(self) -> Partition:
        first, *later = self.parts
        return first.followed_by(reduce(Partition.followed_by, later)) if later else first

    def with_offers(
        self, new: Partition, settings: Settings
    ) -> "tuple[GrowingPartition, Clustering]":
        """And where those went. New clusters have no entry in `products` yet."""
        uncounted = sum(map(len, self.parts)) + len(new) - self.counted
        teaches = new.labels.any() or len(new.verdicts)
        if (
            teaches
            or uncounted > STALE_SHARE * self.counted
            or not (fixed := self._fixed(settings))
        ):
            whole = (self.whole.followed_by(new) if self.parts else new).placed(settings)
            found = whole.clustering.take(slice(-len(new), None))
            return GrowingPartition((whole,), self.products, len(whole)), found
        found = self._among_neighbours(new.offers, settings, fixed)
        kept = parts_to_keep(list(map(len, self.parts)), len(new))
        last = reduce(Partition.followed_by, [*self.parts[kept:], replace(new, clustering=found)])
        return replace(self, parts=(*self.parts[:kept], last)), found

    def _fixed(self, settings: Settings) -> Statistics | None:
        """Counted on first use, since most callers only fit."""
        if settings not in self._statistics:
            first, rows = self.parts[0], np.arange(self.counted)
            offers, known = first.identified.take(rows), first.clustering.take(rows)
            self._statistics[settings] = statistics_to_fix(offers, settings, known)
        return self._statistics[settings]

    def _among_neighbours(self, new: Offers, settings: Settings, fixed: Statistics) -> Clustering:
        near = nearest_products(new, [part.indexed for part in self.parts]) - 1
        chosen = [(part, part.by_cluster.rows_with(near)) for part in self.parts]
        offers = reduce(
            Offers.followed_by, [*(part.identified.take(rows) for part, rows in chosen), new]
        )
        known = reduce(
            Clustering.followed_by, (part.clustering.take(rows) for part, rows in chosen)
        )
        known = replace(
            known, cluster=near.searchsorted(known.cluster).astype(np.int32)
        ).with_room_for(len(new))
        found = extend(offers, settings, known, self.parts[0].models.in_use, fixed=fixed)
        found = found.take(slice(-len(new), None))
        numbers = np.append(near, len(self.products) + np.arange(len(new)))
        return replace(found, cluster=numbers[found.cluster].astype(np.int32))
