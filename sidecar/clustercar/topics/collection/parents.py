"""Topics into broader ones."""

import numpy as np

from clustercar.text.tokens import Indices
from clustercar.topics.collection.communities import centred_cosines, likeness
from clustercar.topics.collection.space import Points

_PARENTS_PER_ROOT, _LARGEST_SHARE = 1.5, 0.25
LEAST_KINSHIP = 0.05


def parents_of(topics: Points, sizes: Indices) -> Indices:
    """By average link, until few are left. None grows past a quarter of the documents.

    Unlike topics stay apart, so a parent may have one child.
    """
    parent, most = np.arange(len(sizes)), _LARGEST_SHARE * sizes.sum()
    sizes, children, cosines = sizes.copy(), np.ones(len(sizes)), likeness(topics, topics)
    links = np.minimum(cosines, centred_cosines(cosines, children.astype(np.float32))).astype(float)
    np.fill_diagonal(links, -np.inf)
    for _ in range(len(sizes) - round(_PARENTS_PER_ROOT * len(sizes) ** 0.5)):
        allowed = np.where(np.add.outer(sizes, sizes) <= most, links, -np.inf)
        a, b = np.unravel_index(allowed.argmax(), links.shape)
        if allowed[a, b] < LEAST_KINSHIP:
            break
        links[a] = links[:, a] = np.average(links[[a, b]], 0, children[[a, b]])
        links[b] = links[:, b] = -np.inf
        parent[parent == b], sizes[a] = a, sizes[a] + sizes[b]
        children[a] += children[b]
    return np.unique(parent, return_inverse=True)[1]
