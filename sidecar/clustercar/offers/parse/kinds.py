"""What a term is. Each kind has its own weight."""

WORD, LETTERS, NUMBER, LONG_NUMBER, CODE, QUANTITY, VARIANT, COLOUR, TRAIT, ACCESSORY = range(10)
# These join a title's parts, and are no terms of it. The last opens a second reading of the title.
FOR, TO, WITH, AND, NOT, ATTRIBUTES_ONLY = range(10, 16)

KIND_NAMES = (
    "word", "letters", "number", "code", "code", "quantity", "variant", "colour", "attribute",
    "accessory",
)  # fmt: skip

KIND = 15
AFTER_FOR = 16
"""Added to the kind of a form that follows "for": it may name what the product fits."""
AFTER_TO = 32
AFTER_AND = 64
NEGATED = 128
