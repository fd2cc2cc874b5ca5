"""Offers in growing groups: a union-find whose groups list members and representatives."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clustercar.compiled import kernel
from clustercar.offers.lexicon import NONE

MOST_REPRESENTATIVES = 6

# One for each offer. The fields from `last` on describe a group, and count in its first offer.
MEMBER = np.dtype(
    [
        ("profile", np.int32),
        ("shop", np.int32),  # 0 for none
        ("parent", np.int32),
        ("next", np.int32),
        ("next_representative", np.int32),
        ("searches", np.bool_),  # false where another offer's neighbours stand for its own
        ("last", np.int32),
        ("size", np.int32),
        ("first_representative", np.int32),
        ("identifier", np.int32),  # 0 for none
        ("hope", np.float32),  # no other group scores higher
        ("settled", np.bool_),  # by an earlier run
    ],
    align=True,
)


@kernel
def restore(
    members: NDArray[Any], cluster: NDArray[np.int32], representative: NDArray[np.bool_]
) -> None:
    """Put the offers of known clusters in their groups, and each other offer in its own."""
    first = np.full(cluster.max() + 1, NONE, np.int32)
    for offer in range(len(members)):
        member, known = members[offer], cluster[offer] >= 0
        member["parent"] = member["last"] = offer
        member["next"] = member["next_representative"] = NONE
        member["first_representative"] = offer if representative[offer] or not known else NONE
        member["size"], member["hope"] = 1, np.inf
        member["searches"], member["settled"] = not known, known
        if known and first[cluster[offer]] == NONE:
            first[cluster[offer]] = offer
        elif known:
            join(members, first[cluster[offer]], offer, True)


@kernel
def group_of(members: NDArray[Any], offer: int) -> int:
    while members[offer]["parent"] != offer:
        members[offer]["parent"] = members[members[offer]["parent"]]["parent"]
        offer = members[offer]["parent"]
    return offer


@kernel
def may_join(members: NDArray[Any], a: int, b: int) -> bool:
    x, y = members[a], members[b]
    if a == b or (x["settled"] and y["settled"]):
        return False
    return bool(x["identifier"] == y["identifier"] or not x["identifier"] or not y["identifier"])


@kernel
def join(members: NDArray[Any], host: int, guest: int, represents: bool) -> None:
    """Add a group to another. Its representatives follow the host's while there is room."""
    if members[guest]["settled"] and not members[host]["settled"]:
        host, guest = guest, host
    x, y = members[host], members[guest]
    y["parent"] = host
    members[x["last"]]["next"], x["last"] = guest, y["last"]
    x["size"] += y["size"]
    x["identifier"] = x["identifier"] or y["identifier"]
    x["hope"] = max(x["hope"], y["hope"])
    at, waiting = x["first_representative"], y["first_representative"]
    if at == NONE:
        x["first_representative"] = waiting
    elif represents and waiting != NONE:
        for _ in range(MOST_REPRESENTATIVES - 1):
            if members[at]["next_representative"] == NONE:
                members[at]["next_representative"], waiting = waiting, NONE
            at = members[at]["next_representative"]
            if at == NONE:
                return
        members[at]["next_representative"] = NONE


@kernel
def link_equals(
    members: NDArray[Any],
    identifier: NDArray[np.int32],
    lead: NDArray[np.int32],
    apart: NDArray[np.bool_],
) -> None:
    """Join the offers that need no similarity: one identifier, or else one profile."""
    holder = np.full(identifier.max() + 1, NONE, np.int32)
    for settled in (True, False):
        for offer in range(len(members)):
            if not identifier[offer] or members[offer]["settled"] != settled:
                continue
            first = holder[identifier[offer]]
            if first == NONE:
                holder[identifier[offer]] = offer
            elif not settled:
                novel = members[first]["profile"] != members[offer]["profile"]
                join(members, group_of(members, first), offer, novel)
    for offer in range(len(members)):
        member = members[offer]
        twin = lead[member["profile"]]
        if member["settled"] or (twin == offer and not apart[offer]):
            continue
        host, guest = group_of(members, twin), group_of(members, offer)
        if not apart[offer] and may_join(members, host, guest):
            join(members, host, guest, members[guest]["size"] > 1)
        member["searches"] = not apart[offer] and group_of(members, twin) != group_of(
            members, offer
        )


@kernel
def read_out(
    members: NDArray[Any], cluster: NDArray[np.int32], representative: NDArray[np.bool_]
) -> None:
    """Number the new groups after the known ones, and flag the new representatives."""
    following = cluster.max() + 1
    for offer in range(len(members)):
        if members[offer]["settled"]:
            continue
        group = group_of(members, offer)
        if cluster[group] < 0:
            cluster[group] = following
            following += 1
        cluster[offer] = cluster[group]
        at = members[group]["first_representative"]
        while at != NONE and at != offer:
            at = members[at]["next_representative"]
        representative[offer] = at == offer
