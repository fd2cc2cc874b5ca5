"""The constants of the `product` similarity: one set for every catalogue."""

from typing import NamedTuple


class Weights(NamedTuple):
    word: float = 1.0
    letters: float = 1.2
    number: float = 1.2
    long_number: float = 1.6
    code: float = 2.0
    quantity: float = 1.0
    variant: float = 1.5
    colour: float = 0.8
    accessory: float = 1.0
    short_code: float = 0.8
    rarity_power: float = 1.3
    position_decay: float = 0.04
    unique_word: float = 0.7
    unique_code: float = 0.9
    one_shop: float = 0.7
    fewer: float = 0.7
    more: float = 0.3
    vague: float = 0.1
    extended: float = 0.8
    contained: float = 0.9
    same_stem: float = 0.4
    same_core: float = 0.3
    bare_number: float = 0.7
    full_length: float = 4.0
    code_conflict: float = 0.4
    sibling: float = 1.4
    number_conflict: float = 0.2
    letters_conflict: float = 0.1
    quantity_conflict: float = 0.75
    colour_conflict: float = 0.1
    variant_conflict: float = 0.3
    accessory_conflict: float = 0.2
    for_conflict: float = 0.5
    brand_conflict: float = 0.4
    word_conflict: float = 0.1
    words_forgiven: float = 0.5
    common: float = 0.2
    code_bonus: float = 0.2
    code_missing: float = 0.05
    forgiven: float = 0.5
    variant_forgiven: float = 1.0
    number_forgiven: float = 1.0
    quantity_forgiven: float = 0.2
    weakest: float = 0.2
    shop_clash: float = 0.6
    clash_power: float = 0.5
    shop_bonus: float = 0.3
    regret: float = 0.3
    crowd: float = 0.1
    size: float = 0.02
    habit: float = 1.4
    lenient: float = 1.5
    lone: float = 0.3


WEIGHTS = Weights()
