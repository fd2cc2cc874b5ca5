"""Invented catalogues. They teach what the labelled sets leave rare: small catalogues, accessories,
near variants, and one product in very many wordings. No word here comes from those sets.
"""

import random
from dataclasses import dataclass, replace

SYLLABLES = [
    onset + vowel
    for onset in ["b", "br", "d", "f", "g", "k", "l", "m", "n", "p", "r", "s", "st", "t", "v", "z"]
    for vowel in "aeiou"
]
DEVICES = {
    "monitor": (["Bildschirm", "écran", "display"], ["24 inch", "27 inch", "32 inch"]),
    "tablet": (["tablet PC", "tablette"], ["32GB", "64GB", "128GB", "256GB", "512GB"]),
    "blender": (["Standmixer", "frullatore", "jug blender"], ["1.2L", "1.5L", "2L"]),
    "dryer": (["Trockner", "sèche-linge", "tumble dryer"], ["6kg", "8kg", "11kg"]),
    "drill": (["Bohrer", "perceuse", "cordless drill"], ["12V", "18V", "36V"]),
    "speaker": (["Lautsprecher", "enceinte", "portable speaker"], ["10W", "20W", "40W"]),
    "drive": (["Festplatte", "disque", "external drive"], ["1TB", "2TB", "4TB"]),
    "radio": (["Küchenradio", "digital radio"], []),
}
GOODS = {
    "shampoo": (["repair", "volume", "herbal", "anti dandruff"], ["250ml", "400ml", "1L"]),
    "juice": (["apple", "cherry", "tomato", "pear"], ["330ml", "750ml", "2L"]),
    "flour": (["rye", "spelt", "wholemeal"], ["500g", "1kg", "5kg"]),
    "soap": (["lavender", "lemon", "almond"], ["100g", "250g"]),
    "rice": (["jasmine", "basmati", "risotto"], ["500g", "1kg", "2kg"]),
}
EDITIONS = ["Pro", "Plus", "Max", "Mini", "Lite", "XL", "II", "Air"]
ACCESSORIES = ["case", "cover", "charger", "holder", "bag", "sleeve", "protector", "strap"]
PARTS = ["Filter", "Kabel", "Folie", "stand", "battery", "remote", "Halterung"]
COLOURS = ["black", "white", "silver", "blue", "red", "grey"]
PATTER = """
    new, boxed, genuine, free shipping, fast dispatch, warranty, with manual, compact, lightweight,
    wireless, rechargeable, energy saving, home office, gift idea, best seller, EU version,
    official, quiet, sealed, smart, portable, durable, easy clean, top quality, stainless,
    touch control, original, import, latest model, retail, ergonomic, fast charging, long life,
    high performance, family, travel, bargain, next day, invoice
"""
PATTER = [phrase.strip() for phrase in PATTER.split(",")]


@dataclass(frozen=True)
class Product:
    brand: str
    noun: str
    name: str = ""
    letters: str = ""
    number: str = ""
    suffix: str = ""
    edition: str = ""
    size: str = ""
    accessory: str = ""


def word(chance: random.Random) -> str:
    return "".join(chance.choices(SYLLABLES, k=chance.randint(2, 3))).title() + chance.choice(
        ["", "n", "x", "r"]
    )


def capitals(chance: random.Random, least: int, most: int) -> str:
    return "".join(chance.choices("BCDEFHJNPQRSTUXYZ", k=chance.randint(least, most)))


