"""Many catalogues out of a few labelled sets: whole, thinned, tiny, with shops and identifiers."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.catalogue import FIELDS, offers_with, read_offers
from clustercar.demo.sample.offers import generate_offers
from clustercar.offers.score.parsed import Parsed, parsed
from fitting import invented
from fitting.invented_fields import with_fields
from fitting.invented_trades import trades

INVENTED = "invented"
_LARGEST_PART, _TINY_CATALOGUES = 8_000, 120


@dataclass(frozen=True)
class Catalogue:
    source: str
    weight: float
    """Its share of all that its source teaches."""
    offers: Parsed
    truth: np.ndarray
    identifier: np.ndarray

    @classmethod
    def of(
        cls,
        source: str,
        weight: float,
        titles: Sequence[str],
        products: Sequence[object],
        shops: Sequence[str] | None = None,
        identified: np.ndarray | bool = False,
        fields: dict[str, list[str]] | None = None,
    ) -> "Catalogue":
        truth = np.unique(products, return_inverse=True)[1].astype(np.int32) + 1
        columns = (fields or {}) | ({"merchant": shops} if shops else {})
        offers = parsed(offers_with(titles, columns))
        identifier = np.where(identified, truth, 0) if np.any(identified) else offers.identifier
        return cls(source, weight, offers, truth, identifier.astype(np.int32))


def from_labelled_set(folder: Path, name: str) -> Iterator[Catalogue]:
    rows, chance = read_offers(folder, name), random.Random(name)
    has_shops = any(row["merchant"] for row in rows)
    further = [key for key in FIELDS if key in rows[0] and key != "merchant"]
    by_product = defaultdict(list)
    for row in rows:
        by_product[row["product"]].append(row)
    products = list(by_product.values())

    def made(
        weight: float, some: list[dict], shops: bool = False, identified: float = 0, kept: float = 0
    ) -> Catalogue:
        """`kept` is the chance of each further field."""
        fields = {key: [row[key] for row in some] for key in further if chance.random() < kept}
        if "currency" in further and "price" in fields:
            fields["currency"] = [row["currency"] for row in some]
        column = {key: [row[key] for row in some] for key in ("title", "product", "merchant")}
        chosen = np.array([chance.random() < identified for _ in some])
        merchants = column["merchant"] if shops and has_shops else None
        return Catalogue.of(
            name, weight, column["title"], column["product"], merchants, chosen, fields
        )

    def thinned(count: int) -> list[dict]:
        """Fewer offers of every product, so that more stand alone."""
        return chance.sample(rows, min(count, _LARGEST_PART))

    yield made(0.42 if has_shops else 0.6, rows)
    if has_shops:
        yield made(0.18, rows, shops=True)
    yield made(0.16, rows, identified=0.3)
    if further:
        yield made(0.3, rows, shops=True, kept=1)
        yield made(0.1, rows, kept=0.7)
        yield made(0.06, thinned(len(rows) // 2), identified=0.3, kept=0.7)
    yield made(0.04, thinned(len(rows) * 2 // 3), shops=True, identified=chance.uniform(0.1, 0.6))
    yield made(0.07, thinned(len(products) * 2 // 3), shops=chance.random() < 0.5)
    few = [row for offers in chance.sample(products, len(products) // 6) for row in offers]
    yield made(0.05, few)
    # Products that stand side by side in the alphabet are often of one brand and range.
    alphabetical = sorted(products, key=lambda offers: offers[0]["title"].strip().lower())
    for _ in range(_TINY_CATALOGUES):
        first = chance.randrange(len(products))
        near = alphabetical[first : first + chance.choice([1, 2, 2, 3, 5, 12, 40])]
        some = [row for offers in near for row in offers[: chance.choice([1, 2, 3, 6, 30])]]
        if len(some) > 1:
            yield made(
                0.08 / _TINY_CATALOGUES, some, chance.random() < 0.3, kept=chance.choice([0, 0, 1])
            )


def from_invention() -> Iterator[Catalogue]:
    chance = random.Random(0)

    def made(weight: float, families: int, popular: int = 0, others: int = 0) -> Catalogue:
        titles, truth = invented.catalogue(chance, families, popular)
        for offer in generate_offers(others, chance.randrange(1, 1000)) if others else ():
            titles.append(offer["title"])
            truth.append(offer["product"])
        shops = chance.choice([None, None, [str(chance.randrange(len(titles))) for _ in titles]])
        identified = np.array([chance.random() < 0.3 for _ in titles]) & (chance.random() < 0.1)
        return Catalogue.of(INVENTED, weight, titles, list(map(str, truth)), shops, identified)

    for trade, sizes in (
        (invented.spec_sheets, (100, 1200)),
        (invented.shelves, (100, 1200)),
        (invented.typed_in, (20, 150)),
    ):
        for number in range(12):
            titles, products = trade(chance, chance.randint(*sizes))
            identified = np.array([chance.random() < 0.3 for _ in titles]) & (number % 4 == 0)
            yield Catalogue.of(INVENTED, 0.6 / 12, titles, products, None, identified)
    for families, count in ((300, 8), (3, 300)):
        for _ in range(count):
            trade = chance.choice([invented.catalogue, invented.strangers, invented.plain_names])
            titles, products = trade(chance, chance.randint(1, families) + 1)
            titles, fields = with_fields(chance, titles, products)
            yield Catalogue.of(INVENTED, 0.3 / count, titles, products, fields=fields)
    for _ in range(1000):
        yield made(0.4 / 1000, chance.choice([1, 1, 1, 1, 2, 3, 8]))
    for _ in range(12):
        yield made(0.2 / 12, chance.choice([30, 100, 400]))
        yield made(0.25 / 12, chance.choice([30, 60]), others=chance.choice([500, 2000]))
    for _ in range(30):
        popular = chance.choice([10, 30, 100, 300, 1500])
        yield made(0.15 / 30, chance.choice([1, 1, 3, 50]), popular, chance.choice([0, 0, 1000]))
    for _ in range(300):
        titles, products = invented.plain_names(chance, chance.choice([2, 3, 6, 15, 60]))
        yield Catalogue.of(INVENTED, 0.15 / 300, titles, products)
    for families, count in ((150, 20), (10, 150)):
        for _ in range(count):
            yield _among_others(chance, 0.6 / count, *invented.strangers(chance, families))
    for families, count in ((200, 12), (1, 1500)):
        for _ in range(count):
            goods = trades(chance, families)
            if families == 1 and chance.random() < 0.95:
                yield Catalogue.of(INVENTED, 0.7 / count, *goods)
            else:
                yield _among_others(chance, 0.7 / count, *goods)
    for _ in range(40):
        popular = invented.best_seller(chance, chance.choice([30, 200, 1000, 4000]))
        yield _among_others(chance, 0.6 / 40, *popular)


def _among_others(
    chance: random.Random, weight: float, titles: list[str], products: list[int]
) -> Catalogue:
    """Only these titles teach. The others set the catalogue's size and its usual words."""
    count, shops = chance.choice([0, 0, 300, 1000, 3000]), None
    others = (
        [each["title"] for each in generate_offers(count, chance.randrange(1, 1000))]
        if count
        else []
    )
    if chance.random() < 0.3:
        shops = [*map(str, range(len(titles))), *[""] * len(others)]
    made = Catalogue.of(INVENTED, weight, titles + others, products + [0] * len(others), shops)
    made.truth[len(titles) :] = 0
    return made
