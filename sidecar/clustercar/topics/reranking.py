"""The paper's first phase: hits in the order of their noun-phrase cosine with the query."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from clustercar.text import languages
from clustercar.text.excerpts import Text
from clustercar.text.languages import Language
from clustercar.text.noun_phrases import noun_phrases
from clustercar.topics.paper import cosines
from clustercar.topics.window import read_window


class Ranking(NamedTuple):
    order: list[int]  # positions in the texts, best first
    scores: list[float]  # by position in the texts


def rerank(
    texts: Sequence[Text],
    query: str,
    engine_scores: Sequence[float | None],
    language: str | Language,
) -> Ranking:
    if not texts:
        return Ranking([], [])
    tokens = read_window(texts, query, [languages.language(language)] * len(texts)).tokens
    terms: list[list[Hashable]] = [[] for _ in tokens.languages]
    for start, length in noun_phrases(tokens.tags).tolist():
        terms[tokens.texts[start]] += tokens.stems[start : start + length].tolist()
    top = max(score or 0.0 for score in engine_scores) or 1.0
    scores = [
        ((score or 0.0) / top + cosine) / 2
        for score, cosine in zip(engine_scores, cosines(terms[:-1], terms[-1]), strict=True)
    ]
    return Ranking(sorted(range(len(texts)), key=lambda hit: -scores[hit]), scores)
