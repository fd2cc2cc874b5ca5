"""What every similarity offers, once it has read a collection."""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from clustercar.offers.verdicts import NO_VERDICTS, Verdicts

UNPLACED = -1


@dataclass(frozen=True)
class Clustering:
    """Each offer's cluster, how well it fits there (1 when alone), and whether it represents it."""

    cluster: NDArray[np.int32]
    score: NDArray[np.float32]
    representative: NDArray[np.bool_]

    def with_room_for(self, count: int) -> "Clustering":
        """The same, followed by offers that are not placed yet."""
        return Clustering(
            np.concatenate([self.cluster, np.full(count, UNPLACED)], dtype=np.int32),
            np.concatenate([self.score, np.zeros(count)], dtype=np.float32),
            np.concatenate([self.representative, np.zeros(count, np.bool_)]),
        )

    def take(self, rows: NDArray[np.intp] | slice) -> "Clustering":
        return Clustering(self.cluster[rows], self.score[rows], self.representative[rows])

    def followed_by(self, later: "Clustering") -> "Clustering":
        return Clustering(*map(np.append, vars(self).values(), vars(later).values()))

    def without(self, rows: NDArray[np.intp]) -> "Clustering":
        """The same, with these offers to be placed again."""
        cluster = self.cluster.copy()
        cluster[rows] = UNPLACED
        return Clustering(cluster, self.score, self.representative)

    def renumbered(self) -> "Clustering":
        """With clusters from 0, as their first offers come."""
        _, first, numbers = np.unique(self.cluster, return_index=True, return_inverse=True)
        cluster = np.argsort(np.argsort(first))[numbers].astype(np.int32)
        return Clustering(cluster, self.score, self.representative)

    def stand_ins(self) -> NDArray[np.bool_]:
        """The representatives, and every offer of a cluster that has lost all of its own."""
        placed = self.cluster >= 0
        represented = np.zeros(int(self.cluster.max(initial=0)) + 1, np.bool_)
        represented[self.cluster[placed & self.representative]] = True
        return np.asarray(placed & (self.representative | ~represented[self.cluster]))


NOTHING = Clustering(np.zeros(0, np.int32), np.zeros(0, np.float32), np.zeros(0, np.bool_))


@dataclass(frozen=True)
class Term:
    """A term of the offer, of the other offer, or of both, perhaps in two spellings."""

    term: str | None
    other_term: str | None
    kind: str
    weight: float


@dataclass(frozen=True)
class Contribution:
    """How far one kind of evidence moved the probability."""

    name: str
    log_odds: float
    change: float
    """In probability, after the contributions that are listed before it."""


@dataclass(frozen=True)
class AppliedRule:
    name: str
    effect: str
    parts_them: bool = False


@dataclass(frozen=True)
class Evidence:
    score: float
    shared: list[Term]
    conflicting: list[Term]
    unshared: list[Term]
    prior: float | None = None
    """The probability before the contributions, where the score is one."""
    contributions: list[Contribution] = field(default_factory=list)
    rules: list[AppliedRule] = field(default_factory=list)


class Matcher(Protocol):
    """Read-only once built, so threads may share one."""

    identifier: NDArray[np.int32]
    """Each offer's identifier as a small number; 0 for none or a placeholder."""

    def place(
        self, known: Clustering, epsilon: float, eta: float, verdicts: Verdicts = NO_VERDICTS
    ) -> Clustering:
        """Give each unplaced offer a cluster, and leave the others as they are."""

    def compare(self, row: int, others: list[int], known: Clustering) -> tuple[int, Evidence]:
        """The least likely of the others, and why."""

    def rivals(self, rows: NDArray[np.intp], known: Clustering) -> list[dict[int, float]]:
        """The clusters near each offer, with the scores that epsilon would be held against."""
