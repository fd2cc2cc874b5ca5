"""ArteCM's pass under the `product` similarity, repeated from the surest matches down."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clustercar.compiled import kernel
from clustercar.offers.groups import group_of, join, may_join
from clustercar.offers.lexicon import NONE
from clustercar.offers.neighbours import Neighbours
from clustercar.offers.profiles import Profiles
from clustercar.offers.similarity import judge
from clustercar.offers.weights import Weights

_MOST_SHOPS = 32
_MOST_RIVALS = 16
_STEP = 0.05
_NO_VETO = 0.5  # a pair that scores more holds no plain conflict


class Graph(NamedTuple):
    neighbours: Neighbours
    row: NDArray[np.int32]  # of each profile in `neighbours`, or NONE
    lead: NDArray[np.int32]  # the offer that stands for each profile
    strictness: NDArray[np.float32]  # of each shop: 1 if it never repeats a product


@kernel
def shop_factor(
    members: NDArray[Any], strictness: NDArray[np.float32], a: int, b: int, w: Weights
) -> float:
    """Below 1 if a shop that rarely repeats a product is in both groups; above, if none is."""
    if len(strictness) == 1:
        return 1.0
    clash = strict_a = strict_b = 0.0
    x, count = a, 0
    while x != NONE and count < _MOST_SHOPS:
        shop, y, others, met = members[x]["shop"], b, 0, False
        while y != NONE and others < _MOST_SHOPS:
            met |= members[y]["shop"] == shop
            strict_b = max(strict_b, strictness[members[y]["shop"]])
            y, others = members[y]["next"], others + 1
        clash += met * strictness[shop]
        strict_a = max(strict_a, strictness[shop])
        x, count = members[x]["next"], count + 1
    smaller = min(members[a]["size"], members[b]["size"], _MOST_SHOPS)
    penalty = 1 - w.shop_clash * min(1.0, clash / smaller**w.clash_power)
    return float(penalty * (1 + w.shop_bonus * min(strict_a, strict_b)))


@kernel
def _recalled(profiles: Profiles, graph: Graph, p: int, q: int, w: Weights) -> tuple[float, bool]:
    """The verdict on two profiles, which the search for neighbours has mostly worked out."""
    found, scores = graph.neighbours
    row = graph.row[p]
    for at in range(found.shape[1] if row != NONE else 0):
        if found[row, at] == q and scores[row, at] > _NO_VETO:
            return float(scores[row, at]), False
    return judge(profiles, p, q, w)


@kernel
def affinity(
    profiles: Profiles, graph: Graph, members: NDArray[Any], a: int, b: int, w: Weights
) -> float:
    """The mean similarity of two groups' representatives, pulled towards the weakest pair.

    One plain conflict lowers it all, so that a vague title cannot bridge two variants.
    """
    total, weakest, pairs, vetoed = 0.0, 1.0, 0, False
    scores = graph.neighbours.score
    x = members[a]["first_representative"]
    while x != NONE:
        y = members[b]["first_representative"]
        while y != NONE:
            p, q = members[x]["profile"], members[y]["profile"]
            score, veto = _recalled(profiles, graph, p, q, w)
            vetoed, i, j = vetoed or veto, graph.row[p], graph.row[q]
            i, j = i if i != NONE else j, j if j != NONE else i
            # A match counts less if either has a far better one, or many that are as good.
            best = np.sqrt(scores[i, 0] * scores[j, 0])
            if score < best:
                score *= 1 - w.regret * (1 - score / best)
            score *= 1 - w.crowd * (scores[i, -1] + scores[j, -1]) / 2
            total, weakest, pairs = total + score, min(weakest, score), pairs + 1
            y = members[y]["next_representative"]
        x = members[x]["next_representative"]
    mean = total / pairs * (1 - w.weakest) + weakest * w.weakest
    return float(mean * w.vetoed if vetoed and pairs > 1 else mean)


@kernel
def _best_rival(
    profiles: Profiles,
    graph: Graph,
    members: NDArray[Any],
    group: int,
    bar: float,
    epsilon: float,
    rivals: NDArray[np.int32],
    w: Weights,
) -> tuple[int, float, float]:
    """The best of the groups that hold a member's close neighbour, its score and its affinity."""
    found, scores = graph.neighbours
    reach = 1 + w.shop_bonus * (len(graph.strictness) > 1)
    best, best_score, best_affinity, hope, count = NONE, 0.0, 0.0, 0.0, 0
    offer = group
    while offer != NONE and count < len(rivals):
        row = graph.row[members[offer]["profile"]]
        for at in range(found.shape[1] if members[offer]["searches"] else 0):
            if scores[row, at] * reach < bar or count == len(rivals):
                hope = max(hope, scores[row, at] * reach)
                break
            rival = group_of(members, graph.lead[found[row, at]])
            fresh = may_join(members, group, rival)
            for earlier in range(count):
                fresh &= rivals[earlier] != rival
            if not fresh:
                continue
            rivals[count] = rival
            count += 1
            factor = shop_factor(members, graph.strictness, group, rival, w)
            if scores[row, at] * factor >= epsilon:
                mean = affinity(profiles, graph, members, group, rival, w)
                if mean * factor > best_score:
                    best, best_score, best_affinity = rival, mean * factor, mean
        offer = members[offer]["next"]
    members[group]["hope"] = max(hope, best_score)
    return best, best_score, best_affinity


@kernel
def run_passes(
    profiles: Profiles,
    graph: Graph,
    members: NDArray[Any],
    order: NDArray[np.int32],
    epsilon: float,
    eta: float,
    w: Weights,
) -> None:
    """Let each new group join its best rival, under a bar that sinks to epsilon."""
    rivals = np.empty(_MOST_RIVALS, np.int32)
    bar, joined = 1.0, True
    while bar > epsilon or joined:
        bar, joined = max(epsilon, bar - _STEP), False
        for group in order:
            if members[group]["parent"] != group or members[group]["hope"] < bar:
                continue
            best, score, mean = _best_rival(
                profiles, graph, members, group, bar, epsilon, rivals, w
            )
            if score >= bar:
                larger = members[group]["size"] > members[best]["size"]
                host, guest = (group, best) if larger else (best, group)
                join(members, host, guest, mean <= eta)
                joined = True


@kernel
def score_members(
    profiles: Profiles,
    graph: Graph,
    members: NDArray[Any],
    order: NDArray[np.int32],
    score: NDArray[np.float32],
    w: Weights,
) -> None:
    """Each listed offer's mean similarity to the representatives with another title; else 1."""
    for offer in order:
        own, total, count = members[offer]["profile"], 0.0, 0
        at = members[group_of(members, offer)]["first_representative"]
        while at != NONE:
            if members[at]["profile"] != own:
                total += _recalled(profiles, graph, own, members[at]["profile"], w)[0]
                count += 1
            at = members[at]["next_representative"]
        score[offer] = total / count if count else 1.0
