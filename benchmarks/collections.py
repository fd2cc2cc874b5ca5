"""Labelled collections of texts: three as published, and three pooled from labelled searches."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np

from clustercar.evaluation.metrics import agreement

PUBLISHED = ("tweets", "banking77", "stackoverflow")
POOLED = ("instacart", "odp-turkish", "ambient")


class Collection(NamedTuple):
    texts: list[str]
    truth: list[str]

    def score(self, found: np.ndarray) -> dict[str, float]:
        """A document with no topic, -1, stands alone."""
        return agreement(self.truth, np.where(found < 0, -1 - np.arange(len(found)), found))


def read_lines(file: Path) -> list[dict]:
    return list(map(json.loads, file.read_text(encoding="utf-8").splitlines()))


def read_collection(folder: Path, name: str) -> Collection:
    if name in PUBLISHED:
        rows = read_lines(folder / "collections" / f"{name}.jsonl")
        return Collection([row["text"] for row in rows], [row["topic"] for row in rows])
    topics = {
        f"{hit['title']} {hit['snippet']}".strip(): _class_of(name, search, hit)
        for search in read_lines(folder / "searches" / f"{name}.jsonl")
        for hit in search["results"]
    }
    return Collection(list(topics), list(topics.values()))


def _class_of(name: str, search: dict, hit: dict) -> str:
    """Half of AMBIENT's hits have no class but their query. An aisle is one for all queries."""
    if name == "ambient":
        return search["query"]
    return hit["subtopics"][0].partition(".")[2] if name == "instacart" else hit["subtopics"][0]
