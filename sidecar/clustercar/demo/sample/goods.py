"""Sample groceries and clothes. They have no model codes, and differ in their attributes."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

Spellings = tuple[str, ...]


def _choices(text: str) -> list[Spellings]:
    return [tuple(choice.split(" = ")) for choice in text.split("; ")]


_SYLLABLES = ["bel", "cor", "dra", "fen", "hol", "lin", "mar", "nor", "ril", "sel", "tor", "wyn"]
_GROCERS = ("Vellora", "Maplen", "Brannock", "Alpina Farm", "Montal")
_OUTFITTERS = ("Strida", "Moss & Wren", "Caldavera", "Dorran's", "Pellingham")
_FLAVOURS = _choices("Vanilla; Strawberry; Peach; Cherry; Lemon")
_TINS = _choices(
    "330ml = 0,33 l = 33cl; 6 x 330ml = 6x0,33l = 330ml Pack of 6; 24 x 330ml = 330ml 24pk"
)
_POTS = _choices("125g = 125 g; 4x125g = 500 g (4 x 125 g); 12x125g = 125 g 12 Pack")
_BAGS = _choices("250g = 250 g; 1kg = 1000 g; 2 lbs = 907 g = 32 oz")
_WEARERS = _choices("Men's = Mens = for Men; Women's = Womens = Ladies")
_COLOURS = _choices("Black; Navy = Navy Blue; Green; Grey = Gray")
_LETTER_SIZES = _choices("Size S = Small; Size M = Medium; Size L = Large; Size XL = X-Large")
_SHOE_SIZES = _choices("UK 6 = Size 6; UK 7 = Size 7; UK 8 = Size 8; UK 9 = Size 9")
_JEAN_SIZES = _choices("W30 L32 = 30/32; W32 L32 = 32W / 32L; W34 L32 = 34/32")
# The department, its brands, a noun, a usual price, and the attributes in which variants differ.
_KINDS: list[tuple[str, Spellings, str, float, list[list[Spellings]]]] = [
    ("Groceries", _GROCERS, "Soda", 4, [_FLAVOURS, _TINS]),
    ("Groceries", _GROCERS, "Yoghurt", 2, [_FLAVOURS, _POTS]),
    ("Groceries", _GROCERS, "Coffee", 9, [_choices("Beans; Ground; Decaf Ground"), _BAGS]),
    ("Fashion", _OUTFITTERS, "Fleece Jacket", 60, [_WEARERS, _COLOURS, _LETTER_SIZES]),
    ("Fashion", _OUTFITTERS, "Running Shoes", 80, [_WEARERS, _COLOURS, _SHOE_SIZES]),
    ("Fashion", _OUTFITTERS, "Jeans", 50, [_COLOURS, _JEAN_SIZES]),
]


@dataclass(frozen=True)
class Good:
    department: str
    brand: str
    line: str
    noun: str
    attributes: tuple[Spellings, ...]
    price: float

    def title(self, shop: str, random: Random) -> str:
        first, *others = map(random.choice, self.attributes)
        parts = random.choice(([first, self.noun, *others], [self.noun, first, *others]))
        title = " ".join([self.brand, self.line, *parts])
        return title.lower() if shop.endswith("store") else title


def goods(seed: int = 0) -> Iterator[Good]:
    """Lines of two to four variants."""
    random = Random(seed)
    names = (itertools.product(_SYLLABLES, repeat=length) for length in itertools.count(2))
    for syllables in itertools.chain.from_iterable(names):
        department, brands, noun, price, attributes = random.choice(_KINDS)
        brand, line = random.choice(brands), "".join(syllables).title()
        for variant in random.sample(list(itertools.product(*attributes)), random.randint(2, 4)):
            yield Good(department, brand, line, noun, variant, price * random.uniform(0.7, 1.5))
