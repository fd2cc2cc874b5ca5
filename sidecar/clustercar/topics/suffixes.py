"""The phrases that hits share: the inner nodes of their generalized suffix tree."""

from typing import NamedTuple

import numpy as np

from clustercar.compiled import kernel
from clustercar.text.tokens import Integers, Mask, numbered


class Phrases(NamedTuple):
    """Phrase `p` is `lengths[p]` long and starts at each of `places[bounds[p]:bounds[p + 1]]`."""

    lengths: Integers
    bounds: Integers
    places: Integers
    hit_counts: Integers
    branches: Mask  # whether it is a node: its occurrences do not all go on with the same word


@kernel
def shared_phrases(words: Integers, hits: Integers, max_length: int, least_hits: int) -> Phrases:
    """Every run of up to `max_length` words that `least_hits` hits share (two or more).

    The tree is walked level by level, and only shared phrases are extended, so the cost is the
    number of their occurrences. A negative word ends a run, the last word is one, and `hits` never
    decreases.
    """
    # Where a run is still shared, and that run as a key: its parent's number and its last word.
    live, keys = np.empty(len(words), np.int32), np.empty(len(words), np.int64)
    kept = 0
    for place, word in enumerate(words):
        live[kept], keys[kept] = place, word
        kept += word >= 0
    room = kept * max_length
    places = np.empty(room, np.int32)
    bounds = np.empty(room // 2 + 1, np.int32)
    lengths, hit_counts = np.empty_like(bounds), np.empty_like(bounds)
    bounds[0] = count = 0
    for length in range(1, max_length + 1):
        numbers = numbered(keys[:kept])
        occurrences, holders = _count(numbers, live, hits)
        next_place = np.full(len(holders), -1, np.int32)
        for number in range(len(holders)):
            if holders[number] < least_hits:
                continue
            next_place[number] = bounds[count]
            lengths[count], hit_counts[count] = length, holders[number]
            bounds[count + 1] = bounds[count] + occurrences[number]
            count += 1
        kept = 0
        for at, number in enumerate(numbers):
            if next_place[number] >= 0:
                places[next_place[number]] = live[at]
                next_place[number] += 1
                word = words[live[at] + length]
                live[kept], keys[kept] = live[at], int(number) * 2**32 + word
                kept += word >= 0
    branches = np.zeros(count, np.bool_)
    for phrase in range(count):
        following = words[places[bounds[phrase]] + lengths[phrase]]
        branches[phrase] = following < 0 or lengths[phrase] == max_length
        for place in places[bounds[phrase] : bounds[phrase + 1]]:
            branches[phrase] |= words[place + lengths[phrase]] != following
    return Phrases(
        lengths[:count], bounds[: count + 1], places[: bounds[count]], hit_counts[:count], branches
    )


@kernel
def _count(numbers: Integers, places: Integers, hits: Integers) -> tuple[Integers, Integers]:
    """How often each number occurs, and in how many hits."""
    size = len(numbers)
    occurrences, holders = np.zeros(size, np.int32), np.zeros(size, np.int32)
    last_hit = np.full(size, -1, np.int32)
    for at, number in enumerate(numbers):
        occurrences[number] += 1
        holders[number] += last_hit[number] != hits[places[at]]
        last_hit[number] = hits[places[at]]
    return occurrences, holders
