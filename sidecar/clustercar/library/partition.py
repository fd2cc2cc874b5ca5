"""The offers that the library has clustered together, and what they have taught it."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from clustercar.errors import InputError
from clustercar.offers.clustering import Models, extend, full_run, retaught
from clustercar.offers.collection import Offers, key_of
from clustercar.offers.link.neighbourhood import Indexed, OfferIndex
from clustercar.offers.lookups import Lookup
from clustercar.offers.matcher import NOTHING, Clustering
from clustercar.offers.settings import Settings
from clustercar.offers.verdicts import NO_VERDICTS, Verdicts


@dataclass(frozen=True)
class Partition:
    offers: Offers
    titles: list[str]
    labels: NDArray[np.int64]
    """A key for each offer's given label, or 0."""
    verdicts: Verdicts = NO_VERDICTS
    clustering: Clustering = NOTHING
    models: Models = field(default_factory=Models)

    @classmethod
    def of(
        cls, offers: Offers, titles: list[str], labels: list[str], verdicts: Verdicts
    ) -> "Partition":
        keys = {label: key_of(label) for label in set(labels)}
        return cls(offers, titles, np.array([keys[each] for each in labels], np.int64), verdicts)

    def followed_by(self, new: "Partition") -> "Partition":
        later = Verdicts(new.verdicts.pairs + len(self.titles), new.verdicts.same)
        return replace(
            self,
            offers=self.offers.followed_by(new.offers),
            titles=self.titles + new.titles,
            labels=np.append(self.labels, new.labels),
            verdicts=self.verdicts.followed_by(later),
            clustering=self.clustering.followed_by(new.clustering),
        )

    def __len__(self) -> int:
        return len(self.titles)

    @cached_property
    def indexed(self) -> Indexed:
        product = self.clustering.cluster.astype(np.int64) + 1
        return Indexed(OfferIndex.of(self.identified), product, np.ones(len(self), np.bool_))

    @cached_property
    def by_cluster(self) -> Lookup:
        return Lookup.of(self.clustering.cluster)

    def placed(self, settings: Settings) -> "Partition":
        """The first offers get a full run, and later ones leave the earlier where they are."""
        offers, earlier = self.identified, len(self.clustering.cluster)
        lessons = self.verdicts[self.verdicts.in_force()]
        binding = self._label_chains().followed_by(lessons)
        binding = binding[binding.in_force()] if len(lessons) else binding
        if not earlier:
            run = full_run(offers, settings, binding, lessons)
            return replace(self, clustering=run.clustering, models=run.models)
        known, models = self.clustering.with_room_for(len(offers) - earlier), self.models
        if (lessons.pairs >= earlier).any():
            models = retaught(offers, settings, known, models, lessons)
        labelled = self.labels != 0
        found = extend(
            offers, settings, known, models.in_use, binding, decided=labelled
        ).renumbered()
        if (found.cluster[:earlier] != self.clustering.cluster).any():
            raise InputError(
                "These labels and pairs join two earlier products, which `partial_fit` never "
                "does. Call `fit` with all the offers."
            )
        return replace(self, clustering=found, models=models)

    @cached_property
    def identified(self) -> Offers:
        """A label takes an identifier of its offers where it can, and so draws others with it."""
        identifiers, keys, taken = self.offers.identifiers.copy(), dict[int, int](), {0}
        rows = np.flatnonzero(self.labels)
        for label, own in zip(self.labels[rows].tolist(), identifiers[rows].tolist(), strict=True):
            if label not in keys and own not in taken:
                keys[label] = own
                taken.add(own)
        identifiers[rows] = [keys.get(label, label) for label in self.labels[rows].tolist()]
        return replace(self.offers, identifiers=identifiers)

    def _label_chains(self) -> Verdicts:
        """Labels bind even where an identifier would be distrusted."""
        rows = np.flatnonzero(self.labels)
        _, first, numbers = np.unique(self.labels[rows], return_index=True, return_inverse=True)
        pairs = np.column_stack([rows[first][numbers], rows]).astype(np.int32)
        return Verdicts(pairs, np.ones(len(rows), np.bool_))[pairs[:, 0] != pairs[:, 1]]
