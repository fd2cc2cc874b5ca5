"""Sample devices, whose titles have model codes.

However many there are, brands and common words stay common while the codes differ.
"""

import itertools
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

from clustercar.demo.sample import catalogue
from clustercar.demo.sample.catalogue import Category

_LETTERS = "ABCDEFHJKMNPRSTUXZ"
_NUMBERS = 900


@dataclass(frozen=True)
class Device:
    category: Category
    brand: str
    series: str
    letters: str
    digits: str
    size: str
    colour: str
    price: float
    accessory: str = ""

    @property
    def department(self) -> str:
        return self.category.name

    def title(self, shop: str, random: Random) -> str:
        return _title(self, shop, random)


def devices(random: Random) -> Iterator[Device]:
    """Models, each in one to three sizes and now and then with an accessory."""
    models = {brand: itertools.count(random.randrange(9_000)) for brand in catalogue.BRANDS}
    weights = [1 / rank**0.7 for rank in range(1, len(catalogue.BRANDS) + 1)]
    while True:
        (brand,) = random.choices(catalogue.BRANDS, weights)
        category = random.choice(catalogue.CATEGORIES)
        series = random.choice(catalogue.SERIES) if random.random() < 0.5 else ""
        model = (category, brand, series, *_model_code(next(models[brand])))
        colour = random.choice(catalogue.COLOURS)
        price = category.usual_price * random.uniform(0.6, 1.6)
        variants = random.choice((1, 1, 1, 2, 2, 3))
        for rank in sorted(random.sample(range(len(category.sizes)), variants)):
            size = category.sizes[rank]
            yield Device(*model, size, colour, price * (1 + rank / 5))
        if category.accessories and random.random() < 0.2:
            accessory = random.choice(category.accessories)
            yield Device(*model, "", colour, random.uniform(8, 30), accessory)


def _model_code(serial: int) -> tuple[str, str]:
    """Another code for each serial, with more letters as the catalogue grows."""
    block, place = divmod(serial, _NUMBERS * len(_LETTERS))
    # A multiplier with no factor in common with the block's size scatters without repeats.
    letter, number = divmod(place * 7_919 % (_NUMBERS * len(_LETTERS)), _NUMBERS)
    letters = _LETTERS[letter]
    while block:
        block, letter = divmod(block - 1, len(_LETTERS))
        letters += _LETTERS[letter]
    return letters, str(100 + number)


def _title(product: Device, shop: str, random: Random) -> str:
    """Each shop has habits of its own, and every offer some chance."""
    habit = catalogue.SHOPS.index(shop)
    category = product.category
    brand = product.brand
    if habit % 4 == 1:
        brand = unicodedata.normalize("NFKD", brand).encode("ascii", "ignore").decode().upper()
    code = product.letters + random.choice(("", "", "", "-", " ")) + product.digits
    name = [brand, product.series if random.random() < 0.8 else "", code]
    noun = random.choice(category.nouns)
    if product.accessory:
        words = [product.accessory, "for", *name, noun if random.random() < 0.5 else ""]
    else:
        size = product.size.replace(".", ",") if habit % 6 == 4 else product.size
        unit = random.choice((category.unit, f" {category.unit}", f" {category.unit.lower()}"))
        details = [size + unit, *random.sample(category.features, random.randrange(3))]
        random.shuffle(details)
        words = [noun, *name, *details] if habit % 3 == 0 else [*name, *details, noun]
    if random.random() < 0.5:
        words.append(random.choice(("{}", "- {}", "({})")).format(product.colour))
    if habit % 5 == 2:
        words.append(f"| {catalogue.SLOGANS[habit % len(catalogue.SLOGANS)]}")
    title = " ".join(filter(None, words))
    return title.lower() if habit % 6 == 5 else title
