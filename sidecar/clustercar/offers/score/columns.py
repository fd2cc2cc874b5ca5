"""The numbers that describe two groups.

The network weighs those of the pair, of the smaller side, and of the larger. Each has the kind of
evidence that an explanation counts it under, and the way that it may point. The conflicts follow.
"""

from typing import NamedTuple

from clustercar.offers.parse import attributes

FOR, AGAINST, EITHER = 1, -1, 0


class Column(NamedTuple):
    evidence: str
    direction: int


_PAIR: list[Column] = []
_SIDE: list[Column] = []


def _add(columns: list[Column], evidence: str, direction: int) -> int:
    columns.append(Column(evidence, direction))
    return len(columns) - 1


COSINE = _add(_PAIR, "shared", FOR)
PLAIN_COSINE = _add(_PAIR, "shared", FOR)
RELIABLE_COSINE = _add(_PAIR, "shared", FOR)
CONTAINMENT = _add(_PAIR, "shared", FOR)
OVERLAP = _add(_PAIR, "shared", FOR)
SHARED_COUNT = _add(_PAIR, "shared", FOR)
SHARED_MASS = _add(_PAIR, "shared", FOR)
RAREST_SHARED = _add(_PAIR, "shared", FOR)
RAREST_AMONG_GROUPS = _add(_PAIR, "shared", FOR)
PUREST_SHARED = _add(_PAIR, "shared", FOR)
SHARED_OPENING = _add(_PAIR, "shared", FOR)
SHARED_CODE = _add(_PAIR, "codes", FOR)
SHARED_CODE_LENGTH = _add(_PAIR, "codes", FOR)
SHARED_CODES = _add(_PAIR, "codes", FOR)
CODE_CONFLICT = _add(_PAIR, "codes", AGAINST)
STRAY_CONFLICT = _add(_PAIR, "codes", AGAINST)
SIBLING_CONFLICT = _add(_PAIR, "codes", AGAINST)
SHARED_AMOUNT = _add(_PAIR, "amounts", FOR)
ATTRIBUTE_CONFLICT = _add(_PAIR, "attributes", AGAINST)
MEASURE_CONFLICT = _add(_PAIR, "amounts", AGAINST)
SHARED_NUMBER = _add(_PAIR, "numbers", FOR)
NUMBER_CONFLICT = _add(_PAIR, "numbers", AGAINST)
WORD_CONFLICT = _add(_PAIR, "words", AGAINST)
RELIABLE_CONFLICT = _add(_PAIR, "unshared", AGAINST)
BRAND_CONFLICT = _add(_PAIR, "brand", AGAINST)
COLOUR_CONFLICT = _add(_PAIR, "colour", AGAINST)
EDITION_CONFLICT = _add(_PAIR, "edition", AGAINST)
SHOP_CLASH = _add(_PAIR, "shops", AGAINST)
SHOP_CLASH_SHARE = _add(_PAIR, "shops", AGAINST)
STRICT_SHOPS = _add(_PAIR, "shops", FOR)
HAS_SHOPS = _add(_PAIR, "shops", EITHER)
CATALOGUE_SIZE = _add(_PAIR, "catalogue", EITHER)
MERGED_SHARE = _add(_PAIR, "catalogue", EITHER)
TYPICAL_SIZE = _add(_PAIR, "catalogue", EITHER)
IDENTIFIED_SHARE = _add(_PAIR, "catalogue", EITHER)
SHARED_ATTRIBUTES = _add(_PAIR, "attributes", FOR)
NUMBER_SWAP = _add(_PAIR, "numbers", AGAINST)
CODE_SWAP = _add(_PAIR, "codes", AGAINST)
WORD_SWAP = _add(_PAIR, "words", AGAINST)
HAS_PRICES = _add(_PAIR, "price", EITHER)
PRICE_GAP = _add(_PAIR, "price", AGAINST)
NEAR_PRICE = _add(_PAIR, "price", FOR)
SAME_PRICE = _add(_PAIR, "price", FOR)
SAME_BRAND = _add(_PAIR, "brand", FOR)
OTHER_BRAND = _add(_PAIR, "brand", AGAINST)
SHARED_PART_NUMBER = _add(_PAIR, "part number", FOR)
PART_NUMBER_IN_BRAND = _add(_PAIR, "part number", FOR)
OTHER_PART_NUMBER = _add(_PAIR, "part number", AGAINST)
HAS_DESCRIPTIONS = _add(_PAIR, "description", EITHER)
DESCRIPTION_COSINE = _add(_PAIR, "description", FOR)
DESCRIBED_CODE = _add(_PAIR, "description", FOR)
OTHER_DESCRIBED_CODE = _add(_PAIR, "description", AGAINST)

