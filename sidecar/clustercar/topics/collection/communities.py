"""Documents into topics: communities in the graph of each one's nearest neighbours."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sparse_dot_topn import sp_matmul_topn

from clustercar.text.tokens import Floats, Indices
from clustercar.topics.collection.bags import Sparse
from clustercar.topics.collection.settings import Settings
from clustercar.topics.collection.space import Points, membership

MEANING_SHARE = 0.75
"""Of a likeness, where both sides have a vector."""
MOST_TOPICS = 500
_FEW_TOPICS, _LARGE_SHARE = 12, 0.2
_WORD_EDGE_WEIGHT, _ROWS_AT_ONCE, _LEAST_COSINE = 0.5, 500, 0.05


def communities(points: Points, settings: Settings, least_size: int) -> Indices:
    """Each document's, or -1. The order of the documents changes nothing."""
    constants, granularity = settings.constants, settings.granularity
    # Copies of one text would be each other's only neighbours.
    _, nodes, node_of = np.unique(_signatures(points), return_index=True, return_inverse=True)
    points = points.take(nodes)
    graph = _graph(points, min(constants.neighbours, max(3, round(len(nodes) ** 0.5))))
    # Few documents have few topics, each of which a high resolution would break up.
    growth = np.clip(np.log10(len(nodes)) - 2, 0, 1)
    resolution = granularity * (1 + (constants.resolution - 1) * growth)
    found = np.arange(len(nodes))
    if graph.nnz:
        from sknetwork.clustering import Louvain  # It is slow to import.

        finder = Louvain(resolution, return_probs=False, return_aggregate=False)
        found = finder.fit_predict(graph)
    found[(points.words.sum(axis=1) == 0) & ~points.have_meanings] = -1
    found = large_ones(found[node_of], 2)[nodes]
    if found.max() >= MOST_TOPICS:
        # Near copies make small islands, which then have to find each other.
        islands = communities(points.sums(found).directions(), settings, 1)
        alone = islands.max() + 1 + np.arange(len(islands))
        found = large_ones(np.append(np.where(islands < 0, alone, islands), -1)[found], 1)
        found[found >= MOST_TOPICS] = -1
    return large_ones(_merged(points, graph, found, settings)[node_of], least_size)


def large_ones(group: Indices, least_size: int) -> Indices:
    """Numbered from 0 by falling size, with -1 for the others."""
    sizes = np.bincount(group[group >= 0], minlength=1)
    rank = np.argsort(np.argsort(-sizes, kind="stable"))
    return np.append(np.where(sizes >= least_size, rank, -1), -1)[group]


def likeness(ours: Points, theirs: Points) -> Floats:
    """Of each of ours to each of theirs, which are directions."""
    by_words = (ours.words @ theirs.words.T).toarray()
    if not ours.meanings.size:
        return np.asarray(by_words)
    share = MEANING_SHARE * np.outer(ours.have_meanings, theirs.have_meanings).astype(np.float32)
    return np.asarray(share * (ours.meanings @ theirs.meanings.T) + (1 - share) * by_words)


def _signatures(points: Points) -> NDArray[Any]:
    scatter = np.random.default_rng(0).random(points.words.shape[1] + points.meanings.shape[1])
    words, meanings = np.split(scatter, [points.words.shape[1]])
    return np.asarray(points.words @ words + (points.meanings @ meanings).round(4))


def _graph(points: Points, neighbours: int) -> Sparse:
    words = sparse.csr_matrix(points.words)
    graph = sparse.csr_matrix((words.shape[0],) * 2, dtype=np.float32)
    if words.nnz:
        graph = sp_matmul_topn(words, words.T.tocsr(), neighbours + 1, threshold=_LEAST_COSINE)
    if points.have_meanings.any():
        graph = _WORD_EDGE_WEIGHT * graph + _nearest(points.meanings, neighbours + 1)
    graph = graph - sparse.diags(graph.diagonal())
    graph.eliminate_zeros()
    return sparse.csr_matrix(graph + graph.T)


def _nearest(vectors: Floats, count: int) -> Sparse:
    count, blocks = min(count, len(vectors)), []
    for first in range(0, len(vectors), _ROWS_AT_ONCE):
        cosines = vectors[first : first + _ROWS_AT_ONCE] @ vectors.T
        best = np.argpartition(cosines, -count, axis=1)[:, -count:]
        values = np.take_along_axis(cosines, best, axis=1).clip(0)
        starts = count * np.arange(len(best) + 1)
        blocks.append(sparse.csr_matrix((values.ravel(), best.ravel(), starts), cosines.shape))
    return sparse.vstack(blocks, "csr")


def _merged(points: Points, graph: Sparse, group: Indices, settings: Settings) -> Indices:
    """A subject that has many of the documents falls into several communities.

    Those are joined that have nearly the same words, or that many edges link and the same words
    set apart from the rest. Any vectors have to agree. Each round joins the pairs that are each
    other's best.
    """
    constants, granularity = settings.constants, settings.granularity
    same_words = max(_LEAST_COSINE, 1 - (1 - constants.same_words) / granularity)
    while group.max() > 0:
        members = membership(group)
        links, sums = (members @ graph @ members.T).toarray(), points.sums(group)
        volumes, shares = links.sum(axis=1) + 1e-9, members.sum(axis=1) / members.sum()
        products = [(sums.words @ sums.words.T).toarray()]
        products += [sums.meanings @ sums.meanings.T] if sums.have_meanings.all() else []
        alike = np.min(list(map(_cosines, products)), axis=0)
        apart_alike = np.min([centred_cosines(each, shares) for each in products], axis=0)
        kinship = np.sqrt(links / np.minimum.outer(volumes, volumes) * apart_alike.clip(0))
        if len(shares) > _FEW_TOPICS:  # Texts of one field are all akin, and would snowball.
            kinship[np.add.outer(shares, shares) > _LARGE_SHARE] = 0
        urge = np.maximum(kinship / (constants.kinship * granularity), alike / same_words)
        np.fill_diagonal(urge, 0)
        best, numbers = urge.argmax(axis=1), np.arange(len(urge))
        joins = (best[best] == numbers) & (best < numbers) & (urge.max(axis=1) >= 1)
        if not joins.any():
            break
        group = large_ones(np.append(np.where(joins, best, numbers), -1)[group], 1)
    return group


def centred_cosines(products: Floats, shares: Floats) -> Floats:
    """From the products of groups' sums: their cosines, less what all documents have in common."""
    centring = np.eye(len(shares)) - shares[:, None] / shares.sum()
    return _cosines(centring @ products @ centring.T)


def _cosines(products: Floats) -> Floats:
    lengths = np.sqrt(products.diagonal().clip(1e-9))
    return np.asarray((products + products.T) / 2 / np.outer(lengths, lengths))
