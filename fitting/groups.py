"""Chooses topics/constants.json: python -m fitting.groups DATA_FOLDER [--write]

Random settings within RANGES are scored on every labelled set. One setting's score is noisy, so a
parabola in each constant is fitted to them, and the best point of those is taken, or the shipped
one if that scores better. Random steps from there are kept if they score better still. Each set is
then scored with the constants that the other sets chose, which never start from the shipped ones.
"""

import json
from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np

from benchmarks.labelled_searches import LANGUAGES, embedded, mean_scores, read_searches
from benchmarks.sidecar_stage import folder_argument
from clustercar.topics.constants import FILE, FITTED, Constants
from clustercar.topics.grouping import Limits, default_groups, wording_of
from clustercar.topics.labels import Labeller
from clustercar.topics.osfc import OSFC
from clustercar.topics.window import read_window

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
    "min_closeness": (0.14, 0.28),
    # Below this, one word would name groups that a phrase names better, which no score shows.
    "longer_label_appeal": (1.4, 1.9),
    "label_cover_power": (0.7, 1.4),
    "exact_cover_power": (0.0, 1.5),
    "phrase_appeal_power": (0.0, 0.5),
    "min_precision": (0.15, 0.4),
    "name_pull": (0.05, 0.4),
    "min_tiny_strength": (0.35, 0.7),
    "unnamed_per_named": (0.25, 0.6),
    "unlabelled_per_labelled": (2.0, 4.0),
    "ideograph_leeway": (1.5, 3.0),
}
EMBEDDING_RANGES: Ranges = {
    "embedding_odds": (4.0, 16.0),
    "embedding_trust_power": (3.0, 8.0),
    "embedding_leeway": (1.0, 5.0),
}
DEFAULT = OSFC()
LIMITS = Limits(DEFAULT.max_groups, DEFAULT.min_group_size, DEFAULT.max_phrases)
SETTINGS_PER_CONSTANT = 10
CLIMBS_PER_CONSTANT, CLIMB_WIDTH, MOVED_AT_ONCE = 4, 0.4, 3
MEASURES = ("ARI", "Coverage", "Label fit")
# A set's ARI is charged for falling short of these: what version 0.1.0 scored (for Chinese, our
# aim), with vectors what those score alone if that is more, and the least coverage and label fit.
EMBEDDINGS_ALONE = {"banking77": 0.62}
LEAST_ARI = dict(zip(LANGUAGES, (0.66, 0.29, 0.37, 0.36, 0.62, 0.42, 0.22), strict=True))
LEAST_COVERAGE, LEAST_LABEL_FIT, SHORTFALL_COST = 0.855, 0.903, 5
LABEL_FIT_MARGIN = 0.012  # of text alone, since vectors bring in hits that lack the words
CAUTION = 0.004  # A constant that hardly matters stays in the middle of its range.
STEPS = np.linspace(-1, 1, 21)


class LabelledSet:
    def __init__(self, folder: Path, name: str) -> None:
        self.name, searches = name, read_searches(folder, name)
        # In the order into which OSFC puts them.
        orders = [
            np.argsort([" | ".join(text) for text in each.texts], kind="stable")
            for each in searches
        ]
        self.searches = [each.of(order) for each, order in zip(searches, orders, strict=True)]
        self.vectors = None
        if LANGUAGES[name] == "English":
            self.vectors = [
                rows[order] for rows, order in zip(embedded(searches), orders, strict=True)
            ]
        self._wordings = []
        for search in self.searches:
            window = read_window(search.texts, search.query, DEFAULT.languages(search.texts))
            labeller = Labeller(window.tokens)
            self._wordings.append(wording_of(window, labeller, DEFAULT.max_label_words))

    def scores(self, values: dict[str, float], with_vectors: bool) -> list[float]:
        vectors = self.vectors if with_vectors else [None] * len(self.searches)
        answers = [
            default_groups(wording, own, LIMITS, Constants(**values))
            for wording, own in zip(self._wordings, vectors, strict=True)
        ]
        found = mean_scores(self.searches, answers)
        return [found[measure] for measure in MEASURES]

    def worth(self, scores: np.ndarray, with_vectors: bool) -> np.ndarray:
        """Label fit goes by words between spaces, which Chinese lacks."""
        ari, coverage, fit = scores.T
        shortfall = np.maximum(LEAST_COVERAGE - coverage, 0)
        if LANGUAGES[self.name] != "Chinese":
            least_fit = LEAST_LABEL_FIT + (0 if with_vectors else LABEL_FIT_MARGIN)
            shortfall += np.maximum(least_fit - fit, 0)
        to_beat = max(LEAST_ARI[self.name], with_vectors * EMBEDDINGS_ALONE.get(self.name, 0))
        shortfall += np.maximum(to_beat - ari, 0)
        return ari - SHORTFALL_COST * shortfall


class Survey:
    """Parabolas for each set and measure. A point has -1 to 1 for each range."""

    def __init__(
        self, sets: Sequence[LabelledSet], ranges: Ranges, others: dict[str, float]
    ) -> None:
        self._ranges, self._others = ranges, others
        self._with_vectors = ranges is EMBEDDING_RANGES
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
            point = tried[np.argmax(worth - CAUTION * tried[:, axis] ** 2)]
        if without is None:
            shipped = [
                np.interp(getattr(FITTED, name), ends, (-1, 1))
                for name, ends in self._ranges.items()
            ]
            point = max(point, np.array(shipped), key=lambda start: self._worth(start, None))
        return values_at(self._climbed(point, without), self._ranges)

    def _worth(self, point: np.ndarray, without: LabelledSet | None) -> float:
        values = self._others | values_at(point, self._ranges)
        return sum(
            each.worth(np.array(each.scores(values, self._with_vectors)), self._with_vectors)
            for each in self._parabolas
            if each is not without
        )

    def _climbed(self, point: np.ndarray, without: LabelledSet | None) -> np.ndarray:
        shape = CLIMBS_PER_CONSTANT * max(len(point), 5), len(point)
        chance, best_worth = np.random.default_rng(1), -np.inf
        # A step in all constants at once is seldom a gain.
        is_moved = chance.random(shape).argsort(axis=1) < MOVED_AT_ONCE
        steps = chance.normal(0, CLIMB_WIDTH, shape) * is_moved
        for step in (0 * point, *steps):
            tried = (point + step).clip(-1, 1)
            if (worth := self._worth(tried, without)) > best_worth:
                point, best_worth = tried, worth
        return point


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
    chosen = by_words.best()
    by_meaning = Survey(english, EMBEDDING_RANGES, chosen)
    chosen = chosen | by_meaning.best()
    text = json.dumps(chosen, indent=2) + "\n"
    print(text, flush=True)
    if write:
        FILE.write_text(text, "utf-8")
    print("| Set | ARI | Left out | With vectors | Left out |\n|" + " --- |" * 5)
    for each in sets:
        unseen = by_words.best(each) | (by_meaning.best(each) if each.vectors else middle)
        cells = [
            f"{each.scores(values, with_vectors)[0]:.3f}"
            if each.vectors or not with_vectors
            else ""
            for with_vectors in (False, True)
            for values in (chosen, unseen)
        ]
        print(f"| {each.name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
