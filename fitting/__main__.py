"""Fit the shipped model, and report what each set scores when it is left out of the fitting."""

import argparse
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
import orjson

from benchmarks.catalogue import SETS
from clustercar.evaluation.metrics import scores
from clustercar.offers.learn.examples import TruthWatcher
from clustercar.offers.learn.training import Examples, Schedule, trained, untrained
from clustercar.offers.link.linker import Observer, link
from clustercar.offers.matcher import NOTHING, Clustering
from clustercar.offers.score import columns
from clustercar.offers.score.model import (
    FIRST_LAYER,
    SECOND_LAYER,
    SHIPPED_FILE,
    Model,
)
from clustercar.offers.settings import Settings
from fitting.catalogues import INVENTED, Catalogue, from_invention, from_labelled_set

SCHEDULE = Schedule(steps=12_000, batch=512, rate=0.008, pull=6e-5, to_zero=True, noise=0.05)
# Lower than the default, so that the examples show what follows a wrong join too.
FIRST_THRESHOLDS, SECOND_THRESHOLDS = (0.4, 0.95), (0.33, 0.98)
MOST_EXAMPLES, FIRST_ROUND_WEIGHT, FOLDS = 40_000, 0.4, 4
FIRST_ROUND_STEPS, INVENTED_WEIGHT, NUMBERED_WEIGHT = 4_000, 0.6, 5
# The one large set from a price comparison site, which is what most users bring; and three whose
# labels disagree with the caps, so that the network has more to make up for.
SET_WEIGHTS = {"pricerunner": 3.5, "shopee": 1.6, "tvs": 1.4, "wdc-computers": 1.3}
BANDS = np.array([0, 0.1, 0.3, 0.5, 0.7, 0.9, 1])

Sources = dict[str, list[Catalogue]]


def by_cosine_alone() -> Model:
    """Something to start from, which no data has shaped."""
    shapes = [
        (columns.WEIGHED + 1, FIRST_LAYER),
        (FIRST_LAYER + 1, SECOND_LAYER),
        (SECOND_LAYER + 1, 1),
    ]
    first, second, last = (np.zeros(shape, np.float32) for shape in shapes)
    first[columns.COSINE, 0], second[0, 0], last[0], last[-1] = 1, 1, 12, -7.5
    ones = np.ones(columns.WEIGHED, np.float32)
    return Model(first, second, last, 0 * ones, ones)


def run(
    each: Catalogue, model: Model, thresholds: tuple[float, float], observer: Observer | None = None
) -> Clustering:
    unplaced = NOTHING.with_room_for(len(each.truth))
    return link(each.offers, unplaced, each.identifier, model, thresholds, observer=observer)


def examples_of(
    catalogues: list[Catalogue], model: Model, thresholds: tuple[float, float]
) -> Examples:
    parts = []
    for each in catalogues:
        run(each, model, thresholds, watcher := TruthWatcher(each.truth))
        if count := len(found := watcher.examples):
            found = found[np.random.default_rng(0).random(count) < MOST_EXAMPLES / count]
            parts.append(replace(found, weight=found.weight * each.weight / found.weight.sum()))
    return Examples.joined(parts)


def fitted(
    examples: dict[str, Examples], without: tuple[str, ...] = (), steps: int = SCHEDULE.steps
) -> Model:
    invented = examples[INVENTED]
    # "Phone 7" against "Phone 8" is rare in every source, and a mistake that any shopper sees.
    is_numbered = invented.evidence[:, columns.NUMBER_CONFLICT] > 0.5
    weight = invented.weight * INVENTED_WEIGHT * np.where(is_numbered, NUMBERED_WEIGHT, 1)
    examples = examples | {INVENTED: replace(invented, weight=weight)}
    joined = Examples.joined([each for name, each in examples.items() if name not in without])
    return trained(untrained(joined), joined, replace(SCHEDULE, steps=steps))


def all_examples(sources: Sources) -> dict[str, Examples]:
    """Two rounds. In the second, each set meets a model that has not seen it, as a user's will."""
    start = by_cosine_alone()
    first = {name: examples_of(each, start, FIRST_THRESHOLDS) for name, each in sources.items()}
    models = defaultdict(lambda: fitted(first, steps=FIRST_ROUND_STEPS))
    for fold in (SETS[at::FOLDS] for at in range(FOLDS)):
        models |= dict.fromkeys(fold, fitted(first, fold, FIRST_ROUND_STEPS))
    both = {
        name: Examples.joined(
            [
                examples_of(sources[name], models[name], SECOND_THRESHOLDS),
                replace(earlier, weight=earlier.weight * FIRST_ROUND_WEIGHT),
            ]
        )
        for name, earlier in first.items()
    }
    return {
        name: replace(each, weight=each.weight * SET_WEIGHTS.get(name, 1))
        for name, each in both.items()
    }


def report(sources: Sources, examples: dict[str, Examples], shipped: Model, folder: Path) -> None:
    """Calibration is over the pairs of groups that a left-out run judged, each set weighing one."""
    thresholds, rows, bands = Settings().thresholds, [], np.zeros((3, len(BANDS) - 1))
    print("| Set | Pair F1 | Left out |\n| --- | --- | --- |")
    for name in SETS:
        whole, left_out = sources[name][0], fitted(examples, without=(name,))
        (folder / f"without-{name}.json").write_bytes(as_json(left_out))
        found = (run(whole, each, thresholds).cluster for each in (shipped, left_out))
        rows.append([scores(whole.truth, each).pair_f1 for each in found])
        print(f"| {name} | {rows[-1][0]:.3f} | {rows[-1][1]:.3f} |", flush=True)
        judged = examples_of([replace(whole, weight=1)], left_out, thresholds)
        said = left_out.probabilities(judged.evidence)
        for row, values in zip(bands, (1, said, judged.same), strict=True):
            row += np.histogram(said, BANDS, weights=judged.weight * values)[0]
    print("| Mean | {:.3f} | {:.3f} |\n".format(*np.mean(rows, axis=0)))
    print("| Probability | Share of pairs | Said | True |\n| --- | --- | --- | --- |")
    for low, high, (weight, said, true) in zip(BANDS, BANDS[1:], bands.T, strict=False):
        cells = f"{weight / len(SETS):.0%} | {said / weight:.2f} | {true / weight:.2f}"
        print(f"| {low:g} to {high:g} | {cells} |")


def as_json(model: Model) -> bytes:
    return orjson.dumps(model.flattened(), option=orjson.OPT_SERIALIZE_NUMPY) + b"\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="The folder with the labelled sets.")
    parser.add_argument(
        "--left-out",
        type=Path,
        default=Path("build/left-out"),
        help="The folder for the models that each lack a set.",
    )
    parser.add_argument("--no-report", action="store_true", help="Only fit the shipped model.")
    arguments = parser.parse_args()
    sources = {name: list(from_labelled_set(arguments.data, name)) for name in SETS}
    sources[INVENTED] = list(from_invention())
    examples = all_examples(sources)
    SHIPPED_FILE.write_bytes(as_json(shipped := fitted(examples)))
    if not arguments.no_report:
        arguments.left_out.mkdir(parents=True, exist_ok=True)
        report(sources, examples, shipped, arguments.left_out)


if __name__ == "__main__":
    main()
