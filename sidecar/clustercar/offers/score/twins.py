"""The offers that nothing tells apart, which start as one group."""

import numpy as np
from numpy.typing import NDArray

from clustercar.offers.parse.kinds import CODE
from clustercar.offers.parse.particulars import (
    DESCRIBED,
    MISTYPED,
    PRICED,
    ROLE,
    ROLE_BITS,
    Particulars,
)
from clustercar.offers.parse.phrasebook import NONE
from clustercar.offers.parse.profiles import Profiles
from clustercar.offers.parse.requirements import mixed
from clustercar.offers.score.shops import rarest_codes

_USUAL_SPREAD, _WILD = np.log(2), np.log(4)
_IMAGINED_TWINS, _TOO_OFTEN = 100, 0.04


def twins_of(
    profiles: Profiles, profile: NDArray[np.int32], particulars: Particulars, trust: float | None
) -> tuple[NDArray[np.int32], float]:
    """They have one profile, brand, part number and required values, and no gap in their prices.

    Also returns how far prices can be trusted, from 0 to 1, unless that is given: where currencies
    are mixed, even equal titles often have wildly different ones.
    """
    keys, starts, log_price = particulars
    if not len(keys):
        return profile, 1
    offer, role = np.repeat(np.arange(len(profile), dtype=np.int32), np.diff(starts)), keys & ROLE
    tells = (role != DESCRIBED) & (role != MISTYPED) & (role != PRICED)
    # Where a title names no model, its description may.
    bare = np.flatnonzero((role == DESCRIBED) & (rarest_codes(profiles)[profile] == NONE)[offer])
    tells[bare] = profiles.forms["kind"][keys[bare] >> ROLE_BITS] == CODE
    sums = mixed(-1 - profile)
    np.add.at(sums, offer[tells], mixed(keys[tells]))

    priced, currency = offer[role == PRICED], keys[role == PRICED]
    market = sums[priced] + mixed(currency)
    order = np.lexsort((log_price[priced], market))
    priced, opens = priced[order], np.diff(market[order], prepend=np.uint64(0)) != 0
    steps = np.diff(log_price[priced], prepend=0) * ~opens
    wild = np.count_nonzero(steps > _WILD) / (np.count_nonzero(steps) + _IMAGINED_TWINS)
    if trust is None:
        trust = float(np.clip(2 - 2 * wild / _TOO_OFTEN, 0, 1))
    gaps = np.cumsum(steps * trust > _USUAL_SPREAD)
    sums[priced] += (gaps - np.maximum.accumulate(gaps * opens)).astype(np.uint64)
    return np.unique(sums, return_inverse=True)[1].astype(np.int32), trust
