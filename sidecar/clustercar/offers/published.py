"""Algorithm 1 of Carullo et al. with its two similarities: `dice` (eq. 4) and `typed` (eq. 5)."""

import re
from collections import defaultdict
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clustercar.compiled import kernel
from clustercar.offers.collection import Offers
from clustercar.offers.details import unpacked
from clustercar.offers.identifiers import joined_by_identifier, sorted_codes, trusted_identifiers
from clustercar.offers.matcher import Clustering, Evidence, Term
from clustercar.offers.parse.spelling import spell
from clustercar.offers.verdicts import NO_VERDICTS, Verdicts
from clustercar.text.signs import SIGN_WORDS

_PIECE = re.compile(r"[0-9.]+|[^0-9. ]+")
_MOST_TERMS = 256
_NONE = -1
# A mean that is exactly a threshold must not fall on the wrong side of it by rounding.
_ROUNDING = 1e-9


class TermSets(NamedTuple):
    """Offer `i` has the distinct `terms[starts[i]:starts[i + 1]]`, `numbers[i]` of them numbers."""

    terms: NDArray[np.int32]
    starts: NDArray[np.int64]
    numbers: NDArray[np.int32]
    is_number: NDArray[np.bool_]  # of each term; never under `dice`, which has one type


class PublishedMatcher:
    def __init__(self, offers: Offers, typed: bool) -> None:
        numbers: dict[str, int] = defaultdict(count().__next__)
        pieces: list[int] = []
        ends = [0]
        for entry in offers.vocabulary:
            if entry not in SIGN_WORDS:
                pieces.extend(numbers[piece] for piece in _PIECE.findall(spell(entry)))
            ends.append(len(pieces))
        self._texts = list(numbers)
        is_number = np.array([typed and text[0] in "0123456789" for text in numbers], np.bool_)
        texts = unpacked(offers)
        self._sets = _term_sets(
            texts.terms,
            texts.starts[: len(offers) + 1],
            np.array(pieces, np.int32),
            np.array(ends),
            is_number,
        )
        self.identifier = trusted_identifiers(sorted_codes(offers, texts).gtin, self.similarity)

    def similarity(self, row: int, other: int) -> float:
        return float(_similarities(self._sets, row, np.array([other]))[0])

    def place(
        self, known: Clustering, epsilon: float, eta: float, verdicts: Verdicts = NO_VERDICTS
    ) -> Clustering:
        """The paper knows no verdicts; `honouring` holds the result to them."""
        cluster, score = known.cluster.astype(np.int32), known.score.astype(np.float32)
        new, stands = known.cluster < 0, known.stand_ins()
        order = np.argsort(new, kind="stable")
        index = _empty_index(self._sets, int(cluster.max()) + 1 + len(cluster))
        _single_pass(
            self._sets, index, self.identifier, order, epsilon, eta, cluster, score, stands
        )
        score[joined_by_identifier(self.identifier, cluster) & new] = 1
        representative = np.where(new, stands, known.representative)
        return Clustering(cluster, score, representative)

    def compare(self, row: int, others: list[int], known: Clustering) -> tuple[int, Evidence]:
        other = min(others, key=lambda each: self.similarity(row, each))
        terms, starts, _, is_number = self._sets
        ours, theirs = (terms[starts[at] : starts[at + 1]].tolist() for at in (row, other))
        both = [*ours, *theirs]
        types = {bool(is_number[term]) for term in both}

        def describe(term: int) -> Term:
            # The weight is what the term adds to the score when both offers have it.
            weight = 2 / len(types) / int((is_number[both] == is_number[term]).sum())
            sides = (self._texts[term] if term in side else None for side in (ours, theirs))
            kind = "number" if self._texts[term][0].isdigit() else "word"
            return Term(next(sides), next(sides), kind, round(weight, 3))

        described = [describe(term) for term in dict.fromkeys(both)]
        shared = [term for term in described if term.term == term.other_term]
        unshared = [term for term in described if term.term != term.other_term]
        return other, Evidence(self.similarity(row, other), shared, [], unshared)

    def rivals(self, rows: NDArray[np.intp], known: Clustering) -> list[dict[int, float]]:
        return [self._rivals_of(row, known) for row in rows.tolist()]

    def _rivals_of(self, row: int, known: Clustering) -> dict[int, float]:
        others = np.flatnonzero(known.stand_ins())
        others = others[others != row]
        totals = np.bincount(known.cluster[others], _similarities(self._sets, row, others))
        sizes = np.bincount(known.cluster[others])
        return {int(at): float(totals[at] / sizes[at]) for at in np.flatnonzero(totals)}


@kernel
def _term_sets(
    entries: NDArray[np.int32],
    starts: NDArray[np.int64],
    pieces: NDArray[np.int32],
    ends: NDArray[np.int64],
    is_number: NDArray[np.bool_],
) -> TermSets:
    room = 0
    for entry in entries:
        room += ends[entry + 1] - ends[entry] if entry >= 0 else 0
    terms, bounds = np.empty(room, np.int32), np.zeros(len(starts), np.int64)
    numbers, last_row = np.zeros(len(starts) - 1, np.int32), np.full(len(is_number), _NONE)
    filled = 0
    for row in range(len(numbers)):
        for entry in entries[starts[row] : starts[row + 1]]:
            for at in range(ends[entry], ends[entry + 1] if entry >= 0 else 0):
                if last_row[pieces[at]] != row and filled - bounds[row] < _MOST_TERMS:
                    last_row[pieces[at]], terms[filled] = row, pieces[at]
                    numbers[row] += is_number[pieces[at]]
                    filled += 1
        bounds[row + 1] = filled
    return TermSets(terms[:filled], bounds, numbers, is_number)


