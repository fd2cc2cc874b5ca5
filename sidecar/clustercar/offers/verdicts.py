"""People's verdicts on pairs of offers."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Verdicts:
    """Oldest first."""

    pairs: NDArray[np.int32] = field(default_factory=lambda: np.zeros((0, 2), np.int32))
    same: NDArray[np.bool_] = field(default_factory=lambda: np.zeros(0, np.bool_))

    def __len__(self) -> int:
        return len(self.same)

    def __getitem__(self, chosen: NDArray[np.bool_]) -> "Verdicts":
        return Verdicts(self.pairs[chosen], self.same[chosen])

    def followed_by(self, later: "Verdicts") -> "Verdicts":
        return Verdicts(np.vstack([self.pairs, later.pairs]), np.append(self.same, later.same))

    def among(self, rows: NDArray[np.intp]) -> "Verdicts":
        """Those on two of these offers, numbered by their places in `rows`."""
        places = np.full(max(rows.max(initial=0), self.pairs.max(initial=0)) + 1, -1, np.int32)
        places[rows] = np.arange(len(rows))
        pairs = places[self.pairs]
        return Verdicts(pairs, self.same)[np.asarray((pairs >= 0).all(axis=1))]

    def in_force(self) -> NDArray[np.bool_]:
        """Which hold. Where some contradict each other, also by way of others, the later win."""
        parents: dict[int, int] = {}
        apart: dict[int, set[int]] = {}

        def root(offer: int) -> int:
            while (parent := parents.get(offer, offer)) != offer:
                parents[offer] = parents.get(parent, parent)
                offer = parents[offer]
            return offer

        holds = np.zeros(len(self), np.bool_)
        for number, (pair, same) in reversed(
            list(enumerate(zip(self.pairs.tolist(), self.same, strict=True)))
        ):
            small, large = sorted(map(root, pair), key=lambda each: len(apart.get(each, ())))
            holds[number] = large not in apart.get(small, ()) if same else small != large
            if holds[number] and not same:
                apart.setdefault(small, set()).add(large)
                apart.setdefault(large, set()).add(small)
            elif holds[number] and small != large:
                parents[small] = large
                for other in apart.pop(small, ()):
                    apart[other].remove(small)
                    apart[other].add(large)
                    apart.setdefault(large, set()).add(other)
        return holds

    def tied(self, count: int) -> NDArray[np.intp]:
        """For each of `count` offers, the first of those that verdicts make one with it."""
        return components(count, *self.pairs[self.same].T)

    def broken_by(self, cluster: NDArray[np.generic]) -> NDArray[np.bool_]:
        return np.asarray((cluster[self.pairs[:, 0]] == cluster[self.pairs[:, 1]]) != self.same)


NO_VERDICTS = Verdicts()


def components(count: int, a: NDArray[np.integer], b: NDArray[np.integer]) -> NDArray[np.intp]:
    """For each of `count` nodes, the first one that the edges from `a` to `b` connect it with."""
    first = np.arange(count)
    while (first[a] != first[b]).any():
        lower = np.minimum(first[a], first[b])
        np.minimum.at(first, np.concatenate([first[a], first[b]]), np.tile(lower, 2))
        while (first[first] != first).any():
            first = first[first]
    return first
