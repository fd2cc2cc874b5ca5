"""Fit the weights of `offers/link/adoption.py`: python -m fitting.adoption DATA_FOLDER"""

import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import numpy as np
from scipy.optimize import minimize

from benchmarks.catalogue import SETS, offers_with, read_offers
from benchmarks.offer_fields import placed_and_rightly, with_masters
from benchmarks.offer_quality import print_table
from clustercar.evaluation.metrics import scores
from clustercar.offers.link import adoption
from clustercar.offers.matcher import Clustering
from clustercar.offers.product import ProductMatcher
from clustercar.offers.settings import Settings

KNOWN_SHARES = (1, 0.9, 0.75, 0.5, 0.2)
THRESHOLDS = Settings().thresholds


@dataclass
class Trial:
    """One set, with a master for some share of its products."""

    matcher: ProductMatcher
    truth: np.ndarray
    masters: Clustering

    def __post_init__(self) -> None:
        is_master = self.masters.cluster >= 0
        self.found = self.matcher.place(self.masters, *THRESHOLDS)
        self.step = adoption.Adoption(self.matcher.offers, self.matcher.model, is_master)
        self.bids = self.step.bids(self.found, self.step.log_odds_of_a_master(self.found))
        # A master's cluster has the number of its product.
        counts = Counter(zip(self.found.cluster.tolist(), self.truth.tolist(), strict=True))
        pairs = zip(self.bids.guest.tolist(), self.bids.host.tolist(), strict=True)
        self.right = np.array([counts[pair] for pair in pairs]) / (~is_master).sum()
        self.sizes = np.bincount(self.found.cluster) / (~is_master).sum()

    def loss_and_slopes(self, weights: np.ndarray) -> np.ndarray:
        bids = self.bids
        log_odds = bids.inputs @ weights
        totals = np.log1p(np.bincount(bids.guest, np.exp(log_odds), len(self.sizes)))
        errors = self.sizes[bids.guest] * bids.shares(weights) - self.right
        return np.append(self.sizes @ totals - self.right @ log_odds, errors @ bids.inputs)

    def figures(self, found: Clustering) -> list[float]:
        placed = placed_and_rightly(self.truth, self.masters, found.cluster)
        return [*placed, scores(self.truth, found.cluster).pair_f1]


def trials_of(folder: Path, name: str) -> list[Trial]:
    rows = read_offers(folder, name)
    shops = {"merchant": [row["merchant"] for row in rows]}
    matcher = ProductMatcher(offers_with([row["title"] for row in rows], shops))
    return [Trial(matcher, *with_masters(rows, share)) for share in KNOWN_SHARES]


def fitted(trials: list[Trial]) -> np.ndarray:
    def objective(weights: np.ndarray) -> tuple[float, np.ndarray]:
        total = sum(trial.loss_and_slopes(weights) for trial in trials)
        return total[0], total[1:]

    return minimize(objective, np.zeros(len(adoption.WEIGHTS)), jac=True, method="L-BFGS-B").x


def main(folder: Path) -> None:
    trials = {name: trials_of(folder, name) for name in SETS}
    print("WEIGHTS:", fitted([trial for each in trials.values() for trial in each]).round(2), "\n")
    figures = []
    for name, own in trials.items():
        weights = fitted([trial for other in SETS if other != name for trial in trials[other]])
        with patch.object(adoption, "WEIGHTS", weights):
            runs = [(each.found, each.step.applied_to(each.found, THRESHOLDS[0])) for each in own]
        figures.append([list(map(each.figures, run)) for each, run in zip(own, runs, strict=True)])
    rows = zip(KNOWN_SHARES, np.mean(figures, axis=0), strict=True)
    cell = "{:.1%} / {:.1%} / {:.3f}".format
    print_table(
        ["Products known", "Without this step", "With it, each set left out"],
        ([f"{share:.0%}", cell(*without), cell(*with_it)] for share, (without, with_it) in rows),
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
