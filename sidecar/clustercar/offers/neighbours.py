"""Each profile's most similar others, found through postings of its heaviest forms."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clustercar.compiled import kernel
from clustercar.offers.known_words import CODE
from clustercar.offers.lexicon import NONE
from clustercar.offers.profiles import Profiles
from clustercar.offers.reading import KIND, MOST_FORMS
from clustercar.offers.similarity import similarity
from clustercar.offers.weights import Weights

KEPT = 8
"""Neighbours that a profile keeps."""
SCORED = 10
"""Candidates that get the exact similarity."""
READ = 200
"""Postings read for one profile, which bounds the work whatever the catalogue's size."""
_KEYS = 3 * MOST_FORMS


class Postings(NamedTuple):
    """The profiles under form `f` are `profiles[starts[f]:starts[f + 1]]`, ascending."""

    profiles: NDArray[np.int32]
    starts: NDArray[np.int64]
    mass: NDArray[np.float32]  # of each profile


class Neighbours(NamedTuple):
    """Row `p` lists the neighbours of profile `p`, best first, padded with zero scores."""

    profile: NDArray[np.int32]
    score: NDArray[np.float32]


@kernel
def _keys(
    profiles: Profiles, profile: int, keys: NDArray[np.int32], weights: NDArray[np.float32]
) -> int:
    """A profile is posted under its forms, and under the stem and the core of each code."""
    count = 0
    for at in range(profiles.starts[profile], profiles.starts[profile + 1]):
        feature = profiles.features[at]
        keys[count], weights[count] = feature["form"], feature["weight"]
        count += 1
        if feature["kind"] & KIND == CODE:
            form = profiles.forms[feature["form"]]
            for part in (form["stem"], form["core"]):
                if part != NONE:
                    keys[count], weights[count] = part, feature["weight"] / 2
                    count += 1
    return count


@kernel
def post(profiles: Profiles) -> Postings:
    keys, weights = np.empty(_KEYS, np.int32), np.empty(_KEYS, np.float32)
    mass = np.zeros(len(profiles.starts) - 1, np.float32)
    starts = np.zeros(len(profiles.forms) + 2, np.int64)
    for profile in range(len(mass)):
        for key in range(_keys(profiles, profile, keys, weights)):
            starts[keys[key] + 2] += 1
            mass[profile] += weights[key]
    for form in range(2, len(starts)):
        starts[form] += starts[form - 1]
    posted = np.empty(starts[-1], np.int32)
    for profile in range(len(mass)):
        for key in range(_keys(profiles, profile, keys, weights)):
            posted[starts[keys[key] + 1]] = profile
            starts[keys[key] + 1] += 1
    return Postings(posted, starts, mass)


@kernel
def _insert(items: NDArray[np.int32], scores: NDArray[np.float32], item: int, score: float) -> None:
    at = len(scores) - 1
    while at and scores[at - 1] < score:
        items[at], scores[at] = items[at - 1], scores[at - 1]
        at -= 1
    items[at], scores[at] = item, score


@kernel
def search(
    profiles: Profiles,
    postings: Postings,
    wanted: NDArray[np.int32],
    found: Neighbours,
    w: Weights,
    read: int,
    scored: int,
) -> None:
    """Fill row `i` of `found` with the neighbours of `wanted[i]`."""
    keys, weights = np.empty(_KEYS, np.int32), np.empty(_KEYS, np.float32)
    sizes = np.empty(_KEYS, np.int64)
    # A candidate's overlap and mass are read together, so they share a cache line.
    tally = np.zeros((len(postings.mass), 2), np.float32)
    overlap, mass = tally[:, 0], tally[:, 1]
    for profile in range(len(mass)):
        mass[profile] = postings.mass[profile]
    touched = np.empty(read + 1, np.int32)
    best, best_overlap = np.empty(scored, np.int32), np.empty(scored, np.float32)
    posted, starts = postings.profiles, postings.starts
    for row, profile in enumerate(wanted):
        count = _keys(profiles, profile, keys, weights)
        for key in range(count):
            sizes[key] = starts[keys[key] + 1] - starts[keys[key]]
        left, reached = read, 0
        for _ in range(count):
            key = int(np.argmin(sizes[:count]))
            start, end = starts[keys[key]], starts[keys[key] + 1]
            sizes[key] = 1 << 62
            window = min(left, read // 2)
            if end - start > window:
                # Like titles lie side by side, so the part around this one is the best part.
                middle = start + np.searchsorted(posted[start:end], profile)
                start = max(start, min(middle - window // 2, end - window))
                end = start + window
            for at in range(start, end):
                other = posted[at]
                touched[reached] = other
                reached += overlap[other] == 0
                overlap[other] += weights[key]
            left -= end - start
            if not left:
                break
        best_overlap[:] = 0
        for other in touched[:reached]:
            promise = overlap[other] / (4 * mass[profile] + mass[other])
            overlap[other] = 0
            if promise > best_overlap[-1] and other != profile:
                _insert(best, best_overlap, other, promise)
        items, scores = found.profile[row], found.score[row]
        for at in range(scored):
            if best_overlap[at] > 0:
                score = similarity(profiles, profile, best[at], w)
                if score > scores[-1]:
                    _insert(items, scores, best[at], score)


def neighbours(
    profiles: Profiles,
    postings: Postings,
    wanted: NDArray[np.int32],
    weights: Weights,
    effort: int = 1,
) -> Neighbours:
    """The neighbours of each wanted profile; `effort` multiplies the three limits."""
    shape = (len(wanted), KEPT * effort)
    found = Neighbours(np.zeros(shape, np.int32), np.zeros(shape, np.float32))
    search(profiles, postings, wanted, found, weights, READ * effort, SCORED * effort)
    return found
