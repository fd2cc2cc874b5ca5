"""People's verdicts on pairs of offers, stored in the batches in which they came."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property

import msgspec
import numpy as np
from numpy.typing import NDArray

from clustercar.catalogue.state.corrections import Correction, load_corrections
from clustercar.jobs.changes.keys import Keys, stable_hash
from clustercar.jobs.state.store import Store

REVIEW = "review"


class Judged(msgspec.Struct, array_like=True, frozen=True):
    """An offer as it was when it was judged."""

    index: str
    id: str
    routing: str
    fingerprint: int
    title_hash: int
    product: int


class Standing(msgspec.Struct, array_like=True, frozen=True):
    """Where an offer stood before a verdict."""

    id_hash: int
    fingerprint: int
    product: int
    score: int


class Verdict(msgspec.Struct, array_like=True, frozen=True):
    offer: Judged
    other: Judged
    same: bool
    partition: str
    undone_at: int | None = None
    before: tuple[Standing, ...] = ()
    """The offers of the products that it changed, for its undo. Empty where those were many."""

    @property
    def agreed(self) -> bool:
        """With the products as they were."""
        return self.same == (self.offer.product == self.other.product)

    @property
    def keys(self) -> frozenset[int]:
        return frozenset(stable_hash(x.index, x.routing, x.id) for x in (self.offer, self.other))

    @property
    def has_joined(self) -> bool:
        return self.same and self.offer.product != self.other.product


class Mark(msgspec.Struct, frozen=True):
    """That a person has found a product right, with the offers that it then had."""

    product: str
    offers: int
    digest: str
    """Of those offers' ids and titles."""
    undone: bool = False


class Review(msgspec.Struct, frozen=True, dict=True, omit_defaults=True):
    id: str
    created: str
    sequence: int
    """Its place among the corrections, the other reviews, and their undos."""
    verdicts: list[Verdict]
    mark: Mark | None = None
    """Set where the verdicts stand for a whole product that was marked as right."""

    @classmethod
    def new(
        cls, id_: str, sequence: int, verdicts: list[Verdict], mark: Mark | None = None
    ) -> "Review":
        return cls(id_, datetime.now(UTC).isoformat(timespec="seconds"), sequence, verdicts, mark)

    @property
    def kind(self) -> str:
        return "mark" if self.mark else "review"

    def id_of(self, number: int) -> str:
        return f"{self.id}-{number + 1}"

    def bearing_on(self, id_hashes: Keys) -> list[Verdict]:
        """Those on two offers with these sorted ids, and undone joins, which outlast offers."""
        if self.mark and self.mark.undone:
            return []  # A mark has moved no offer, so its undo moves none.
        first, after = (np.searchsorted(id_hashes, self._id_hashes, at) for at in ("left", "right"))
        bears = (after > first).all(axis=1) | self._is_undone_join
        return [self.verdicts[number] for number in np.flatnonzero(bears).tolist()]

    @cached_property
    def _id_hashes(self) -> Keys:
        hashes = [stable_hash(one.id) for each in self.verdicts for one in (each.offer, each.other)]
        return np.array(hashes, np.int64).reshape(-1, 2)

    @cached_property
    def _is_undone_join(self) -> NDArray[np.bool_]:
        return np.array([each.undone_at is not None and each.has_joined for each in self.verdicts])

    def save(self, store: Store) -> None:
        store.put(REVIEW, self.id, msgspec.to_builtins(self))


class Decisions(msgspec.Struct, frozen=True, dict=True):
    """All that people have decided about a catalogue, oldest first."""

    corrections: list[Correction]
    reviews: list[Review]

    @classmethod
    def load(cls, store: Store) -> "Decisions":
        reviews = msgspec.convert(list(store.all(REVIEW).values()), list[Review])
        return cls(load_corrections(store), sorted(reviews, key=lambda each: each.sequence))

    @cached_property
    def last_verdicts(self) -> dict[str, int]:
        """By partition, where in the sequence a verdict was last given or undone."""
        last: dict[str, int] = {}
        for review in self.reviews:
            for each in review.verdicts:
                at = each.undone_at or review.sequence
                last[each.partition] = max(at, last.get(each.partition, 0))
        return last

    def steps_of(self, id_: str) -> list[Correction]:
        return [each for each in self.corrections if each.batch == id_]

    def review(self, id_: str) -> Review | None:
        return next((each for each in self.reviews if each.id == id_), None)

    @property
    def judged(self) -> list[Verdict]:
        """The verdicts in force that were given on a pair, and not by marking a product."""
        given = (each for review in self.reviews if not review.mark for each in review.verdicts)
        return [each for each in given if each.undone_at is None]

    @property
    def next_sequence(self) -> int:
        corrected = (each.undone_at or each.sequence for each in self.corrections)
        return 1 + max([0, *corrected, *self.last_verdicts.values()])

    def following(self, sequence: int) -> Iterator[Correction | Review]:
        """Those in force, as if they had been made after this place in another sequence."""
        for correction in self.corrections:
            if correction.undone_at is None:
                yield replace(correction, sequence=sequence + correction.sequence)
        for review in self.reviews:
            if verdicts := [each for each in review.verdicts if each.undone_at is None]:
                yield msgspec.structs.replace(
                    review, sequence=sequence + review.sequence, verdicts=verdicts
                )


def marks_in_force(store: Store) -> dict[str, Mark]:
    """By the id of their review. The verdicts, which may be many, are not read."""
    bodies = store.all(REVIEW, ["mark"])
    marks = {id_: msgspec.convert(x["mark"], Mark) for id_, x in bodies.items() if "mark" in x}
    return {id_: mark for id_, mark in marks.items() if not mark.undone}
