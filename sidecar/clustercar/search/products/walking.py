"""Products in the order of one offer of each, from any place on.

Collapse cannot go on from a place, nor choose an offer by one sort and order it by another. So the
matching offers are read in order, and each that stands for its product is kept.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from clustercar.engine.client import Json
from clustercar.engine.errors import RefusalError
from clustercar.errors import InputError
from clustercar.names import PRODUCT_ID
from clustercar.search.products.matches import (
    FIRST_ONLY,
    Matches,
    add_costs,
    address_of,
    complete,
    hits_of,
    narrowed,
    only,
    product_of,
)

_TIE_BREAKS: list[Json] = [
    {PRODUCT_ID: {"order": "asc", "unmapped_type": "keyword"}},
    {"_seq_no": "asc"},
]
_PAST_EVERY_OFFER = 2**62
_LARGEST_STEP = 4_000
_NO_PRICE = ("Infinity", "-Infinity")
_PASSED = object()
_RESULT_WINDOW = re.compile(r"Result window is too large.*?\[(\d+)\]")
NO_PLACE = (
    "search_after must be the `sort` of a hit from a search with the same ext.products.order."
)


@dataclass(frozen=True)
class Place:
    """Just after an offer. Two of different shards may tie, and then its address tells."""

    values: list[Any]
    address: str = ""

    @classmethod
    def after(cls, sort: Any, keys: int) -> "Place":
        """From the `sort` that a row was given."""
        match sort[keys:] if isinstance(sort, list) else None:
            case [str()]:
                return cls.after_product(sort)
            case [None, int(), str(address)]:
                return cls(sort[:-1], address)
        raise InputError(NO_PLACE)

    @classmethod
    def after_product(cls, values: list[Any]) -> "Place":
        """After all its offers that have these values."""
        return cls([*values, _PAST_EVERY_OFFER])

    def offers_up_to(self, hits: list[Json]) -> int:
        """How many of these lie before it, of a search that begins with its ties."""
        if not self.address:
            return 0
        known = [(address_of(hit), hit["sort"][-1]) for hit in hits]
        return known.index(own) + 1 if (own := (self.address, self.values[-1])) in known else 0


class Walk:
    def __init__(
        self, matches: Matches, order: list[Any], choice: list[Any], by_price: bool = False
    ) -> None:
        """The first offer by `choice` stands for a product. Both are sorts.

        Reading an offer's `_id` is most of what it costs. Its price tells as well whether it is
        the first, where a score may differ from one search to the next.
        """
        self._matches, self._order, self._choice = matches, order, choice
        self._by_price, self._needs_ids = by_price, not by_price
        self._largest = _LARGEST_STEP
        self.reply: Json = {}
        """To the first search, which has the facets, with the costs of all."""

    def rows(self, place: Place | None, wanted: int) -> Iterator[Json]:
        """Hits with nothing fetched, whose `sort` is their place."""
        first_is_chosen = place is None and self._order == self._choice
        chosen: dict[str, Any] = {}
        for offers in self._steps(place, wanted * (4 if first_is_chosen else 8)):
            met = {id_ for id_ in map(self._product, offers) if id_ is not None}
            if not first_is_chosen and (new := sorted(met - chosen.keys())):
                chosen |= dict.fromkeys(new, _PASSED) | self._choose(new)
            for offer in offers:
                if (id_ := self._product(offer)) is None:
                    yield offer | {"sort": [*offer["sort"], address_of(offer)]}
                elif chosen.setdefault(id_, mark := self._mark(offer)) == mark:
                    chosen[id_] = _PASSED
                    yield row_of(id_, offer["sort"][:-1]) | only(offer, "_score")

    def _mark(self, offer: Json) -> Any:
        """What sets it apart from those of its product's offers that belong elsewhere."""
        if not self._by_price:
            return address_of(offer)
        return None if (price := offer["sort"][0]) in _NO_PRICE else price

    @staticmethod
    def _product(offer: Json) -> str | None:
        id_: str | None = offer["sort"][-2]
        return id_

    def _choose(self, products: list[str]) -> dict[str, Any]:
        body = narrowed(self._lean(not self._by_price), {"terms": {PRODUCT_ID: products}})
        body |= {"size": len(products), "sort": [*self._choice, *_TIE_BREAKS]}
        add_costs(self.reply, answer := self._matches.one_per_product(body))
        return {product_of(hit) or "": self._mark(hit) for hit in hits_of(answer)}

    def _lean(self, with_ids: bool) -> Json:
        return self._matches.lean | ({} if with_ids else {"stored_fields": "_none_"})

    def _steps(self, place: Place | None, size: int) -> Iterator[list[Json]]:
        while True:
            found = self._offers(place, size + 10)
            passed = place.offers_up_to(found) if place else 0
            yield found[passed:]
            if len(found) < min(size + 10, self._largest):
                return
            if passed == len(found):
                raise InputError("The index's result window is too small for its number of shards.")
            last, size = found[-1], 4 * size
            if self._by_price and self._product(last) is not None:
                place = Place.after_product(last["sort"][:-1])
            else:
                place = Place(last["sort"], address_of(last))

    def _offers(self, place: Place | None, size: int) -> list[Json]:
        sort = [*self._order, *_TIE_BREAKS]
        self._needs_ids |= bool(place and place.address)
        body: Json = self._lean(self._needs_ids) | {"sort": sort, "size": min(size, self._largest)}
        if place:  # From just before it, so that those which tie with it are not lost.
            body["search_after"] = [*place.values[:-1], place.values[-1] - 1]
        if not self.reply:
            body |= only(self._matches.body, *FIRST_ONLY)
        try:
            answer = complete(self._matches.call(body))
        except RefusalError as error:
            window = _RESULT_WINDOW.search(str(error.body))
            if not window or int(window[1]) >= body["size"]:
                raise
            self._largest = int(window[1])
            return self._offers(place, size)
        self.reply = self.reply or answer
        add_costs(self.reply, answer)
        # With a point in time, Elasticsearch adds a value of its own.
        offers = [hit | {"sort": hit["sort"][: len(sort)]} for hit in hits_of(answer)]
        if not self._needs_ids and None in map(self._product, offers):
            self._needs_ids = True  # An offer that is not clustered yet has no other name.
            return self._offers(place, size)
        return offers


def row_of(product: str, sort: list[Any]) -> Json:
    """A product on the page, whose offer to show is still to be fetched."""
    return {"fields": {PRODUCT_ID: [product]}, "sort": sort}