def family(
    chance: random.Random, brand: str, others: tuple[int, ...] = (0, 1, 1, 2, 3)
) -> list[Product]:
    """A product, and some that are nearly it."""
    if chance.random() < 0.2:
        noun = chance.choice(list(GOODS))
        kinds, sizes = GOODS[noun]
        base = Product(brand, noun, chance.choice(kinds), size=chance.choice(sizes))
        other_noun = chance.choice(list(GOODS))
        near = [
            replace(base, name=chance.choice(kinds)),
            replace(base, size=chance.choice(sizes)),
            replace(base, size=chance.choice(sizes)),
            replace(base, brand=word(chance)),
            *[replace(base, noun=other_noun, name=chance.choice(GOODS[other_noun][0]))] * 3,
        ]
    else:
        noun, is_numbered = chance.choice(list(DEVICES)), chance.random() < 0.25
        sizes = DEVICES[noun][1] or [""]
        digits = chance.choice([1, 2] if is_numbered else [2, 2, 3, 3, 4])
        number = str(chance.randrange(10 ** (digits - 1), 10**digits))
        base = Product(
            brand,
            noun,
            word(chance) if is_numbered or chance.random() < 0.25 else "",
            "" if is_numbered else capitals(chance, 1, 3),
            number,
            capitals(chance, 1, 2) if not is_numbered and chance.random() < 0.3 else "",
            size=chance.choice(sizes),
        )
        at = chance.randrange(digits)
        renumbered = number[:at] + chance.choice("123456789") + number[at + 1 :]
        near = [
            replace(base, number=renumbered),
            replace(base, number=renumbered, size=chance.choice(sizes)),
            replace(base, size=chance.choice(sizes)),
            replace(base, size=chance.choice(sizes)),
            replace(base, edition=chance.choice(EDITIONS)),
            replace(base, accessory=chance.choice(ACCESSORIES + PARTS), size=""),
        ]
        if 0 < len(base.letters + number) < 5 and not base.suffix and not is_numbered:
            near.append(replace(base, suffix=chance.choice("sex")))
        near += [replace(base, edition=chance.choice(EDITIONS))] * 2
        near += [replace(base, number=renumbered)] * 6 * is_numbered
    return list(dict.fromkeys([base, *chance.sample(near, chance.choice(others))]))


def wording(chance: random.Random, product: Product, wordiness: float, terseness: float = 0) -> str:
    gap = chance.choice(["", "", "", "", "-", " "]) if product.letters else ""
    code = f"{product.letters}{gap}{product.number}{product.suffix}"
    if len(code) > 5 and product.suffix and chance.random() < 0.15:
        code += chance.choice(["EU", "UK", "DE", "/01"])
    model = " ".join(filter(None, (product.name, code, product.edition)))
    is_device = product.noun in DEVICES
    if product.accessory:
        described = (
            f"{chance.choice(['', 'leather ', 'slim fit ', 'universal '])}{product.accessory}"
        )
        if product.accessory in PARTS or chance.random() < 0.5:
            return f"{described} {chance.choice(['for', 'für', 'pour'])} {product.brand} {model}"
        return f"{product.brand} {model} {described}"
    noun = (
        chance.choice([product.noun] * 4 + DEVICES[product.noun][0] + [""])
        if is_device
        else product.noun
    )
    size = product.size if chance.random() < (0.85 if is_device else 0.97) else ""
    if chance.random() < 0.4:
        size = size.rstrip("GTBLVWkgml") + " " + size[len(size.rstrip("GTBLVWkgml")) :]
    if is_device and chance.random() < terseness:
        noun, size = chance.choice([("", size), ("", size), ("", ""), (noun, "")])
    brand = product.brand if chance.random() < 0.95 or not is_device else ""
    parts = chance.choice(
        [
            [brand, model, noun, size],
            [brand, model, size, noun],
            [noun, brand, model, size],
            [brand, noun, model, size],
        ]
    )
    if is_device and chance.random() < (0.7 if len(product.brand) % 3 == 0 else 0.15):
        parts.append(COLOURS[sum(map(ord, product.brand + product.number)) % len(COLOURS)])
    while chance.random() < wordiness:
        parts.insert(chance.choice([len(parts)] * 5 + [0]), chance.choice(PATTER))
    return " ".join(" ".join(parts).split())


