"""ArteCM's pass for documents: each joins the topic that it fits best, if it fits well enough.

A document's mean cosine with a topic's representatives is its product with their sum. So a topic
is that one vector, however many documents it has.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from clustercar.text.tokens import Floats, Indices
from clustercar.topics.collection.bags import largest_of_each_row, moved_columns
from clustercar.topics.collection.communities import MEANING_SHARE, likeness
from clustercar.topics.collection.space import Points, Space

NO_TOPIC = -1
_MOST_TERMS, _ROWS_AT_ONCE = 500, 5_000
# Unrelated vectors are far more alike than unrelated words.
_MEANING_STRICTNESS = 1.5


@dataclass(frozen=True)
class Centroids:
    directions: Points
    typical: Floats
    """For each, the median cosine of a member with the others: by words, and by meaning."""

    def __len__(self) -> int:
        return len(self.typical)

    @classmethod
    def of(cls, points: Points, group: Indices) -> "Centroids":
        sums = points.sums(group)
        typical = np.zeros((len(sums.meanings), 2), np.float32)
        for number in range(len(typical)):
            members = points.take(np.flatnonzero(group == number))
            meanings = members.meanings[members.have_meanings]
            typical[number] = _median_cosine(members.words), _median_cosine(meanings)
        kept = Points(largest_of_each_row(sums.words, _MOST_TERMS), sums.meanings)
        return cls(kept.directions(), typical)

    def take(self, numbers: Indices) -> "Centroids":
        return Centroids(self.directions.take(numbers), self.typical[numbers])

    def followed_by(self, later: "Centroids") -> "Centroids":
        (words, meanings), (more_words, more_meanings) = self.directions, later.directions
        points = Points(
            sparse.vstack([words, more_words], "csr"), np.vstack([meanings, more_meanings])
        )
        return Centroids(points, np.vstack([self.typical, later.typical]))

    def moved(self, old: Space, new: Space) -> "Centroids":
        columns = np.arange(len(old.terms)), new.terms.searchsorted(old.terms)
        words = moved_columns(self.directions.words, *columns, len(new.terms))
        return Centroids(self.directions._replace(words=words), self.typical)

    def place(self, points: Points, least_fit: float) -> tuple[Indices, Floats]:
        """Each document's topic or NO_TOPIC; and its fit, which is 1 for a typical member."""
        count = len(points.meanings)
        topic, score = np.full(count, NO_TOPIC), np.zeros(count, np.float32)
        if not len(self):
            return topic, score
        for rows in np.split(np.arange(count), range(_ROWS_AT_ONCE, count, _ROWS_AT_ONCE)):
            # Rounded, so that the size of a batch decides nothing.
            scores = likeness(points.take(rows), self.directions).round(4)
            topic[rows], score[rows] = scores.argmax(axis=1), scores.max(axis=1, initial=0)
        share = MEANING_SHARE * (points.have_meanings & self.directions.have_meanings[topic])
        by_words, by_meaning = (self.typical[topic] * np.column_stack([1 - share, share])).T
        fits = score > least_fit * (by_words + _MEANING_STRICTNESS * by_meaning)
        fit = score / (by_words + by_meaning).clip(1e-3) * fits
        return np.where(fits, topic, NO_TOPIC), fit.astype(np.float32)


def _median_cosine(rows: object) -> float:
    members = sparse.csr_array(rows)
    total, own = members.sum(axis=0), (members**2).sum(axis=1)
    products = members @ total
    lengths_of_the_rest = np.sqrt((total @ total - 2 * products + own).clip(1e-12))
    return float(np.median((products - own) / lengths_of_the_rest)) if len(own) > 1 else 0.0
