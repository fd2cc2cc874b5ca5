"""Brands, part numbers, prices and descriptions for invented offers."""

import random

from fitting.invented import PATTER, capitals, word


def with_fields(
    chance: random.Random, titles: list[str], products: list[int]
) -> tuple[list[str], dict[str, list[str]]]:
    """Some of the fields, each on some of the offers. A title may leave out what a field says."""
    first = dict(zip(products[::-1], titles[::-1], strict=True))
    brand_of = {product: _brand(title) for product, title in first.items()}
    usual_price = {brand: chance.lognormvariate(4, 1) for brand in sorted({*brand_of.values()})}
    price_of = {
        p: usual_price[brand] * chance.lognormvariate(0, 0.4) for p, brand in brand_of.items()
    }
    code_of = _part_numbers(chance, brand_of)
    names = ("brand", "identifier", "price", "description")
    shares = {name: chance.choice([0, 0, 0.5, 0.9, 1]) for name in names}
    fields, shown = {name: [] for name in names}, []
    for title, product in zip(titles, products, strict=True):
        has = {name: chance.random() < share for name, share in shares.items()}
        talk = " ".join(chance.sample(PATTER, 5))
        values = {
            "brand": brand_of[product],
            "identifier": code_of[product] if chance.random() < 0.97 else _part_number(chance),
            "price": f"{price_of[product] * chance.lognormvariate(0, 0.12):.2f}",
            "description": chance.choice([talk, f"{title} {talk}", f"{first[product]} {talk}"]),
        }
        if has["identifier"] and chance.random() < 0.3:
            title = " ".join([brand_of[product], *(word(chance).lower() for _ in range(2))])
        elif has["description"] and chance.random() < 0.2:
            values["description"] = f"{title} {talk}"
            title = " ".join(each for each in title.split() if each.isalpha())
        if has["brand"] and chance.random() < 0.3:
            title = title.replace(brand_of[product], "")
        shown.append(title)
        for name in names:
            fields[name].append(values[name] if has[name] else "")
    return shown, fields


def _brand(title: str) -> str:
    return next((each for each in title.split() if each.istitle() and each.isalpha()), "")


def _part_number(chance: random.Random) -> str:
    return capitals(chance, 0, 3) + str(chance.randrange(10_000, 10 ** chance.randint(5, 7)))


def _part_numbers(chance: random.Random, brand_of: dict[int, str]) -> dict[int, str]:
    """Now and then, two makers use the same one."""
    codes: dict[int, str] = {}
    for product, brand in brand_of.items():
        other = chance.choice([product, *codes][-20:])
        is_taken = brand_of[other] != brand and chance.random() < 0.2
        codes[product] = codes[other] if is_taken else _part_number(chance)
    return codes