def catalogue(
    chance: random.Random, families: int, popular: int = 0
) -> tuple[list[str], list[int]]:
    """Titles and their products. The first product gets `popular` wordings, if any."""
    brands = [word(chance) for _ in range(1 + families // 12)]
    products = list(
        dict.fromkeys(
            each for _ in range(families) for each in family(chance, chance.choice(brands))
        )
    )
    wordiness, counts = (
        chance.uniform(0.2, 0.7),
        chance.choice([(1, 1, 1, 2), (1, 2, 2, 3), (1, 2, 4, 8)]),
    )
    titles, truth = [], []
    for number, product in enumerate(products):
        is_popular = popular and not number
        for _ in range(popular if is_popular else chance.choice(counts)):
            titles.append(wording(chance, product, 0.85 if is_popular else wordiness))
            truth.append(number)
    return titles, truth


def strangers(chance: random.Random, families: int) -> tuple[list[str], list[int]]:
    """Families that share hardly a word with any other, so that all they have in common is rare."""
    titles, truth = [], []
    for number in range(families):
        own_words = {each: word(chance).lower() for each in _stock_words() if chance.random() < 0.7}
        wordiness, terseness = chance.uniform(0, 0.5), chance.choice([0, 0.5, 0.9])
        counts = chance.choice([(1,), (1, 1, 2), (1, 2, 2, 3)])
        for variant, product in enumerate(family(chance, word(chance), (0, 1, 1, 1, 2, 3))):
            for _ in range(chance.choice(counts)):
                words = wording(chance, product, wordiness, terseness).split()
                titles.append(" ".join(own_words.get(each, each) for each in words))
                truth.append(10 * number + variant)
    return titles, truth


def best_seller(chance: random.Random, count: int) -> tuple[list[str], list[int]]:
    """One product whose sellers each pick from a stock of phrases, and perhaps a few of its kin."""
    phrases = [word(chance).lower() for _ in range(chance.choice([10, 16, 30, 60]))]
    phrases += chance.sample(PATTER, 4) + [f"{chance.randrange(10, 99)}h"] * chance.randint(0, 1)
    brand, letters, noun = word(chance), capitals(chance, 1, 3), word(chance).lower()
    numbers = chance.sample(range(100, 9999), chance.choice([1, 1, 1, 2, 4]))
    suffix, most = chance.choice(["", "", "X", "M2"]), chance.choice([4, 7, 10])
    titles, truth = [], []
    for product, number in enumerate(numbers):
        for _ in range(chance.choice([count // 2, count // 20 + 1]) if product else count):
            code = f"{letters}{chance.choice(['', '-', '-', ' '])}{number}{suffix}"
            words = chance.sample(phrases, chance.randint(1, most))
            words.insert(chance.choice([0, len(words) // 2]), noun * (chance.random() < 0.9))
            words.insert(chance.choice([0, 0, 0, 1]), f"{brand} {code}")
            titles.append(" ".join(" ".join(words).split()))
            truth.append(product)
    return titles, truth


def _stock_words() -> list[str]:
    return [*DEVICES, *GOODS, *(kind for kinds, _ in GOODS.values() for kind in kinds)]


def plain_names(chance: random.Random, count: int) -> tuple[list[str], list[int]]:
    """A brand and a word or two, of which every one counts."""
    brands, nouns, kinds = ([word(chance) for _ in range(chance.randint(1, count))] for _ in "abc")
    has_kinds, size = chance.random() < 0.5, chance.choice(["", "", "250g", "2L"])
    products = dict.fromkeys(
        (chance.choice(brands), chance.choice(kinds) * has_kinds, chance.choice(nouns), size)
        for _ in range(count)
    )
    titles, truth = [], []
    for number, words in enumerate(products):
        for _ in range(chance.choice([1, 2, 2, 3])):
            patter = chance.choice(PATTER) * (chance.random() < 0.25)
            titles.append(" ".join(" ".join([*words, patter]).split()))
            truth.append(number)
    return titles, truth


def spec_sheets(chance: random.Random, count: int) -> tuple[list[str], list[int]]:
    """Long titles of stock specifications, where only a code tells most products apart."""
    brands = {word(chance): capitals(chance, 2, 2) for _ in range(chance.randint(3, 12))}
    noun = word(chance).lower()
    units = chance.sample(["p", "Hz", "W", "dpi", "dB", "cm", "V", "x", "MHz", '"'], 3)
    specs = [
        [f"{chance.choice([1, 6, 12]) * chance.randrange(2, 99)}{unit}" for _ in range(size)]
        for unit, size in zip(units, (12, 2, 4), strict=True)
    ]
    specs += [[word(chance).lower() for _ in range(3)] for _ in range(chance.randint(1, 4))]
    shops = [
        (
            chance.choice(["", word(chance), f"{word(chance)} Store"]),
            chance.random(),
            chance.sample(PATTER, 2),
        )
        for _ in range(4)
    ]
    counts, titles, truth = chance.choice([(1, 1, 1, 2), (1, 2, 3)]), [], []
    for number in range(count):
        brand, own = chance.choice(list(brands)), [chance.choice(each) for each in specs]
        code = f"{brands[brand]}{chance.randrange(10, 99)}{capitals(chance, 1, 2)}"
        code += str(chance.randrange(1, 99) * 10)
        for name, care, habit in chance.sample(shops, chance.choice(counts)):
            said = [each for each in own if chance.random() < 0.7 + 0.3 * care]
            shown = code + chance.choice([""] * 5 + ["X", "-B"]) if chance.random() < 0.85 else ""
            body = (
                [brand, shown, *said, noun] if care < 0.5 else [brand, habit[0], *said, noun, shown]
            )
            titles.append(" ".join(" ".join([name, *body, habit[1] * (care > 0.7)]).split()))
            truth.append(number)
    return titles, truth


def shelves(chance: random.Random, count: int) -> tuple[list[str], list[int]]:
    """No codes: the products of a line differ in one word, as flavours or scents do, or in size."""
    flavours, nouns, fillers = (
        [word(chance).lower() for _ in range(size)] for size in (count // 5, count // 12, 25)
    )
    brands, products = [word(chance) for _ in range(count // 15)], {}
    while len(products) < count:
        line = (
            chance.choice(brands),
            *chance.sample(nouns, chance.randint(1, 2)),
            *chance.sample(fillers, chance.randint(0, 3)),
        )
        sizes = chance.choice(list(GOODS.values()))[1]
        for _ in range(chance.choice([1, 2, 4, 7])):
            products[line, chance.choice(flavours), chance.choice([sizes[0], *sizes])] = None
    counts, titles, truth = chance.choice([(1, 2, 2, 3), (1, 1, 2), (2, 3, 5)]), [], []
    for number, ((brand, *line), flavour, size) in enumerate(products):
        for _ in range(chance.choice(counts)):
            words = [line[0], *(each for each in line[1:] if chance.random() < 0.8), flavour]
            if chance.random() < 0.3:
                chance.shuffle(words)
            words = [each[:-1] + "y" if chance.random() < 0.06 else each for each in words]
            extra = [chance.choice(fillers)] * (chance.random() < 0.25)
            titles.append(" ".join([brand, *words, *extra, size * (chance.random() < 0.9)]).strip())
            truth.append(number)
    return titles, truth


def typed_in(chance: random.Random, count: int) -> tuple[list[str], list[int]]:
    """Few products, each typed in by many hands, with slips, short forms and notes."""
    nouns, notes = (
        [word(chance).lower() + word(chance).lower()[:2] for _ in range(size)] for size in (8, 30)
    )
    slipperiness, copies, titles, truth = (
        chance.uniform(0.1, 0.45),
        chance.choice([8, 25, 70]),
        [],
        [],
    )

    def typed(text: str) -> str:
        while chance.random() < slipperiness:
            at = chance.randrange(1, len(text))
            text = (
                text[:at]
                + chance.choice(["", chance.choice("aeiuyl"), text[at] * 2])
                + text[at + (len(text) > 4) :]
            )
        return text

    products = {}
    while len(products) < count:
        name = (word(chance) + word(chance)[:3]).lower()
        for _ in range(chance.choice([1, 1, 1, 2, 3])):
            products[
                name, f"{chance.choice([5, 10, 25, 40, 150, 500])}{chance.choice(['ml', 'g', ''])}"
            ] = None
    for number, (name, size) in enumerate(products):
        noun, pieces = chance.choice(nouns), str(chance.choice([6, 12, 24, 30]))
        for _ in range(chance.randint(1, 2 * copies)):
            rest = [
                size * (chance.random() < 0.9),
                pieces * (chance.random() < 0.5),
                chance.choice([typed(noun), noun[:3], noun, ""]),
            ]
            if chance.random() < 0.4:
                chance.shuffle(rest)
            rest += chance.choices(notes, range(30, 0, -1), k=chance.choice([0, 0, 1, 1, 2]))
            titles.append(" ".join(" ".join([typed(name), *rest]).split()))
            truth.append(number)
    return titles, truth
