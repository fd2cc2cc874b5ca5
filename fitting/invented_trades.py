"""Invented goods without model codes, as in groceries, fashion and furniture.

Every word of a name counts, while sellers reorder, shorten and pad it freely.
"""

import random
from dataclasses import dataclass, replace

from fitting.invented import PATTER, word

TRAITS = [
    ["250ml", "500 ml", "1L", "75cl"],
    ["100g", "340 g", "1kg", "2 lbs"],
    ["black", "white", "navy", "green"],
    ["size 8", "size 10", "size 12"],
    ["men", "women", "kids"],
    ["4 pack", "6 pack", "12 pack"],
    ["40 cm", "60 cm", "120 cm"],
    ["oak", "walnut", "pine"],
    ["paperback", "hardback", "DVD"],
    ["2", "3", "5", "12"],
]


@dataclass(frozen=True)
class Good:
    brand: str
    line: tuple[str, ...]
    kind: str
    noun: tuple[str, ...]
    traits: tuple[str, ...]


def _words(chance: random.Random, *counts: int) -> tuple[str, ...]:
    return tuple(word(chance).lower() for _ in range(chance.choice(counts)))


def _family(chance: random.Random) -> list[Good]:
    lists = chance.sample(TRAITS[1:] if chance.random() < 0.5 else TRAITS[:1] + TRAITS[2:], 3)
    lists = lists[: chance.choice([0, 1, 1, 2, 2, 3])]
    line, noun = _words(chance, 0, 1, 1, 2), _words(chance, 1, 1, 2, 3)
    base = Good(word(chance), line, *_words(chance, 1), noun, tuple(map(chance.choice, lists)))
    near = [
        *(replace(base, kind=word(chance).lower()) for _ in range(4)),
        replace(base, noun=(*noun[:-1], *_words(chance, 1))),
        replace(base, brand=word(chance)),
        *(replace(base, traits=tuple(map(chance.choice, lists))) for _ in range(3)),
    ]
    return list(dict.fromkeys([base, *chance.sample(near, chance.choice([0, 1, 1, 2]))]))


def _wording(chance: random.Random, good: Good, is_plain: bool) -> str:
    noun, traits = list(good.noun), list(good.traits)
    parts = [[good.brand, *good.line], [good.kind], noun, traits]
    if not is_plain:
        if chance.random() < 0.25:
            at = chance.randrange(len(noun))
            noun[at] = chance.choice(
                [noun[at][:3], noun[at][:-1] + "y", "" if noun[1:] else noun[at]]
            )
        chance.shuffle(traits)
        order = chance.choice(
            [(0, 1, 2, 3), (0, 2, 1, 3), (0, 3, 1, 2), (1, 2, 0, 3), (2, 0, 1, 3)]
        )
        parts = [parts[at] for at in order]
        while chance.random() < 0.55:
            talk = chance.choice([chance.choice(PATTER), word(chance).lower()])
            parts.insert(
                chance.choice([len(parts), len(parts), chance.randint(1, len(parts))]), [talk]
            )
    return " ".join(each for part in parts for each in part if each)


def trades(chance: random.Random, families: int) -> tuple[list[str], list[int]]:
    titles, truth = [], []
    for family in range(families):
        counts = chance.choice([(1,), (1, 2), (2, 2, 3), (2, 2, 3)])
        for variant, good in enumerate(_family(chance)):
            for number in range(chance.choice(counts)):
                titles.append(_wording(chance, good, not number and chance.random() < 0.7))
                truth.append(10 * family + variant)
    return titles, truth
