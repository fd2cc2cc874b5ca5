"""Products by their number of matching offers, most first and then by id."""

from collections.abc import Iterator
from dataclasses import replace
from heapq import nsmallest
from itertools import islice
from typing import Any

from clustercar.engine.client import Json
from clustercar.errors import InputError
from clustercar.names import PRODUCT_ID
from clustercar.search.products.facets import UNCLUSTERED, take, unclustered_in
from clustercar.search.products.matches import (
    FIRST_ONLY,
    Matches,
    add_costs,
    both,
    complete,
    narrowed,
    only,
    without,
)
from clustercar.search.products.walking import NO_PLACE, Place, Walk, row_of

_SHORT_LIST, _LARGEST_LIST, _EVERY_PRODUCT = 1_000, 10_000, 1_000_000
_SIZES = "clustercar_sizes"
_ANY_ORDER = ["_seq_no"]  # OpenSearch fails where search_after begins with null.
Standing = tuple[int, str]
"""Minus the number of offers, and the id."""


class Sizes:
    def __init__(self, matches: Matches) -> None:
        self._matches = matches
        self.reply: Json = {}

    def rows(self, after: Any, wanted: int) -> Iterator[Json]:
        """A row's `sort` also has its rank, which says how far down the next page lies."""
        match after:
            case None:
                last, rank, place = None, 0, None
            case [int(offers), str(id_), int(rank)] if rank >= 0:
                last, place = (-offers, id_), None
            case [1, int(), None, *_]:
                last, rank, place = None, 0, Place.after(after[1:], 1)
            case _:
                raise InputError(NO_PLACE)
        found = self._following(last, rank, 0 if place else wanted)
        for number, (fewer, id_) in enumerate(found, rank + 1):
            yield row_of(id_, [-fewer, id_, number])
        if unclustered_in(self.reply):
            body = narrowed(without(self._matches.body, *FIRST_ONLY), UNCLUSTERED)
            walk = Walk(replace(self._matches, body=body), _ANY_ORDER, _ANY_ORDER)
            loose = list(islice(walk.rows(place, wanted), wanted))
            add_costs(self.reply, walk.reply)
            yield from (row | {"sort": [1, *row["sort"]]} for row in loose)

    def _following(self, last: Standing | None, rank: int, wanted: int) -> list[Standing]:
        if last and rank > _SHORT_LIST:  # Far down, many tie: the next few ids may fill the page.
            near = islice(self._by_id(last[1]), _SHORT_LIST)
            if len(found := [each for each in near if each[0] == last[0]]) >= wanted > 0:
                return found[:wanted]
        # Some spare, for products that have moved up since the last page.
        size = rank + 2 * wanted + 1
        if size <= _LARGEST_LIST or not wanted:
            listed, is_exact = self._listed({"size": size if wanted else 1})
            if wanted and not is_exact:  # A product's offers may be spread over the shards.
                listed, is_exact = self._listed({"size": size, "shard_size": _EVERY_PRODUCT})
            later = [each for each in listed if last is None or each > last]
            if not wanted or (is_exact and (len(later) >= wanted or len(listed) < size)):
                return later[:wanted]
        tied = (each for each in self._by_id(last[1]) if each[0] == last[0]) if last else iter(())
        found = list(islice(tied, wanted))
        smaller = (each for each in self._by_id("") if last is None or each[0] > last[0])
        return found + nsmallest(wanted - len(found), smaller)

    def _by_id(self, after: str) -> Iterator[Standing]:
        """Counts are exact in this order, whatever the shards."""
        size = _SHORT_LIST
        while True:
            later = {"range": {PRODUCT_ID: {"gt": after}}}
            listed, _ = self._listed({"size": size, "order": {"_key": "asc"}}, later)
            yield from listed
            if len(listed) < size:
                return
            after, size = listed[-1][1], _LARGEST_LIST

    def _listed(self, terms: Json, among: Json | None = None) -> tuple[list[Standing], bool]:
        body: Json = without(self._matches.lean, "sort") | {"size": 0}
        if not self.reply:
            body |= only(self._matches.body, *FIRST_ONLY)
        each = {"each": {"terms": {"field": PRODUCT_ID, **terms}}}
        sizes = {"filter": both(body.get("post_filter"), among), "aggs": each}
        answer = complete(
            self._matches.call(body | {"aggs": body.get("aggs", {}) | {_SIZES: sizes}})
        )
        self.reply = self.reply or answer
        add_costs(self.reply, answer)
        if "aggregations" not in answer:
            return [], True
        found = take(take(answer["aggregations"], _SIZES), "each")
        listed = [(-bucket["doc_count"], bucket["key"]) for bucket in found["buckets"]]
        return listed, not found["doc_count_error_upper_bound"]
