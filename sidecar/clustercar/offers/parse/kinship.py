"""How two unequal codes, numbers or quantities are related."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clustercar.compiled import inner_kernel, lean_kernel
from clustercar.offers.parse import attributes
from clustercar.offers.parse.kinds import CODE, QUANTITY
from clustercar.offers.parse.lexicon import is_digit
from clustercar.offers.parse.phrasebook import NONE

UNRELATED = 0
SIBLING = 1  # K200 and K300, M30 and M30s: two models of one range
SAME_STEM = 2  # FSW100BK and FSW100BL
EXTENDED = 3  # KGN39VW and KGN39VWGB
CONTAINED = 4  # G960F and SMG960F

_ROUNDED, _OUNCES = 1.025, 1.07
_UNITS_OF_LENGTH = (1.0, 2.54, 10.0, 25.4, 100.0, 1000.0)


@inner_kernel
def _near(a: float, b: float, factor: float) -> bool:
    return bool(min(a, b) * factor >= max(a, b))


@lean_kernel
def same_amount(x: Any, y: Any) -> bool:
    """Two roundings of one quantity, or a quantity or a short code and its bare number."""
    if x["kind"] < y["kind"]:
        x, y = y, x
    a, b, ours, theirs = x["amount"], y["amount"], x["attribute"], y["attribute"]
    if y["kind"] != QUANTITY:
        if y["kind"] == CODE and (x["kind"] == CODE or attributes.HAS_UNITS[ours]):
            return False
        is_in_inches = ours == attributes.LENGTH and _near(a, 2.54 * b, 1.01)
        return bool(b != 0 and (abs(a) == b or is_in_inches))
    low, high = min(ours, theirs), max(ours, theirs)
    if high == attributes.DIMENSIONS and low in (attributes.LENGTH, attributes.DIMENSIONS):
        for ratio in _UNITS_OF_LENGTH:
            # 40 may be a tenth of 400, but a screw of 4 x 50 is not one of 5 x 40.
            small, large = min(abs(a), abs(b)), max(abs(a), abs(b))
            if a * b > 0 and _near(small * ratio, large, 1.015) and (ratio < 3 or large >= 100):
                return True
    if attributes.COMPARED_AS[ours] != attributes.COMPARED_AS[theirs]:
        # An ounce may be a fluid one.
        return bool(low == attributes.MASS and high == attributes.VOLUME and _near(a, b, _OUNCES))
    return bool(_near(a, b, _ROUNDED) if attributes.HAS_UNITS[ours] else a == b)


@lean_kernel
def kinship(text: NDArray[np.uint8], x: Any, y: Any) -> int:
    """The relation of two codes or long numbers."""
    if x["length"] > y["length"]:
        x, y = y, x
    short, long, i, j = int(x["length"]), int(y["length"]), int(x["offset"]), int(y["offset"])
    for shift in range(long - short + 1 if 2 < short < long else 0):
        same = 0
        while same < short and text[i + same] == text[j + shift + same]:
            same += 1
        if same < short:
            continue
        # 100 is no part of 1000 or of 2100, but a long code may follow a digit.
        after = j + shift + short
        if shift + short < long and is_digit(text[after - 1]) and is_digit(text[after]):
            continue
        if not shift:
            return EXTENDED if short > 3 else SIBLING
        if short > 5 or not (is_digit(text[i]) and is_digit(text[j + shift - 1])):
            return CONTAINED
    if x["stem"] == y["stem"] != NONE and short > 4:
        return SAME_STEM
    if long - short > 1 or x["kind"] != y["kind"]:
        return UNRELATED
    same = 0
    for at in range(short):
        same += text[i + at] == text[j + at]
    return SIBLING if 2 * same >= long else UNRELATED
