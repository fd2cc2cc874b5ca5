"""`ext.products` as callers write it."""

from collections.abc import Collection
from typing import Annotated, Any, Literal

import msgspec

from clustercar.engine.client import Json
from clustercar.errors import InputError
from clustercar.search.request.parameters import as_list

_INCOMPATIBLE = ("collapse", "scroll", "retriever", "rank")
_FIELD = r"^[^*,]*$"


class ProductOptions(msgspec.Struct, forbid_unknown_fields=True, frozen=True):
    show: str | Json | list[str | Json] | None = None
    """A sort, whose first offer stands for the product; by default, the one that ranked it."""
    among: Literal["matches", "all"] = "matches"
    """Which of a product's offers are counted and may be shown."""
    order: Literal["price_asc", "price_desc", "offers", "best_offer"] | None = None
    """Each breaks all ties, so that `search_after` can go on from any hit."""
    price_field: Annotated[str, msgspec.Meta(min_length=1, max_length=512, pattern=_FIELD)] = (
        "price"
    )
    currency_field: Annotated[str, msgspec.Meta(max_length=512, pattern=_FIELD)] | None = None
    """By default the price's field with `_currency` after it, or `currency`. Empty for none."""
    lowest_price_facets: Annotated[list[str], msgspec.Meta(max_length=4)] = []
    """The `range` aggregations that count each product once, by its lowest value."""

    @property
    def is_by_price(self) -> bool:
        return self.order in ("price_asc", "price_desc")

    def choice(self, body: Json) -> list[Any]:
        """The sort whose first offer gives a product its place."""
        return (
            self._by_price("asc") if self.is_by_price else as_list(body.get("sort")) or ["_score"]
        )

    def sort(self, body: Json) -> list[Any]:
        """Of those offers."""
        return self._by_price("desc") if self.order == "price_desc" else self.choice(body)

    def _by_price(self, direction: str) -> list[Any]:
        # As a double, since a whole number stands for a missing price with one that clients round.
        kind = {"numeric_type": "double", "unmapped_type": "double"}
        return [{self.price_field: {"order": direction, "mode": "min", **kind}}]


def read_product_options(block: Json, beside: Collection[str]) -> ProductOptions:
    """`beside` are the other keys of the search."""
    try:
        options = msgspec.convert(block, ProductOptions)
    except msgspec.ValidationError as error:
        keys = ", ".join(ProductOptions.__struct_fields__)
        raise InputError(f"Cannot use ext.products: {error}. Its keys are {keys}.") from None
    for key in (key for key in _INCOMPATIBLE if key in beside):
        raise InputError(f"ext.products cannot be combined with {key!r}. Leave one out.")
    if "search_after" in beside and not options.order:
        raise InputError(
            "search_after needs ext.products.order, such as best_offer, on every page."
        )
    if options.order and "rescore" in beside:
        raise InputError("rescore sets the order, so leave out ext.products.order.")
    if options.order not in (None, "best_offer") and "sort" in beside:
        raise InputError(f"The order {options.order} replaces sort. Leave one out.")
    return options
