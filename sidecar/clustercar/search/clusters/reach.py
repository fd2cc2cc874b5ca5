"""Searches whose hits follow from `size`: nearest neighbours, and retrievers that fuse or rerank.

The caller's page is searched as it was asked for. Only the window's search is adapted.
"""

from collections.abc import Iterator
from typing import Any

from clustercar.engine.client import Json
from clustercar.search.products.matches import only, with_fixed_neighbours
from clustercar.search.request import lossless
from clustercar.search.request.parameters import as_list

DEFAULT_RANK_WINDOW = 10

_BY_MEANING = {"hybrid", "knn", "neural", "semantic", "sparse_vector"}
_STAGED = {"knn", "rank", "retriever"}  # keys of the search itself
# Only the mapping shows that a `match` is on `semantic_text`, where it is a kNN with `size` as k.
_MAYBE_BY_MEANING = {"match", "wrapper"}
_WITH_RANK_WINDOW = {"diversify", "linear", "pinned", "rrf", "rule", "text_similarity_reranker"}
_WINDOW_KEYS = ("rank_window_size", "window_size")


def is_by_meaning(body: Json) -> bool:
    return bool(_STAGED & body.keys() or _BY_MEANING & _kinds(body))


def may_follow_size(body: Json) -> bool:
    """Whether a larger `size` could change the first hits, the total or the aggregations."""
    return is_by_meaning(body) or bool(_MAYBE_BY_MEANING & _kinds(body))


def reaching(body: Json, size: int) -> Json:
    """A copy that asks for `size` hits, or for as many as the limits that the caller named allow.

    What the caller left to the engine's default is raised to that.
    """
    body = _copied(body, "rank", "retriever")
    stages = list(_ranking_stages(body))
    named = [stage[key] for stage, _ in stages for key in _WINDOW_KEYS if key in stage]
    size = min([size, *(int(each) for each in named if str(each).isdecimal())])
    for stage, key in stages:
        if stage.keys().isdisjoint(_WINDOW_KEYS) and size > DEFAULT_RANK_WINDOW:
            stage[key] = size
    neighbours: Json = with_fixed_neighbours(only(body, "knn", "query", "retriever"), max(size, 1))
    return body | neighbours | {"size": size}


def _ranking_stages(body: Json) -> Iterator[tuple[Json, str]]:
    """Each object that bounds how many hits are ranked, and the key that does."""
    staged = {key: body.get(key) for key in ("rank", "retriever")}
    for kind, clause in _clauses(staged, skipped=("filter", "query")):
        if kind in _WITH_RANK_WINDOW and isinstance(clause, dict):
            yield clause, "rank_window_size"
        elif kind == "rescore":
            yield from ((each, "window_size") for each in as_list(clause) if isinstance(each, dict))


def _kinds(body: Json) -> set[str]:
    return {kind for kind, _ in _clauses(body.get("query"))}


def _clauses(node: Any, skipped: tuple[str, ...] = ()) -> Iterator[tuple[str, Any]]:
    """Every key with its value, at any depth."""
    waiting = [node]
    while waiting:
        node = waiting.pop()
        if isinstance(node, dict):
            entries = [entry for entry in node.items() if entry[0] not in skipped]
            yield from entries
            waiting += [value for _, value in entries]
        elif isinstance(node, list) and node and isinstance(node[0], dict | list):
            waiting += node


def _copied(body: Json, *keys: str) -> Json:
    return body | {key: lossless.loads(lossless.dumps(body[key])) for key in keys if key in body}
