"""Searches whose hits people have sorted into subtopics, and how groups are scored against them."""

import html
import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from math import comb
from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks.embeddings import embeddings
from clustercar.text.markup import plain
from clustercar.topics.groups import Group

LANGUAGES = {
    "ambient": "English",
    "semeval": "English",
    "odp-turkish": "Turkish",
    "instacart": "English",
    "stackoverflow": "English",
    "banking77": "English",
    "chinese-news": "Chinese",
}
GROUPS_READ = 15


@dataclass(frozen=True)
class Search:
    query: str
    language: str
    texts: list[tuple[str, str]]  # title and snippet
    subtopics: list[str | None]

    def of(self, hits: Iterable[int]) -> "Search":
        texts, subtopics = zip(*((self.texts[at], self.subtopics[at]) for at in hits), strict=True)
        return Search(self.query, self.language, list(texts), list(subtopics))


def read_searches(folder: Path, name: str) -> list[Search]:
    with (folder / "searches" / f"{name}.jsonl").open(encoding="utf-8") as lines:
        return [
            Search(
                search["query"],
                LANGUAGES[name],
                [(hit["title"], hit["snippet"]) for hit in search["results"]],
                [next(iter(hit["subtopics"]), None) for hit in search["results"]],
            )
            for search in map(json.loads, lines)
        ]


def embedded(searches: Sequence[Search]) -> list[np.ndarray]:
    """For each search, the embeddings of its hits."""
    texts = [plain(" ".join(text)).strip() for search in searches for text in search.texts]
    return np.split(embeddings(texts), np.cumsum([len(search.texts) for search in searches[:-1]]))


def pooled(searches: Sequence[Search], count: int = 10) -> list[Search]:
    """Windows of `count` searches' hits, dealt in turn; a hit's subtopic is its search."""
    pools = []
    for start in range(0, len(searches) - count + 1, count):
        pool = searches[start : start + count]
        ranks = zip(*(search.texts for search in pool), strict=True)
        texts = [text for rank in ranks for text in rank]
        subtopics = [search.query for search in pool] * len(pool[0].texts)
        pools.append(Search("", pool[0].language, texts, subtopics))
    return pools


def mean_scores(searches: Sequence[Search], answers: Sequence[list[Group]]) -> dict[str, float]:
    rows = [
        _scores(search, groups[:GROUPS_READ])
        for search, groups in zip(searches, answers, strict=True)
        if sum(map(bool, search.subtopics)) > 1
    ]
    return {name: fmean(row[name] for row in rows) for name in rows[0]}


def _scores(search: Search, groups: list[Group]) -> dict[str, float]:
    """A hit counts in its first group, and an ungrouped one stands alone."""
    first = {hit: rank for rank, group in reversed(list(enumerate(groups))) for hit in group.hits}
    cells = Counter(
        (subtopic, first.get(hit, -1 - hit))
        for hit, subtopic in enumerate(search.subtopics)
        if subtopic
    )
    true, found = Counter(), Counter()
    for (subtopic, group), size in cells.items():
        true[subtopic] += size
        found[group] += size
    both, true_pairs, found_pairs = (
        sum(comb(size, 2) for size in sizes.values()) for sizes in (cells, true, found)
    )
    by_chance = true_pairs * found_pairs / comb(cells.total(), 2)
    at_best = (true_pairs + found_pairs) / 2
    best = Counter()
    for (subtopic, group), size in cells.items():
        best[subtopic] = max(best[subtopic], 2 * size / (true[subtopic] + found[group]))
    matched = sum(size * best[subtopic] for subtopic, size in true.items())
    fits = [fit for group in groups for fit in _fits(search, group)]
    return {
        "ARI": (both - by_chance) / (at_best - by_chance) if at_best != by_chance else 1.0,
        "F": matched / cells.total(),
        "Coverage": len(first) / len(search.texts),
        "Label fit": fmean(fits or [0]),
        "Groups": len(groups),
    }


def _fits(search: Search, group: Group) -> list[bool]:
    """For each hit, whether it has the words of one of the first three phrases but the query."""
    asked = beginnings(search.query)
    phrases = [words for words in map(beginnings, group.phrases[:3]) if not words <= asked]
    present = (beginnings(" ".join(search.texts[hit])) for hit in group.hits)
    return [any(map(words.issuperset, phrases)) for words in present]


@cache
def beginnings(text: str) -> frozenset[str]:
    """Four letters of each word, so that no one's stemmer is favoured."""
    words = re.findall(r"\w+", html.unescape(html.unescape(text)).casefold())
    return frozenset(word.removesuffix("s")[:4] for word in words)
