"""Each hit as a sparse unit vector over the terms that it shares with other hits."""

from typing import NamedTuple

import numpy as np

from clustercar.compiled import inner_kernel, kernel
from clustercar.text.tags import ADJECTIVE, ARTICLE, END, NOUN, NUMBER
from clustercar.text.tokens import Floats, Integers, Tokens, numbered
from clustercar.text.words import CAPITAL, GENERIC, SHORT, UNSPACED
from clustercar.topics.constants import Constants
from clustercar.topics.roles import Roles

_IDEOGRAPHS = range(0x3400, 0xA000)


class TermPostings(NamedTuple):
    """Term `t` is in `hits[bounds[t]:bounds[t + 1]]`, in rising order, with those `weights`."""

    bounds: Integers
    hits: Integers
    weights: Floats


def weighted_terms(tokens: Tokens, roles: Roles, constants: Constants) -> TermPostings:
    """A token's term is its stem. Words that share an ideograph are often akin, so each is one."""
    terms, hits, weights = roles.stems, roles.hits, token_weights(roles, constants)
    if np.bitwise_or.reduce(roles.flags) & UNSPACED:
        words = np.flatnonzero((roles.flags & UNSPACED > 0) & (weights > 0))
        signs = [
            (word, -ord(sign))
            for word in words.tolist()
            for sign in tokens.written(word, 1)
            if ord(sign) in _IDEOGRAPHS
        ]
        owners, keys = np.array(signs, np.int64).reshape(-1, 2).T
        order = np.argsort(np.append(hits, hits[owners]), kind="stable")
        terms = numbered(np.append(terms, keys).astype(np.int64)[order])
        hits = np.append(hits, hits[owners])[order]
        added = np.full(len(owners), constants.ideograph_weight, np.float32)
        weights = np.append(weights, added)[order]
    return postings(terms, hits, weights)


@kernel
def token_weights(roles: Roles, constants: Constants) -> Floats:
    """How much a token says of its hit's topic. Stop words and the query's words say nothing."""
    asked, flags = roles.asked, roles.flags
    by_tag = np.zeros(END + 1)
    by_tag[:ARTICLE] = constants.verb_weight
    by_tag[NOUN], by_tag[ADJECTIVE] = 1, constants.adjective_weight
    by_tag[NUMBER] = constants.number_weight
    weights = np.zeros(len(asked), np.float32)
    for at in range(len(asked) - 1):  # The last token is an END.
        is_scrap = (flags[at] & SHORT > 0) & (not roles.telling[at])
        is_weak = roles.furniture[at] | (flags[at] & GENERIC > 0) | is_scrap
        weights[at] = (
            by_tag[roles.tags[at]]
            * (not asked[at])
            * _factor(roles.in_title[at], constants.title_weight)
            * _factor(flags[at] & CAPITAL > 0, constants.capital_weight)
            * _factor(asked[at + 1] | asked[at - 1], constants.beside_query_weight)
            * _factor(is_weak, constants.furniture_weight)
        )
    return weights


@inner_kernel
def _factor(applies: bool, weight: float) -> float:
    return 1 + applies * (weight - 1)


@kernel
def postings(terms: Integers, hits: Integers, weights: Floats) -> TermPostings:
    """Sum the tokens' weights by term and hit, leaving out the tokens that weigh nothing."""
    last_hit = np.full(terms.max() + 1, -1, np.int32)
    bounds = np.zeros(len(last_hit) + 1, np.int32)
    is_first = np.empty(len(terms), np.bool_)
    # Sums in place of branches, which a processor would mostly guess wrong.
    for at, term in enumerate(terms):
        is_first[at] = (weights[at] > 0) & (last_hit[term] != hits[at])
        last_hit[term] += is_first[at] * (hits[at] - last_hit[term])
        bounds[term + 1] += is_first[at]
    for term in range(len(last_hit)):
        bounds[term + 1] += bounds[term]
    # Entry 0 takes the tokens that weigh nothing.
    holders, sums = np.empty(bounds[-1] + 1, np.int32), np.zeros(bounds[-1] + 1, np.float32)
    ends = bounds[:-1].copy()
    for at, term in enumerate(terms):
        ends[term] += is_first[at]
        entry = ends[term] * (weights[at] > 0)
        holders[entry] = hits[at]
        sums[entry] += weights[at]
    return TermPostings(bounds, holders[1:], sums[1:])


@kernel
def unit_vectors(found: TermPostings, size: int, repeat_power: float) -> TermPostings:
    """TF-IDF, scaled to length 1. A term of one hit links nothing, nor does a term of all hits."""
    weights = found.weights.copy()
    squares = np.zeros(size, np.float32)
    for term in range(len(found.bounds) - 1):
        start, end = found.bounds[term], found.bounds[term + 1]
        share = (end - start) / size
        rarity = np.log(1 + 1 / share) * (1 - share**8) if end - start > 1 else 0.0
        for at in range(start, end):
            weights[at] = weights[at] ** np.float32(repeat_power) * rarity if rarity else 0
            squares[found.hits[at]] += weights[at] ** 2
    for at, hit in enumerate(found.hits):
        if weights[at]:
            weights[at] /= np.sqrt(squares[hit])
    return TermPostings(found.bounds, found.hits, weights)
