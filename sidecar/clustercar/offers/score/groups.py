"""Groups of offers, each described by the share of its representatives that have each form."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clustercar.compiled import inner_kernel, kernel, lean_kernel
from clustercar.offers.parse.kinds import AFTER_FOR, KIND
from clustercar.offers.parse.phrasebook import NONE
from clustercar.offers.parse.profiles import Profiles
from clustercar.offers.parse.titles import MOST_FORMS

MOST_DESCRIBED = 256
"""A larger group is described by this many of its representatives."""
MOST_SHOPS = 32

# One for each offer. The offers of a group are a list that starts at its `first`.
MEMBER = np.dtype(
    [("profile", np.int32), ("shop", np.int32), ("next", np.int32), ("represents", np.bool_)],
    align=True,
)
GROUP = np.dtype(
    [
        ("parent", np.int32),  # itself, until it joins another
        ("first", np.int32),
        ("last", np.int32),
        ("offers", np.int32),
        ("titles", np.int32),  # its representatives
        ("identifier", np.int32),  # 0 for none
        ("start", np.int32),  # of its entries
        ("length", np.int16),
        ("shops", np.int8),  # listed after its entries
        ("settled", np.bool_),  # by an earlier run
        ("best", np.float32),  # the three are cosines: with its nearest other group,
        ("second", np.float32),  # with the next,
        ("crowd", np.float32),  # and the mean over its nearest
        ("nearest", np.int32),
    ],
    align=True,
)
ENTRY = np.dtype(
    [
        ("form", np.int32),  # or a shop
        ("share", np.float32),
        ("kind", np.int8),
        ("early", np.int8),  # from 100 for a title's first form, towards 0
        ("link", np.uint8),  # the links that it follows
        ("place", np.int8),  # in the group's first title, or NONE
    ],
    align=True,
)
_TALLY = np.dtype(
    [
        *((name, np.int32) for name in ("count", "early", "after_for")),
        ("kind", np.int8),
        ("link", np.uint8),
        ("place", np.int8),
    ],
    align=True,
)


class Groups(NamedTuple):
    """Groups never move. One that has joined another only points to it."""

    groups: NDArray[Any]
    members: NDArray[Any]
    entries: NDArray[Any]


@inner_kernel
def root_of(groups: NDArray[Any], group: int) -> int:
    while groups[group]["parent"] != group:
        group = groups[group]["parent"]
    return group


@kernel
def gathered(members: NDArray[Any], group_of: NDArray[np.int32], order: NDArray[np.int64]) -> Any:
    """The groups of these numbers. `order` has the offers by group, and then by profile."""
    groups = np.zeros(group_of.max() + 1, GROUP)
    described = NONE
    for offer in order:
        group, member = groups[group_of[offer]], members[offer]
        if group["offers"]:
            members[group["last"]]["next"] = offer
        else:
            group["parent"], group["first"], group["nearest"] = group_of[offer], offer, NONE
            described = NONE
        group["last"], member["next"] = offer, NONE
        member["represents"] &= member["profile"] != described
        described = member["profile"] if member["represents"] else described
        group["offers"] += 1
        group["titles"] += member["represents"]
    return groups


@inner_kernel
def join(
    groups: NDArray[Any], members: NDArray[Any], host: int, guest: int, represents: bool
) -> None:
    x, y = groups[host], groups[guest]
    offer = NONE if represents else y["first"]
    while offer != NONE:
        members[offer]["represents"], offer = False, members[offer]["next"]
    members[x["last"]]["next"], x["last"], y["parent"] = y["first"], y["last"], host
    x["offers"] += y["offers"]
    x["titles"] += y["titles"] * represents
    x["identifier"] = x["identifier"] or y["identifier"]
    x["settled"] |= y["settled"]


@kernel
def make_room(table: Groups, profiles: Profiles, wanted: NDArray[np.int32], used: int) -> int:
    """Give each wanted group a place for its entries from `used` on, and return the new end."""
    groups, members, _ = table
    for number in wanted:
        group, room = groups[number], 0
        offer = group["first"]
        while offer != NONE and room < MOST_FORMS:
            profile = members[offer]["profile"]
            room += members[offer]["represents"] * (
                profiles.starts[profile + 1] - profiles.starts[profile]
            )
            offer = members[offer]["next"]
        group["start"] = used
        used += min(room, MOST_FORMS) + min(group["offers"], MOST_SHOPS) * (
            members[0]["shop"] != NONE
        )
    return used


@lean_kernel
def earliness(place: int) -> int:
    return 400 // (4 + place)


@lean_kernel
def prominence(early: int) -> float:
    """In the search for candidates, a title's first form weighs 1, and its last ones 0.6."""
    return 0.6 + 0.004 * early


