"""How well found clusters agree with true products or topics."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clustercar.errors import InputError

Labels = Sequence[Hashable] | NDArray[Any]


@dataclass(frozen=True)
class Scores:
    """`f` is the paper's eq. 6. It rewards leaving offers alone, so read `pair_f1` beside it."""

    f: float
    pair_precision: float
    pair_recall: float
    pair_f1: float


def scores(truth: Labels, found: Labels) -> Scores:
    """Compare two labellings of the same offers. A ratio over no pairs is 0."""
    product_size, cluster_size, cell_product, cell_cluster, shared = _table(truth, found)
    cell_f1 = 2 * shared / (product_size[cell_product] + cluster_size[cell_cluster])
    best = np.zeros(len(product_size))
    np.maximum.at(best, cell_product, cell_f1)
    both, true, predicted = _pairs(shared), _pairs(product_size), _pairs(cluster_size)
    return Scores(
        f=float((best * product_size).sum() / len(truth)),
        pair_precision=both / predicted if predicted else 0.0,
        pair_recall=both / true if true else 0.0,
        pair_f1=2 * both / (true + predicted) if true + predicted else 0.0,
    )


def agreement(truth: Labels, found: Labels) -> dict[str, float]:
    """Mutual information over the mean of the entropies, and the adjusted Rand index."""
    true_size, found_size, _, _, shared = _table(truth, found)
    true, predicted, both = map(_entropy, (true_size, found_size, shared))
    nmi = 2 * (true + predicted - both) / (true + predicted) if true + predicted else 1.0
    true, predicted, both = map(_pairs, (true_size, found_size, shared))
    by_chance = true * predicted / max(_pairs(np.array([len(truth)])), 1)
    room = (true + predicted) / 2 - by_chance
    return {"nmi": nmi, "ari": (both - by_chance) / room if room else 1.0}


def _table(truth: Labels, found: Labels) -> tuple[NDArray[np.int64], ...]:
    """The sizes of the true and the found clusters; and the two, and the size, of each overlap."""
    if len(truth) != len(found):
        raise InputError(f"There are {len(truth)} true labels but {len(found)} found ones.")
    if len(truth) == 0:
        raise InputError("There are no labelled offers to score.")
    true, cluster = _numbered(truth), _numbered(found)
    true_size, cluster_size = np.bincount(true), np.bincount(cluster)
    cells, shared = np.unique(true * len(cluster_size) + cluster, return_counts=True)
    return true_size, cluster_size, *np.divmod(cells, len(cluster_size)), shared


def _entropy(sizes: NDArray[np.int64]) -> float:
    shares = sizes / sizes.sum()
    return float(-shares @ np.log(shares))


def _numbered(labels: Labels) -> NDArray[np.int64]:
    if isinstance(labels, np.ndarray) and labels.dtype.kind in "iu":
        return np.unique(labels, return_inverse=True)[1].astype(np.int64)
    numbers: dict[Hashable, int] = {}
    return np.fromiter((numbers.setdefault(label, len(numbers)) for label in labels), np.int64)


def _pairs(sizes: NDArray[np.int64]) -> int:
    return int((sizes * (sizes - 1) // 2).sum())
