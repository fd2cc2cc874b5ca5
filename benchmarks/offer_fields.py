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


def report_master(data_folder: Path) -> None:
    """Each product's first offer is its master, and has no shop."""
    rows = read_offers(data_folder, "pricerunner")
    _, first, truth = np.unique(
        [row["product"] for row in rows], return_index=True, return_inverse=True
    )
    is_master = np.isin(np.arange(len(rows)), first)
    masters = Clustering(
        np.where(is_master, truth, -1).astype(np.int32), np.ones(len(rows), np.float32), is_master
    )
    shops = [row["merchant"] * (not each) for row, each in zip(rows, is_master, strict=True)]
    table = []
    for given, columns in (("Titles", {}), ("And merchants", {"merchant": shops})):
        offers = offers_with([row["title"] for row in rows], columns)
        for epsilon in (0.5, 0.15):
            cluster = full_run(
                offers, Settings(epsilon=epsilon), masters=masters
            ).clustering.cluster
            is_placed, is_right = np.isin(cluster, cluster[first]), cluster == cluster[first][truth]
            shares = is_placed[~is_master].mean(), is_right[is_placed & ~is_master].mean()
            table.append([given, epsilon, *(f"{each:.1%}" for each in shares)])
    print_table(["Given", "ε", "Placed with a master", "Of those, rightly"], table)