@kernel
def describe(table: Groups, profiles: Profiles, wanted: NDArray[np.int32]) -> None:
    groups, members, entries = table
    features, starts, forms, _ = profiles
    tally = np.zeros(len(forms), _TALLY)
    met = np.empty(MOST_DESCRIBED * MOST_FORMS, np.int32)
    merits = np.empty(len(met), np.int64)
    for number in wanted:
        group = groups[number]
        step, seen, titles, count = 1 + (group["titles"] - 1) // MOST_DESCRIBED, 0, 0, 0
        offer = group["first"]
        while offer != NONE:
            member, offer = members[offer], members[offer]["next"]
            seen += member["represents"]
            if not member["represents"] or (seen - 1) % step:
                continue
            titles += 1
            for at in range(starts[member["profile"]], starts[member["profile"] + 1]):
                feature = features[at]
                sums = tally[feature["form"]]
                met[count] = feature["form"]
                if sums["count"] == 0:
                    sums["place"] = feature["place"] if titles == 1 else NONE
                    sums["link"], count = feature["kind"] & ~(KIND | AFTER_FOR), count + 1
                sums["count"] += 1
                sums["early"] += earliness(feature["place"])
                sums["after_for"] += feature["kind"] & AFTER_FOR > 0
                sums["kind"] = max(sums["kind"], feature["kind"] & KIND)
        kept = count
        if count > MOST_FORMS:
            # The commonest in the group; of equals, by a hash.
            for at in range(count):
                chance = np.int64(forms[met[at]]["hash"] >> np.uint64(42))
                merits[at] = -(tally[met[at]]["count"] << 22 | chance) << 32 | met[at]
            shell_sort(merits, count)
            for at in range(count):
                met[at] = merits[at] & 0xFFFFFFFF
            kept = MOST_FORMS
        if titles > 1:
            shell_sort(met, kept)
        for at in range(count):
            sums = tally[met[at]]
            if at < kept:
                entry = entries[group["start"] + at]
                entry["form"], entry["share"] = met[at], sums["count"] / titles
                entry["kind"], entry["early"] = sums["kind"], sums["early"] // sums["count"]
                entry["link"] = sums["link"] | AFTER_FOR * (2 * sums["after_for"] >= sums["count"])
                entry["place"] = sums["place"]
            sums["count"] = sums["early"] = sums["after_for"] = sums["kind"] = 0
        group["length"] = kept
        _list_shops(group, members, entries)


@inner_kernel
def shell_sort(values: NDArray[Any], count: int) -> None:
    """NumPy's own sort would make an array, and compiles slowly."""
    for gap in (701, 132, 23, 4, 1):
        for end in range(gap, count):
            value, at = values[end], end
            while at >= gap and values[at - gap] > value:
                values[at] = values[at - gap]
                at -= gap
            values[at] = value


@inner_kernel
def _list_shops(group: Any, members: NDArray[Any], entries: NDArray[Any]) -> None:
    start, count, offer, seen = group["start"] + group["length"], 0, group["first"], 0
    while offer != NONE and seen < MOST_SHOPS:
        shop, offer, seen = members[offer]["shop"], members[offer]["next"], seen + 1
        is_new = shop > 0
        for at in range(start, start + count):
            is_new &= entries[at]["form"] != shop
        if is_new:
            entries[start + count]["form"] = shop
            count += 1
    group["shops"] = count
