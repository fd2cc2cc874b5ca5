"""Each offer's brand, part numbers, description, required values and price, as sorted keys."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clustercar.offers import details
from clustercar.offers.identifiers import Codes
from clustercar.offers.parse.reading import Reading
from clustercar.offers.parse.requirements import Requirements

# A key is a form, a required value or a currency, shifted to make room for one of these.
DESCRIBED, BRAND, PART_NUMBER, MISTYPED, REQUIRED, PRICED = range(6)
ROLE_BITS, ROLE = 3, 7
_LEAST_PRICE, _FEWEST_NINES = 0.011, 9_999


class Particulars(NamedTuple):
    """Offer `i` has `keys[starts[i]:starts[i + 1]]`. All are empty where no offer has any."""

    keys: NDArray[np.int32]
    starts: NDArray[np.int64]
    log_price: NDArray[np.float32]
    """Of each offer; NaN for none."""


def particulars_of(
    reading: Reading, codes: Codes, required: Requirements, prices: NDArray[Any]
) -> Particulars:
    texts, count = reading.texts, len(reading.scope)
    log_price = _log_prices(prices["amount"]) if len(prices) else np.full(count, np.nan, np.float32)
    priced = np.flatnonzero(~np.isnan(log_price))
    currency = np.unique(prices["currency"][priced], return_inverse=True)[1]
    parts: list[tuple[Any, Any, int]] = [
        (required.offer, required.value, REQUIRED),
        (priced, currency, PRICED),
    ]
    for values, role in (
        (texts.values(details.DESCRIPTION), DESCRIBED),
        (texts.values(details.BRAND), BRAND),
        (codes.part_numbers, PART_NUMBER),
        (codes.mistyped, MISTYPED),
    ):
        owner, form = reading.forms_of(texts.titles + values)
        if role >= PART_NUMBER:  # A code may hold a word, and is then known by its longest part.
            order = np.lexsort((-reading.forms["length"][form], owner))
            longest = order[np.unique(owner[order], return_index=True)[1]]
            owner, form = owner[longest], form[longest]
        parts.append((texts.offer[values[owner]], form, role))
    found = np.concatenate(
        [offer << 32 | (what << ROLE_BITS | role) for offer, what, role in parts]
    )
    if not len(found):
        return Particulars(np.zeros(0, np.int32), np.zeros(0, np.int64), log_price[:0].copy())
    found.sort()
    starts = np.searchsorted(found, np.arange(count + 1) << 32)
    return Particulars(found.astype(np.int32), starts, log_price)


def _log_prices(amounts: NDArray[np.float64]) -> NDArray[np.float32]:
    """Shops write 0, 0.01 or 9999 where they name no price."""
    with np.errstate(invalid="ignore", divide="ignore"):
        is_nines = (amounts >= _FEWEST_NINES) & (np.log10(np.floor(amounts) + 1) % 1 == 0)
        logs = np.where((amounts >= _LEAST_PRICE) & ~is_nines, np.log(amounts), np.nan)
    return logs.astype(np.float32)
