"""The few groups that a group might join, found through postings of its rarest keys."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clustercar.compiled import inner_kernel, kernel, on_all_cores
from clustercar.offers.parse.kinds import CODE, WORD
from clustercar.offers.parse.particulars import MISTYPED, PART_NUMBER, ROLE, ROLE_BITS
from clustercar.offers.parse.phrasebook import NONE
from clustercar.offers.parse.titles import MOST_FORMS
from clustercar.offers.score.facts import Facts, Floats
from clustercar.offers.score.groups import prominence

KEPT = 6
"""Neighbours that a group keeps."""
SCORED = 12
"""Candidates that get the exact cosine."""
READ = 160
"""Postings read for one group, which bounds the work whatever the catalogue's size."""
_LEAST_SHARE = 0.15
_MOST_PART_NUMBERS, _PART_NUMBER_WEIGHT = 4, 0.6
_MOST_KEYS = 3 * MOST_FORMS + _MOST_PART_NUMBERS

PAIRED = np.dtype([("key", np.int32), ("weight", np.float32)])


class Postings(NamedTuple):
    """Group `g` has the unit vector `vectors[spans[g, 0]:spans[g, 1]]`.

    The groups under key `k` are the `key`s of `posted[starts[k]:starts[k + 1]]`, ascending.
    """

    vectors: NDArray[Any]
    spans: NDArray[np.int32]
    posted: NDArray[Any]
    starts: NDArray[np.int32]


@inner_kernel
def _add_keys(
    facts: Facts, group: Any, vectors: NDArray[Any], start: int, place: NDArray[np.int32]
) -> int:
    """A group's keys are its usual forms, its codes' parts, and the words that it misspells."""
    end = start
    for at in range(group["start"], group["start"] + group["length"]):
        entry = facts.entries[at]
        if entry["share"] < _LEAST_SHARE:
            continue
        form = facts.forms[entry["form"]]
        weight = entry["share"] * facts.terms[entry["form"]]["weight"] * prominence(entry["early"])
        stem = form["stem"] if entry["kind"] == CODE else NONE
        core = form["core"] if entry["kind"] in (CODE, WORD) else NONE
        for key, share in ((np.int64(entry["form"]), 1.0), (stem, 0.6), (core, 0.5)):
            if key == NONE:
                continue
            if place[key] >= start:
                vectors[place[key]]["weight"] = max(vectors[place[key]]["weight"], weight * share)
            else:
                vectors[end]["key"], vectors[end]["weight"], place[key] = key, weight * share, end
                end += 1
    squares = 1e-12
    for at in range(start, end):
        squares += vectors[at]["weight"] ** 2
    for at in range(start, end):
        vectors[at]["weight"] /= np.sqrt(squares)
    return end


@inner_kernel
def _add_part_numbers(
    particulars: NDArray[Any], vectors: NDArray[Any], start: int, end: int, place: NDArray[np.int32]
) -> int:
    """On top of the unit vector, so that they cost nothing beside an offer that has none."""
    limit = end + _MOST_PART_NUMBERS
    for each in particulars:
        key = each["key"] >> ROLE_BITS
        if PART_NUMBER <= each["key"] & ROLE <= MISTYPED and place[key] < start and end < limit:
            vectors[end]["key"], place[key] = key, end
            vectors[end]["weight"], end = _PART_NUMBER_WEIGHT * each["share"], end + 1
    return end


def post(facts: Facts, living: NDArray[np.int32]) -> Postings:
    most_keys = 3 * facts.groups["length"][living].astype(np.int64) + _MOST_PART_NUMBERS
    room = np.append(0, np.cumsum(most_keys))
    vectors, spans = np.empty(room[-1], PAIRED), np.zeros((len(facts.groups), 2), np.int32)

    def work(first: int, end: int) -> None:
        _fill_vectors(facts, living[first:end], vectors, spans, int(room[first]))

    on_all_cores(work, len(living))
    return _inverted(vectors, spans, living, len(facts.forms))


@kernel
def _fill_vectors(
    facts: Facts,
    wanted: NDArray[np.int32],
    vectors: NDArray[Any],
    spans: NDArray[np.int32],
    end: int,
) -> None:
    place = np.full(len(facts.forms), NONE, np.int32)
    for number in wanted:
        start, end = end, _add_keys(facts, facts.groups[number], vectors, end, place)
        if len(facts.spans):
            own = facts.particulars[facts.spans[number]["start"] : facts.spans[number]["end"]]
            end = _add_part_numbers(own, vectors, start, end, place)
        spans[number, 0], spans[number, 1] = start, end


@kernel
def _inverted(
    vectors: NDArray[Any], spans: NDArray[np.int32], living: NDArray[np.int32], keys: int
) -> Postings:
    starts = np.zeros(keys + 2, np.int32)
    for number in living:
        for at in range(spans[number, 0], spans[number, 1]):
            starts[vectors[at]["key"] + 2] += 1
    for key in range(2, len(starts)):
        starts[key] += starts[key - 1]
    posted = np.empty(starts[-1], PAIRED)
    for number in living:
        for at in range(spans[number, 0], spans[number, 1]):
            posting = posted[starts[vectors[at]["key"] + 1]]
            posting["key"], posting["weight"] = number, vectors[at]["weight"]
            starts[vectors[at]["key"] + 1] += 1
    return Postings(vectors, spans, posted, starts)


