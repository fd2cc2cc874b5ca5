"""The constants of the `product` similarity: one set for every catalogue."""

from typing import NamedTuple


class Weights(NamedTuple):
    # A term's weight: by its kind, its rarity, its place in the title and the shops that use it.
    word: float = 1.0
    letters: float = 0.837
    number: float = 1.2
    long_number: float = 1.6
    code: float = 2.0
    quantity: float = 0.835
    variant: float = 0.55
    colour: float = 1.8
    accessory: float = 1.0
    short_code: float = 0.754
    rarity_power: float = 1.3
    position_decay: float = 0.081
    patter: float = 0.211
    patter_share: float = 0.25
    patter_prior: float = 0.61

    # The cost of unshared weight, in the title with less of it and in the one with more.
    fewer: float = 0.55
    more: float = 0.2
    unsaid: float = 0.32
    code_bonus: float = 0.32

    # Credit for a related code, in full from about this many more characters.
    contained: float = 0.9
    one_more: float = 0.61
    same_stem: float = 0.25
    full_length: float = 2.3

    # Doubts: each multiplies the score by exp(-doubt).
    code_conflict: float = 0.296
    sibling_conflict: float = 3.3
    brand_conflict: float = 0.64
    word_conflict: float = 0.1
    naming_conflict: float = 0.47
    number_conflict: float = 0.12
    quantity_conflict: float = 0.9
    size_conflict: float = 0.7
    variant_conflict: float = 0.7
    accessory_conflict: float = 0.77
    colour_conflict: float = 0.116
    for_conflict: float = 0.8
    nothing_rare: float = 0.3
    code_excuse: float = 0.8
    long_code_excuse: float = 2.9

    # From the similarities of offers to the score of two groups.
    weakest: float = 0.13
    vetoed: float = 0.7
    regret: float = 0.45
    crowd: float = 0.212

    # Shops: the effect of a strict one, and how its share of repeats makes it strict.
    shop_clash: float = 0.7
    clash_power: float = 0.35
    shop_bonus: float = 0.5
    lenient: float = 1.5
    habit: float = 1.4
    lone: float = 0.1


WEIGHTS = Weights()
