"""What identifiers and reviews add, on each labelled set."""

import random
from collections.abc import Iterator
from dataclasses import astuple
from pathlib import Path
from unittest.mock import patch
from zlib import crc32

import numpy as np
from matplotlib.figure import Figure
from stdnum import ean

from benchmarks.catalogue import SETS, offers_with, read_offers
from benchmarks.offer_quality import print_table
from clustercar.evaluation.metrics import Scores, scores
from clustercar.offers.clustering import FullRun, full_run, retaught
from clustercar.offers.collection import Offers
from clustercar.offers.learn.questions import questions
from clustercar.offers.link.honouring import honouring
from clustercar.offers.product import ProductMatcher
from clustercar.offers.score import model
from clustercar.offers.settings import Settings
from clustercar.offers.verdicts import Verdicts

Rows = list[dict[str, str]]
SETTINGS, BATCH, WRONG_VERDICTS = Settings(), 40, 0.03
REVIEWS = (0, 40, 120, 200, 400)
DIRT = ("clean", "5% wrong", "in some shops", "several")


def gtin(product: str) -> str:
    digits = f"5{crc32(product.encode()):011d}"
    return digits + ean.calc_check_digit(digits)


def identifiers(rows: Rows, dirt: str = "clean") -> list[str]:
    """On 30% of the offers. A product that has several gives one in five offers its second."""
    chance, codes = random.Random(0), []
    for row in rows:
        holder = row["merchant"] if dirt == "in some shops" else row["id"]
        code = gtin(row["product"]) if crc32(holder.encode()) % 10 < 3 else ""
        if code and dirt == "5% wrong" and chance.random() < 0.05:
            code = gtin(chance.choice(rows)["product"])
        if code and dirt == "several" and chance.random() < 0.2:
            code = gtin(row["product"] + " again")
        codes.append(code)
    return codes


def with_identifiers(rows: Rows, dirt: str = "clean") -> tuple[Scores, FullRun]:
    """Only the offers without an identifier are scored."""
    codes = identifiers(rows, dirt)
    run = full_run(offers_with([row["title"] for row in rows], {"identifier": codes}), SETTINGS)
    others = [number for number, code in enumerate(codes) if not code]
    return scores([rows[n]["product"] for n in others], run.clustering.cluster[others]), run


def with_reviews(rows: Rows, counts: tuple[int, ...] = (200,)) -> list[Scores]:
    """The steps of `review` in batches, answered from the truth, and a rebuild at each count."""
    offers, truth = (
        Offers.from_titles([row["title"] for row in rows]),
        [row["product"] for row in rows],
    )
    chance, pairs, answers, found = random.Random(0), [], [], []
    run = full_run(offers, SETTINGS)
    known, models, verdicts = run.clustering, run.models, Verdicts()
    if 0 in counts:
        found.append(scores(truth, known.cluster))
    for batch in range(1, max(counts) // BATCH + 1):
        matcher = ProductMatcher(offers, models.in_use)
        for each in questions(matcher, known, SETTINGS.thresholds, verdicts, BATCH):
            pairs.append((each.row, each.other_row))
            is_same = truth[each.row] == truth[each.other_row]
            answers.append(is_same != (chance.random() < WRONG_VERDICTS))
        verdicts = Verdicts(np.array(pairs, np.int32), np.array(answers))
        verdicts = verdicts[verdicts.in_force()]
        models = retaught(offers, SETTINGS, known, models, verdicts)
        known = honouring(known, verdicts, np.zeros(len(rows), np.bool_))
        if batch * BATCH in counts:
            found.append(
                scores(truth, full_run(offers, SETTINGS, verdicts, verdicts).clustering.cluster)
            )
    return found


def each_set(data_folder: Path, left_out: Path | None) -> Iterator[tuple[str, Rows]]:
    """With `left_out`, each meets a shipped model that was fitted without it."""
    for name in SETS:
        file = left_out / f"without-{name}.json" if left_out else model.SHIPPED_FILE
        with patch.object(model, "SHIPPED_FILE", file):
            model.shipped_model.cache_clear()
            yield name, read_offers(data_folder, name)
    model.shipped_model.cache_clear()


def report_identifiers(data_folder: Path, left_out: Path | None) -> None:
    table = []
    for name, rows in each_set(data_folder, left_out):
        has_shops = len({row["merchant"] for row in rows}) > 2
        runs = [
            with_identifiers(rows, dirt) if has_shops or dirt != "in some shops" else None
            for dirt in DIRT
        ]
        (clean, run), cells = runs[0], [each and each[0].pair_f1 for each in runs]
        right, found, true = astuple(run.estimate)[1:]
        estimated = f"{right / (found or 1):.2f} / {right / (true or 1):.2f}"
        table.append(
            [name, *cells, estimated, f"{clean.pair_precision:.2f} / {clean.pair_recall:.2f}"]
        )
    print_with_mean(["Set", *DIRT, "Estimated precision / recall", "Real"], table)


def report_reviews(data_folder: Path, left_out: Path | None, plot: Path | None) -> None:
    table = [
        [name, *(each.pair_f1 for each in with_reviews(rows, REVIEWS))]
        for name, rows in each_set(data_folder, left_out)
    ]
    print_with_mean(["Set", *map(str, REVIEWS)], table)
    if plot:
        axes = (figure := Figure(figsize=(7.5, 4.2), layout="constrained")).subplots()
        for name, *curve in table:
            axes.plot(REVIEWS, curve, ".-", label=name, alpha=0.6)
        axes.plot(REVIEWS, np.mean([row[1:] for row in table], axis=0), "ko-", label="mean")
        axes.set(xlabel="reviewed pairs", ylabel="pair F1", ylim=(0, 1))
        figure.legend(loc="outside right center")
        figure.savefig(plot, dpi=100)


def print_with_mean(head: list[str], table: list[list]) -> None:
    columns = list(zip(*table, strict=True))[1:]
    means = [np.mean(each) if all(isinstance(x, float) for x in each) else "" for each in columns]
    rows = [*table, ["Mean", *means]]
    print_table(
        head, ([f"{x:.3f}" if isinstance(x, float) else x or "" for x in row] for row in rows)
    )