@inner_kernel
def _insert(items: NDArray[np.int32], scores: Floats, item: int, score: float) -> None:
    at = len(scores) - 1
    while at and scores[at - 1] < score:
        items[at], scores[at] = items[at - 1], scores[at - 1]
        at -= 1
    items[at], scores[at] = item, score


@inner_kernel
def _spread_out(postings: Postings, group: int, own: Floats, factor: float) -> None:
    for at in range(postings.spans[group, 0], postings.spans[group, 1]):
        own[postings.vectors[at]["key"]] = factor * postings.vectors[at]["weight"]


@inner_kernel
def _cosine(postings: Postings, own: Floats, other: int) -> float:
    total = 0.0
    for at in range(postings.spans[other, 0], postings.spans[other, 1]):
        total += own[postings.vectors[at]["key"]] * postings.vectors[at]["weight"]
    # Rounded, so that the order of a sum decides no tie.
    return float(np.floor(min(total, 1.0) * 4096 + 0.5) / 4096)


@inner_kernel
def _tally(
    postings: Postings,
    group: int,
    read: int,
    order: NDArray[np.int64],
    overlap: Floats,
    touched: NDArray[np.int32],
) -> int:
    """Sum up the postings of the rarest keys, and return how many groups were touched."""
    vectors, spans, posted, starts = postings
    count = 0
    for at in range(spans[group, 0], spans[group, 1]):
        size = np.int64(starts[vectors[at]["key"] + 1] - starts[vectors[at]["key"]])
        if size > 1:
            rank, to = (
                (size << 40) - (int(vectors[at]["weight"] * 1e6) << 8) + at - spans[group, 0],
                count,
            )
            while to and order[to - 1] > rank:
                order[to] = order[to - 1]
                to -= 1
            order[to], count = rank, count + 1
    left, reached = read, 0
    for number in range(count):
        own = vectors[spans[group, 0] + (order[number] & 255)]
        start, end = starts[own["key"]], starts[own["key"] + 1]
        window = min(left, read // 2)
        if end - start > window:
            # Like titles lie side by side, so the part around this one is the best part.
            low, high = start, end
            while low < high:
                middle = (low + high) >> 1
                low, high = (middle + 1, high) if posted[middle]["key"] < group else (low, middle)
            start = max(start, min(low - window // 2, end - window))
            end = start + window
        for at in range(start, end):
            other = posted[at]["key"]
            touched[reached] = other
            reached += overlap[other] == 0
            overlap[other] += own["weight"] * posted[at]["weight"]
        left -= end - start
        if not left:
            break
    return reached


@kernel
def search(
    groups: NDArray[Any],
    postings: Postings,
    wanted: NDArray[np.int32],
    neighbours: NDArray[np.int32],
    cosines: Floats,
    effort: int,
) -> None:
    """Fill row `i` with the nearest groups to `wanted[i]`, best first, and their cosines."""
    overlap, own = np.zeros(len(groups), np.float32), np.zeros(len(postings.starts), np.float32)
    touched, order = np.empty(READ * effort + 1, np.int32), np.empty(_MOST_KEYS, np.int64)
    best, promises = np.empty(SCORED * effort, np.int32), np.empty(SCORED * effort, np.float32)
    for row in range(len(wanted)):
        _search_one(
            groups,
            postings,
            wanted[row],
            effort,
            overlap,
            own,
            touched,
            order,
            best,
            promises,
            neighbours[row],
            cosines[row],
        )


@inner_kernel
def _search_one(
    groups: NDArray[Any],
    postings: Postings,
    number: int,
    effort: int,
    overlap: Floats,
    own: Floats,
    touched: NDArray[np.int32],
    order: NDArray[np.int64],
    best: NDArray[np.int32],
    promises: Floats,
    neighbours: NDArray[np.int32],
    cosines: Floats,
) -> None:
    for at in range(len(promises)):
        promises[at] = 0
    for at in range(_tally(postings, number, READ * effort, order, overlap, touched)):
        other, promise = touched[at], overlap[touched[at]]
        overlap[other] = 0
        if promise > promises[-1] and other != number:
            _insert(best, promises, other, promise)
    _spread_out(postings, number, own, 1.0)
    for at in range(len(promises)):
        cosine = _cosine(postings, own, best[at]) if promises[at] > 0 else 0.0
        if cosine > cosines[-1]:
            _insert(neighbours, cosines, best[at], cosine)
    _spread_out(postings, number, own, 0.0)
    group = groups[number]
    group["best"], group["second"], group["crowd"] = cosines[0], cosines[1], 0
    group["nearest"] = neighbours[0] if cosines[0] else NONE
    for at in range(1, KEPT):
        group["crowd"] += cosines[at] / (KEPT - 1)


@kernel
def fill_cosines(postings: Postings, pairs: NDArray[np.int32], cosines: Floats) -> None:
    """Those that are NaN."""
    own = np.zeros(len(postings.starts), np.float32)
    for at in range(len(pairs)):
        if np.isnan(cosines[at]):
            _spread_out(postings, pairs[at, 0], own, 1.0)
            cosines[at] = _cosine(postings, own, pairs[at, 1])
            _spread_out(postings, pairs[at, 0], own, 0.0)
