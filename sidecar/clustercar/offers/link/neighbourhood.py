"""The few products of a large catalogue that new offers could join.

The index comes in parts, so that it can be added to. Rarity is counted over all of them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clustercar.compiled import inner_kernel, kernel, on_all_cores
from clustercar.offers.collection import Offers
from clustercar.offers.link.search_keys import CODE, PIECE, ROW, ROW_BITS, search_keys

NEAREST = 8
_LEAST_OF_BEST = 0.25
# Postings that are read for one offer, which bounds the work whatever the catalogue's size.
_READ = 6_000
_HOLDERS, _EXACT_WEIGHT = 32, 2


@dataclass(frozen=True)
class OfferIndex:
    postings: NDArray[np.uint64]
    norms: NDArray[np.float32]

    @classmethod
    def of(cls, offers: Offers) -> "OfferIndex":
        postings = search_keys(offers)
        return cls(postings, _norms(postings, len(offers)))


class Indexed(NamedTuple):
    offers: OfferIndex
    product: NDArray[np.int64]
    """Of each offer, as is the next."""
    live: NDArray[np.bool_]


def nearest_products(asked: Offers, parts: Sequence[Indexed]) -> NDArray[np.int64]:
    """Those that are among the nearest of any asked offer, ascending."""
    keys = search_keys(asked)
    offer, keys = (keys & ROW).astype(np.int64), keys & ~ROW
    spans = [
        np.column_stack([each.searchsorted(keys), each.searchsorted(keys | ROW, "right")])
        for each in (part.offers.postings for part in parts)
    ]
    holders = np.sum([span[:, 1] - span[:, 0] for span in spans], axis=0)
    kind = (keys >> np.uint64(ROW_BITS) & np.uint64(3)).astype(np.intp)
    chosen = _rarest(offer, holders, kind != PIECE)
    rarity = np.log1p(sum(len(part.live) for part in parts) / holders[chosen])
    weight = (rarity**2 * np.where(kind[chosen] == PIECE, 1, _EXACT_WEIGHT)).astype(np.float32)
    starts = offer[chosen].searchsorted(np.arange(len(asked) + 1))
    products = np.zeros((len(asked), NEAREST), np.int64)
    scores = np.zeros(products.shape, np.float32)
    spans = [span[chosen] for span in spans]

    def work(first: int, end: int) -> None:
        own = starts[first : end + 1], products[first:end], scores[first:end]
        for (index, product, live), span in zip(parts, spans, strict=True):
            _search(index.postings, index.norms, product, live, span, weight, *own)

    on_all_cores(work, len(asked))
    # An equal title is so far ahead that it says nothing of what is near.
    found = [products[scores > _LEAST_OF_BEST * scores[:, 1:2]]]
    for part, span in zip(parts, spans, strict=True):
        found.append(_holders(part, span[kind[chosen] == CODE]))
    return np.unique(np.concatenate(found))


def _holders(part: Indexed, spans: NDArray[np.int64]) -> NDArray[np.int64]:
    """The products that have these codes, whatever their titles."""
    places = spans[:, :1] + np.arange(_HOLDERS)
    rows = part.offers.postings[places[places < spans[:, 1:]]] & ROW
    return np.asarray(part.product[rows[part.live[rows]]])


def _rarest(offer: NDArray[Any], holders: NDArray[Any], is_exact: NDArray[Any]) -> NDArray[Any]:
    """Each offer's keys up to the limit and one past it, and its exact ones; by offer."""
    order = np.lexsort((holders, offer))
    order = order[holders[order] > 0]
    before = np.cumsum(holders[order]) - holders[order]
    before -= before[offer[order].searchsorted(offer[order])]
    return np.asarray(order[(before < _READ) | is_exact[order]])


@kernel
def _norms(postings: NDArray[np.uint64], offers: int) -> NDArray[np.float32]:
    keys = np.ones(offers, np.float32)
    for posting in postings:
        keys[posting & ROW] += 1
    return np.sqrt(keys)


@inner_kernel
def _keep(products: NDArray[np.int64], scores: NDArray[Any], product: int, score: float) -> None:
    at = 0
    while at < len(scores) - 1 and products[at] != product:
        at += 1
    if score > scores[at]:
        while at and scores[at - 1] < score:
            products[at], scores[at] = products[at - 1], scores[at - 1]
            at -= 1
        products[at], scores[at] = product, score


@kernel
def _search(
    postings: NDArray[np.uint64],
    norms: NDArray[np.float32],
    product: NDArray[np.int64],
    live: NDArray[np.bool_],
    spans: NDArray[np.int64],
    weight: NDArray[np.float32],
    starts: NDArray[np.int64],
    products: NDArray[np.int64],
    scores: NDArray[np.float32],
) -> None:
    """Add this part's best to each asked offer's row of `products`."""
    overlap, touched = np.zeros(len(norms), np.float32), np.empty(len(norms) + 1, np.int32)
    for asked in range(len(starts) - 1):
        reached = 0
        for key in range(starts[asked], starts[asked + 1]):
            for at in range(spans[key, 0], min(spans[key, 1], spans[key, 0] + _READ)):
                row = np.int64(postings[at] & ROW)
                touched[reached] = row
                reached += overlap[row] == 0
                overlap[row] += weight[key]
        for row in touched[:reached]:
            score, overlap[row] = overlap[row] / norms[row], 0
            if score > scores[asked, -1] and live[row]:
                _keep(products[asked], scores[asked], product[row], score)