TITLES = _add(_SIDE, "size", EITHER)
REPEATS = _add(_SIDE, "size", EITHER)
MASS = _add(_SIDE, "size", EITHER)
COHESION = _add(_SIDE, "size", FOR)
HAS_IDENTIFIER = _add(_SIDE, "size", EITHER)
BEHIND = _add(_SIDE, "rivals", AGAINST)
CROWD = _add(_SIDE, "rivals", AGAINST)
REST = _add(_SIDE, "unshared", AGAINST)
REST_COUNT = _add(_SIDE, "unshared", AGAINST)
REST_RELIABLE = _add(_SIDE, "unshared", AGAINST)
SURPRISE = _add(_SIDE, "unshared", AGAINST)
MOST_RELIABLE = _add(_SIDE, "unshared", AGAINST)
UNIQUE = _add(_SIDE, "unshared", FOR)
ONE_SHOP = _add(_SIDE, "unshared", FOR)
RESPELT = _add(_SIDE, "unshared", FOR)
NOVEL = _add(_SIDE, "unshared", AGAINST)
WORD = _add(_SIDE, "words", AGAINST)
EARLY_WORD = _add(_SIDE, "words", AGAINST)
PURE_WORD = _add(_SIDE, "words", AGAINST)
BRAND = _add(_SIDE, "brand", AGAINST)
STRAY_CODES = _add(_SIDE, "codes", AGAINST)
OTHER_CODE = _add(_SIDE, "codes", AGAINST)
SIBLING_CODE = _add(_SIDE, "codes", AGAINST)
KINDRED_CODE = _add(_SIDE, "codes", FOR)
OTHER_NUMBER = _add(_SIDE, "numbers", AGAINST)
OTHER_LETTERS = _add(_SIDE, "numbers", AGAINST)
OTHER_AMOUNT = _add(_SIDE, "amounts", AGAINST)
OTHER_EDITION = _add(_SIDE, "edition", AGAINST)
OTHER_ACCESSORY = _add(_SIDE, "accessory", AGAINST)
FITS = _add(_SIDE, "accessory", AGAINST)
OTHER_COLOUR = _add(_SIDE, "colour", AGAINST)
OTHER_TRAIT = _add(_SIDE, "attributes", AGAINST)
INSERTED = _add(_SIDE, "words", AGAINST)
SEQUEL = _add(_SIDE, "numbers", AGAINST)
ADDED = _add(_SIDE, "accessory", AGAINST)
EXPLAINED = _add(_SIDE, "description", FOR)
CODE_EXPLAINED = _add(_SIDE, "description", FOR)
UNEXPLAINED = _add(_SIDE, "description", AGAINST)

COLUMNS = [*_PAIR, *_SIDE, *_SIDE]
OF_THE_PAIR, OF_A_SIDE, WEIGHED = len(_PAIR), len(_SIDE), len(COLUMNS)

CONFLICTS = [*attributes.CONFLICT_NAMES, "name", "fit", "brand", "price", "part number", "rule"]
"""Each runs from 0 to 1, and caps the probability however alike the rest is."""
WIDTH = WEIGHED + len(CONFLICTS)


def _conflict_in(name: str) -> int:
    return WEIGHED + CONFLICTS.index(name)


IN_MEASURE = _conflict_in("measure")
IN_NUMBER = _conflict_in("number")
IN_EDITION = _conflict_in("edition")
IN_FORMULATION = _conflict_in("formulation")
IN_BUNDLE = _conflict_in("bundle")
IN_NAME = _conflict_in("name")
IN_FIT = _conflict_in("fit")
IN_BRAND = _conflict_in("brand")
IN_PRICE = _conflict_in("price")
IN_PART_NUMBER = _conflict_in("part number")
IN_RULE = _conflict_in("rule")
