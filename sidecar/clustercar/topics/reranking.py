"""The paper's first phase: hits in the order of their noun-phrase cosine with the query."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clustercar.text import languages
from clustercar.text.excerpts import Text
from clustercar.text.languages import Language
from clustercar.text.noun_phrases import noun_phrases
from clustercar.text.tags import ARTICLE
from clustercar.text.tokens import Tokens, numbered
from clustercar.topics.terms import postings
from clustercar.topics.window import read_window

FIELD_LENGTH = 2000
PART_WEIGHT = 0.5  # of a pair of words, and of a word outside the noun phrases
COSINE_SHARE = 0.25
FEEDBACK_SHARE = 0.4
FEEDBACK_HITS = 5

Numbers = NDArray[np.float64]


class Ranking(NamedTuple):
    order: list[int]  # positions in the texts, best first
    scores: list[float]  # from 0 to 1, by position in the texts


def rerank(
    texts: Sequence[Text],
    query: str,
    engine_scores: Sequence[float | None],
    language: str | Language,
) -> Ranking:
    """Blend the engine's score, the cosine with the query, and the cosine with the best hits.

    Hits that score the same keep their order.
    """
    size = len(texts)
    if not size:
        return Ranking([], [])
    spoken = [languages.language(language)] * size
    vectors = _Vectors(read_window(texts, query, spoken, field_length=FIELD_LENGTH).tokens, size)
    by_engine = np.array([score or 0.0 for score in engine_scores], np.float64)
    by_query = vectors.cosines(np.append(np.zeros(size), 1.0))
    scores = (1 - COSINE_SHARE) * _scaled(by_engine - by_engine.min())
    scores += COSINE_SHARE * _scaled(by_query)

    # Relevant hits resemble one another, also where they miss the words of the query.
    # In a short list the best few would be most of it, and vouch for anything.
    best = np.argsort(-scores, kind="stable")[: min(FEEDBACK_HITS, size // 4)]
    votes = np.zeros(size + 1)
    votes[best] = scores[best]
    by_best = vectors.cosines(votes) / np.maximum(votes.sum() - votes[:size], 1e-9)
    scores = (1 - FEEDBACK_SHARE) * scores + FEEDBACK_SHARE * _scaled(by_best)
    return Ranking(np.argsort(-scores, kind="stable").tolist(), scores.tolist())


def _scaled(values: Numbers) -> Numbers:
    top = float(values.max())
    return values / top if top > 1e-9 else np.zeros_like(values)


class _Vectors:
    """Unit TF-IDF vectors of the hits and, last, the query, on the parts of their noun phrases."""

    def __init__(self, tokens: Tokens, size: int) -> None:
        starts, lengths = noun_phrases(tokens.tags).T
        edges = np.zeros(len(tokens.tags), np.int32)
        edges[starts] += 1
        edges[starts + lengths] -= 1
        inside = np.cumsum(edges) > 0
        paired = np.append(inside[:-1] & inside[1:], False)
        stems = tokens.stems.astype(np.int64)
        # Each token gives two terms: its word, and the pair that it starts.
        terms = np.stack([stems, (stems + 1) << 32 | np.roll(stems, -1)], axis=1)
        as_word = np.where(inside, 1.0, PART_WEIGHT * (tokens.tags < ARTICLE))
        weights = np.stack([as_word, PART_WEIGHT * paired], axis=1).astype(np.float32)
        found = postings(numbered(terms.ravel()), np.repeat(tokens.texts, 2), weights.ravel())

        self._size, self._texts = size, found.hits
        self._terms = np.repeat(np.arange(len(found.bounds) - 1), np.diff(found.bounds))
        holders = np.bincount(self._terms, self._texts < size)[self._terms]
        rarity = np.log((size + 1) / np.maximum(holders, 1)) * (holders > 0)
        weights = np.log1p(found.weights) * rarity
        lengths = np.sqrt(np.bincount(self._texts, weights**2))
        self._weights = weights / np.maximum(lengths[self._texts], 1e-9)

    def cosines(self, votes: Numbers) -> Numbers:
        """For each hit, the sum over the other texts of their vote times their cosine with it."""
        cast = self._weights * votes[self._texts]
        by_others = np.bincount(self._terms, cast)[self._terms] - cast
        sums = np.bincount(self._texts, self._weights * by_others, minlength=self._size)
        return sums[: self._size].clip(0).astype(np.float64)
