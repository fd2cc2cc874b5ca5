"""What a sample shows of terms and vectors, fixed so that every document is measured alike."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from clustercar.errors import InputError
from clustercar.text.tokens import Floats, Mask
from clustercar.topics.collection.bags import Bags, Keys, Sparse, largest_of_each_row, unit_rows

_AXES, _MOST_GRAPH_TERMS = 96, 40


class Points(NamedTuple):
    """Documents, or sums of them."""

    words: Sparse
    meanings: Floats

    @property
    def have_meanings(self) -> Mask:
        return np.asarray(self.meanings.any(axis=1))

    def take(self, rows: NDArray[np.intp]) -> "Points":
        return Points(self.words[rows], self.meanings[rows])

    def sums(self, group: NDArray[np.intp]) -> "Points":
        """A row for each group. Those in -1 are left out."""
        members = membership(group)
        return Points(members @ self.words, members @ self.meanings)

    def directions(self) -> "Points":
        return Points(unit_rows(self.words), unit_rows(self.meanings))


@dataclass(frozen=True)
class Space:
    terms: Keys
    """Ascending, of those that several documents have."""
    rarity: Floats
    documents: int
    centre: Floats
    axes: Floats
    """Along which the vectors vary most. The rest is noise that costs time."""

    @classmethod
    def of(cls, sample: Bags) -> "Space":
        given = sample.vectors[sample.vectors.any(axis=1)]
        centre = given.sum(axis=0) / max(len(given), 1)
        given -= centre
        axes = np.linalg.eigh(given.T @ given)[1][:, -_AXES:] if given.size else given[:0].T
        nothing = cls(np.zeros(0, np.int64), np.zeros(0, np.float32), 0, centre, axes.copy())
        return replace(nothing.with_terms_of(sample), documents=len(sample))

    def with_terms_of(self, later: Bags) -> "Space":
        """Known terms keep their rarity."""
        holders = np.bincount(later.counts.indices, minlength=len(later.terms))
        new = (holders > 1) & ~np.isin(later.terms, self.terms)
        terms = np.append(self.terms, later.terms[new])
        rarity = np.log((self.documents + len(later) + 1) / holders[new]).astype(np.float32)
        order = np.argsort(terms)
        return replace(self, terms=terms[order], rarity=np.append(self.rarity, rarity)[order])

    def points(self, bags: Bags) -> Points:
        """By TF-IDF. Unknown terms lengthen a document, so one on a new subject fits nothing."""
        damped = _damped(bags)
        known = damped.over(self.terms)
        words = known @ sparse.diags_array(self.rarity)
        unknown = (damped.counts**2).sum(axis=1) - (known**2).sum(axis=1)
        squares = (words**2).sum(axis=1) + unknown.clip(0) * np.log(self.documents + 1) ** 2
        lengths = np.sqrt(squares).clip(1e-12).astype(np.float32)
        return Points(sparse.diags_array(1 / lengths) @ words, self._meanings(bags))

    def for_the_graph(self, points: Points, rarity_power: float) -> Points:
        """Each document's most telling terms, with less weight on their rarity."""
        lacking = 1 - np.exp(-self.rarity)  # the share of the documents without the term
        factors = sparse.diags_array(self.rarity ** (rarity_power - 1) * lacking)
        words = largest_of_each_row(points.words, _MOST_GRAPH_TERMS) @ factors
        return Points(unit_rows(words).sorted_indices(), points.meanings)

    def _meanings(self, bags: Bags) -> Floats:
        vectors, (width, count) = bags.vectors, self.axes.shape
        if not vectors.size or not count:
            return np.zeros((len(bags), count), np.float32)
        if vectors.shape[1] != width:
            raise InputError(
                f"The topics were found on vectors of {width} numbers, and these have "
                f"{vectors.shape[1]}. Find the topics again."
            )
        is_given = vectors.any(axis=1, keepdims=True)
        return np.asarray(unit_rows((vectors - self.centre) @ self.axes * is_given))


def membership(group: NDArray[np.intp]) -> Sparse:
    """A row for each group, with a 1 for each of its members."""
    rows = np.flatnonzero(group >= 0)
    shape = int(group.max(initial=-1)) + 1, len(group)
    return sparse.csr_array((np.ones(len(rows), np.float32), (group[rows], rows)), shape)


def _damped(bags: Bags) -> Bags:
    counts = bags.counts.copy()
    counts.data = 1 + np.log(counts.data)
    return replace(bags, counts=counts)
