"""What an offer contributes to its product's record, as the merchant spelt it."""

import msgspec

from clustercar.offers.details import Cell


class Facts(msgspec.Struct, array_like=True, omit_defaults=True, gc=False):
    currency: str = ""
    price_counts: bool = True
    brand: Cell = ()
    category: Cell = ()
    identifiers: Cell = ()
    attributes: dict[str, Cell] = {}
