"""Average-link clustering down to a threshold, by chains of nearest neighbours."""

import numpy as np

from clustercar.compiled import inner_kernel, kernel
from clustercar.text.tokens import Floats, Integers


@kernel
def average_link(likeness: Floats, threshold: float) -> Integers:
    """Merge while two clusters' mean likeness exceeds `threshold`; name each by its first item.

    Only the upper triangle of `likeness` is read.
    """
    count = len(likeness)
    between = np.empty_like(likeness)
    for a in range(count):
        for b in range(a, count):
            between[a, b] = between[b, a] = likeness[a, b]
    cluster_of = np.arange(count, dtype=np.int32)
    sizes = np.ones(count, np.float32)  # 0 once merged away or finished
    chain = np.empty(count, np.int32)
    for first in range(count):
        depth = 0
        while sizes[first]:
            if not depth:
                chain[0], depth = first, 1
            last = chain[depth - 1]
            # The one before wins a tie, or the chain could go round for ever.
            before = chain[depth - 2] if depth > 1 else -1
            nearest, best = before, between[last, before] if depth > 1 else np.float32(threshold)
            for other in range(count):
                if between[last, other] > best and sizes[other] and other != last:
                    nearest, best = other, between[last, other]
            if nearest < 0:
                sizes[last] = 0
            elif nearest != before:
                chain[depth] = nearest
                depth += 1
            else:
                _merge(between, sizes, cluster_of, min(last, before), max(last, before))
                depth -= 2
    return cluster_of


@inner_kernel
def _merge(between: Floats, sizes: Floats, cluster_of: Integers, kept: int, gone: int) -> None:
    share = sizes[gone] / (sizes[kept] + sizes[gone])
    for other in range(len(sizes)):
        between[kept, other] += share * (between[gone, other] - between[kept, other])
        between[other, kept] = between[kept, other]
        if cluster_of[other] == gone:
            cluster_of[other] = kept
    sizes[kept] += sizes[gone]
    sizes[gone] = 0
