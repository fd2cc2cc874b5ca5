"""Each distinct title as a set of forms."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clustercar.compiled import kernel
from clustercar.offers.parse.kinds import AFTER_FOR, AFTER_TO, NEGATED
from clustercar.offers.parse.slips import link_slips
from clustercar.offers.parse.titles import Titles

FEATURE = np.dtype([("form", np.int32), ("kind", np.uint8), ("place", np.int8)], align=True)
_MIX = np.uint64(0xD6E8FEB86659FD93)


class Profiles(NamedTuple):
    """Profile `p` has `features[starts[p]:starts[p + 1]]`, by form number.

    Profiles are sorted by their rarest forms, so that like titles lie side by side. A form's
    `uses` here counts the profiles that have it.
    """

    features: NDArray[Any]
    starts: NDArray[np.int64]
    forms: NDArray[Any]
    text: NDArray[np.uint8]


def profiles_of(
    titles: Titles, forms: NDArray[Any], text: NDArray[np.uint8], least_uses: Any = 0
) -> tuple[Profiles, NDArray[np.int32]]:
    """The profiles, and each title's profile. Titles with equal sets of forms share one.

    `least_uses` are those of each form in the catalogue from which these titles were taken.
    """
    hashes = np.ascontiguousarray(forms["hash"])
    rows, title_of = _distinct(*_fingerprints(titles, hashes))
    uses = np.maximum(_count(titles, rows, len(forms)), least_uses)
    order = np.argsort(_sort_keys(titles, rows, uses, hashes), kind="stable")
    rows = rows[order]
    starts = np.zeros(len(rows) + 1, np.int64)
    np.cumsum(np.diff(titles.starts)[rows], out=starts[1:])
    profiles = Profiles(np.empty(starts[-1], FEATURE), starts, forms, text)
    _fill(titles, rows, profiles)
    forms["uses"] = uses
    link_slips(forms, text)
    rank = np.empty(len(rows), np.int32)
    rank[order] = np.arange(len(rows))
    return profiles, rank[title_of]


def _distinct(
    sets: NDArray[np.uint64], orders: NDArray[np.uint64]
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """A row for each set, chosen by its word order and not by its place; and each row's set."""
    order = np.argsort(sets)
    opens = np.append(True, sets[order][1:] != sets[order][:-1])
    numbers = np.empty(len(sets), np.int64)
    numbers[order] = np.cumsum(opens) - 1
    least = np.minimum.reduceat(orders[order], np.flatnonzero(opens))
    rows = np.empty(len(least), np.int64)
    chosen = np.flatnonzero(orders == least[numbers])
    rows[numbers[chosen]] = chosen
    return rows, numbers


@kernel
def _fingerprints(
    titles: Titles, hashes: NDArray[np.uint64]
) -> tuple[NDArray[np.uint64], NDArray[np.uint64]]:
    """Of each title's set of forms, and of their order."""
    sets = np.zeros(len(titles.starts) - 1, np.uint64)
    orders = np.zeros(len(sets), np.uint64)
    for row in range(len(sets)):
        for at in range(titles.starts[row], titles.starts[row + 1]):
            # "A for B" is not "B for A".
            link = np.uint64(titles.kind[at] & (AFTER_FOR | AFTER_TO | NEGATED))
            mixed = (hashes[titles.form[at]] + link) * _MIX
            sets[row] += mixed ^ (mixed >> np.uint64(32))
            orders[row] = (orders[row] + mixed + np.uint64(titles.kind[at])) * _MIX
    return sets, orders


@kernel
def _count(titles: Titles, rows: NDArray[np.int64], form_count: int) -> NDArray[np.int32]:
    uses = np.zeros(form_count, np.int32)
    for row in rows:
        for at in range(titles.starts[row], titles.starts[row + 1]):
            uses[titles.form[at]] += 1
    return uses


@kernel
def _sort_keys(
    titles: Titles, rows: NDArray[np.int64], uses: NDArray[np.int32], hashes: NDArray[np.uint64]
) -> NDArray[np.int64]:
    """Hashes of the three rarest forms that another title shares, the rarest on top."""
    keys = np.zeros(len(rows), np.int64)
    for number, row in enumerate(rows):
        first = second = third = 1 << 62
        for at in range(titles.starts[row], titles.starts[row + 1]):
            form = titles.form[at]
            if uses[form] > 1:
                key = (int(uses[form]) << 24) | int(np.int64(hashes[form] >> np.uint64(40)))
                third = min(third, max(second, key))
                second = min(second, max(first, key))
                first = min(first, key)
        keys[number] = (first & 0xFFFFFF) << 38 | (second & 0xFFFFF) << 18 | third & 0x3FFFF
    return keys


@kernel
def _fill(titles: Titles, rows: NDArray[np.int64], profiles: Profiles) -> None:
    features = profiles.features
    for profile, row in enumerate(rows):
        start = profiles.starts[profile]
        for place in range(titles.starts[row + 1] - titles.starts[row]):
            form = titles.form[titles.starts[row] + place]
            at = start + place
            while at > start and features[at - 1]["form"] > form:
                features[at] = features[at - 1]
                at -= 1
            feature = features[at]
            feature["form"], feature["place"] = form, place
            feature["kind"] = titles.kind[titles.starts[row] + place]
