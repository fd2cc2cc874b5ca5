"""Chooses topics/constants.json: python -m fitting.groups DATA_FOLDER [--write]

Random settings within RANGES are scored on every labelled set. One setting's score is noisy, so a
parabola in each constant is fitted to them, and the best point of those is taken. Each set is then
scored with the constants that the other sets chose.
"""

import json
from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np

from benchmarks.labelled_searches import LANGUAGES, embedded, mean_scores, read_searches
from benchmarks.sidecar_stage import folder_argument
from clustercar.topics.constants import FILE, Constants
from clustercar.topics.osfc import OSFC

Ranges = dict[str, tuple[float, float]]

RANGES: Ranges = {
    "adjective_weight": (0.3, 1.0),
    "verb_weight": (0.25, 0.9),
    "number_weight": (0.05, 0.5),
    "capital_weight": (1.0, 1.8),
    "beside_query_weight": (1.0, 1.8),
    "title_weight": (1.0, 1.8),
    "furniture_weight": (0.1, 0.4),
    "ideograph_weight": (0.4, 1.2),
    "repeat_power": (0.6, 1.1),
    "own_weight": (0.1, 0.55),
    "common_share": (0.2, 0.65),
    "min_likeness": (0.1, 0.28),
    "min_closeness": (0.08, 0.28),
    # Below this, one word would name groups that a phrase names better, which no score shows.
    "longer_label_appeal": (1.4, 2.0),
    "label_cover_power": (0.7, 1.4),
    "exact_cover_power": (0.0, 1.5),
    "phrase_appeal_power": (0.0, 0.5),
    "min_precision": (0.15, 0.4),
    "name_pull": (0.05, 0.4),
    "min_tiny_strength": (0.45, 0.8),
    "unnamed_per_named": (0.15, 0.5),
    "unlabelled_per_labelled": (2.0, 5.0),
    "ideograph_leeway": (1.5, 3.0),
}
EMBEDDING_RANGES: Ranges = {
    "embedding_odds": (2.0, 16.0),
    "embedding_trust_power": (3.0, 8.0),
    "embedding_leeway": (1.0, 5.0),
}
SETTINGS_PER_CONSTANT = 20
MEASURES = ("ARI", "Coverage", "Label fit")
# A set's ARI is charged for falling short of these.
LEAST_COVERAGE, LEAST_LABEL_FIT, SHORTFALL_COST = 0.87, 0.91, 3
STEPS = np.linspace(-1, 1, 21)


class LabelledSet:
    def __init__(self, folder: Path, name: str) -> None:
        self.name, self.searches = name, read_searches(folder, name)
        self.vectors = embedded(self.searches) if LANGUAGES[name] == "English" else None

    def scores(self, values: dict[str, float], with_vectors: bool) -> list[float]:
        osfc = OSFC(constants=Constants(**values))
        vectors = self.vectors if with_vectors else [None] * len(self.searches)
        answers = [
            osfc.cluster(search.texts, search.query, vectors=own)
            for search, own in zip(self.searches, vectors, strict=True)
        ]
        found = mean_scores(self.searches, answers)
        return [found[measure] for measure in MEASURES]

    def worth(self, scores: np.ndarray, with_vectors: bool) -> np.ndarray:
        """Label fit goes by words between spaces, and misses what embeddings know to be true."""
        ari, coverage, fit = scores.T
        shortfall = np.maximum(LEAST_COVERAGE - coverage, 0)
        if LANGUAGES[self.name] != "Chinese" and not with_vectors:
            shortfall += np.maximum(LEAST_LABEL_FIT - fit, 0)
        return ari - SHORTFALL_COST * shortfall


class Survey:
    """Parabolas for each set and measure. A point has -1 to 1 for each range."""

    def __init__(
        self, sets: Sequence[LabelledSet], ranges: Ranges, others: dict[str, float]
    ) -> None:
        self._ranges, self._with_vectors = ranges, ranges is EMBEDDING_RANGES
        shape = SETTINGS_PER_CONSTANT * len(ranges), len(ranges)
        points = np.random.default_rng(0).uniform(-1, 1, shape)
        settings = [others | values_at(point, ranges) for point in points]
        self._parabolas = {
            each: np.linalg.lstsq(
                _powers(points), [each.scores(values, self._with_vectors) for values in settings]
            )[0]
            for each in sets
        }

    def best(self, without: LabelledSet | None = None) -> dict[str, float]:
        point = np.zeros(len(self._ranges))
        for axis in list(range(len(point))) * 10:
            # Small steps let constants that trade against each other move together.
            tried = np.tile(point, (len(STEPS), 1))
            tried[:, axis] = (point[axis] + 0.2 * STEPS).clip(-1, 1)
            worth = sum(
                each.worth(_powers(tried) @ parabolas, self._with_vectors)
                for each, parabolas in self._parabolas.items()
                if each is not without
            )
            point = tried[np.argmax(worth - _CAUTION * tried[:, axis] ** 2)]
        return values_at(point, self._ranges)


_CAUTION = 0.01  # A constant that hardly matters stays in the middle of its range.


def values_at(point: np.ndarray, ranges: Ranges) -> dict[str, float]:
    return {
        name: round(float(np.interp(place, (-1, 1), ends)), 2)
        for place, (name, ends) in zip(point, ranges.items(), strict=True)
    }


def _powers(points: np.ndarray) -> np.ndarray:
    return np.hstack([np.ones((len(points), 1)), points, points**2])


@click.command(help=__doc__)
@folder_argument
@click.option("--write", is_flag=True, help="Replace the shipped constants.")
def main(folder: Path, write: bool) -> None:
    sets = [LabelledSet(folder, name) for name in LANGUAGES]
    english = [each for each in sets if each.vectors]
    middle = values_at(np.zeros(len(EMBEDDING_RANGES)), EMBEDDING_RANGES)
    by_words = Survey(sets, RANGES, middle)
    by_meaning = Survey(english, EMBEDDING_RANGES, by_words.best())
    chosen = by_words.best() | by_meaning.best()
    print("| Set | ARI | Left out | With vectors | Left out |\n|" + " --- |" * 5)
    for each in sets:
        unseen = by_words.best(each) | by_meaning.best(each)
        cells = [
            f"{each.scores(values, with_vectors)[0]:.3f}"
            if each.vectors or not with_vectors
            else ""
            for with_vectors in (False, True)
            for values in (chosen, unseen)
        ]
        print(f"| {each.name} | {' | '.join(cells)} |")
    text = json.dumps(chosen, indent=2) + "\n"
    print(f"\n{text}")
    if write:
        FILE.write_text(text, "utf-8")


if __name__ == "__main__":
    main()
