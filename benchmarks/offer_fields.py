"""What further fields and judged pairs add, and matching in other trades."""

import csv
from pathlib import Path

import numpy as np

from benchmarks.catalogue import FIELDS, offers_with, read_offers
from benchmarks.offer_learning import SETTINGS, Rows, each_set, print_with_mean
from benchmarks.offer_quality import print_table
from clustercar.evaluation.metrics import scores
from clustercar.offers.clustering import Clustering, full_run
from clustercar.offers.settings import Settings
from clustercar.offers.verdicts import NO_VERDICTS, Verdicts

JUDGED = {"abt-buy": "abt-buy", "amazon-google": "amazon-google", "wdc-products": "wdc"}
"""Each set of pairs, and the set of offers that has its records too."""


def _read(path: Path) -> Rows:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def clustered(rows: Rows, fields: tuple[str, ...], verdicts: Verdicts = NO_VERDICTS) -> np.ndarray:
    columns = {name: [row.get(name, "") for row in rows] for name in fields if name in rows[0]}
    offers = offers_with([row["title"] for row in rows], columns)
    return full_run(offers, SETTINGS, verdicts, verdicts).clustering.cluster


def pair_f1(rows: Rows, found: np.ndarray) -> float:
    return scores([row["product"] for row in rows], found[: len(rows)]).pair_f1


def report_fields(data_folder: Path, left_out: Path | None) -> None:
    given = {"Titles": (), "And merchants": ("merchant",), "Every column": FIELDS}
    table = [
        [name, *(pair_f1(rows, clustered(rows, fields)) for fields in given.values())]
        for name, rows in each_set(data_folder, left_out)
    ]
    print_with_mean(["Set", *given], table)


def report_verticals(data_folder: Path, file: Path) -> None:
    rows = _read(file)
    found = clustered(rows + read_offers(data_folder, "wdc"), ())
    print(f"Pair F1 of {file.name} among wdc's titles: {pair_f1(rows, found):.3f}\n")


def report_judged_pairs(data_folder: Path, left_out: Path | None) -> None:
    """The training and validation pairs are verdicts. A test pair matches if it shares an id."""
    table, names = [], {offers: pairs for pairs, offers in JUDGED.items()}
    for name in (names[each] for each, _ in each_set(data_folder, left_out) if each in names):
        rows, pairs = (_read(data_folder / f"pairs/{name}-{x}.csv") for x in ("records", "pairs"))
        place = {row["id"]: at for at, row in enumerate(rows)}
        every = Verdicts(
            np.array([(place[pair["left"]], place[pair["right"]]) for pair in pairs], np.int32),
            np.array([pair["label"] == "1" for pair in pairs]),
        )
        splits = np.array([pair["split"] for pair in pairs])
        given = every[np.isin(splits, ["train", "valid"])]
        runs = [clustered(rows, FIELDS, each) for each in (NO_VERDICTS, given[given.in_force()])]
        for split in sorted({*splits} & {"test", "test-unseen"}):
            table.append(
                [f"{name}, `{split}`", *(_f1(every[splits == split], run) for run in runs)]
            )
    print_table(["Set", "No verdicts", "With verdicts"], table)


def _f1(tested: Verdicts, cluster: np.ndarray) -> str:
    wrong = tested.broken_by(cluster)
    right = 2 * (tested.same & ~wrong).sum()
    return f"{100 * right / (right + wrong.sum()):.1f}"


def with_masters(rows: Rows, share: float = 1) -> tuple[np.ndarray, Clustering]:
    """Each row's product; and the first offers of this share of the products, as masters."""
    products = [row["product"] for row in rows]
    _, first, truth = np.unique(products, return_index=True, return_inverse=True)
    chosen = first[np.random.default_rng(0).random(len(first)) < share]
    is_master = np.isin(np.arange(len(rows)), chosen)
    cluster = np.where(is_master, truth, -1).astype(np.int32)
    return truth, Clustering(cluster, np.ones(len(rows), np.float32), is_master)


def placed_and_rightly(truth: np.ndarray, masters: Clustering, found: np.ndarray) -> list[float]:
    is_master, master_of = masters.cluster >= 0, np.full(found.max() + 1, -1)
    master_of[found[is_master]] = truth[is_master]
    given = master_of[found[~is_master]]
    return [np.mean(given >= 0), np.mean((given == truth[~is_master])[given >= 0])]


def report_master(data_folder: Path, left_out: Path | None) -> None:
    def figures(rows: Rows, share: float, epsilon: float, shops: bool = True) -> list[float]:
        truth, masters = with_masters(rows, share)
        columns = {"merchant": [row["merchant"] for row in rows]} if shops else {}
        offers = offers_with([row["title"] for row in rows], columns)
        found = full_run(offers, Settings(epsilon=epsilon), masters=masters).clustering.cluster
        return placed_and_rightly(truth, masters, found)

    runs = {
        "Titles": (1, 0.5, False),
        "And merchants": (1, 0.5),
        "And ε 0.4": (1, 0.4),
        "Half the products known": (0.5, 0.5),
    }
    table = {
        name: [figures(rows, *run) for run in runs.values()]
        for name, rows in each_set(data_folder, left_out)
    }
    table["Mean"] = np.mean(list(table.values()), axis=0)
    print_table(
        ["Set", *runs],
        ([name, *("{:.1%} / {:.1%}".format(*each) for each in row)] for name, row in table.items()),
    )
