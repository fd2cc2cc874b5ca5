"""ArteCM's pass: each group joins its likeliest other one, if that is likely enough."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clustercar.compiled import inner_kernel, kernel
from clustercar.offers.parse.phrasebook import NONE
from clustercar.offers.score.attribute_evidence import stated_attributes
from clustercar.offers.score.facts import Facts, Floats
from clustercar.offers.score.groups import join, root_of

Numbers = NDArray[np.int32]
_SMALL = 8


@inner_kernel
def may_join(x: Any, y: Any) -> bool:
    if x["settled"] and y["settled"]:
        return False
    return bool(x["identifier"] == y["identifier"] or not x["identifier"] or not y["identifier"])


@kernel
def roots(groups: NDArray[Any], numbers: Numbers) -> Numbers:
    found = np.empty_like(numbers)
    for at, number in enumerate(numbers):
        found[at] = root_of(groups, number)
    return found


@kernel
def one_pass(
    facts: Facts,
    members: NDArray[Any],
    pairs: Numbers,
    probabilities: Floats,
    eta: float,
    wary: NDArray[np.bool_],
    scores: Floats,
) -> Numbers:
    """Join these pairs, likeliest first, as far as their probabilities still hold.

    They hold while a host's representatives are much as they were. A `wary` group, which must stay
    apart from some other, makes one join at most. Returns the hosts.
    """
    groups = facts.groups
    guests, added = np.zeros(len(groups), np.int32), np.zeros(len(groups), np.int32)
    waits, closed = np.zeros(len(groups), np.bool_), np.zeros(len(groups), np.bool_)
    for at in range(len(pairs)):
        host, guest = pairs[at, 0], pairs[at, 1]
        x, y = groups[host], groups[guest]
        if x["parent"] != host or y["parent"] != guest:
            waits[host] = waits[guest] = True
            continue
        if (x["settled"], x["titles"], guests[host]) < (y["settled"], y["titles"], guests[guest]):
            host, guest, x, y = guest, host, y, x
        is_stale = closed[host] or guests[guest] or (guests[host] and wary[guest])
        if is_stale or waits[guest] or not may_join(x, y):
            # Its best match has changed, so it is judged again before it takes a worse one.
            waits[guest] = True
            continue
        adds_a_value = _adds_a_value(facts, host, guest)
        represents = probabilities[at] <= eta or y["titles"] > 1 or adds_a_value
        _lower_scores(members, y, probabilities[at], scores)
        if x["titles"] == 1 and not guests[host] and not x["settled"]:
            _lower_scores(members, x, probabilities[at], scores)
        guests[host] += 1
        added[host] += y["titles"] * represents
        has_shops = x["shops"] and y["shops"] and x["titles"] < _SMALL
        join(groups, members, host, guest, represents)
        closed[host] = 3 * added[host] >= x["titles"] or wary[host] or wary[guest] or has_shops
        closed[host] |= adds_a_value
    return np.flatnonzero(guests).astype(np.int32)


@inner_kernel
def _adds_a_value(facts: Facts, host: int, guest: int) -> bool:
    """One with which the host's other matches may conflict, so that they are judged again."""
    if len(facts.spans) and facts.spans[guest]["required"] not in (
        0,
        facts.spans[host]["required"],
    ):
        return True
    x, y = facts.groups[host], facts.groups[guest]
    ours = stated_attributes(facts.forms, facts.entries[x["start"] : x["start"] + x["length"]])
    theirs = stated_attributes(facts.forms, facts.entries[y["start"] : y["start"] + y["length"]])
    return bool(x["titles"] < _SMALL and theirs & ~ours & ~1)


@inner_kernel
def _lower_scores(members: NDArray[Any], group: Any, probability: float, scores: Floats) -> None:
    offer = group["first"]
    while offer != NONE:
        scores[offer], offer = min(scores[offer], probability), members[offer]["next"]
