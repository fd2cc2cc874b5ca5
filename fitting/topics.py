"""Choose the constants of a collection's topics: python -m fitting.topics DATA_FOLDER"""

import sys
from collections import Counter
from itertools import product
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

import numpy as np

from benchmarks.collections import POOLED, PUBLISHED, Collection, read_collection
from benchmarks.offer_quality import print_table
from clustercar import TopicModel
from clustercar.topics.collection.settings import Constants

CHOICES = {
    "rarity_power": (0.25, 0.5),
    "neighbours": (20,),
    "resolution": (1.0, 1.5, 2.0),
    "kinship": (0.1, 0.15, 0.2),
}
FEW_TOPICS = ((2, 60), (3, 3000), (6, 600))
"""A set also counts by parts: at most so many texts of so many of its largest topics."""
GRID = [Constants(*values) for values in product(*CHOICES.values())]


class Unlabelled:
    """Labels move no document, and take much of the time."""

    def __init__(self, *_: object) -> None:
        pass

    def of(self, groups: list, _: object) -> list[tuple[str]]:
        return [("",)] * len(groups)


def ari(collection: Collection, constants: Constants) -> float:
    with patch("clustercar.topics.collection.model.Phrasebook", Unlabelled):
        found = TopicModel(constants=constants).fit_predict(collection.texts)
    return collection.score(found)["ari"]


def part_of(whole: Collection, topics: int, most: int) -> Collection:
    largest = dict(Counter(whole.truth).most_common(topics))
    rows = [at for at, topic in enumerate(whole.truth) if topic in largest]
    rows = rows[:: max(1, len(rows) // most)]
    return Collection([whole.texts[at] for at in rows], [whole.truth[at] for at in rows])


def scores_of(whole: Collection) -> list[tuple[float, float]]:
    parts = [part_of(whole, *each) for each in FEW_TOPICS]
    return [(ari(whole, x), fmean(ari(part, x) for part in parts)) for x in GRID]


def main(folder: Path) -> None:
    names = (*PUBLISHED, *POOLED)
    scores = np.array([scores_of(read_collection(folder, name)) for name in names])
    worth = scores @ (0.75, 0.25)
    print(GRID[best := worth.sum(axis=0).argmax()], "\n")
    left_out = (worth.sum(axis=0) - worth).argmax(axis=1)
    cell = "{:.3f} / {:.3f}".format
    print_table(
        ["Set", "ARI, whole / in parts", "With the set left out of the choice"],
        (
            [name, cell(*own[best]), cell(*own[at])]
            for name, own, at in zip(names, scores, left_out, strict=True)
        ),
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
