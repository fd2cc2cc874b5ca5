"""How often each shop really lists a product twice."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clustercar.compiled import kernel
from clustercar.offers.parse.kinds import CODE, KIND, LONG_NUMBER
from clustercar.offers.parse.phrasebook import NONE
from clustercar.offers.parse.profiles import Profiles

# A shop with few coded offers is taken to behave like the others.
_PRIOR_OFFERS = 10
# Equal titles are parted only in a shop that repeats this seldom, by this many coded offers.
_SELDOM, _ENOUGH_EVIDENCE = 0.5, 20
_SHORTEST_TELLING_CODE = 5
_MOST_TITLES_OF_A_PRODUCT = 20
_WEAK_EVIDENCE = 0.1


class Habits(NamedTuple):
    strictness: NDArray[np.float32]
    """Of each shop, from 0 (it repeats products freely) to 1 (it never does)."""
    usual: np.float32
    """The same of a shop that has shown nothing yet."""
    are_known: bool
    """Whether enough offers have a code to tell."""


def numbered(merchants: NDArray[np.int64]) -> NDArray[np.int32]:
    """Shops as numbers from 1, with 0 for none."""
    shop, named = np.zeros(len(merchants), np.int32), merchants != 0
    if named.any():
        shop[named] = np.searchsorted(np.unique(merchants[named]), merchants[named]) + 1
    return shop


def habits(profiles: Profiles, profile: NDArray[np.int32], shop: NDArray[np.int32]) -> Habits:
    """An offer is a repeat if its shop has another with the same rare code.

    Titles without such a code count only towards the habit of all shops together, and are
    repeats only if they are equal.
    """
    if (shops := int(shop.max()) + 1) == 1:
        return Habits(np.zeros(1, np.float32), np.float32(0), False)
    code, forms = rarest_codes(profiles)[profile], profiles.forms
    coded = (code != NONE) & (forms["length"][code] >= _SHORTEST_TELLING_CODE)
    coded &= forms["uses"][code] <= _MOST_TITLES_OF_A_PRODUCT
    product = np.where(coded, code, len(forms) + profile).astype(np.int64)
    _, listing, listings = np.unique(
        product * shops + shop, return_inverse=True, return_counts=True
    )
    repeated = (listings[listing] > 1) & (shop > 0)
    accompanied = np.bincount(product)[product] > 1
    # A product that is listed once in all says little: its other offers may be yet to come.
    evidence = np.where(accompanied, 1.0, _WEAK_EVIDENCE) * (shop > 0)
    share = np.where(coded, 1.0, _WEAK_EVIDENCE)
    usual = ((repeated * share).sum() + 2) / ((evidence * share).sum() + 3)
    repeats = np.bincount(shop, repeated & coded, shops) + _PRIOR_OFFERS * usual
    repeats /= np.bincount(shop, evidence * coded, shops) + _PRIOR_OFFERS
    strictness = np.clip(1 - repeats, 0, 1).astype(np.float32)
    strictness[0] = 0
    are_known = bool(evidence[coded].sum() >= _ENOUGH_EVIDENCE)
    return Habits(strictness, np.float32(max(0, 1 - usual)), are_known)


def kept_apart(
    habits: Habits, profiles: Profiles, profile: NDArray[np.int32], shop: NDArray[np.int32]
) -> NDArray[np.bool_]:
    """Offers that stay alone: a strict shop's ninety "washing machine" are ninety products."""
    if not habits.are_known:
        return np.zeros(len(shop), np.bool_)
    apart = (rarest_codes(profiles)[profile] == NONE) & (habits.strictness[shop] > 1 - _SELDOM)
    apart[np.unique(profile.astype(np.int64) << 32 | shop, return_index=True)[1]] = False
    return np.asarray(apart)


@kernel
def rarest_codes(profiles: Profiles) -> NDArray[np.int32]:
    """Each profile's rarest code or long number, or NONE."""
    codes = np.full(len(profiles.starts) - 1, NONE, np.int32)
    for profile in range(len(codes)):
        least = 1 << 62
        for at in range(profiles.starts[profile], profiles.starts[profile + 1]):
            feature = profiles.features[at]
            if LONG_NUMBER <= feature["kind"] & KIND <= CODE:
                form = profiles.forms[feature["form"]]
                rank = (int(form["uses"]) << 16) - form["length"]
                if rank < least:
                    codes[profile], least = feature["form"], rank
    return codes