@kernel
def _blend(shared_words: int, words: int, shared_numbers: int, numbers: int) -> float:
    """Eq. 5 with equal weights over the types that either offer has."""
    types = (words > 0) + (numbers > 0)
    return 2 * (shared_words / max(words, 1) + shared_numbers / max(numbers, 1)) / max(types, 1)


@kernel
def _similarities(sets: TermSets, row: int, others: NDArray[np.int64]) -> NDArray[np.float64]:
    found = np.zeros(len(others))
    own = sets.terms[sets.starts[row] : sets.starts[row + 1]]
    for at, other in enumerate(others):
        shared = shared_numbers = 0
        for term in sets.terms[sets.starts[other] : sets.starts[other + 1]]:
            for own_term in own:
                shared += term == own_term
                shared_numbers += term == own_term and sets.is_number[term]
        size = len(own) + sets.starts[other + 1] - sets.starts[other]
        numbers = sets.numbers[row] + sets.numbers[other]
        found[at] = _blend(shared - shared_numbers, size - numbers, shared_numbers, numbers)
    return found


class _Index(NamedTuple):
    """The representatives under each term, and tallies that are zero between offers."""

    posted: NDArray[np.int32]
    starts: NDArray[np.int64]
    filled: NDArray[np.int64]
    copies: NDArray[np.int32]  # equal representatives of one cluster are posted once
    size: NDArray[np.int32]  # of each cluster, in representatives
    identifier: NDArray[np.int32]  # of each cluster
    shared: NDArray[np.int32]  # words in the low half, numbers in the high half
    touched: NDArray[np.int32]
    total: NDArray[np.float64]


@kernel
def _best_cluster(
    sets: TermSets, index: _Index, cluster: NDArray[np.int32], row: int, identifier: int
) -> tuple[int, float, int]:
    """The oldest cluster with the best mean, that mean, and its representative equal to `row`."""
    posted, starts, filled, copies, size, identifiers, shared, touched, total = index
    reached = 0
    for term in sets.terms[sets.starts[row] : sets.starts[row + 1]]:
        step = 1 << 16 if sets.is_number[term] else 1
        for other in posted[starts[term] : starts[term] + filled[term]]:
            touched[reached] = other
            reached += shared[other] == 0
            shared[other] += step
    own_size, twin = sets.starts[row + 1] - sets.starts[row], _NONE
    for other in touched[:reached]:
        terms = own_size + sets.starts[other + 1] - sets.starts[other]
        numbers = sets.numbers[row] + sets.numbers[other]
        value = _blend(shared[other] & 0xFFFF, terms - numbers, shared[other] >> 16, numbers)
        total[cluster[other]] += value * copies[other]
        shared[other], twin = 0, other if value == 1 else twin
    best, best_mean = _NONE, 0.0
    for other in touched[:reached]:
        candidate = cluster[other]
        if total[candidate] and not (identifier and identifiers[candidate]):
            mean = total[candidate] / size[candidate]
            if mean > best_mean + _ROUNDING or (mean >= best_mean - _ROUNDING and candidate < best):
                best, best_mean = candidate, mean
        total[candidate] = 0
    return best, best_mean, twin if twin != _NONE and cluster[twin] == best else _NONE


def _empty_index(sets: TermSets, room: int) -> _Index:
    uses, rows = np.bincount(sets.terms, minlength=len(sets.is_number)), len(sets.numbers)
    return _Index(
        posted=np.empty(len(sets.terms), np.int32),
        starts=np.cumsum(uses) - uses,
        filled=np.zeros_like(uses),
        copies=np.ones(rows, np.int32),
        size=np.zeros(room, np.int32),
        identifier=np.zeros(room, np.int32),
        shared=np.zeros(rows, np.int32),
        touched=np.empty(rows + 1, np.int32),
        total=np.zeros(room),
    )


@kernel
def _single_pass(
    sets: TermSets,
    index: _Index,
    identifier: NDArray[np.int32],
    order: NDArray[np.int64],
    epsilon: float,
    eta: float,
    cluster: NDArray[np.int32],
    score: NDArray[np.float32],
    representative: NDArray[np.bool_],
) -> None:
    """Index the placed offers, which come first in `order`, and place the others."""
    clusters, home = cluster.max() + 1, np.full(identifier.max() + 1, _NONE)
    for row in order:
        own, twin = identifier[row], _NONE
        if cluster[row] < 0 and own and home[own] != _NONE:
            cluster[row], score[row], representative[row] = home[own], 1, True
        elif cluster[row] < 0:
            best, mean, twin = _best_cluster(sets, index, cluster, row, own)
            if best == _NONE or mean < epsilon - _ROUNDING:
                best, mean, twin, representative[row] = clusters, 1.0, _NONE, True
                clusters += 1
            cluster[row], score[row] = best, mean
            representative[row] |= mean <= eta + _ROUNDING
        if own and home[own] == _NONE:
            home[own] = cluster[row]
        index.identifier[cluster[row]] = max(index.identifier[cluster[row]], own)
        index.size[cluster[row]] += representative[row]
        if representative[row] and twin != _NONE:
            index.copies[twin] += 1
        elif representative[row]:
            for term in sets.terms[sets.starts[row] : sets.starts[row + 1]]:
                index.posted[index.starts[term] + index.filled[term]] = row
                index.filled[term] += 1
