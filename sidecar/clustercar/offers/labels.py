"""A product's name: the title that its offers agree on most, without a shop's noise."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from clustercar.compiled import kernel
from clustercar.offers.collection import Offers
from clustercar.offers.details import titles_only
from clustercar.offers.matcher import Clustering
from clustercar.offers.parse.spelling import spell
from clustercar.text.casing import Casing
from clustercar.text.word_lists import words_of_all_languages

LONGEST = 100
_NAME_TERMS = 4  # a name usually starts with this many: brand, range, model
_UNSUPPORTED = 0.4
_FEWEST_USES, _TITLES_FOR_CASING = 20, 2_000
_SELLING = "|".join(words_of_all_languages("selling_patterns"))
_EDGE = r"[\s!*,;:|()\[\]~–—-]"
_OPENING = re.compile(rf"{_EDGE}*(?:{_SELLING}|new(?=[!*:\]]))\b{_EDGE}+", re.IGNORECASE)
_CLOSING = re.compile(rf"(?<=\w)([)\]\"'+]*){_EDGE}+(?:{_SELLING}){_EDGE}*$", re.IGNORECASE)
_SELLING_ENDS = frozenset(re.findall(r"\w+(?=[|)]|$)", _SELLING)) | {"price", "prices"}
_SEGMENTS = re.compile(r"( [-–—|] |, )")
_LOOSE_ENDS = " ,;:|/&(–—-"


def labels(
    offers: Offers,
    clustering: Clustering,
    title_of: Callable[[int], str],
    clusters: Sequence[int],
    parts: NDArray[np.intp] | None = None,
) -> list[str]:
    """A name for each asked cluster, cut from one of its raw titles.

    With `parts`, which number each offer's part of its cluster, those are named instead.
    """
    if not len(clusters):
        return []
    offers, cluster = titles_only(offers), clustering.cluster.astype(np.int32)
    order = np.argsort(cluster, kind="stable")
    best, agreed, compared = _vote(
        offers.terms, offers.starts, cluster, order, len(offers.vocabulary)
    )
    if parts is not None:
        order = np.argsort(parts, kind="stable")
        best = _vote(offers.terms, offers.starts, parts.astype(np.int32), order, len(agreed))[0]
    noisy = (compared >= _FEWEST_USES) & (agreed < 0.03 * compared)
    if offers.merchants.any():
        noisy |= _signatures(offers)
    noise = {spell(offers.vocabulary[term]) for term in np.flatnonzero(noisy).tolist()}
    words = {word for spelt in noise for word in spelt.split() if word.isalpha()}

    @lru_cache(maxsize=1 << 16)
    def is_noise(chunk: str) -> bool:
        return not chunk.endswith(")") and words.issuperset(spell(chunk).split())

    cased = Casing(map(title_of, range(0, len(offers), 1 + len(offers) // _TITLES_FOR_CASING)))
    return [cased(_tidy(title_of(row), is_noise)) for row in best[np.asarray(clusters)].tolist()]


def _tidy(title: str, is_noise: Callable[[str], bool]) -> str:
    name = whole = " ".join(title[: 4 * LONGEST].split())
    while opening := _OPENING.match(name):
        name = name[opening.end() :]
    while name.rpartition(" ")[2].strip("!*()[]").lower() in _SELLING_ENDS and (
        closing := _CLOSING.search(name)
    ):
        name = name[: closing.end(1)]
    parts = _SEGMENTS.split(name)
    while len(parts) > 1 and _adds_nothing(parts[-1], "".join(parts[:-2]), is_noise):
        del parts[-2:]
    chunks = "".join(parts).split(" ")
    while len(chunks) > _NAME_TERMS and is_noise(chunks[-1]):
        chunks.pop()
    name = " ".join(chunks).strip(_LOOSE_ENDS) or whole
    if len(name) > LONGEST:
        name = (name[: LONGEST + 1].rpartition(" ")[0] or name[:LONGEST]).rstrip(_LOOSE_ENDS)
    return name


def _adds_nothing(segment: str, before: str, is_noise: Callable[[str], bool]) -> bool:
    """Whether most of a closing segment is noise or said before, and no number is new."""
    said, chunks = before.lower().split(), segment.lower().split()
    news = [chunk for chunk in chunks if chunk not in said and not is_noise(chunk)]
    return len(said) > 1 and 2 * len(news) < len(chunks) and all(map(str.isalpha, news))


def _signatures(offers: Offers) -> NDArray[np.bool_]:
    """Terms that one shop puts in many of its titles, and the other shops in hardly any."""
    _, shop, sizes = np.unique(offers.merchants, return_inverse=True, return_counts=True)
    leader, lead, uses = _leading_shops(offers.terms, offers.starts, shop, len(offers.vocabulary))
    many = uses >= np.maximum(_FEWEST_USES, sizes[leader] / 20)
    return np.asarray(many & (lead > 0.95 * uses) & (sizes[leader] < 0.9 * sizes.sum()))


@kernel
def _leading_shops(
    terms: NDArray[np.int32], starts: NDArray[np.int64], shop: NDArray[np.int64], size: int
) -> NDArray[np.int32]:
    """Per term, a majority vote among shops: the winner, its lead, and the term's uses.

    Opening a title is no vote, since a brand's own shop is the only one to name it.
    """
    tally = np.zeros((3, size), np.int32)
    leader, lead, uses = tally[0], tally[1], tally[2]
    for row in range(len(shop)):
        for place, term in enumerate(terms[starts[row] : starts[row + 1]]):
            if term >= 0:
                uses[term] += 1
                leader[term] = leader[term] if lead[term] else shop[row]
                lead[term] += (place > 0) if leader[term] == shop[row] else -1
    return tally


@kernel
def _vote(
    terms: NDArray[np.int32],
    starts: NDArray[np.int64],
    cluster: NDArray[np.int32],
    order: NDArray[np.int64],
    size: int,
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int32]]:
    """Each cluster's best offer; per term, the clusters where most have it, and where any has."""
    best = np.zeros(cluster.max() + 1, np.int32)
    agreed, compared = np.zeros(size, np.int32), np.zeros(size, np.int32)
    holders, last_row = np.zeros(size, np.int32), np.full(size, -1)
    start = 0
    while start < len(order):
        end = start
        while end < len(order) and cluster[order[end]] == cluster[order[start]]:
            end += 1
        rows, start, top = order[start:end], end, -np.inf
        if cluster[rows[0]] < 0:
            continue
        for row in rows:
            for term in terms[starts[row] : starts[row + 1]]:
                if term >= 0 and last_row[term] != row:
                    holders[term], last_row[term] = holders[term] + 1, row
        for row in rows:
            merit = 0.0
            for place, term in enumerate(terms[starts[row] : starts[row + 1]]):
                merit -= _UNSUPPORTED if place >= _NAME_TERMS else -0.1
                if term >= 0 and last_row[term] != -2 - row:
                    merit += (holders[term] - 1) / max(len(rows) - 1, 1)
                    last_row[term] = -2 - row
            if merit > top:
                best[cluster[row]], top = row, merit
        for row in rows:
            for term in terms[starts[row] : starts[row + 1]]:
                if term >= 0 and holders[term]:
                    compared[term] += len(rows) > 1
                    agreed[term] += holders[term] > 1 and 2 * holders[term] > len(rows)
                    holders[term] = 0
    return best, agreed, compared
