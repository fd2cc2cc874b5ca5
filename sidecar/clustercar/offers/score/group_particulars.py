"""The particulars of a group: the share of its offers that have each, or their mean log price."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clustercar.compiled import inner_kernel, kernel
from clustercar.offers.parse.particulars import DESCRIBED, PRICED, REQUIRED, ROLE, Particulars
from clustercar.offers.parse.phrasebook import NONE
from clustercar.offers.score.groups import Groups, shell_sort

PARTICULAR = np.dtype([("key", np.int32), ("share", np.float32)])
SPAN = np.dtype([("start", np.int32), ("end", np.int32), ("required", np.int64)])
"""Of a group's particulars, with a hash of its required values."""
_MOST_OFFERS, _MOST_DESCRIPTIONS, _MOST_KEYS = 24, 3, 2_048


@inner_kernel
def _gather(
    group: Any, members: NDArray[Any], offers: Particulars, found: NDArray[np.int64]
) -> int:
    """Keys above their offers. Every offer's required values count, but else only the first's."""
    count = required = seen = descriptions = 0
    offer, is_described = group["first"], False
    while offer != NONE:
        for key in offers.keys[offers.starts[offer] : offers.starts[offer + 1]]:
            if key & ROLE == REQUIRED:
                is_wanted = True
                for at in range(required):
                    is_wanted &= found[at] >> 32 != key
                if is_wanted and count < _MOST_KEYS:
                    found[count], found[required] = found[required], np.int64(key) << 32 | offer
                    count, required = count + 1, required + 1
            elif seen < _MOST_OFFERS and count < _MOST_KEYS // 2:
                is_described |= key & ROLE == DESCRIBED
                if key & ROLE != DESCRIBED or descriptions < _MOST_DESCRIPTIONS:
                    found[count], count = np.int64(key) << 32 | offer, count + 1
        offer, seen, descriptions = members[offer]["next"], seen + 1, descriptions + is_described
        is_described = False
    return count


@kernel
def make_room_for_particulars(
    table: Groups, offers: Particulars, wanted: NDArray[np.int32], spans: NDArray[Any], used: int
) -> int:
    found = np.empty(_MOST_KEYS + 1, np.int64)
    for number in wanted:
        spans[number]["start"] = used
        used += _gather(table.groups[number], table.members, offers, found)
    return used


@kernel
def list_particulars(
    table: Groups,
    offers: Particulars,
    wanted: NDArray[np.int32],
    spans: NDArray[Any],
    listed: NDArray[Any],
) -> None:
    """A share is relative to that of the commonest key of its role."""
    found, most = np.empty(_MOST_KEYS + 1, np.int64), np.empty(ROLE + 1, np.float32)
    for number in wanted:
        count, span = _gather(table.groups[number], table.members, offers, found), spans[number]
        shell_sort(found, count)
        most[:], at, end, span["required"] = 1, 0, span["start"], 0
        while at < count:
            key, first, prices = found[at] >> 32, at, 0.0
            while at < count and found[at] >> 32 == key:
                prices, at = prices + offers.log_price[found[at] & 0xFFFFFFFF], at + 1
            most[key & ROLE] = max(most[key & ROLE], at - first)
            listed[end]["key"] = key
            listed[end]["share"] = prices / (at - first) if key & ROLE == PRICED else at - first
            if key & ROLE == REQUIRED:
                span["required"] = span["required"] * 1_000_003 + key
            end += 1
        span["end"] = end
        for particular in listed[span["start"] : end]:
            if particular["key"] & ROLE != PRICED:
                particular["share"] /= most[particular["key"] & ROLE]
