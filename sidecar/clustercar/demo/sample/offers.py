"""A seeded stream of synthetic offers, written as messily as shops write them."""

import itertools
from collections.abc import Iterator
from random import Random
from typing import Any

from stdnum import ean

from clustercar.demo.sample import catalogue
from clustercar.demo.sample.devices import Device, devices
from clustercar.demo.sample.goods import Good, goods

_SHUFFLE_WINDOW = 20_000
_DEVICES_FOR_A_GOOD = 3


def generate_offers(count: int, seed: int = 0) -> Iterator[dict[str, Any]]:
    """Offers with id, title, brand, merchant, category, price, some a gtin, and the true product.

    >>> sorted(next(generate_offers(1)).keys() - {"gtin"})
    ['brand', 'category', 'id', 'merchant', 'price', 'product', 'title']
    """
    random = Random(seed)
    turns = itertools.cycle([*[devices(random)] * _DEVICES_FOR_A_GOOD, goods(seed)])
    products: Iterator[Device | Good] = map(next, turns)  # type: ignore[arg-type]
    offers = (offer for each in enumerate(products, 1) for offer in _offers(*each, random))
    wanted = itertools.islice(offers, count)
    numbers = itertools.count(1)
    while window := list(itertools.islice(wanted, _SHUFFLE_WINDOW)):
        random.shuffle(window)
        yield from ({"id": f"{next(numbers):08d}", **offer} for offer in window)


def _offers(number: int, product: Device | Good, random: Random) -> Iterator[dict[str, Any]]:
    shops = random.sample(catalogue.SHOPS, random.choice((1, 1, 2, 2, 3, 3, 4, 5, 6, 8)))
    if random.random() < 0.03:
        shops.append(shops[0])  # A shop sometimes lists a product twice.
    for shop in shops:
        offer = {
            "title": product.title(shop, random),
            "brand": product.brand,
            "merchant": shop,
            "category": product.department,
            "price": round(int(product.price * random.uniform(0.88, 1.15)) + 0.99, 2),
            "product": f"p{number}",
        }
        if random.random() < 0.3:
            offer["gtin"] = _gtin(number) if random.random() < 0.97 else "0" * 13
        yield offer


def _gtin(number: int) -> str:
    """GS1 keeps the prefix 952 for examples, so no real product has this code."""
    digits = f"952{number:09d}"
    return digits + str(ean.calc_check_digit(digits))
